#include "io/reference_table.hpp"
#include "system.hpp"
#include "weft/io/matrix_market.hpp"

namespace weft::test {
namespace {

template <class T>
void check_reference(const Record& record) {
  const auto matrix = read_matrix_market<T>(matrix_file(record));
  const System<T> system = system_of(matrix);
  const std::string& kind_of_matrix = record.at("class");
  for (const FactorKind kind : {FactorKind::lu, FactorKind::cholesky}) {
    if (kind == FactorKind::cholesky && kind_of_matrix == "nonsymmetric") continue;
    Factorization<T> factors(matrix, kind);
    CHECK((factors.cost().operations > 1e10) == (record.at("name") == "bfly"));
    const FactorStatus status = factors.factor();
    if (kind == FactorKind::cholesky && kind_of_matrix != "spd") {
      CHECK(status == FactorStatus::not_definite);
    } else if (kind_of_matrix != "singular") {
      REQUIRE(status == FactorStatus::ok);
      const double reference = std::max(std::stod(record.at("spsolve_relres")), 1e-15);
      CHECK(system.residual(factors, std::vector<T>(system.n, 1)) < 10 * reference);
    } else if (status != FactorStatus::singular) {
      CHECK(std::isfinite(system.residual(factors, std::vector<T>(system.n, 1))));
    }
  }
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
