#include <random>

#include "ir/builder.hpp"
#include "ir/samples.hpp"
#include "support/support.hpp"
#include "weft/error.hpp"
#include "weft/sdk/c_emitter.hpp"

namespace weft::test {

TEST_CASE("damaged IR is refused, or else can be listed and emitted" *
          doctest::test_suite("mutation")) {
  Builder b{nested_kernel(2)};
  const ir::Id tile = b.structs(ir::Op::shared, 4, 16);
  const ir::Id at = b.position();
  b.print("old ", {b.add(ir::Op::atomic_min, ir::Type::f64, {tile, at, b.constant(0.1)}, 8)});
  b.print("");
  const std::string intact = ir::encode(b.kernel);

  std::mt19937 random(1);
  int accepted = 0;
  constexpr int rounds = 50'000;
  for (int round = 0; round < rounds; ++round) {
    std::string bytes = intact;
    // Small numbers are the likeliest to pass for operations, types and operands.
    for (int k = 0; k <= round % 3; ++k) {
      bytes[random() % bytes.size()] = static_cast<char>(random() % (round % 2 == 0 ? 256 : 32));
    }
    ir::Kernel kernel;
    try {
      kernel = ir::decode(bytes);
    } catch (const Error& error) {
      CHECK((error.code() == ErrorCode::invalid_kernel || error.code() == ErrorCode::unsupported));
      continue;
    }
    CHECK(ir::encode(kernel).substr(8) == bytes.substr(8));
    CHECK(ir::to_text(kernel).starts_with("kernel"));
    const auto dialect = static_cast<sdk::Dialect>(accepted++ % 3);
    try {
      CHECK(sdk::emit_c(kernel, dialect).ends_with("}\n"));
    } catch (const Error& error) {
      CHECK(dialect == sdk::Dialect::opencl_c);
      CHECK_CONTAINS(error.what(), "has no shuffle");
    }
  }
  CHECK(accepted > rounds / 100);
  CHECK(accepted < rounds / 2);
}

}  // namespace weft::test
