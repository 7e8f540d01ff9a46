#pragma once

#include "solvers/equations.hpp"
#include "solvers/methods/column_state.hpp"
#include "solvers/methods/progress.hpp"
#include "solvers/vector_steps.hpp"

namespace weft::detail {

/// What a method works on. From one restart to the next it builds a correction e with A e ≈ r, for
/// each of several residuals r. A solver keeps it while its methods come and go.
template <class T>
class Cycle {
 public:
  using R = RealOf<T>;

  explicit Cycle(LinearOperator<T> matrix);
  Cycle(const Cycle&) = delete;
  Cycle& operator=(const Cycle&) = delete;
  ~Cycle() = default;

  [[nodiscard]] const LinearOperator<T>& matrix() const { return matrix_; }
  /// Another operator of the same shape.
  void replace_matrix(LinearOperator<T> matrix);

  [[nodiscard]] const OperatorShape& shape() const { return matrix_.weft_state(); }
  [[nodiscard]] std::int64_t rows() const { return shape().rows; }
  [[nodiscard]] const Communicator& ranks() const { return shape().ranks(); }

  /// Finds the weights of the equations from the matrix's present values. It overwrites r and e.
  void weigh_equations();

  /// Y = A X, with the weights where they are on.
  void multiply(DenseView<const T> x, DenseView<T> y);
  /// Z = M V. M approximates the inverse of A itself; without one the weights serve as it.
  void precondition(DenseView<const T> v, DenseView<T> z);

  /// Whether iterations may be queued past the stop.
  [[nodiscard]] bool is_recordable();

  /// Waits for the progress of the columns in use, and makes the ranks agree on it.
  std::vector<Progress<R>> look() const;

  /// Calls `kernel(scalars&, progress&, sums...)` with the elements of each column.
  template <class Kernel, class State, class... Sum>
  void update_scalars(Kernel /*kernel*/, const Scalars<State>& scalars,
                      const Scalars<Sum>&... sums) {
    parallel_for(columns.width, ScalarStep<Kernel>(), scalars.list(), progress.list(),
                 read_only(sums.list())...);
  }

  /// `sums` takes what `kernel(i, args...)` yields over all the rows of each column.
  template <class Sum, class Kernel, class... Args>
  void sum(const Scalars<Sum>& sums, Kernel kernel, const Args&... args) {
    sum_all_rows(ranks(), r.view(), sums.list(), kernel, args...);
  }
  void dot(DenseView<const T> x, DenseView<const T> y, const Scalars<T>& sums) {
    VectorSteps<T>::dot(ranks(), x, y, sums.list());
  }
  /// xᴴy and yᴴy.
  void dots(DenseView<const T> x, DenseView<const T> y, const Scalars<Sums<T>>& sums) {
    VectorSteps<T>::dots(ranks(), x, y, sums.list());
  }

 private:
  template <class Kernel>
  struct ScalarStep {
    constexpr void operator()(auto j, auto all_scalars, auto all_progress, auto... sums) const {
      auto scalars = var(all_scalars[j]);
      auto state = var(all_progress[j]);
      Kernel()(scalars, state, var(sums[j])...);
      all_scalars[j] = scalars;
      all_progress[j] = state;
    }
  };

  LinearOperator<T> matrix_;
  /// Only a sparse matrix is the solver's alone. This stands for any other.
  OwnedOperator<T> shared_matrix_;
  std::optional<WorkColumns<T>> unweighted_;
  /// Devices of several kinds may round a decision differently.
  bool has_mixed_devices_;

 public:
  Equations<T> equations;
  OwnedOperator<T> preconditioner;
  bool is_preconditioned = false;
  /// The method sees each equation times its weight: in r, and in the products.
  bool is_weighted = false;

  ColumnStore columns;
  Vectors<T> r;
  Vectors<T> e;
  Scalars<Progress<R>> progress;
};

}  // namespace weft::detail
