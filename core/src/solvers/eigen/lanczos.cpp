// Block Lanczos with full orthogonalisation and thick restarts (Wu and Simon, 2000).
//
// A block of b random vectors finds at most b copies of one eigenvalue. So the pairs of one run are
// locked, and another run starts wherever that many were found. The same takes out eigenvalues so
// near the shift that their θ would drown the others.

#include "solvers/eigen/lanczos.hpp"

#include <numeric>

#include "dense/instantiate.hpp"

namespace weft::detail {
namespace {

// Values this near, beside their distance from the shift, may be copies of one.
constexpr double cluster_width = 1e-4;

template <class T>
class LanczosRun {
  using Small = SmallMatrix<Widened<T>>;

 public:
  LanczosRun(Pencil<T>& pencil, const Transform<T>& transform, DenseView<const T> locked,
             std::int64_t wanted)
      : pencil_(pencil),
        transform_(transform),
        locked_(locked),
        freedom_(pencil.space.shape.blocks.total() - locked.cols()),
        wanted_(std::min(wanted, freedom_)),
        width_(std::min(std::clamp<std::int64_t>(wanted / 6, 3, 32), freedom_)),
        capacity_(std::min(2 * wanted + (transform.shift ? 8 : 16) * width_, freedom_)),
        basis_(pencil.space.new_block(capacity_ + width_)),
        image_(pencil.space.new_block(width_)),
        projected_(capacity_, capacity_),
        next_(width_) {}

  [[nodiscard]] std::int64_t width() const { return width_; }

  /// Whether the pairs have converged. `start` may have no columns.
  bool run(DenseView<const T> start, std::int64_t most_steps = INT64_MAX) {
    begin(start);
    std::int64_t next_look = wanted_;
    for (std::int64_t step = 1;; ++step) {
      extend();
      const bool is_full = size_ + next_ > capacity_;
      const bool stops = !pencil_.goes_on(worst_) || step == most_steps;
      if (size_ < next_look && !is_full && next_ > 0 && !stops) continue;
      if (look()) return true;
      if (stops) return false;
      if (is_full) restart();
      // A look costs the cube of the size.
      next_look = size_ + size_ * size_ / std::max<std::int64_t>(freedom_ / 8, 4 * size_);
    }
  }

  /// Those of the last look, best first.
  [[nodiscard]] std::span<const double> thetas() const { return std::span(thetas_).first(found_); }
  [[nodiscard]] double first_error() const { return first_error_; }
  void take_vectors(DenseView<T> to) {
    pencil_.space.combine(1, columns(0, size_), ritz_.block(0, 0, size_, found_), 0, to);
  }

 private:
  DenseView<T> columns(std::int64_t first, std::int64_t count) {
    return basis_.view().slice_columns(first, first + count);
  }

  void begin(DenseView<const T> start) {
    BlockSpace<T>& space = pencil_.space;
    const DenseView<T> first = columns(0, width_);
    space.randomize(first);
    if (start.cols() > 0) {
      // The random part keeps every eigenvector in reach.
      const Small lengths = space.inner(start, start);
      const auto share = static_cast<RealOf<T>>(1e-4 / std::sqrt(double(freedom_)));
      space.combine(1, start,
                    Small::of(start.cols(), width_,
                              [&](auto i, auto j) {
                                const double square = std::real(lengths(i, i));
                                return i % width_ == j && square > 0 ? 1 / std::sqrt(square) : 0;
                              }),
                    share, first);
    }
    space.orthonormalize(locked_, columns(0, 0), first);
  }

  void extend() {
    BlockSpace<T>& space = pencil_.space;
    const std::int64_t last = size_;
    const DenseView<T> image = image_.view().slice_columns(0, next_);
    transform_.apply(columns(last, next_), image);
    size_ += next_;
    next_ = std::min(width_, freedom_ - size_);
    const DenseView<T> added = columns(size_, next_);
    if (next_ < image.cols()) {
      space.randomize(added);  // It takes all the room that is left.
      space.orthonormalize(locked_, columns(0, size_), added);
      projected_.place_both(0, last, space.inner(columns(0, size_), space.weighted(image)));
    } else {
      // The three-term recurrence goes first, so that one pass over the whole basis is enough.
      const std::int64_t first = std::max<std::int64_t>(last - width_, 0);
      const Small local = space.inner(columns(first, size_ - first), space.weighted(image));
      VectorSteps<T>::copy(image, added);
      space.combine(-1, columns(first, size_ - first), local, 1, added);
      Small parts = space.orthonormalize(locked_, columns(0, size_), added);
      parts.place(first, 0, Small::of(local.rows, local.cols, [&](auto i, auto j) {
                    return local(i, j) + parts(first + i, j);
                  }));
      projected_.place_both(0, last, parts);
    }
    coupling_ = space.inner(added, space.weighted(image));
  }

  /// The error that θ may have. With a shift, one more application of the inverse leaves the
  /// residual error / θ² in the pencil.
  [[nodiscard]] double allowed_error(double theta, double top) const {
    const double in_value = pencil_.tolerance * std::abs(transform_.value_of(theta)) / 8 +
                            4 * pencil_.epsilon * pencil_.typical_value;
    const double allowed = !transform_.shift ? in_value / transform_.unit
                                             : std::min(in_value * theta * theta / transform_.unit,
                                                        cluster_width * std::abs(theta));
    return std::max(allowed, 2 * pencil_.epsilon * top);
  }

  bool look() {
    const SmallEigenpairs pairs(projected_.block(0, 0, size_, size_));
    std::vector<std::int64_t> order(size_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::int64_t k) {
      return std::pair(-transform_.merit(pairs.values[k]), k);
    });
    ritz_ = pairs.vectors.columns(order);
    thetas_.clear();
    for (const std::int64_t k : order) thetas_.push_back(pairs.values[k]);

    const double top = std::max(-pairs.values.front(), pairs.values.back());
    const double drowned = transform_.shift ? std::cbrt(pencil_.epsilon) * top : 0;
    const std::int64_t most = std::min(wanted_, size_);
    const Small errors = coupling_ * ritz_.block(size_ - coupling_.cols, 0, coupling_.cols, most);
    first_error_ = errors.column_length(0);
    double excess = 0;
    for (found_ = 0; found_ < most && std::abs(thetas_[found_]) >= drowned; ++found_) {
      excess = std::max(excess, errors.column_length(found_) / allowed_error(thetas_[found_], top));
    }
    worst_ = std::min(excess * pencil_.tolerance, 1.0);
    return excess <= 1 && most == wanted_;
  }

  void restart() {
    const std::int64_t kept = std::min(wanted_ + (size_ - wanted_) * 2 / 5, capacity_ - next_);
    pencil_.space.rotate(columns(0, size_), ritz_.block(0, 0, size_, kept));
    for (std::int64_t j = 0; j < next_; ++j)
      copy(basis_.column(size_ + j), basis_.column(kept + j));
    projected_ = Small(capacity_, capacity_);
    for (std::int64_t k = 0; k < kept; ++k) projected_(k, k) = thetas_[k];
    size_ = kept;
  }

  Pencil<T>& pencil_;
  const Transform<T>& transform_;
  DenseView<const T> locked_;
  std::int64_t freedom_;
  std::int64_t wanted_;
  std::int64_t width_;
  std::int64_t capacity_;
  Dense<T> basis_;
  Dense<T> image_;
  Small projected_;
  Small coupling_;         ///< Of the last block with the next.
  std::int64_t size_ = 0;  ///< The columns to which the operator has been applied.
  std::int64_t next_;      ///< The orthonormal ones after those.
  Small ritz_;
  std::vector<double> thetas_;
  std::int64_t found_ = 0;
  double worst_ = 1;
  double first_error_ = 0;
};

}  // namespace

template <class T>
Subspace<T> lanczos(Pencil<T>& pencil, const Transform<T>& transform) {
  BlockSpace<T>& space = pencil.space;
  const std::int64_t count = pencil.options.count;
  const std::int64_t fixed = pencil.constraints.cols();
  Dense<T> locked = space.new_block(fixed);
  VectorSteps<T>::copy(pencil.constraints, locked);
  std::vector<double> merits;  // Of the locked pairs.
  const auto is_above = [&](double a, double b) {
    const double rounding = transform.shift ? 0 : 100 * pencil.epsilon;
    return a - b > pencil.tolerance * std::abs(b) + rounding;
  };
  const auto last_wanted = [&] {
    std::vector<double> sorted = merits;
    std::ranges::sort(sorted, std::greater());
    return std::ssize(sorted) < count ? std::numeric_limits<double>::lowest() : sorted[count - 1];
  };

  bool is_complete = false;
  for (std::int64_t wanted = count; !is_complete;) {
    LanczosRun<T> run(pencil, transform, locked, wanted);
    const bool has_converged =
        run.run(merits.empty() ? pencil.options.start : DenseView<const T>());
    const std::int64_t before = locked.cols();
    const std::int64_t found = std::ssize(run.thetas());
    Dense<T> grown = space.new_block(before + found);
    const DenseView<T> added = grown.view().slice_columns(before, before + found);
    VectorSteps<T>::copy(locked, grown.view().slice_columns(0, before));
    if (transform.shift) {
      Dense<T> rough = space.new_block(found);
      run.take_vectors(rough);
      transform.apply(rough, added);
    } else {
      run.take_vectors(added);
    }
    space.orthonormalize(locked, added.slice_columns(0, 0), added);
    locked = std::move(grown);

    for (const double theta : run.thetas()) merits.push_back(transform.merit(theta));
    if (!has_converged) break;
    const std::span<const double> fresh = std::span(merits).last(found);
    const double last = last_wanted();
    bool may_lack = is_above(fresh.back(), last);
    for (std::int64_t k = 0; k + run.width() <= found; ++k) {
      const double spread = fresh[k] - fresh[k + run.width() - 1];
      const bool is_cluster =
          spread <= cluster_width * std::abs(fresh[k]) + 100 * pencil.epsilon * !transform.shift;
      may_lack = may_lack || (is_cluster && is_above(fresh[k], last));
    }
    is_complete = !may_lack || std::ssize(merits) == pencil.freedom();
    wanted = std::max(count - std::ssize(merits), run.width());
  }
  Dense<T> found = space.new_block(locked.cols() - fixed);
  VectorSteps<T>::copy(locked.view().slice_columns(fixed, locked.cols()), found);
  return {std::move(found), is_complete};
}

template <class T>
std::pair<double, double> estimate_smallest(Pencil<T>& pencil) {
  constexpr std::int64_t steps = 30;
  const Transform<T> plain = plain_transform(pencil);
  // Without the constraints, since the shifted matrix is to be definite as a whole.
  LanczosRun<T> run(pencil, plain, pencil.constraints.slice_columns(0, 0), 1);
  run.run({}, steps);
  return {plain.value_of(run.thetas()[0]), run.first_error() * plain.unit};
}

#define INSTANTIATE(T)                                           \
  template Subspace<T> lanczos(Pencil<T>&, const Transform<T>&); \
  template std::pair<double, double> estimate_smallest(Pencil<T>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
