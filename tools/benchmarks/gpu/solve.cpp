// Solves against CG written with cuSPARSE and cuBLAS, whose scalars come to the host.

#include "library_product.hpp"
#include "systems.hpp"
#include "weft/weft.hpp"

namespace weft::benchmark {
namespace {

class LibraryCg {
 public:
  /// Without `jacobi` there is no preconditioner.
  LibraryCg(const Bench& bench, const HostCsr<>& matrix, bool jacobi)
      : blas_(bench.blas),
        n_(matrix.rows()),
        inverse_diagonal_(jacobi ? to_device(inverse_diagonal_of(matrix)) : Array<double>()),
        product_(bench.native, matrix, native(p_), native(q_), CUSPARSE_SPMV_CSR_ALG1) {}

  /// Returns the iterations that it took from x = 0.
  int solve(const Array<double>& b, double rtol, int max_iterations) {
    const bool jacobi = !inverse_diagonal_.empty();
    double* const r = native(r_);
    double* const z = jacobi ? native(z_) : r;
    double* const p = native(p_);
    double* const q = native(q_);
    fill(x_, 0.0);
    fill(p_, 0.0);
    weft::copy(b, r_);
    double rr = blas_.dot(n_, r, r);
    const double goal = rtol * rtol * rr;
    double rho = 1;
    int iterations = 0;
    for (; iterations < max_iterations && rr > goal; ++iterations) {
      if (jacobi) blas_.multiply_elements(n_, native(inverse_diagonal_), r, z);
      const double old_rho = std::exchange(rho, jacobi ? blas_.dot(n_, r, z) : rr);
      blas_.scale(n_, rho / old_rho, p);
      blas_.axpy(n_, 1, z, p);
      product_.run();
      const double alpha = rho / blas_.dot(n_, p, q);
      blas_.axpy(n_, alpha, p, native(x_));
      blas_.axpy(n_, -alpha, q, r);
      rr = blas_.dot(n_, r, r);
    }
    return iterations;
  }

  [[nodiscard]] std::vector<double> solution() const { return to_host(x_); }

 private:
  static double* native(Array<double>& vector) {
    return static_cast<double*>(vector.native_handle());
  }

  static std::vector<double> inverse_diagonal_of(const HostCsr<>& matrix) {
    std::vector<double> inverses;
    for (int row = 0; row < matrix.rows(); ++row) {
      for (int k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
        if (matrix.columns[k] == row) inverses.push_back(1 / matrix.values[k]);
      }
    }
    return inverses;
  }

  const Blas& blas_;
  int n_;
  Array<double> inverse_diagonal_;
  Array<double> x_ = zeros<double>(n_);
  Array<double> r_ = zeros<double>(n_);
  Array<double> z_ = zeros<double>(n_);
  Array<double> p_ = zeros<double>(n_);
  Array<double> q_ = zeros<double>(n_);
  LibraryProduct product_;
};

// Weft's side has its whole set-up, on a matrix with no plan yet. The peer's is not counted.
void measure_whole_solve(Bench& bench, const std::string& name, const HostCsr<>& host) {
  const auto b = to_device(random_values(host.rows(), 1));
  const auto offsets = to_device(host.offsets);
  const auto columns = to_device(host.columns);
  const auto values = to_device(host.values);
  auto x = zeros<double>(host.rows());
  SolveResult ours;
  std::string choice;
  LibraryCg library(bench, host, true);
  int their_iterations = 0;
  const Comparison times = bench.compare_long_calls(
      [&] {
        fill(x, 0.0);
        Csr<double> matrix(host.rows(), host.cols, offsets.clone(), columns.clone(),
                           values.clone());
        Solver<double> solver(std::move(matrix));
        ours = solver.solve(b, x);
        choice = solver.method() + " with " + solver.preconditioner();
      },
      [&] { their_iterations = library.solve(b, 1e-8, 100'000); });
  bench.report.add("Solve, " + name, "Jacobi CG", times, 2.0,
                   ours.converged && agree(to_host(x), library.solution(), 1e-5));
  bench.notes.push_back(name + ", " + std::to_string(host.rows()) + " rows: " + choice + " takes " +
                        std::to_string(ours.iterations) + " iterations; the peer " +
                        std::to_string(their_iterations));
}

// The peer is cuDSS as the plugin calls it, once: its ordering alone takes seconds.
void measure_against_cudss(Bench& bench, const std::string& name, const HostCsr<>& host) {
  const auto b = to_device(random_values(host.rows(), 1));
  auto ours = zeros<double>(host.rows());
  auto theirs = zeros<double>(host.rows());
  const Csr<double> matrix = host.on_device();
  const Work weft = [&] {
    fill(ours, 0.0);
    Solver<double>(matrix).solve(b, ours);
  };
  weft();
  const Work peer = [&] {
    Factorization<double>(matrix).solve(b, theirs);
    bench.stream.synchronize();
  };
  const Comparison times = compare_single_calls(weft, peer, 1);
  bench.report.add("Solve, " + name, "cuDSS", times, 2.0,
                   agree(to_host(ours), to_host(theirs), 1e-5));
}

}  // namespace

// Weft's side includes its first and last true residuals. On this matrix Jacobi only scales, so the
// peer is spared it.
void run_iteration_case(Bench& bench) {
  constexpr int iterations = 100;
  Csr<double> matrix = poisson3d(200);
  LibraryCg library(bench, host_copy(matrix), false);
  const auto b = to_device(random_values(matrix.rows(), 1));
  auto x = zeros<double>(matrix.rows());
  Solver<double> solver(std::move(matrix), {"cg", "jacobi", 1e-30, iterations});
  const Work weft = [&] {
    fill(x, 0.0);
    solver.solve(b, x);
  };
  const Work peer = [&] { library.solve(b, 0, iterations); };

  const auto turn = [&](const Work& work) {
    const Event start = bench.stream.record();
    work();
    return bench.stream.record().seconds_since(start) / iterations;
  };
  const Comparison times = compare_turns([&] { return turn(weft); }, [&] { return turn(peer); });
  bench.report.add("CG iteration, Poisson 200^3", "cuSPARSE, cuBLAS", times, 1.5,
                   agree(to_host(x), library.solution(), 1e-8));
}

void run_solve_cases(Bench& bench) {
  measure_whole_solve(bench, "Poisson 160^3", host_copy(poisson3d(160)));
  measure_whole_solve(bench, "porous flow", porous_flow(120));
  measure_whole_solve(bench, "tetrahedra", tetrahedral_poisson(104));
  measure_whole_solve(bench, "elastic beam", tetrahedral_beam(44));
}

void run_direct_cases(Bench& bench) {
  if (Factorization<double>(poisson3d(30)).is_on_host()) {
    bench.notes.emplace_back("Against cuDSS: unmeasured, since the plugin did not find it");
    return;
  }
  measure_against_cudss(bench, "tetrahedra", tetrahedral_poisson(104));
  measure_against_cudss(bench, "elastic beam", tetrahedral_beam(44));
}

}  // namespace weft::benchmark
