#include "weft/backend/value_types.hpp"

#include "support/support.hpp"

namespace weft::test {

TEST_CASE("each number of the ABI stands for its own type, and any other for none" *
          doctest::test_suite("abi")) {
  const auto stands_for = []<class T>(std::uint16_t number, T /*expected*/) {
    return backend::visit_value_type(number, []<class X>(X) { return std::is_same_v<X, T>; });
  };
  CHECK(stands_for(WEFT_FLOAT, float()));
  CHECK(stands_for(WEFT_DOUBLE, double()));
  CHECK(stands_for(WEFT_COMPLEX_FLOAT, std::complex<float>()));
  CHECK(stands_for(WEFT_COMPLEX_DOUBLE, std::complex<double>()));
  CHECK(backend::value_bytes(WEFT_COMPLEX_FLOAT) == 8);

  constexpr std::uint16_t from_later_core = 4;
  CHECK_FALSE(backend::is_value_type(from_later_core));
  CHECK_FALSE(backend::visit_value_type(from_later_core, [](auto) { return true; }));
}

}  // namespace weft::test
