// Each operation at two sizes. Its memory is the resident peak, with its operands and its result.

#include <memory>

#include "cases.hpp"
#include "paired.hpp"
#include "problem.hpp"
#include "resident.hpp"
#include "values.hpp"
#include "weft/sparse/assembly.hpp"
#include "weft/sparse/convert.hpp"
#include "weft/sparse/multiply.hpp"
#include "weft/sparse/sparse_product.hpp"

namespace weft::benchmark {
namespace {

struct Problem {
  explicit Problem(std::int64_t entries)
      : matrix(grid_matrix(entries)),
        triplets(shuffled_triplets(matrix)),
        x(random_values(matrix.rows(), 3)),
        product(matrix.times(x)) {}

  HostCsr<> matrix;
  HostTriplets triplets;
  Values x;
  Values product;
};

/// An operation with its operands on the device. A run first drops the result of the last.
struct Trial {
  virtual ~Trial() = default;
  virtual void run() = 0;
  /// What the result gives for the problem's x.
  [[nodiscard]] virtual Values found(const Problem& problem) const = 0;
  [[nodiscard]] virtual Values expected(const Problem& problem) const { return problem.product; }
};

struct MatrixTrial : Trial {
  explicit MatrixTrial(const Problem& problem) : matrix(problem.matrix.on_device()) {}
  Csr<double> matrix;
};

struct ToCsc : MatrixTrial {
  using MatrixTrial::MatrixTrial;
  void run() override {
    result = {};
    result = to_csc(matrix);
  }
  [[nodiscard]] Values found(const Problem& problem) const override {
    const HostCsr<> transposed{problem.matrix.rows(), to_host(result.column_offsets()),
                               to_host(result.row_indices()), to_host(result.values())};
    return transposed_times(transposed, problem.x);
  }
  Csc<double> result;
};

struct ToCoo : MatrixTrial {
  using MatrixTrial::MatrixTrial;
  void run() override {
    result = {};
    result = to_coo(matrix);
  }
  [[nodiscard]] Values found(const Problem& problem) const override {
    return HostTriplets{to_host(result.row_indices()), to_host(result.columns()),
                        to_host(result.values())}
        .times(problem.x);
  }
  Coo<double> result;
};

struct Analysis : Trial {
  explicit Analysis(const Problem& problem)
      : n(problem.matrix.rows()),
        rows(to_device(problem.triplets.rows)),
        columns(to_device(problem.triplets.columns)) {}
  void run() override {
    assembly = {};
    assembly = Assembly(n, n, rows, columns);
  }
  [[nodiscard]] Values found(const Problem& problem) const override {
    return host_copy(assembly.matrix(to_device(problem.triplets.values))).times(problem.x);
  }
  std::int64_t n;
  Array<std::int32_t> rows;
  Array<std::int32_t> columns;
  Assembly<> assembly;
};

struct Refill : Trial {
  explicit Refill(const Problem& problem)
      : assembly(problem.x.size(), problem.x.size(), problem.triplets.rows,
                 problem.triplets.columns),
        values(to_device(problem.triplets.values)),
        result(assembly.matrix(zeros<double>(values.size()))) {}
  void run() override { assembly.refill(result, values); }
  [[nodiscard]] Values found(const Problem& problem) const override {
    return host_copy(result).times(problem.x);
  }
  Assembly<> assembly;
  Array<double> values;
  Csr<double> result;
};

template <Operation operation>
struct Spmv : MatrixTrial {
  explicit Spmv(const Problem& problem)
      : MatrixTrial(problem), x(to_device(problem.x)), y(zeros<double>(x.size())) {}
  void run() override { multiply(1.0, matrix, x, 0.0, y, {.operation = operation}); }
  [[nodiscard]] Values found(const Problem& /*problem*/) const override { return to_host(y); }
  [[nodiscard]] Values expected(const Problem& problem) const override {
    return operation == Operation::plain ? problem.product
                                         : transposed_times(problem.matrix, problem.x);
  }
  Array<double> x;
  Array<double> y;
};

struct Spmm : MatrixTrial {
  static constexpr int columns = 4;

  // Column j is j + 1 times the vector.
  static Values multiples(const Values& vector) {
    Values all;
    all.reserve(columns * vector.size());
    for (int j = 0; j < columns; ++j) {
      for (const double value : vector) all.push_back((j + 1) * value);
    }
    return all;
  }

  explicit Spmm(const Problem& problem)
      : MatrixTrial(problem),
        x(matrix.cols(), columns, to_device(multiples(problem.x))),
        y(Dense<double>::zeros(matrix.rows(), columns)) {}
  void run() override { multiply(1.0, matrix, x, 0.0, y); }
  [[nodiscard]] Values found(const Problem& /*problem*/) const override {
    return to_host(y.values());
  }
  [[nodiscard]] Values expected(const Problem& problem) const override {
    return multiples(problem.product);
  }
  Dense<double> x;
  Dense<double> y;
};

struct Spgemm : MatrixTrial {
  using MatrixTrial::MatrixTrial;
  void run() override {
    result = {};
    result = multiply(matrix, matrix);
  }
  [[nodiscard]] Values found(const Problem& problem) const override {
    return host_copy(result).times(problem.x);
  }
  [[nodiscard]] Values expected(const Problem& problem) const override {
    return problem.matrix.times(problem.product);
  }
  Csr<double> result;
};

template <class Kind>
std::unique_ptr<Trial> make_trial(const Problem& problem) {
  return std::make_unique<Kind>(problem);
}

struct Subject {
  const char* name;
  std::unique_ptr<Trial> (*make)(const Problem&);
  /// Before timing. A plugin may build its plan only once a matrix has been used a few times.
  int first_runs;
  int rounds;  ///< Fewer where one takes seconds.
};

constexpr Subject subjects[] = {{"to_csc", make_trial<ToCsc>, 1, 5},
                                {"to_coo", make_trial<ToCoo>, 1, 25},
                                {"assembly: analysis", make_trial<Analysis>, 1, 3},
                                {"assembly: refill", make_trial<Refill>, 1, 5},
                                {"SpMV", make_trial<Spmv<Operation::plain>>, 4, 25},
                                {"transposed SpMV", make_trial<Spmv<Operation::transpose>>, 4, 25},
                                {"SpMM, 4 columns", make_trial<Spmm>, 1, 15},
                                {"SpGEMM, A A", make_trial<Spgemm>, 1, 5}};

class WarmTrial {
 public:
  WarmTrial(const Subject& subject, const Problem& problem) : problem_(&problem) {
    // This takes the pages that the CPU plugin keeps for reuse, in which the trial would hide.
    const auto spare_pages = uninitialized<char>(device("cpu"), 256 << 20);
    const double before = restart_peak_resident();
    trial_ = subject.make(problem);
    restart_peak_resident();  // What it took to make the operands does not count.
    for (int call = 0; call < subject.first_runs; ++call) run();
    peak_bytes_ = peak_resident() - before;
  }

  void run() const {
    trial_->run();
    synchronize();
  }
  [[nodiscard]] double peak_bytes() const { return peak_bytes_; }
  [[nodiscard]] bool correct() const {
    return agree(trial_->found(*problem_), trial_->expected(*problem_), 1e-13);
  }

 private:
  const Problem* problem_;
  std::unique_ptr<Trial> trial_;
  double peak_bytes_ = 0;
};

}  // namespace

bool scaling_case(std::int64_t entries) {
  constexpr double time_bound = 15;
  constexpr double memory_bound = 11;
  const Problem tiny(1000);
  const Problem small(entries);
  const Problem large(10 * entries);
  std::printf("From %zu to %zu entries, at most %g times the time and %g times the memory\n",
              small.matrix.values.size(), large.matrix.values.size(), time_bound, memory_bound);
  std::printf("%-20s %6s %10s %10s %6s %14s %10s %10s %6s\n", "case", "rounds", "small (ms)",
              "large (ms)", "ratio", "quartiles", "small (MB)", "large (MB)", "ratio");
  bool all_correct = true;
  for (const Subject& subject : subjects) {
    // Code that is loaded or compiled once must not count as the small size's memory.
    const WarmTrial first(subject, tiny);
    const WarmTrial few(subject, small);
    const WarmTrial many(subject, large);
    const Comparison times =
        compare_single_calls([&] { few.run(); }, [&] { many.run(); }, subject.rounds);
    const double memory = many.peak_bytes() / few.peak_bytes();
    const bool correct = few.correct() && many.correct();
    const char* verdict = times.speedup <= time_bound && memory <= memory_bound ? "met" : "missed";
    std::printf("%-20s %6d %10.2f %10.2f %6.1f %6.1f..%-6.1f %10.1f %10.1f %6.1f %s\n",
                subject.name, subject.rounds, times.weft_seconds * 1e3, times.peer_seconds * 1e3,
                times.speedup, times.lower_quartile, times.upper_quartile, few.peak_bytes() / 1e6,
                many.peak_bytes() / 1e6, memory, correct ? verdict : "WRONG RESULT");
    std::fflush(stdout);
    all_correct &= correct;
  }
  return all_correct;
}

}  // namespace weft::benchmark
