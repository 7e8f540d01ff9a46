#include "ir/builder.hpp"
#include "ir/samples.hpp"
#include "support/support.hpp"

namespace weft::test {

using ir::Op;
using ir::Type;

// Plugins that are already built read these numbers: the lists may only grow at their ends.
TEST_CASE("operations and types keep their numbers") {
#define WEFT_PINNED_OPERATIONS                                                                     \
  scalar, buffer, shared, local, constant, group_index, group_count, item_index, group_size,       \
      variable, get, set, load, store, atomic_add, atomic_min, atomic_max, atomic_cas, if_then,    \
      otherwise, loop, exit_unless, end, barrier, shuffle, print_part, print, cast, bit_cast,      \
      select, negate, add, subtract, multiply, divide, equal, not_equal, less, less_equal,         \
      bit_not, bit_and, bit_or, bit_xor, modulo, shift_left, shift_right, popcount, countl_zero,   \
      fabs, sqrt, cbrt, exp, exp2, expm1, log, log2, log10, log1p, sin, cos, tan, asin, acos,      \
      atan, sinh, cosh, tanh, asinh, acosh, atanh, erf, erfc, tgamma, lgamma, floor, ceil, trunc,  \
      round, rint, pow, atan2, hypot, fmod, remainder, fmin, fmax, fdim, copysign, nextafter, fma, \
      ldexp
#define WEFT_TEXT(...) #__VA_ARGS__
#define WEFT_EXPANDED_TEXT(...) WEFT_TEXT(__VA_ARGS__)
  using enum Op;
  std::string names;
  int number = 0;
  for (const Op op : {WEFT_PINNED_OPERATIONS}) {
    (names += number == 0 ? "" : ", ") += ir::name_of(op);
    CHECK(static_cast<int>(op) == number++);
  }
  CHECK(number == ir::op_count);
  CHECK(names == WEFT_EXPANDED_TEXT(WEFT_PINNED_OPERATIONS));

  using enum Type;
  number = 0;
  for (const Type type : {none, boolean, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64}) {
    CHECK(static_cast<int>(type) == number++);
  }
}

TEST_CASE("the encoding keeps its bytes") {
  Builder b;
  b.kernel.group_size = {256, 2, 1};
  const ir::Id out = b.structs(Op::buffer, 0, 24);
  const ir::Id at = b.index(-2);
  b.store(out, at, at, 16);
  b.kernel.strings = {"hi"};
  using namespace std::string_literals;
  // clang-format off
  const std::string bytes =
      "WEFT" "\1\0\0\0" "\0\1\0\0" "\2\0\0\0" "\1\0\0\0" "\3\0\0\0" "\1\0\0\0"
      "\1\0" "\0\0" "\0\0\0\0" "\0\0\0\0" "\0\0\0\0" "\0\0\0\0" "\0\0\0\0\x18\0\0\0"
      "\4\0" "\x08\0" "\0\0\0\0" "\0\0\0\0" "\0\0\0\0" "\0\0\0\0" "\xfe\xff\xff\xff\xff\xff\xff\xff"
      "\x0d\0" "\0\0" "\0\0\0\0" "\1\0\0\0" "\1\0\0\0" "\0\0\0\0" "\x10\0\0\0\0\0\0\0"
      "\2\0\0\0" "hi"s;
  // clang-format on
  CHECK(ir::encode(b.kernel) == bytes);
  CHECK(ir::decode(bytes) == b.kernel);
}

TEST_CASE("every operation survives the encoding") {
  const ir::Kernel kernel = every_operation_kernel(true);
  std::vector<bool> seen(ir::op_count);
  for (const ir::Instruction& in : kernel.instructions) seen[static_cast<int>(in.op)] = true;
  CHECK(seen == std::vector<bool>(ir::op_count, true));
  CHECK(ir::decode(ir::encode(kernel)) == kernel);
}

TEST_CASE("bytes that are not one whole kernel are refused") {
  ir::Kernel kernel = axpy_kernel();
  kernel.strings = {"text"};
  const std::string bytes = ir::encode(kernel);
  const auto refusal = [](const std::string& data) { return error_of([&] { ir::decode(data); }); };
  for (std::size_t length = 0; length < bytes.size(); ++length) {
    CHECK_CONTAINS(refusal(bytes.substr(0, length)), "ends early");
  }
  CHECK_CONTAINS(refusal(bytes + '!'), "data follows the end");
  CHECK_CONTAINS(refusal("WARP" + bytes.substr(4)), "does not start with WEFT");
  CHECK_CONTAINS(refusal("WEFT\x63" + bytes.substr(5)), "needs IR version 99");
  CHECK_CONTAINS(refusal(std::string(bytes).replace(20, 4, 4, '\xff')), "ends early");
}

}  // namespace weft::test
