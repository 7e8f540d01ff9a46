// The private OpenBLAS has one thread, so a large matrix is factored in panels, right-looking. The
// pool's threads update blocks of columns, and the one that updates the next panel also factors it.

#include "direct/lapack.hpp"

#include <algorithm>
#include <cmath>

#include "blas/blas.hpp"
#include "blas/tiles.hpp"
#include "thread_pool.hpp"

namespace weft::cpu {
namespace {

// Wide enough for the BLAS's full speed, and narrow enough to give a second thread work.
int panel_width_for(int size) {
  constexpr int most_in_one_call = 384;
  constexpr int large_size = 2048;
  if (size <= most_in_one_call) return size;
  return size < large_size ? 128 : 256;
}

// Each block of right-hand sides reads the factors again.
constexpr std::int64_t fewest_shared_sides = 8;

template <class T>
class LapackEngine : public Engine<T> {
 public:
  T* values() final { return a_.values; }

  Pivots factor(bool /*may_take_static_pivots*/) final {
    const BlasInUse in_use;
    take(in_use);
    bool has_pivots = factor_panel(0, panel_);
    for (int k = 0; has_pivots && k + panel_ < n_; k += panel_) {
      if (BlasInUse::must_stop()) throw LibraryGone();
      const int next = k + panel_;
      for_blocks(next, [&](int first, int width) {
        update(k, first, width);
        if (first == next) has_pivots = factor_panel(first, width);
      });
    }
    double smallest = HUGE_VAL;
    double largest = 1;
    for (int j = 0; j < n_; ++j) {
      const double pivot = std::abs(*a_.at(j, j));
      has_pivots = has_pivots && std::isfinite(pivot);
      smallest = std::min(smallest, pivot);
      largest = std::max(largest, pivot);
    }
    return finish(has_pivots, smallest / largest);
  }

  void solve(T* x, Node columns, bool is_transposed) final {
    const BlasInUse in_use;
    take(in_use);
    const Cut cut{columns, std::max<std::int64_t>(columns / (2 * fewest_shared_sides), 1)};
    parallel_ranges(cut.pieces, 1, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t piece = begin; piece < end; ++piece) {
        substitute(x + cut.begin(piece) * n_, cut.size(piece), is_transposed);
      }
    });
  }

 protected:
  explicit LapackEngine(Node size)
      : n_(size),
        panel_(panel_width_for(size)),
        memory_(sizeof(T) * size * size),
        a_(memory_.as<T>(), size) {}

  /// The columns from `first`, on and below the diagonal. False where it finds no pivot.
  virtual bool factor_panel(int first, int width) = 0;
  /// Takes the panel at `k` out of later columns.
  virtual void update(int k, int first, int width) = 0;
  virtual Pivots finish(bool has_pivots, double smallest_diagonal) = 0;
  virtual void substitute(T* x, int columns, bool is_transposed) = 0;

  /// Calls visit(first, width) on the pool, for the blocks of columns from `from` on.
  template <class Visit>
  void for_blocks(int from, Visit visit) const {
    parallel_ranges((n_ - from + panel_ - 1) / panel_, 1,
                    [&](std::int64_t begin, std::int64_t end) {
                      for (auto block = static_cast<int>(begin); block < end; ++block) {
                        const int first = from + block * panel_;
                        visit(first, std::min(panel_, n_ - first));
                      }
                    });
  }

  template <class Routine, class... Args>
  void call(Routine routine, Args... args) const {
    blas_->call<T>(routine, args...);
  }

  static constexpr T one = 1;
  static constexpr T minus_one = -1;
  const int n_;
  const int panel_;
  const Block memory_;
  const BlasMatrix<T> a_;

 private:
  void take(const BlasInUse& in_use) {
    blas_ = in_use.get();
    if (blas_ == nullptr) throw LibraryGone();
  }

  Blas* blas_ = nullptr;
};

template <class T>
class LapackLu final : public LapackEngine<T> {
  using Base = LapackEngine<T>;
  using Base::a_, Base::call, Base::minus_one, Base::n_, Base::one, Base::panel_;

 public:
  explicit LapackLu(Node size) : Base(size), pivots_(size) {}

 private:
  bool factor_panel(int first, int width) override {
    const int height = n_ - first;
    int first_zero = 0;
    call(&BlasRoutines::getrf, &height, &width, a_.at(first, first), &n_, &pivots_[first],
         &first_zero);
    for (int& row : std::span(pivots_).subspan(first, width)) row += first;
    return first_zero == 0;
  }

  void update(int k, int first, int width) override {
    const int below = n_ - k - panel_;
    exchange_rows(k, k + panel_, first, width);
    call(&BlasRoutines::trsm, "L", "L", "N", "U", &panel_, &width, &one, a_.at(k, k), &n_,
         a_.at(k, first), &n_);
    call(&BlasRoutines::gemm, "N", "N", &below, &width, &panel_, &minus_one, a_.at(k + panel_, k),
         &n_, a_.at(k, first), &n_, &one, a_.at(k + panel_, first), &n_);
  }

  // Each panel still lacks the exchanges of the later ones.
  Pivots finish(bool has_pivots, double smallest_diagonal) override {
    if (!has_pivots) return {WEFT_SINGULAR};
    this->for_blocks(0,
                     [&](int first, int width) { exchange_rows(first + width, n_, first, width); });
    return {.smallest = smallest_diagonal};
  }

  void exchange_rows(int begin, int end, int first_column, int width) {
    const int first_row = begin + 1;
    const int step = 1;
    if (begin == end) return;
    call(&BlasRoutines::laswp, &width, a_.at(0, first_column), &n_, &first_row, &end,
         pivots_.data(), &step);
  }

  void substitute(T* x, int columns, bool is_transposed) override {
    int bad_argument = 0;
    call(&BlasRoutines::getrs, is_transposed ? "T" : "N", &n_, &columns, a_.values, &n_,
         pivots_.data(), x, &n_, &bad_argument);
  }

  std::vector<int> pivots_;
};

template <class T>
class LapackCholesky final : public LapackEngine<T> {
  using Base = LapackEngine<T>;
  using Base::a_, Base::call, Base::minus_one, Base::n_, Base::one, Base::panel_;

 public:
  explicit LapackCholesky(Node size) : Base(size) {}

 private:
  bool factor_panel(int first, int width) override {
    int first_not_positive = 0;
    call(&BlasRoutines::potrf, "L", &width, a_.at(first, first), &n_, &first_not_positive);
    const int below = n_ - first - width;
    if (first_not_positive != 0 || below == 0) return first_not_positive == 0;
    call(&BlasRoutines::trsm, "R", "L", "C", "N", &below, &width, &one, a_.at(first, first), &n_,
         a_.at(first + width, first), &n_);
    return true;
  }

  // It also changes the block's part above the diagonal, which nothing reads.
  void update(int k, int first, int width) override {
    const int height = n_ - first;
    call(&BlasRoutines::gemm, "N", "C", &height, &width, &panel_, &minus_one, a_.at(first, k), &n_,
         a_.at(first, k), &n_, &one, a_.at(first, first), &n_);
  }

  Pivots finish(bool has_pivots, double smallest_diagonal) override {
    if (!has_pivots) return {WEFT_NOT_DEFINITE};
    return {.negative = 0, .smallest = smallest_diagonal * smallest_diagonal};
  }

  void substitute(T* x, int columns, bool /*is_transposed*/) override {
    for (const char* op : {"N", "C"}) {
      if (columns == 1) {
        call(&BlasRoutines::trsv, "L", op, "N", &n_, a_.values, &n_, x, &columns);
      } else {
        call(&BlasRoutines::trsm, "L", "L", op, "N", &n_, &columns, &one, a_.values, &n_, x, &n_);
      }
    }
  }
};

}  // namespace

template <class T>
std::unique_ptr<Engine<T>> lapack_engine(Node size, bool is_cholesky) {
  if (is_cholesky) return std::make_unique<LapackCholesky<T>>(size);
  return std::make_unique<LapackLu<T>>(size);
}

#define INSTANTIATE(T, unused) template std::unique_ptr<Engine<T>> lapack_engine(Node, bool);
WEFT_VALUE_TYPES(INSTANTIATE, )
#undef INSTANTIATE

}  // namespace weft::cpu
