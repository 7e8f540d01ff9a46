// weft::print, as it reaches the process's standard output.

#include "areas.hpp"
#include "captured_output.hpp"
#include "weft/parallel/parallel_for.hpp"

namespace weft::conformance {
namespace {

std::string joined(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += '[' + line + ']';
  return lines.empty() ? "nothing" : text;
}

// `print` launches over so many items, each of which prints its number and then `rest`.
void expect_lines(Trial& trial, const std::string& rest, void (*print)(int items)) {
  const CapturedOutput output;
  print(3);
  synchronize();
  const std::vector<std::string> got = output.lines();
  const std::vector<std::string> expected = {'0' + rest, '1' + rest, '2' + rest};
  if (got != expected) trial.fail("the lines on stdout", joined(got), joined(expected));
}

void check_print(Trial& trial) {
  const char* const rest =
      " 100% \"a\\b\" %d 1 -128 255 -32768 65535 -2147483648 4294967295 -9223372036854775808 "
      "18446744073709551615 0.100000001.";
  expect_lines(trial, rest, [](int items) {
    constexpr auto kernel = [](auto i, auto... x) {
      print("{} 100% \"a\\b\" %d {} {} {} {} {} {} {} {} {} {}.", i, x...);
    };
    parallel_for(items, kernel, true, std::int8_t{INT8_MIN}, std::uint8_t{UINT8_MAX},
                 std::int16_t{INT16_MIN}, std::uint16_t{UINT16_MAX}, INT32_MIN, UINT32_MAX,
                 INT64_MIN, UINT64_MAX, 0.1F);
  });
}

void check_print_double(Trial& trial) {
  expect_lines(trial, " 0.10000000000000001", [](int items) {
    parallel_for(items, [](auto i, auto x) { print("{} {}", i, x); }, 0.1);
  });
}

}  // namespace

Checks print_checks() {
  return {{"print.integers_and_float", check_print},
          {"print.double", check_print_double, needs_fp64}};
}

}  // namespace weft::conformance
