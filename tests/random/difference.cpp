#include "random/difference.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

namespace weft::test {
namespace {

bool is_close(std::int64_t element, std::uint64_t native, std::uint64_t other) {
  // OpenCL allows the least exact functions 16 units in the last place.
  const double unit = element % approximations < approximations / 2 ? FLT_EPSILON : DBL_EPSILON;
  const auto expected = from_bits<double>(native);
  return std::fabs(from_bits<double>(other) - expected) <=
         20 * unit * std::max(std::fabs(expected), 0.25);
}

std::optional<Difference> compare_buffers(const Buffer& native, const Buffer& other) {
  const std::int64_t size = ir::size_of(native.type);
  for (std::int64_t k = 0; k * size < std::ssize(native.bytes); ++k) {
    std::uint64_t expected = 0;
    std::uint64_t found = 0;
    std::memcpy(&expected, &native.bytes[k * size], size);
    std::memcpy(&found, &other.bytes[k * size], size);
    if (expected == found || (!native.is_exact && is_close(k, expected, found))) continue;
    const std::int64_t own = std::max<std::int64_t>(k - native.inputs, 0);
    return Difference{own / native.per_program,
                      std::string(ir::name_of(native.type)) + ' ' + native.name + '[' +
                          std::to_string(own % native.per_program) + "] is " +
                          number_text(native.type, found) + ", but natively " +
                          number_text(native.type, expected) + '\n'};
  }
  return {};
}

}  // namespace

std::optional<Difference> compare_results(const Results& native, const Results& other) {
  for (std::size_t k = 0; k < native.buffers.size(); ++k) {
    if (auto difference = compare_buffers(native.buffers[k], other.buffers[k])) return difference;
  }
  if (native.lines == other.lines) return {};
  const auto [expected, found] = std::ranges::mismatch(native.lines, other.lines);
  const std::string wanted = expected != native.lines.end() ? *expected : "nothing";
  const std::string given = found != other.lines.end() ? *found : "nothing";
  return Difference{std::strtol(std::min(wanted, given).c_str(), nullptr, 10),
                    "it prints\n" + given + "\nbut natively\n" + wanted + '\n'};
}

}  // namespace weft::test
