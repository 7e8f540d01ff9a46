#include "ir/builder.hpp"
#include "ir/samples.hpp"
#include "support/support.hpp"

namespace weft::test {

using ir::Op;
using ir::Type;

TEST_CASE("a kernel's parameters, writes and shared memory are known") {
  Builder b{axpy_kernel()};
  CHECK(ir::parameters(b.kernel).size() == 3);
  CHECK_FALSE(ir::writes(b.kernel, 1));
  CHECK(ir::writes(b.kernel, 2));
  b.add(Op::atomic_add, Type::f32, {1, b.index(0), 0});
  CHECK(ir::writes(b.kernel, 1));
  b.memory(Op::shared, Type::u8, 3);
  b.structs(Op::shared, 3, 12);
  b.memory(Op::local, Type::f64, 100);
  CHECK(ir::shared_bytes(b.kernel) == 8 + 40);
}

}  // namespace weft::test
