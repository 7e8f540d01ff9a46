// The corners of the emitter, run on a real OpenCL compiler.

#include <unistd.h>

#include <cmath>
#include <limits>

#include "ir/builder.hpp"
#include "ir/samples.hpp"
#include "opencl_device.hpp"

namespace weft::test {

using ir::Id;
using ir::Op;
using ir::Type;

namespace {

// Sums the indices of a group of 256 in shared memory.
ir::Kernel tree_sum_kernel(bool barrier_is_last) {
  Builder b;
  const Id out = b.buffer(Type::i64);
  const Id sums = b.memory(Op::shared, Type::i64, 256);
  const Id item = b.cast(Type::i64, b.add(Op::item_index, Type::i32));
  const Id zero = b.index(0);
  b.store(sums, item, item);
  b.add(Op::barrier);
  const Id stride = b.apply(Op::variable, {b.index(1)});
  b.add(Op::loop);
  b.add(Op::exit_unless, Type::none, {b.apply(Op::less, {b.get(stride), b.index(256)})});
  const Id next = b.apply(Op::multiply, {b.get(stride), b.index(2)});
  b.add(Op::if_then, Type::none, {b.apply(Op::equal, {b.apply(Op::modulo, {item, next}), zero})});
  const Id other = b.load(sums, b.apply(Op::add, {item, b.get(stride)}));
  b.store(sums, item, b.apply(Op::add, {b.load(sums, item), other}));
  b.add(Op::end);
  if (!barrier_is_last) b.add(Op::barrier);
  b.set(stride, b.apply(Op::multiply, {b.get(stride), b.index(2)}));
  if (barrier_is_last) b.add(Op::barrier);
  b.add(Op::end);
  b.add(Op::if_then, Type::none, {b.apply(Op::equal, {item, zero})});
  b.store(out, zero, b.load(sums, zero));
  b.add(Op::end);
  return b.kernel;
}

}  // namespace

// A skip ends the program, so these are apart from the rest.
TEST_SUITE_BEGIN("generated_fp64");

TEST_CASE_FIXTURE(OpenclDevice, "every operation compiles, in silence") {
  if ((info.flags & WEFT_DEVICE_FP64) == 0) skip("the device has no double precision");
  CHECK(captured(STDERR_FILENO, [&] { build(every_operation_kernel(false)); }) == "");
}

TEST_CASE_FIXTURE(OpenclDevice, "constants keep their bits") {
  const std::pair<Type, std::uint64_t> constants[] = {{Type::f64, 0x8000000000000000},
                                                      {Type::f64, 0x0000000000000001},
                                                      {Type::f64, 0xfff0000000000000},
                                                      {Type::f64, 0xfff8000000000abc},
                                                      {Type::f64, 0x7fefffffffffffff},
                                                      {Type::f64, 0xbfb999999999999a},
                                                      {Type::f32, 0x80000000},
                                                      {Type::f32, 0x807fffff},
                                                      {Type::f32, 0x7f800000},
                                                      {Type::f32, 0x7fc00abc},
                                                      {Type::f32, 0x15ae43fd},
                                                      {Type::f32, 0xcb7fffff},
                                                      {Type::i64, 0x8000000000000000},
                                                      {Type::u64, 0xffffffffffffffff},
                                                      {Type::i32, 0x80000000},
                                                      {Type::u32, 0xffffffff},
                                                      {Type::i16, 0x8000},
                                                      {Type::i8, 0x80},
                                                      {Type::u8, 0xff},
                                                      {Type::boolean, 1}};
  Builder b;
  const Id out = b.structs(Op::buffer, 0, 8);
  std::vector<std::uint64_t> expected;
  for (const auto& [type, bits] : constants) {
    b.store(out, b.index(std::ssize(expected)), b.add(Op::constant, type, {}, bits));
    expected.push_back(bits);
  }
  weft_buffer* buffer = upload(std::vector<std::uint64_t>(expected.size(), 0));
  launch(build(b.kernel), 1, 1, {array(buffer)});
  CHECK(download<std::uint64_t>(buffer, expected.size()) == expected);
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("generated");

TEST_CASE_FIXTURE(OpenclDevice, "blocks nest more deeply than the compiler's braces") {
  weft_kernel* kernel = build(nested_kernel(270));
  weft_buffer* out = upload(std::vector<int>{0});
  for (const int n : {0, 45, 46, 47, 48, 49, 269, 270}) {
    launch(kernel, 1, 1, {scalar(n), array(out)});
    CHECK(download<int>(out, 1)[0] == (n < 270 ? (n + 1) * 1000 + 3 : 3));
  }
}

TEST_CASE_FIXTURE(OpenclDevice, "float atomics lose no update, and end on a NaN") {
  Builder b;
  const Id out = b.buffer(Type::f32);
  const Id value = b.cast(Type::f32, b.position());
  const Id nan = b.constant(std::numeric_limits<float>::quiet_NaN());
  std::int64_t slot = 0;
  for (const Id operand : {value, value, nan}) {
    for (const Op op : {Op::atomic_add, Op::atomic_min, Op::atomic_max}) {
      b.add(op, Type::f32, {out, b.index(slot++), operand});
    }
  }
  weft_buffer* buffer = upload(std::vector<float>{0, 9, 9, NAN, NAN, NAN, 1, 2, 3});
  launch(build(b.kernel), 256, 16, {array(buffer)});
  std::vector<float> result = download<float>(buffer, 9);
  for (float& number : result) number = std::isnan(number) ? -1 : number;
  CHECK(result == std::vector<float>{2048 * 4095, 0, 4095, -1, -1, -1, -1, 2, 3});
}

TEST_CASE_FIXTURE(OpenclDevice, "items branch on their own in a loop with a barrier") {
  for (const bool barrier_is_last : {false, true}) {
    CAPTURE(barrier_is_last);
    weft_buffer* sum = upload(std::vector<std::int64_t>{0});
    launch(build(tree_sum_kernel(barrier_is_last)), 1, 256, {array(sum)});
    CHECK(download<std::int64_t>(sum, 1)[0] == 256 * 255 / 2);
  }
}

TEST_CASE_FIXTURE(OpenclDevice, "printed text stays text") {
  const std::string text =
      "100%s %n \"?\?/\" \\n */ \t\xc3\xa9"
      "7";
  Builder b;
  std::vector<Id> values = {b.constant(std::numeric_limits<std::int64_t>::min()), b.constant(0.1F),
                            b.constant(true), b.constant(std::int8_t{-3}),
                            b.constant(4'000'000'000U)};
  std::string expected = " -9223372036854775808 0.100000001 1 -3 4000000000";
  if ((info.flags & WEFT_DEVICE_FP64) != 0) {
    values.insert(values.end(), {b.constant(0.1), b.constant(-1e300)});
    expected += " 0.10000000000000001 -1.0000000000000001e+300";
  }
  for (int k = 0; k < 40; ++k) {
    values.push_back(b.constant(k));
    expected += ' ' + std::to_string(k);
  }
  for (const Id value : values) b.print(" ", {value});
  b.print(text);
  weft_kernel* kernel = build(b.kernel);
  CHECK(captured(STDOUT_FILENO, [&] {
          launch(kernel, 1, 1, {});
          context->synchronize_stream(stream);
        }) == expected + text + '\n');
}

TEST_SUITE_END();

}  // namespace weft::test
