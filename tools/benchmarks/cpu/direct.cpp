#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <optional>

#include "cases.hpp"
#include "peers/peers.hpp"
#include "programs.hpp"
#include "systems.hpp"
#include "values.hpp"
#include "weft/weft.hpp"

namespace weft::benchmark {
namespace {

// A turn takes up to seconds.
constexpr int most_direct_rounds = 5;

Symmetry symmetry_of(const Csr<double>& matrix) {
  try {
    return Factorization(matrix).inertia().negative == 0 ? Symmetry::definite : Symmetry::symmetric;
  } catch (const Error&) {
    return Symmetry::general;
  }
}

/// MUMPS under PETSc, in a process of its own for each turn.
class PetscMumps {
 public:
  PetscMumps(const HostCsr<>& matrix, Symmetry symmetry) : symmetry_(symmetry) {
    std::ofstream out(file_, std::ios::binary);
    const auto write = [&](const auto& list) {
      out.write(reinterpret_cast<const char*>(list.data()),
                std::ssize(list) * static_cast<std::streamsize>(sizeof list[0]));
    };
    write(std::vector{matrix.rows()});
    write(matrix.offsets);
    write(matrix.columns);
    write(matrix.values);
  }
  PetscMumps(const PetscMumps&) = delete;
  PetscMumps& operator=(const PetscMumps&) = delete;
  ~PetscMumps() { std::filesystem::remove(file_); }

  static bool is_there() { return !std::string(WEFT_PETSC_SOLVES).empty(); }

  [[nodiscard]] double seconds() const {
    const std::string threads = std::to_string(default_device().compute_units());
    const char* const flag = symmetry_ == Symmetry::general    ? ""
                             : symmetry_ == Symmetry::definite ? " -definite"
                                                               : " -symmetric";
    return figures_of("OMP_NUM_THREADS=" + threads + " OPENBLAS_NUM_THREADS=" + threads + ' ' +
                      shell_word(WEFT_PETSC_SOLVES) + " -matrix " + shell_word(file_) + flag)
        .at("mumps_total");
  }

 private:
  std::filesystem::path file_ =
      std::filesystem::temp_directory_path() / ("weft-benchmark-" + std::to_string(getpid()));
  Symmetry symmetry_;
};

/// Gives the ratio of the whole solve.
double measure_direct(Report& report, const std::string& name, HostCsr<> host) {
  constexpr int columns = 32;
  const DirectPeer& peer = peers().direct.front();
  const Csr<double> matrix = host.on_device();
  const std::int64_t n = matrix.rows();
  const Symmetry symmetry = symmetry_of(matrix);
  const auto factor_by_peer = peer.prepare(
      {host.rows(), host.cols, host.offsets.data(), host.columns.data(), host.values.data()},
      symmetry);
  const PetscMumps petsc(host, symmetry);

  // Each side is judged by its error.
  const std::vector<double> known = random_values(n * columns, 1);
  const std::vector<double> host_b = host.times_block(known);
  const Dense<double> b(n, columns, to_device(host_b));
  auto x = Dense<double>::zeros(n, columns);
  std::vector<double> peer_x(n * columns);
  const auto is_right = [&](std::int64_t count) {
    constexpr double tolerance = 1e-5;
    const std::vector<double> expected(known.begin(), known.begin() + n * count);
    return agree(to_host(x.values().slice(0, n * count)), expected, tolerance) &&
           agree({peer_x.begin(), peer_x.begin() + n * count}, expected, tolerance);
  };

  std::optional<Factorization<double>> ours;
  PeerFactors theirs;
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
  const auto our_solve = [&] { ours->solve(b.column(0), x.column(0)); };
  const auto their_solve = [&] { theirs.solve(host_b.data(), peer_x.data(), 1); };
  const int rounds = std::min(Method().rounds, most_direct_rounds);
  const Comparison whole = detail::take_turns(
      [&] {
        ours.reset();
        std::this_thread::sleep_for(Method().rest);
        return seconds_of([&] {
          ours.emplace(matrix);
          our_solve();
        });
      },
      [&] {
        theirs = {};
        const double of_mumps = PetscMumps::is_there() ? petsc.seconds() : HUGE_VAL;
        return std::min(of_mumps, seconds_of([&] {
                          theirs = factor_by_peer();
                          their_solve();
                        }));
      },
      rounds);
  report.add(name, peer.name + std::string(PetscMumps::is_there() ? ", MUMPS" : ""), whole, 0.8,
             is_right(1));

  Factorization<double>& kept = ours.value();  // NOLINT(bugprone-unchecked-optional-access)
  const auto add = [&](const char* work, auto our_turn, auto their_turn, std::int64_t count) {
    const Comparison times = compare_single_calls(our_turn, their_turn, rounds);
    report.add(name + ", " + work, peer.name, times, 1, is_right(count));
  };
  add(
      "new values",
      [&] {
        kept.update(matrix);
        our_solve();
      },
      [&] {
        theirs.refactor();
        their_solve();
      },
      1);
  // After these, the factors are those that many solves get.
  for (int k = 0; k < 3; ++k) kept.solve(b, x);
  add("a solve", our_solve, their_solve, 1);
  add(
      "32 columns", [&] { kept.solve(b, x); },
      [&] { theirs.solve(host_b.data(), peer_x.data(), columns); }, columns);
  return whole.speedup;
}

/// Each entry as `change(row, column, value)` gives it.
template <class Change>
HostCsr<> with_values(HostCsr<> matrix, Change change) {
  for (std::int32_t row = 0; row < matrix.rows(); ++row) {
    for (std::int32_t k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
      matrix.values[k] = change(row, matrix.columns[k], matrix.values[k]);
    }
  }
  return matrix;
}

/// [A Bᵀ; B 0], where each row of B holds the mean of five unknowns.
HostCsr<> with_constraints(const HostCsr<>& a) {
  constexpr std::int32_t group = 5;
  const std::int32_t constraints = a.rows() / group;
  HostCsr<> whole{a.rows() + constraints};
  const auto add = [&](std::int32_t column, double value) {
    whole.columns.push_back(column);
    whole.values.push_back(value);
  };
  for (std::int32_t row = 0; row < whole.cols; ++row) {
    if (row < a.rows()) {
      for (std::int32_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
        add(a.columns[k], a.values[k]);
      if (row / group < constraints) add(a.rows() + row / group, 1.0 / group);
    } else {
      for (std::int32_t k = 0; k < group; ++k) add((row - a.rows()) * group + k, 1.0 / group);
    }
    whole.offsets.push_back(static_cast<std::int32_t>(whole.columns.size()));
  }
  return whole;
}

}  // namespace

// Analysis, factorisation and one solve, against the quicker peer in each round; then the parts
// that a program repeats. WEFT_BENCHMARK_SYSTEMS names a folder of Matrix Market files to take
// instead.
void direct_case(Report& report) {
  if (peers().direct.empty()) return Report::skip("direct", "it needs MKL");
  std::vector<double> ratios;
  const auto measure = [&](const std::string& name, auto make) {
    if (report.wants(name)) ratios.push_back(measure_direct(report, name, make()));
  };
  if (const char* folder = std::getenv("WEFT_BENCHMARK_SYSTEMS")) {
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      measure(file.path().stem(),
              [&] { return host_copy(read_matrix_market<double>(file.path())); });
    }
  } else {
    const auto waves = [](std::int32_t row, std::int32_t column, double value) {
      return row == column ? value - 0.15 : value;
    };
    const auto wind = [](std::int32_t row, std::int32_t column, double value) {
      return row == column ? value : value * (column > row ? 0.6 : 1.4);
    };
    measure("triangles 280^2", [] { return triangular_poisson(280); });
    measure("waves 230^2", [&] { return with_values(triangular_poisson(230), waves); });
    measure("convection 260^2", [&] { return with_values(triangular_poisson(260), wind); });
    measure("constraints 220^2", [] { return with_constraints(triangular_poisson(220)); });
    measure("tetrahedra 36^3", [] { return tetrahedral_poisson(36); });
    measure("convection 30^3", [&] { return with_values(tetrahedral_poisson(30), wind); });
    measure("porous flow 44", [] { return porous_flow(44); });
    measure("beam 12", [] { return tetrahedral_beam(12); });
  }
  if (ratios.empty()) return;
  double mean = 1;
  for (const double ratio : ratios)
    mean *= std::pow(ratio, 1.0 / static_cast<double>(ratios.size()));
  report.add("Direct solves, geometric mean", "", {0, 0, mean, mean, mean},
             default_device().compute_units() == 1 ? 1.4 : 1.1, true);
}

}  // namespace weft::benchmark
