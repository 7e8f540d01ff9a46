#pragma once

#include "weft/solvers/linear_operator.hpp"
#include "weft/solvers/options.hpp"

namespace weft {

/// A method of the user's own. The Solver around it computes the residuals, and decides when to
/// end.
template <class T>
struct CustomMethod {
  /// Takes the operator at construction, and again after each update. May be empty.
  std::function<void(const LinearOperator<T>& matrix)> update;
  /// Improves x once.
  std::function<void(View<const T> b, View<T> x)> step;
};

/// Solves A x = b on the operator's device, and on its default stream. It keeps what it needs, so
/// the matrix may change or go. As an operator it solves from a guess of zero, and throws where
/// that does not converge. Inside another solver's preconditioner or custom step it may stop short,
/// since the outer one judges the result.
///
/// With a partitioned operator, all ranks give the same options, make the same calls with the
/// elements that they own, and get the same results.
template <class T>
class WEFT_API Solver : public LinearOperator<T> {
 public:
  /// A preconditioner of the user's own takes the place of `options.preconditioner`.
  explicit Solver(LinearOperator<T> matrix, SolverOptions options = {},
                  LinearOperator<T> preconditioner = {});
  /// Of the options, only the tolerances, the limit and the monitor count.
  Solver(CustomMethod<T> method, LinearOperator<T> matrix, SolverOptions options = {});

  Solver(Solver&&) noexcept = default;
  Solver& operator=(Solver&&) noexcept = default;
  ~Solver() = default;

  /// Takes the values of a matrix with the same pattern, or another operator of the same size.
  /// One that does not fit is refused with nothing changed. A user's own preconditioner is left
  /// alone, and a direct solver always factors again.
  void update(const Csr<T, std::int32_t>& matrix, Reuse reuse = Reuse::refresh);
  void update(const Csr<T, std::int64_t>& matrix, Reuse reuse = Reuse::refresh);
  void update(const PartitionedMatrix<T>& matrix, Reuse reuse = Reuse::refresh);
  void update(LinearOperator<T> matrix, Reuse reuse = Reuse::refresh);

  /// `x` holds the initial guess and takes the solution. Not converging is a result, not an error.
  SolveResult solve(View<const T> b, View<T> x);
  /// The same for each column of a Dense. Several are solved together, and each has its own result.
  /// Cancelling one also cancels all that have not ended.
  std::vector<SolveResult> solve(DenseView<const T> b, DenseView<T> x);

  /// A solve by hand: `start(b, x); while (step()) { ... } finish();`. Each step does an iteration
  /// and brings x up to date, or gives false once the solve has ended. `finish` may come early.
  void start(View<const T> b, View<T> x);
  bool step();
  [[nodiscard]] SolveProgress progress() const;
  SolveResult finish();

  /// What is in use now, never "auto". A user's own is "custom".
  [[nodiscard]] std::string method() const;
  [[nodiscard]] std::string preconditioner() const;
  /// Why `auto` chose those, and what it gave up on. Empty where nothing was left to it.
  [[nodiscard]] std::string choice() const;
  /// From the finest; empty without multigrid.
  [[nodiscard]] std::vector<MultigridLevel> levels() const;
};

template <class M>
Solver(M, SolverOptions = {}, LinearOperator<typename M::value_type> = {})
    -> Solver<typename M::value_type>;

}  // namespace weft
