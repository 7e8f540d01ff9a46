#include <fmt/format.h>

#include <memory>

#include "command.hpp"
#include "destination.hpp"
#include "input.hpp"
#include "json.hpp"
#include "output.hpp"
#include "solve_watcher.hpp"
#include "stopwatch.hpp"
#include "table.hpp"
#include "weft/solvers/eigenpairs.hpp"

namespace weft::cli {
namespace {

struct EigenArguments {
  std::string matrix;
  std::string mass;
  std::int64_t count = 6;
  bool largest = false;
  std::optional<double> near;
  std::string method = "auto";
  double rtol = default_rtol;
  std::int64_t max_iterations = EigenOptions<double>().max_iterations;
  std::string device;
  std::string output;
  bool json = false;
};

template <class T>
std::string present_pairs(const Eigenpairs<T>& pairs, double seconds,
                          const EigenArguments& arguments) {
  const Device where = default_device();
  if (arguments.json) {
    const auto list = [](const std::vector<double>& numbers) {
      return Json::array({numbers.begin(), numbers.end()});
    };
    return Json::object({{"converged", pairs.converged},
                         {"reason", pairs.reason},
                         {"eigenvalues", list(pairs.values)},
                         {"residuals", list(pairs.residuals)},
                         {"method", pairs.method},
                         {"iterations", pairs.iterations},
                         {"device", where.id()},
                         {"seconds", seconds}})
        .text();
  }
  Table list = {{"Pair", "Eigenvalue", "Residual"}};
  for (std::size_t k = 0; k < pairs.values.size(); ++k) {
    list.push_back({std::to_string(k + 1), fmt::format("{:.12g}", pairs.values[k]),
                    fmt::format("{:.1e}", pairs.residuals[k])});
  }
  return render({{"Matrix", fmt::format("{}, {} rows", arguments.matrix, pairs.vectors.rows())},
                 {"Device", where.id() + ", " + where.name()},
                 {"Method", pairs.method},
                 {"Result", (pairs.converged ? "" : "not converged: ") + pairs.reason},
                 {"Iterations", std::to_string(pairs.iterations)},
                 {"Time", fmt::format("{:.3f} s", seconds)}}) +
         '\n' + render(list);
}

template <class T>
Exit find_pairs(MatrixInput& matrix, std::optional<MatrixInput>& mass,
                const EigenArguments& arguments) {
  LinearOperator<T> k = to_device(matrix.load<T, std::int32_t>());
  LinearOperator<T> m = mass ? to_device(mass->load<T, std::int32_t>()) : LinearOperator<T>();
  Stopwatch watch;
  const Eigenpairs<T> pairs = [&] {
    SolveWatcher watcher(1, arguments.rtol, false);
    return eigenpairs(std::move(k), std::move(m),
                      {.count = arguments.count,
                       .which = arguments.near      ? Which::nearest
                                : arguments.largest ? Which::largest
                                                    : Which::smallest,
                       .shift = arguments.near.value_or(0),
                       .method = arguments.method,
                       .rtol = arguments.rtol,
                       .max_iterations = arguments.max_iterations,
                       .monitor = watcher.monitor()});
  }();
  const double seconds = watch.lap();
  const bool keep = !arguments.output.empty();
  if (keep && pairs.converged) write_files([&] { write_matrix(arguments.output, pairs.vectors); });
  print(present_pairs(pairs, seconds, arguments));
  if (pairs.converged) return Exit::done;
  if (keep) complain(arguments.output + ": not written, as the pairs did not converge");
  return Exit::not_met;
}

Exit run_eigen(const EigenArguments& arguments) {
  if (arguments.largest && arguments.near) {
    throw Error(ErrorCode::invalid_argument, "give --largest or --near, not both");
  }
  require_destinations({arguments.output}, {arguments.matrix, arguments.mass});
  MatrixInput matrix(arguments.matrix);
  matrix.require_square("only a square matrix has eigenvalues");
  std::optional<MatrixInput> mass;
  if (!arguments.mass.empty()) mass.emplace(arguments.mass);
  const DeviceScope scope(chosen_device(arguments.device));
  return matrix.is_complex() || (mass && mass->is_complex())
             ? find_pairs<std::complex<double>>(matrix, mass, arguments)
             : find_pairs<double>(matrix, mass, arguments);
}

}  // namespace

Command eigen_command() {
  const auto given = std::make_shared<EigenArguments>();
  return {
      .name = "eigen",
      .summary = "Find eigenvalues and eigenvectors of a symmetric matrix",
      .options = {matrix_option(given->matrix),
                  {"--mass", "FILE", "M, for K x = lambda M x", &given->mass},
                  {"--count", "K", "How many pairs", &given->count},
                  {"--largest", "", "The largest eigenvalues, not the smallest", &given->largest},
                  {"--near", "SHIFT", "Those nearest to this number", &given->near},
                  {"--method",
                   "M",
                   "One of auto, lobpcg, lanczos, shift_invert",
                   &given->method,
                   false,
                   {"auto", "lobpcg", "lanczos", "shift_invert"}},
                  {"--rtol", "R", "Stop once |K x - lambda M x| <= R |lambda M x|", &given->rtol},
                  {"--max-iterations", "N", "Give up after this many", &given->max_iterations},
                  device_option(given->device),
                  {"-o,--output", "FILE", "Write the vectors there, as columns, if they converge",
                   &given->output},
                  json_option(given->json)},
      .examples =
          "  weft eigen poisson2d:100 --count 10\n"
          "  weft eigen K.mtx --mass M.mtx --near 440 -o modes.npy",
      .run = [given] { return run_eigen(*given); }};
}

}  // namespace weft::cli
