#include "fit.hpp"

#include "destination.hpp"
#include "linear_system.hpp"
#include "output.hpp"
#include "solve_report.hpp"
#include "solve_watcher.hpp"
#include "stopwatch.hpp"

namespace weft::cli {
namespace {

template <class T>
Exit fit_as(MatrixInput& input, std::optional<ColumnsFile>& rhs, const FitArguments& arguments) {
  HostCsr<T> host = input.load<T, std::int32_t>();
  const Dense<T> b = to_device(rhs ? rhs->load<T>() : row_sums(host, arguments.matrix));
  SolveReport report{.matrix = arguments.matrix,
                     .rows = host.rows,
                     .entries = std::ssize(host.values),
                     .rhs = arguments.rhs,
                     .device_id = b.device().id(),
                     .device_name = b.device().name()};
  const LinearOperator<T> matrix = to_device(std::move(host));
  auto x = Dense<T>::zeros(matrix.cols(), b.cols());
  Stopwatch watch;
  for (std::int64_t j = 0; j < b.cols(); ++j) {
    SolveWatcher watcher(1, arguments.options.rtol, false);
    LeastSquaresOptions options = arguments.options;
    options.monitor = watcher.monitor();
    report.results.push_back(least_squares(matrix, b.column(j), x.column(j), options));
  }
  report.solve_seconds = watch.lap();
  const SolveResult all = report.overall();
  report.method = all.attempts.back().method;
  report.preconditioner = all.attempts.back().preconditioner;

  const bool keep = !arguments.output.empty();
  if (keep && all.converged) write_files([&] { write_matrix(arguments.output, x); });
  print(arguments.json ? report.json() : report.text());
  if (keep && !all.converged)
    complain(arguments.output + ": not written, as the fit did not converge");
  return all.converged ? Exit::done : Exit::not_met;
}

}  // namespace

Exit run_fit(const FitArguments& arguments) {
  require_destinations({arguments.output}, {arguments.matrix, arguments.rhs});
  MatrixInput input(arguments.matrix);
  std::optional<ColumnsFile> rhs;
  if (!arguments.rhs.empty()) rhs.emplace(arguments.rhs, "_b.mtx", "right-hand side", input.rows());
  return input.is_complex() || (rhs && rhs->is_complex())
             ? fit_as<std::complex<double>>(input, rhs, arguments)
             : fit_as<double>(input, rhs, arguments);
}

}  // namespace weft::cli
