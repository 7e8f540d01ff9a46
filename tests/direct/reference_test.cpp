#include "io/reference_table.hpp"
#include "system.hpp"
#include "weft/io/matrix_market.hpp"

namespace weft::test {
namespace {

/// ‖b − A x‖ / ‖b‖ where b = A·1, as the reference table has it.
template <class T>
double residual_for_ones(const System<T>& system, const Factorization<T>& factors) {
  std::vector<T> b(system.n);
  std::ranges::transform(system.times(std::vector<T>(system.n, 1).data()), b.begin(), narrowed<T>);
  auto x = uninitialized<T>(system.n);
  factors.solve(to_device(b), x);
  const std::vector<Complex> product = system.times(to_host(x).data());
  double error = 0;
  double size = 0;
  for (std::int64_t i = 0; i < system.n; ++i) {
    error += std::norm(b[i] - product[i]);
    size += std::norm(b[i]);
  }
  return std::sqrt(error / size);
}

template <class T>
void check_reference(const Record& record) {
  const auto matrix = read_matrix_market<T>(matrix_file(record));
  if (record.at("class") == "singular") {
    CHECK_CONTAINS(error_of([&] { return Factorization(matrix); }), "the matrix is singular");
    return;
  }
  const Factorization factors(matrix);
  // No residual is sure to be below the rounding of b.
  const double reference = std::max(std::stod(record.at("spsolve_relres")), 0x1p-54);
  CHECK(residual_for_ones(system_of(matrix), factors) < 10 * reference);
  if (record.at("class") == "spd") CHECK(factors.inertia().negative == 0);
}

}  // namespace

TEST_CASE("the reference matrices" * doctest::test_suite("reference")) {
  for (const Record& record : reference_table("matrices/reference.tsv")) {
    CAPTURE(record.at("name"));
    if (record.at("class") == "rectangular") continue;
    (record.at("field") == "complex" ? check_reference<Complex> : check_reference<double>)(record);
  }
}

}  // namespace weft::test
