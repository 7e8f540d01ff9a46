#pragma once

// A method works in cycles. Each starts from the true residual r, and builds a correction e with
// A e ≈ r. Its scalars live on the device, where one work item takes each decision, so the host can
// queue several iterations before it looks. Once a cycle has stopped, those that follow leave e and
// the Progress alone; all else may then turn to garbage.
//
// Each method takes two sums over all ranks in an iteration.

#include "solvers/direct/factoring.hpp"
#include "solvers/equations.hpp"
#include "solvers/preconditioners/approximate_inverse.hpp"
#include "solvers/vector_steps.hpp"

namespace weft::detail {

namespace stop {
inline constexpr std::int32_t running = 0;
inline constexpr std::int32_t reached = 1;  ///< The estimate met the target.
inline constexpr std::int32_t stuck = 2;    ///< A division by zero, which a restart may avoid.
inline constexpr std::int32_t indefinite_matrix = 3;
inline constexpr std::int32_t indefinite_preconditioner = 4;
inline constexpr std::int32_t not_finite = 5;
}  // namespace stop

template <class R>
struct Progress {
  std::int32_t stop;
  std::int32_t iterations;
  R residual;
  R target;
  WEFT_FIELDS(stop, iterations, residual, target)
};

constexpr auto is_running(auto progress) { return progress[0].stop == stop::running; }

/// The first reason to stop is the one that stays.
constexpr void stop_if(auto progress, auto condition, std::int32_t reason) {
  when(is_running(progress) & condition, [&] { progress[0].stop = reason; });
}

constexpr void count_iteration(auto progress, auto residual) {
  stop_if(progress, !weft::isfinite(residual), stop::not_finite);
  when(is_running(progress), [&] {
    progress[0].iterations += 1;
    progress[0].residual = residual;
  });
  stop_if(progress, residual <= progress[0].target, stop::reached);
}

/// What a method works on.
template <class T>
struct Cycle {
  explicit Cycle(LinearOperator<T> given)
      : matrix(std::move(given)),
        equations(matrix),
        r(uninitialized<T>(matrix.device(), matrix.rows())),
        e(vector()),
        progress(scalars<Progress<RealOf<T>>>()),
        sums(scalars<Sums<T>>()) {}
  Cycle(const Cycle&) = delete;
  Cycle& operator=(const Cycle&) = delete;
  ~Cycle() = default;

  [[nodiscard]] Array<T> vector() const { return uninitialized<T>(r.device(), r.size()); }
  template <class Scalars>
  [[nodiscard]] Array<Scalars> scalars() const {
    return zeros<Scalars>(r.device(), 1);
  }
  [[nodiscard]] Array<ManySums<T>> many_sums() const { return scalars<ManySums<T>>(); }

  [[nodiscard]] const Blocks& rows() const { return matrix.weft_state().blocks; }
  [[nodiscard]] const Communicator& ranks() const { return rows().communicator(); }

  void weigh(View<T> y) const {
    if (is_weighted) VectorSteps<T>::weigh(equations.weights(), y);
  }
  void multiply(View<const T> x, View<T> y) const {
    matrix.weft_state().apply(x, y);
    weigh(y);
  }
  [[nodiscard]] Prelude product(View<const T> x, View<T> y) const {
    if (!is_weighted) return matrix.weft_state().product(x, y);
    return [=, this] { multiply(x, y); };
  }
  /// The preconditioner approximates the inverse of A itself. Without one the weights serve as it.
  void precondition(View<const T> v, View<T> z) {
    if (!is_weighted || !is_preconditioned) return preconditioner->apply(v, z);
    VectorSteps<T>::unweigh(equations.weights(), v, equations.spare());
    preconditioner->apply(equations.spare(), z);
  }
  /// y = A x, and leaves wᴴy in the first of `sums`.
  void multiply_and_dot(View<const T> x, View<T> y, View<const T> w) {
    VectorSteps<T>::dot_after(product(x, y), ranks(), sums, w, y);
  }
  /// Leaves xᴴy and yᴴy in `sums`.
  void dots(View<const T> x, View<const T> y) { VectorSteps<T>::dots(ranks(), sums, x, y); }

  LinearOperator<T> matrix;
  Equations<T> equations;
  std::unique_ptr<ApproximateInverse<T>> preconditioner;
  bool is_preconditioned = false;
  /// The method sees each equation times its weight: in r, and in the products.
  bool is_weighted = false;
  Array<T> r;
  Array<T> e;
  Array<Progress<RealOf<T>>> progress;
  Array<Sums<T>> sums;
};

template <class T>
class Method {
 public:
  Method() = default;
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  virtual ~Method() = default;

  /// The cycle has r, an e of zeros, and its target.
  virtual void start(Cycle<T>& cycle) = 0;
  /// Queues one iteration.
  virtual void iterate(Cycle<T>& cycle) = 0;
  /// Adds to e what the iterations so far still owe it.
  virtual void settle(Cycle<T>& /*cycle*/) {}
  /// The iterations after which a cycle must end.
  [[nodiscard]] virtual std::int64_t cycle_length() const { return INT32_MAX; }

  /// Whether every iteration queues the same work.
  [[nodiscard]] virtual bool repeats() const { return false; }

  /// Whether it needs no symmetry, and so can work on weighted equations.
  [[nodiscard]] virtual bool takes_weights() const { return false; }
  /// Whether it keeps its residual in r, and can go on to a lower target once it has reached one.
  [[nodiscard]] virtual bool can_resume() const { return false; }

  /// The matrix has new values.
  virtual void refresh() {}
  /// Whether it has found that it cannot solve with these values.
  [[nodiscard]] virtual bool is_singular() const { return false; }
  [[nodiscard]] virtual bool on_host() const { return false; }
};

template <class T>
std::unique_ptr<Method<T>> conjugate_gradient(const Cycle<T>& cycle);
template <class T>
std::unique_ptr<Method<T>> minres(const Cycle<T>& cycle);
template <class T>
std::unique_ptr<Method<T>> bicgstab(const Cycle<T>& cycle);
template <class T>
std::unique_ptr<Method<T>> gmres(const Cycle<T>& cycle, int restart);

/// It throws Error(unsupported) where the factors would take more than `most_operations`.
template <class T>
std::unique_ptr<Method<T>> direct(const Cycle<T>& cycle, Factoring how, double most_operations);

}  // namespace weft::detail
