// Restarted flexible GMRES (Saad, 1993). It keeps each preconditioned vector, so the preconditioner
// may vary, as an inner solver does.
//
//   w = r,  g = ‖r‖ e₁
//   for j = 0, 1, ...:
//     v_j = w / ‖w‖
//     z_j = M v_j,  w = A z_j
//     h_j = Vᴴ w,  w -= V h_j,  and h_j gains ‖w‖ as its last element
//     rotate h_j and g, so that H stays triangular; the residual is then g's last element
//   e = Z H⁻¹ g

#include "dense/gram_schmidt.hpp"
#include "solvers/methods/method.hpp"

namespace weft::detail {
namespace arnoldi {
namespace {

/// The least-squares problem of each right-hand side, in one column of these.
template <class T>
struct Hessenberg {
  DenseView<T> cosines;
  DenseView<T> sines;
  DenseView<T> g;
  View<RealOf<T>> inverse_length;  // Of w.
  WEFT_FIELDS(cosines, sines, g, inverse_length)
};

/// The plane rotation that turns (a, b) into (length, 0), for a real b.
constexpr auto make_rotation(auto a, auto b) {
  const auto length = hypot(abs(a), b);
  return std::tuple(a / length, b / length, length);
}

constexpr void apply_rotation(auto cosine, auto sine, auto& a, auto& b) {
  const auto rotated = conj(cosine) * a + sine * b;
  b = cosine * b - sine * a;
  a = rotated;
}

// g = ‖r‖ e₁
constexpr auto start_least_squares = [](auto column, auto rr, auto problem) {
  const auto length = sqrt(real(rr[column]));
  problem.g(0, column) = length;
  problem.inverse_length[column] = 1 / length;
};

// v = w / ‖w‖
constexpr auto normalize = [](auto i, auto inverse_length, auto w, auto v) {
  v[i] = inverse_length[0] * w[i];
};

// Applies the earlier rotations to h, and then a new one to h and g.
constexpr auto rotate_column = [](auto column, auto j, auto h, auto problem, auto all_progress) {
  auto progress = var(all_progress[column]);
  when(is_running(progress), [&] {
    auto top = var(h(0, column));
    auto largest = var(column, scalar_t<decltype(abs(top))>());
    for (auto k : range(0, j)) {
      auto below = var(h(k + 1, column));
      apply_rotation(var(problem.cosines(k, column)), var(problem.sines(k, column)), top, below);
      h(k, column) = top;
      largest = max(largest, abs(top));
      top = below;
    }
    const auto length = real(h(j + 1, column));
    const auto [cosine, sine, pivot] = make_rotation(top, length);
    stop_if(progress, !isfinite(pivot), stop::not_finite);
    // A column that the others span to rounding would only add noise to a singular problem.
    stop_if(progress, pivot <= 4 * numeric_limits<decltype(pivot)>::epsilon() * largest,
            stop::stuck);
    h(j, column) = pivot;
    problem.cosines(j, column) = cosine;
    problem.sines(j, column) = sine;
    problem.inverse_length[column] = 1 / length;

    auto kept = var(problem.g(j, column));
    auto residual = var(column, scalar_t<decltype(kept)>());
    apply_rotation(cosine, sine, kept, residual);
    problem.g(j, column) = kept;
    problem.g(j + 1, column) = residual;
    count_iteration(progress, abs(residual));
  });
  all_progress[column] = progress;
};

// y = H⁻¹ g, by back substitution. `change` is what e does not yet have of it.
constexpr auto solve_least_squares = [](auto /*one*/, auto h, auto g, auto y, auto change) {
  for (auto j : range(h.cols() - 1, -1, -1)) {
    auto rest = var(g[j]);
    for (auto k : range(j + 1, h.cols())) rest -= h(j, k) * y[k];
    const auto coefficient = rest / real(h(j, j));
    change[j] = coefficient - y[j];
    y[j] = coefficient;
  }
};

/// For each right-hand side, a matrix that gains a column in each iteration.
template <class T>
class GrowingMatrices {
 public:
  GrowingMatrices(ColumnStore& store, std::int64_t rows, std::int64_t cols)
      : rows_(rows), stride_(padded_rows(rows)), all_(store, stride_ * cols) {}

  /// Column j of each, side by side.
  [[nodiscard]] DenseView<T> column_of_each(std::int64_t j) const {
    return all_.view().slice_rows(j * stride_, j * stride_ + rows_);
  }
  /// The first columns of one.
  [[nodiscard]] DenseView<T> first_columns(std::int64_t which, std::int64_t count) const {
    return {rows_, count, all_.column(which).slice(0, count * stride_), stride_};
  }

 private:
  std::int64_t rows_;
  std::int64_t stride_;
  Vectors<T> all_;
};

template <class T>
class Gmres final : public Method<T> {
 public:
  Gmres(Cycle<T>& cycle, const SolverOptions& options)
      : Method<T>(cycle, options),
        restart_(std::clamp<std::int64_t>(std::min(this->blocks.total(), options.max_iterations), 1,
                                          options.restart)) {}

  [[nodiscard]] std::int64_t restart_length() const override { return restart_; }

  // e = Z H⁻¹ g
  void form_correction(std::int64_t column, std::int64_t iterations) override {
    if (iterations == 0) return;
    const View<T> change = change_.slice(0, iterations);
    parallel_for(1, solve_least_squares, h_.first_columns(column, iterations), g_.column(column),
                 y_.column(column), change);
    dense_product<T>(this->device, 1, z_.first_columns(column, iterations), Operation::plain,
                     DenseView(change), 1, DenseView(c_.e.column(column)), workspace_);
  }

 private:
  void start() override {
    VectorSteps<T>::clear(y_);
    c_.dot(c_.r, c_.r, dot_);
    parallel_for(c_.columns.width, start_least_squares, read_only(dot_.list()), least_squares());
  }

  void iterate(std::int64_t j) override {
    const Vectors<T>& w = c_.r;
    const DenseView<T> v = v_.column_of_each(j);
    const DenseView<T> z = z_.column_of_each(j);
    const DenseView<T> h = h_.column_of_each(j).slice_rows(0, j + 2);
    for_rows(v, normalize, inverse_length_, w, v);
    c_.precondition(v, z);
    c_.multiply(z, w);
    for (std::int64_t column = 0; column < h.cols(); ++column) {
      gram_schmidt_.orthogonalize(v_.first_columns(column, j + 1), w.column(column),
                                  h.column(column));
    }
    parallel_for(h.cols(), rotate_column, j, h, least_squares(), c_.progress.list());
  }

  [[nodiscard]] std::int64_t period() const override { return restart_; }

  [[nodiscard]] Hessenberg<T> least_squares() const {
    return {cosines_.view(), sines_.view(), g_.view(), inverse_length_.list()};
  }

  Cycle<T>& c_ = this->cycle_;
  std::int64_t restart_;
  GrowingMatrices<T> v_{c_.columns, c_.rows(), restart_};
  GrowingMatrices<T> z_{c_.columns, c_.rows(), restart_};
  GrowingMatrices<T> h_{c_.columns, restart_ + 1, restart_};
  Vectors<T> cosines_{c_.columns, restart_};
  Vectors<T> sines_{c_.columns, restart_};
  Vectors<T> g_{c_.columns, restart_ + 1};
  Vectors<T> y_{c_.columns, restart_};
  Scalars<RealOf<T>> inverse_length_{c_.columns};
  Scalars<T> dot_{c_.columns};
  Array<T> change_ = uninitialized<T>(this->device, restart_);
  Array<T> workspace_ = dense_product_workspace<T>(this->device, c_.rows(), restart_);
  GramSchmidt<T> gram_schmidt_{this->device, c_.rows(), restart_, summing_over<T>(this->ranks())};
};

}  // namespace
}  // namespace arnoldi

template <class T>
std::unique_ptr<Method<T>> gmres(Cycle<T>& cycle, const MethodRequest& request) {
  return std::make_unique<arnoldi::Gmres<T>>(cycle, request.options);
}

#define INSTANTIATE(T) template MethodFactory<T> gmres<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
