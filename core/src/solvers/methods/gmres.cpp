// Restarted flexible GMRES (Saad, 1993): it keeps each preconditioned vector, so the preconditioner
// may change, as an inner solver does. Classical Gram-Schmidt, done twice, takes all of a pass's
// dot products at once. The second pass removes so little that Pythagoras gives the length of what
// it leaves, with no further sum.

#include "dense/products.hpp"
#include "solvers/methods/method.hpp"

namespace weft::detail {
namespace {

/// The least-squares problem, kept triangular by Givens rotations.
template <class T>
struct Hessenberg {
  View<T, 2> columns;
  View<T> cosines;
  View<T> sines;
  View<T> rhs;
  View<T> scale;  // Makes the newest basis vector a unit one.
  WEFT_FIELDS(columns, cosines, sines, rhs, scale)
};

constexpr auto gmres_begin = [](auto /*one*/, auto sums, auto h) {
  const auto length = sqrt(real(sums[0][1]));
  h.rhs[0] = length;
  h.scale[0] = 1 / length;
};

constexpr auto gmres_normalise = [](auto i, auto scale, auto w, auto v) {
  v[i] = real(scale[0]) * w[i];
};

constexpr auto gmres_rotate = [](auto one, auto j, auto first, auto second, auto progress, auto h) {
  when(is_running(progress), [&] {
    auto top = first[0] + second[0];
    auto largest = var(one, scalar_t<decltype(abs(top))>());
    auto square = real(second[j + 1]) - norm(second[0]);
    for (auto k : range(0, j)) {
      square -= norm(second[k + 1]);
      const auto below = first[k + 1] + second[k + 1];
      largest = max(largest, abs(h.columns(j, k) = conj(h.cosines[k]) * top + h.sines[k] * below));
      top = h.cosines[k] * below - h.sines[k] * top;
    }
    const auto length = sqrt(abs(square));
    const auto pivot = hypot(abs(top), length);
    stop_if(progress, !isfinite(pivot), stop::not_finite);
    // A column that the others span to rounding would only add noise to a singular problem.
    stop_if(progress, pivot <= 4 * numeric_limits<decltype(pivot)>::epsilon() * largest,
            stop::stuck);
    h.columns(j, j) = pivot;
    h.cosines[j] = top / pivot;
    h.sines[j] = length / pivot;
    h.rhs[j + 1] = -h.sines[j] * h.rhs[j];
    h.rhs[j] = conj(h.cosines[j]) * h.rhs[j];
    h.scale[0] = 1 / length;
    count_iteration(progress, abs(h.rhs[j + 1]));
  });
};

// Solves for the coefficients y of the finished columns; `owed` is what e does not have of them.
constexpr auto gmres_solve = [](auto /*one*/, auto count, auto h, auto y, auto owed) {
  for (auto j : range(count - 1, -1, -1)) {
    auto rest = var(h.rhs[j]);
    for (auto k : range(j + 1, count)) rest -= h.columns(k, j) * y[k];
    const auto coefficient = rest / real(h.columns(j, j));
    owed[j] = coefficient - y[j];
    y[j] = coefficient;
  }
};

template <class T>
class Gmres final : public Method<T> {
 public:
  Gmres(const Cycle<T>& cycle, int restart)
      : n_(cycle.r.size()),
        length_(std::clamp<std::int64_t>(cycle.rows().total(), 1, restart)),
        basis_(uninitialized<T>(cycle.r.device(), n_ * length_)),
        preconditioned_(uninitialized<T>(cycle.r.device(), n_ * length_)),
        columns_(zeros<T>(cycle.r.device(), length_ * length_)),
        parts_(dense_product_workspace<T>(cycle.r.device(), n_, length_)) {
    for (Array<T>* list : {&cosines_, &sines_, &rhs_, &scale_, &first_, &second_, &y_}) {
      *list = zeros<T>(cycle.r.device(), length_ + 1);
    }
  }

  void start(Cycle<T>& c) override {
    queued_ = 0;
    VectorSteps<T>::clear(y_);
    c.dots(c.r, c.r);
    parallel_for(1, gmres_begin, c.sums, hessenberg());
  }

  // The residual's array holds the next basis vector, until that is normalised.
  void iterate(Cycle<T>& c) override {
    const std::int64_t j = queued_++;
    parallel_for(n_, gmres_normalise, scale_, c.r, column(basis_, j));
    c.precondition(column(basis_, j), column(preconditioned_, j));
    c.multiply(column(preconditioned_, j), c.r);
    const Dense<T> v = first_columns(basis_, j + 1);
    const auto dots_with = [&](const Dense<T>& vectors, View<T> to) {
      dense_product<T>(v.device(), 1, vectors, Operation::conjugate_transpose,
                       DenseView(c.r.view()), 0, DenseView(to), parts_);
    };
    for (Array<T>* pass : {&first_, &second_}) {
      const View<T> h = pass->slice(0, j + 1);
      const bool with_length = pass == &second_;
      dots_with(v, h);
      if (with_length) dots_with(first_columns(c.r, 1), pass->slice(j + 1, j + 2));
      sum_over_ranks(c.ranks(), pass->slice(0, j + 1 + with_length));
      dense_product<T>(v.device(), -1, v, Operation::plain, DenseView(h), 1, DenseView(c.r.view()),
                       parts_);
    }
    parallel_for(1, gmres_rotate, j, first_, second_, c.progress, hessenberg());
  }

  void settle(Cycle<T>& c) override {
    const std::int64_t count = read_element(Place(), read_only(c.progress), 0).iterations;
    if (count == 0) return;
    parallel_for(1, gmres_solve, count, hessenberg(), y_, first_);
    dense_product<T>(c.e.device(), 1, first_columns(preconditioned_, count), Operation::plain,
                     DenseView(first_.slice(0, count)), 1, DenseView(c.e.view()), parts_);
  }

  [[nodiscard]] std::int64_t cycle_length() const override { return length_; }
  [[nodiscard]] bool takes_weights() const override { return true; }

 private:
  Hessenberg<T> hessenberg() {
    return {columns_.reshape({length_, length_}), cosines_, sines_, rhs_, scale_};
  }
  View<T> column(Array<T>& vectors, std::int64_t j) { return vectors.slice(j * n_, (j + 1) * n_); }
  [[nodiscard]] Dense<T> first_columns(const Array<T>& vectors, std::int64_t count) const {
    return {n_, count, Array<T>(retain(vectors.weft_address()), n_ * count)};
  }

  std::int64_t n_;
  std::int64_t length_;
  std::int64_t queued_ = 0;
  Array<T> basis_;
  Array<T> preconditioned_;
  Array<T> columns_;
  Array<T> parts_;
  Array<T> cosines_;
  Array<T> sines_;
  Array<T> rhs_;
  Array<T> scale_;
  Array<T> first_;  // The dot products of each pass.
  Array<T> second_;
  Array<T> y_;
};

}  // namespace

template <class T>
std::unique_ptr<Method<T>> gmres(const Cycle<T>& cycle, int restart) {
  return std::make_unique<Gmres<T>>(cycle, restart);
}

#define INSTANTIATE(T) template std::unique_ptr<Method<T>> gmres(const Cycle<T>&, int);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
