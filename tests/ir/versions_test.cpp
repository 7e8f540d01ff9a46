#include "ir/versions.hpp"
#include "support/refusal.hpp"

namespace weft::test {

// Plugins of release 0.1.0 read version 1: the operations 0 to 90, on the types 0 to 11. If this
// fails after a change to the IR, it is the change that is wrong.
TEST_CASE("a kernel is encoded as version 1 exactly if release 0.1.0 had all that it uses") {
  const auto stated_version = [](int op, int type) {
    return ir::encode({.instructions = {{ir::Op(op), ir::Type(type)}}})[4];
  };
  for (int op = 0; op <= 100; ++op) {
    for (int type = 0; type <= 15; ++type) {
      CHECK((stated_version(op, type) == 1) == (op <= 90 && type <= 11));
    }
  }
}

TEST_CASE("a plugin is refused only the kernels that need more than it reads") {
  // As if version 2 had added double precision, and version 3 the last two functions.
  const std::array<ir::Vocabulary, 3> history = {{{ir::Op::nextafter, ir::Type::f32},
                                                  {ir::Op::nextafter, ir::Type::f64},
                                                  {ir::Op::ldexp, ir::Type::f64}}};
  ir::Kernel kernel{.instructions = {{ir::Op::nextafter, ir::Type::f32}}};
  const auto read_by = [&](std::uint32_t version) {
    return [&, version] { ir::require_readable(kernel, "old", version, history); };
  };
  CHECK(ir::needed_version(kernel, history) == 1);
  CHECK_NOTHROW(read_by(1)());

  kernel.instructions.push_back({ir::Op::add, ir::Type::f64});
  CHECK(ir::needed_version(kernel, history) == 2);
  CHECK_CONTAINS(refusal(ErrorCode::unsupported, read_by(1)), "'add' on f64 needs IR version 2");

  kernel.instructions.insert(kernel.instructions.begin(), {ir::Op::fma, ir::Type::f32});
  CHECK(ir::needed_version(kernel, history) == 3);
  CHECK_CONTAINS(refusal(ErrorCode::unsupported, read_by(2)),
                 "'fma' on f32 needs IR version 3, but the plugin old reads up to 2");
  CHECK_NOTHROW(read_by(3)());
}

}  // namespace weft::test
