#pragma once

// One fit by LSMR: the scaling of the columns, and the turn to factors where it is slow.

#include "solvers/direct/matrix_factors.hpp"
#include "solvers/least_squares/lsmr.hpp"
#include "weft/solvers/least_squares.hpp"
#include "weft/sparse/arithmetic.hpp"
#include "weft/sparse/multiply.hpp"
#include "weft/sparse/reduce.hpp"
#include "weft/sparse/sparse_product.hpp"

namespace weft::detail {

// `auto` factors a matrix this small at once. Otherwise it iterates, and looks at the rate this
// often.
inline constexpr std::int64_t few_entries = 20'000;
inline constexpr std::int64_t look_period = 20;
// It turns to factors where this many more iterations would be needed, and allows them twice that
// time, at this time for each entry.
inline constexpr double bearable_iterations = 1000;
inline constexpr double fit_seconds_per_entry = 1.5e-9;
// Columns whose lengths differ by less are scaled alike, which keeps the solution the shortest.
inline constexpr double even_lengths = 4;

struct SquaredMagnitude {
  constexpr auto operator()(auto element) const { return weft::norm(element); }
};

inline constexpr auto squared_row_length = [](auto row, auto offsets) {
  const auto length = cast<std::int64_t>(offsets[row + 1] - offsets[row]);
  return length * length;
};

/// What all the fits of one call share.
struct FitProgress {
  bool goes_on(double gain) {
    ++iterations;
    if (is_trial && iterations % look_period == 0) {
      gains.push_back(gain);
      const std::size_t back = gains.size() / 2;
      const double rate =
          std::log(gains[gains.size() - 1 - back] / gain) / double(back * look_period);
      is_slow = back > 0 && (std::log(gain / tolerance) > bearable_iterations * rate ||
                             double(gains.size() * look_period) > bearable_iterations);
    }
    if (has_monitor) {
      is_cancelled = ranks.maximum(options.monitor && !options.monitor({iterations, gain})) != 0;
    }
    return !is_cancelled && !(is_trial && is_slow) && iterations < limit;
  }

  const LeastSquaresOptions& options;
  Communicator ranks;
  double tolerance;
  bool has_monitor = ranks.maximum(options.monitor != nullptr) != 0;
  std::int64_t limit = options.max_iterations;
  std::int64_t iterations = 0;
  bool is_trial = false;
  bool is_slow = false;
  std::vector<double> gains{};
  bool is_cancelled = false;
};

/// Finds some x that minimises ‖b − Ax‖² + damping² ‖x‖². It works on B = [A; damping I] D, where D
/// gives the columns unit length.
template <class T>
class Fit {
  using R = RealOf<T>;
  using Steps = VectorSteps<T>;
  static constexpr double epsilon = std::numeric_limits<R>::epsilon();

 public:
  /// `entries` are this rank's of `a`, or null. They outlive it.
  Fit(LinearMap<T> a, const Csr<T>* entries, double damping, FitProgress& progress)
      : a_(std::move(a)), entries_(entries), damping_(damping), progress_(progress), scaled_(a_) {
    scale_columns_alike_or_singly();
    work_ = new_vector(a_.domain);
    const std::int64_t m = a_.range.size();
    // Each of the ranks that share the rows has all of x, and its share of the damping.
    const bool is_shared = a_.range.is_split() && !a_.domain.is_split();
    const Communicator& ranks = a_.range.communicator();
    const auto own_damping = R(damping / (is_shared ? std::sqrt(ranks.size()) : 1));
    if (damping > 0) scaled_.range = Blocks(ranks, m + a_.domain.size());
    scaled_.forward = [=, this](View<const T> y, View<T> u) {
      Steps::scale(scales_, DenseView(y), DenseView(work_.view()));
      a_.forward(work_, u.slice(0, m));
      if (damping == 0) return;
      Steps::clear(DenseView(u.slice(m, u.size())));
      Steps::combine(own_damping, work_, 0, u.slice(m, u.size()));
    };
    scaled_.adjoint = [=, this](View<const T> u, View<T> y) {
      a_.adjoint(u.slice(0, m), work_);
      if (damping > 0) {
        copy(u.slice(m, u.size()), y);
        if (is_shared) sum_over_ranks(ranks, y);
        Steps::combine(own_damping, y, 1, work_);
      }
      Steps::scale(scales_, DenseView(work_.view()), DenseView(y));
    };
  }
  Fit(const Fit&) = delete;
  Fit& operator=(const Fit&) = delete;
  ~Fit() = default;

  [[nodiscard]] bool is_factored() const { return factors_ != nullptr; }

  /// Whether it has converged.
  bool solve(View<const T> b, View<T> x) {
    Steps::clear(DenseView(x));
    const std::string& method = progress_.options.method;
    const bool may_factor = entries_ != nullptr && !a_.range.is_split() && !a_.domain.is_split();
    if (method == "cholesky" && !(may_factor && factor(HUGE_VAL))) {
      refuse_solver(
          "least_squares: the method cholesky needs a matrix on one rank, and memory for the "
          "factors of AᴴA");
    }
    if (method != "auto" || !may_factor) return improve(b, x);

    if (entries_->nnz() <= few_entries && factor(0.01)) return improve(b, x);

    progress_.is_trial = true;
    progress_.is_slow = false;
    progress_.gains.clear();
    const bool is_done = improve(b, x);
    progress_.is_trial = false;
    if (is_done || !may_go_on()) return is_done;
    const auto entries = static_cast<double>(entries_->nnz() + 4 * (x.size() + b.size()));
    factor(0.01 + 2 * bearable_iterations * fit_seconds_per_entry * entries);
    const std::int64_t limit = progress_.limit;
    if (!is_factored()) progress_.limit -= (limit - progress_.iterations) / 2;
    const bool has_converged = improve(b, x);
    progress_.limit = limit;
    if (has_converged || is_factored() || !may_go_on()) return has_converged;
    factor(HUGE_VAL);
    return improve(b, x);
  }

  /// Adds the fit of the residual to x.
  bool improve(View<const T> b, View<T> x) {
    Array<T> correction = new_vector(a_.domain);
    const double size_of_b = Steps::length(a_.range.communicator(), b);
    // With factors a second pass is cheap, and removes the rounding of the first.
    for (int pass = 0; pass < (is_factored() ? 2 : 1); ++pass) {
      const Array<T> r = residual(b, x);
      const bool has_settled = run(r, correction, length(unscaled(x)), size_of_b);
      Steps::scale(scales_, DenseView(correction.view()), DenseView(work_.view()));
      Steps::combine(1, work_, 1, x);
      if (!has_settled) return false;
    }
    return true;
  }

  /// Whether x may have a part in the null space.
  bool may_be_too_long() {
    if (is_factored()) return is_deficient_;
    if (!is_scaled_singly_ || damping_ > 0) return false;
    if (a_.range.total() < a_.domain.total()) return true;
    // Only with full rank is any vector found again from its image.
    Array<T> probe = new_vector(a_.domain), found = new_vector(a_.domain);
    Array<T> image = new_vector(scaled_.range);
    Steps::randomize(a_.domain.first(), 0, DenseView(probe.view()));
    scaled_.forward(probe, image);
    run(image, found, 0, 0);
    Steps::combine(1, probe, -1, found);
    return length(found) > std::sqrt(progress_.tolerance);
  }

  /// Recomputes the result's two residuals, and says whether the second is small.
  bool judge(View<const T> b, View<const T> x, SolveResult& result) {
    const Communicator& ranks = a_.range.communicator();
    const Array<T> r = residual(b, x);
    Array<T> gradient = new_vector(a_.domain);
    scaled_.adjoint(r, gradient);
    const double size_of_b = Steps::length(ranks, b);
    if (size_of_b == 0) return true;
    const double whole = Steps::length(ranks, r);
    const double slope = length(gradient) / size_of_scaled();
    result.residual = Steps::length(ranks, r.slice(0, b.size())) / size_of_b;
    result.scaled_residual = std::min(whole / size_of_b, slope / whole);
    const double rounding = 16 * epsilon * (size_of_b + size_of_scaled() * length(unscaled(x)));
    return result.scaled_residual <= std::max(10 * progress_.tolerance, 4 * noise()) ||
           slope <= rounding;
  }

 private:
  [[nodiscard]] Array<T> new_vector(const Blocks& side) const {
    return zeros<T>(a_.device, side.size());
  }
  [[nodiscard]] double length(View<const T> x) const {
    return Steps::length(a_.domain.communicator(), x);
  }
  [[nodiscard]] bool may_go_on() const {
    return !progress_.is_cancelled && progress_.iterations < progress_.limit;
  }
  [[nodiscard]] double noise() const {
    return is_deficient_ ? 10 * epsilon / std::sqrt(ridge_) : epsilon;
  }

  bool run(View<const T> b, View<T> y, double known_x, double known_b) {
    typename LinearMap<T>::Function preconditioner;
    if (is_factored()) {
      preconditioner = [&](View<const T> p, View<T> v) {
        factors_->apply(DenseView(p), DenseView(v));
      };
    }
    return lsmr<T>(scaled_, preconditioner, b, y,
                   {progress_.tolerance, noise(), known_x, known_b,
                    [&](double gain) { return progress_.goes_on(gain); }});
  }

  Array<T> unscaled(View<const T> x) const {
    Array<T> y = new_vector(a_.domain);
    Steps::scale(lengths_, DenseView(x), DenseView(y.view()));
    return y;
  }

  Array<T> residual(View<const T> b, View<const T> x) {
    Array<T> r = new_vector(scaled_.range), image = new_vector(scaled_.range);
    copy(b, r.slice(0, b.size()));
    scaled_.forward(unscaled(x), image);
    Steps::combine(-1, image, 1, r);
    return r;
  }

  /// ‖B‖ from below, by two steps of the power method.
  double size_of_scaled() {
    if (size_ > 0) return size_;
    Array<T> v = new_vector(a_.domain), u = new_vector(scaled_.range);
    Steps::randomize(a_.domain.first(), 0, DenseView(v.view()));
    for (int step = 0; step < 2; ++step) {
      scaled_.forward(v, u);
      const double reached = Steps::length(a_.range.communicator(), u);
      if (!(reached > 0)) return size_ = 1;
      Steps::combine(0, u, R(1 / reached), u);
      scaled_.adjoint(u, v);
    }
    return size_ = length(v);
  }

  void scale_columns_alike_or_singly() {
    std::vector<R> squares(a_.domain.size(), 1);
    if (entries_ != nullptr) {
      squares = to_host(reduce_columns(*entries_, plus, R(0), SquaredMagnitude()));
      sum_over_ranks(a_.range.communicator(), std::span(squares));
    }
    std::vector<double> lengths;
    double least = HUGE_VAL, most = 0;
    for (const R square : squares) {
      lengths.push_back(std::hypot(std::sqrt(double{square}), damping_));
      if (std::isnormal(lengths.back())) {
        least = std::min(least, lengths.back());
        most = std::max(most, lengths.back());
      }
    }
    const Communicator& ranks = a_.domain.communicator();
    most = ranks.maximum(most);
    is_scaled_singly_ = most > even_lengths * ranks.minimum(least);
    std::vector<T> scales, inverses;
    for (const double own : lengths) {
      const double chosen = is_scaled_singly_ && std::isnormal(own) ? own : most > 0 ? most : 1;
      scales.push_back(std::ldexp(R(1), -std::ilogb(chosen)));
      inverses.push_back(T(1) / scales.back());
    }
    scales_ = to_device(a_.device, scales);
    lengths_ = to_device(a_.device, inverses);
  }

  /// BᴴB with a ridge just above its rounding, so that it can be factored whatever its rank.
  bool factor(double most_seconds) try {
    // A long row fills a square of BᴴB.
    const auto products = parallel_reduce(entries_->rows(), plus, std::int64_t{0},
                                          squared_row_length, entries_->row_offsets());
    if (static_cast<double>(products) * fit_seconds_per_entry > most_seconds) return false;
    Csr<T> b = entries_->clone();
    weft::scale_columns(b, scales_);
    const Csr<T> normal = multiply(conjugate_transpose(b), b);
    std::vector<T> diagonal = to_host(scales_);
    for (T& element : diagonal) element = R(damping_) * element * (R(damping_) * element);
    const Csr<T> damped = add(1, normal, 1, diagonal_matrix(to_device(a_.device, diagonal)));
    const Csr<T> unit = diagonal_matrix(full(a_.device, b.cols(), T(1)));
    for (ridge_ = 64 * epsilon; ridge_ < 1 && !is_factored(); ridge_ *= is_factored() ? 1 : 100) {
      normal_ = add(1, damped, R(ridge_), unit);
      auto made =
          factors_of(normal_, {Factoring::cholesky_first, FactorUse::preconditioner, most_seconds});
      if (!made->state().is_singular) factors_ = std::move(made);
    }
    if (is_factored()) is_deficient_ = finds_null_vector();
    return is_factored();
  } catch (const Error& error) {
    if (!is_unsuitable(error)) throw;
    return false;
  }

  bool finds_null_vector() {
    Array<T> z = new_vector(a_.domain), next = new_vector(a_.domain);
    Array<T> image = new_vector(scaled_.range);
    Steps::randomize(0, 0, DenseView(z.view()));
    for (int step = 0; step < 3; ++step) {
      factors_->apply(DenseView(z.view()), DenseView(next.view()));
      Steps::combine(R(1 / length(next)), next, 0, z);
      scaled_.forward(z, image);
      const double shortest = Steps::length({}, image);
      if (shortest < 0.01 * std::sqrt(ridge_)) return true;
      // One step brings a null vector forward by as much as this is above the ridge.
      if (shortest * shortest > 1e3 * ridge_ * std::sqrt(static_cast<double>(z.size()))) break;
    }
    return false;
  }

  LinearMap<T> a_;
  const Csr<T>* entries_;
  double damping_;
  FitProgress& progress_;
  LinearMap<T> scaled_;
  Array<T> scales_;
  Array<T> lengths_;
  Array<T> work_;
  bool is_scaled_singly_ = false;
  double size_ = 0;
  LinearOperator<T> normal_;
  std::unique_ptr<MatrixFactors<T>> factors_;
  double ridge_ = 0;
  bool is_deficient_ = false;
};

}  // namespace weft::detail
