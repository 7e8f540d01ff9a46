#include "cases.hpp"
#include "paired.hpp"
#include "problem.hpp"
#include "values.hpp"
#include "weft/sparse/multiply.hpp"

namespace weft::benchmark {
namespace {

struct GenericSpmv {
  GenericSpmv(const HostCsr<>& host, const Values& host_x)
      : expected(host.times(host_x)),
        matrix(host.on_device()),
        x(to_device(host_x)),
        y(zeros<double>(x.size())) {}

  void run() { multiply(1.0, matrix, x, 0.0, y, {.generic = true}); }
  [[nodiscard]] bool correct() const { return agree(to_host(y), expected, 1e-10); }

  Values expected;
  Csr<double> matrix;
  Array<double> x;
  Array<double> y;
};

}  // namespace

bool arrow_case(std::int64_t entries) {
  Report report;
  for (const std::int64_t n : {entries / 3, 10 * entries / 3}) {
    const Values x = random_values(n, 3);
    GenericSpmv arrow(arrow_matrix(n), x);
    GenericSpmv band(tridiagonal_matrix(n), x);
    // Both sides have the same threads, so neither waits for the other's to go idle.
    const Comparison times =
        compare([&] { arrow.run(); }, [&] { band.run(); }, {.rest = {}}, [] { synchronize(); });
    report.add("arrow, " + std::to_string(arrow.matrix.nnz()) + " entries", "band", times, 0.5,
               arrow.correct() && band.correct());
  }
  return report.exit_status() == 0;
}

}  // namespace weft::benchmark
