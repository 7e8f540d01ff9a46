// MUMPS is multifrontal: a pivot that is too small waits for a later and larger front. Where so
// many wait that the factors outgrow the analysis, it first matches large entries to the diagonal,
// then takes static pivots, and only then uses what memory there is.

#include "direct/mumps.hpp"

#ifdef WEFT_MUMPS_SUFFIX

#include <algorithm>
#include <climits>
#include <cmath>
#include <string>

#include "backend/usable_memory.hpp"
#include "direct/mumps_instance.hpp"
#include "direct/real_form.hpp"
#include "memory.hpp"
#include "weft/error.hpp"

namespace weft::cpu {
namespace {

// The workspace as multiples of the analysis's estimate. Only what is touched takes memory.
constexpr double room_without_pivoting = 1.2;
constexpr double room_for_pivoting = 2;
constexpr double most_room_for_pivoting = 4;
// In entries. Below this it is not worth telling the estimate from its multiples.
constexpr double least_room = 1 << 16;

// The numbers of its settings and results.
namespace icntl {
enum {
  matching = 6,
  ordering = 7,
  scaling = 8,
  plain_solve = 9,
  pairing = 12,
  spare_percentage = 14,
  finds_null_rows = 24,
  symbolic_method = 58
};
}
namespace cntl {
enum { pivot_threshold = 1, null_row_size = 3, static_pivot = 4 };
}
constexpr int workspace_estimate = 8;
constexpr int negative_pivots = 12;
constexpr int smallest_pivot = 19;
constexpr int largest_pivot = 21;
constexpr int null_pivots = 28;

// Values of the settings.
constexpr int given_order = 1;
constexpr int minimum_degree = 6;  // It sets dense rows aside.
constexpr int largest_product_matching = 5;

// Statuses.
constexpr int lacks_integer_room = -8;
constexpr int lacks_real_room = -9;
constexpr std::array finds_singular{-6, -10, -40};
constexpr std::array lacks_memory{-5, -7, -13, -19};

// MUMPS gives and takes a count that is too large for an int as minus the millions.
constexpr double million = 1e6;

template <class T>
class MumpsEngine final : public Engine<T> {
  using Mumps = MumpsInstance<T>;

 public:
  explicit MumpsEngine(const MumpsProblem& problem)
      : kind_(problem.kind),
        size_(problem.rows.size()),
        symmetry_(kind_ == WEFT_LU            ? Mumps::unsymmetric
                  : is_likely_definite(kind_) ? Mumps::definite
                                              : Mumps::symmetric),
        places_(problem.places),
        rows_(problem.rows.entries()),
        columns_(problem.rows.entries()),
        given_entries_(problem.rows.entries()),
        values_(sizeof(T) * given_entries_ * (kind_ == WEFT_LU ? 1 : 2)) {
    problem.rows.for_entries([&](Node row, Node column, Position k) {
      rows_[k] = row + 1;
      columns_[k] = column + 1;
    });
    for (Node& place : places_) ++place;
  }

  T* values() override { return values_.as<T>(); }

  Pivots factor(bool may_take_static_pivots) override {
    if (symmetry_ == Mumps::definite) {
      const bool has_pivots = try_to_factor(HUGE_VAL) == Attempt::factored;
      if (has_pivots && mumps_->infog(negative_pivots) == 0) return found(false);
      if (kind_ == WEFT_CHOLESKY) return {WEFT_NOT_DEFINITE};
      // Without pivoting, the factors of an indefinite matrix are most often good enough too.
      if (has_pivots && may_take_static_pivots) return found(true);
      symmetry_ = Mumps::symmetric;
      mumps_.reset();
    }
    mirror_values();
    // Who allows no shortcut may want the inertia.
    const bool may_match = symmetry_ == Mumps::unsymmetric || may_take_static_pivots;
    const bool matches_at_once = may_match && !mumps_ && places_.empty();
    if (matches_at_once) start_matching();
    Attempt attempt = try_to_factor(most_room_for_pivoting);
    if (attempt == Attempt::overgrown && may_match && !matches_at_once) {
      start_matching();
      attempt = try_to_factor(most_room_for_pivoting);
    }
    const bool is_static = attempt == Attempt::overgrown && may_take_static_pivots;
    if (attempt == Attempt::overgrown) attempt = try_to_factor(HUGE_VAL, is_static);
    // Its usual threshold lets entries grow a hundredfold at each step, though they seldom do.
    const double most_growth = 1 / std::sqrt(std::numeric_limits<RealPart<T>>::epsilon());
    if (mumps_ && !is_static && !is_strict_ && !(mumps_->rinfog(largest_pivot) <= most_growth)) {
      is_strict_ = true;
      return factor(may_take_static_pivots);
    }
    return attempt == Attempt::factored ? found(is_static) : Pivots{WEFT_SINGULAR};
  }

  void solve(T* x, Node columns, bool is_transposed) override {
    mumps_->fields.rhs = Mumps::as_own(x);
    mumps_->fields.nrhs = columns;
    mumps_->fields.lrhs = size_;
    mumps_->icntl(icntl::plain_solve) = is_transposed ? 0 : 1;
    check(mumps_->run(Mumps::solve));
  }

 private:
  enum class Attempt { factored, singular, overgrown };

  [[nodiscard]] Pivots found(bool is_static) const {
    Pivots pivots{
        .are_static = is_static,
        .smallest = mumps_->rinfog(smallest_pivot) / std::max(1.0, mumps_->rinfog(largest_pivot))};
    if (symmetry_ != Mumps::unsymmetric && kind_ != WEFT_LDLT)
      pivots.negative = mumps_->infog(negative_pivots);
    return pivots;
  }

  // MUMPS 5.5 can also pair the rows of a symmetric matrix, but writes out of bounds on some. So
  // that becomes an unsymmetric one, which costs twice as much and has no inertia.
  void start_matching() {
    for (Position k = 0; k < given_entries_ && symmetry_ != Mumps::unsymmetric; ++k) {
      const Node row = rows_[k];
      const Node column = columns_[k];
      if (row == column) continue;
      rows_.push_back(column);
      columns_.push_back(row);
    }
    symmetry_ = Mumps::unsymmetric;
    is_matched_ = true;
    mirror_values();
    mumps_.reset();
  }

  void mirror_values() {
    T* next = values() + given_entries_;
    for (Position k = 0; k < given_entries_ && std::ssize(rows_) > given_entries_; ++k) {
      if (rows_[k] != columns_[k]) *next++ = values()[k];
    }
  }

  // False where the pattern alone makes the matrix singular.
  bool analyse() {
    mumps_ = std::make_unique<Mumps>(symmetry_);
    Mumps& mumps = *mumps_;
    mumps.fields.n = size_;
    mumps.fields.nnz = std::ssize(rows_);
    mumps.fields.irn = rows_.data();
    mumps.fields.jcn = columns_.data();
    mumps.fields.a = Mumps::as_own(values());
    mumps.icntl(icntl::matching) = is_matched_ ? largest_product_matching : 0;
    if (!is_matched_) mumps.icntl(icntl::scaling) = 0;  // The matrix is balanced already.
    mumps.icntl(icntl::pairing) = 1;                    // No pairs.
    if (is_matched_ || places_.empty()) {
      mumps.icntl(icntl::ordering) = minimum_degree;
    } else {
      mumps.fields.perm_in = places_.data();
      mumps.icntl(icntl::ordering) = given_order;
      // Count the columns, and do not simulate the elimination.
      mumps.icntl(icntl::symbolic_method) = 2;
    }
    mumps.cntl(cntl::null_row_size) = -std::numeric_limits<RealPart<T>>::epsilon();
    mumps.icntl(icntl::spare_percentage) = 0;
    // These are not in its manual. A front takes two microseconds whatever its size, so merging the
    // small ones halves the time of a 2-D problem.
    mumps.keep(1) = 4;
    mumps.keep(197) = 1;
    // Narrow panels leave less work outside the BLAS.
    mumps.keep(4) = 16;
    mumps.keep(5) = 8;
    mumps.keep(6) = 16;
    mumps.keep(141) = 0;  // All values stay in the workspace, whose size then bounds them.

    const int status = mumps.run(Mumps::analyse);
    if (is_among(finds_singular, status)) {
      mumps_.reset();
      return false;
    }
    check(status);
    mumps.icntl(icntl::spare_percentage) = 100;  // From here on it counts only for the indices.
    const double estimate = mumps.info(workspace_estimate);
    estimate_ = std::max(estimate < 0 ? -estimate * million : estimate, least_room);
    room_ = 0;
    return true;
  }

  Attempt try_to_factor(double most_room, bool is_static = false) {
    if (!mumps_ && !analyse()) return Attempt::singular;
    // A row that is all rounding shows the matrix singular. Unnoticed, it would wait for ever
    // larger fronts. Looking for one turns static pivots off.
    mumps_->icntl(icntl::finds_null_rows) = is_static || symmetry_ == Mumps::definite ? 0 : 1;
    // With 0 it chooses what to put for a tiny pivot.
    mumps_->cntl(cntl::static_pivot) = is_static ? 0 : -1;
    if (is_strict_) mumps_->cntl(cntl::pivot_threshold) = 1;
    if (room_ == 0) reserve_first();
    for (;;) {
      const int status = mumps_->run(Mumps::factor);
      if (is_among(finds_singular, status) || mumps_->infog(null_pivots) > 0)
        return Attempt::singular;
      if (status == lacks_real_room) {
        if (2 * room_ > most_room) return Attempt::overgrown;
        reserve(2 * room_);
      } else if (status == lacks_integer_room &&
                 mumps_->icntl(icntl::spare_percentage) < INT_MAX / 4) {
        mumps_->icntl(icntl::spare_percentage) *= 4;
      } else {
        check(status);
        return Attempt::factored;
      }
    }
  }

  void reserve_first() {
    if (symmetry_ != Mumps::definite) {
      try {
        return reserve(room_for_pivoting);
      } catch (const Error&) {
        room_ = 0;  // Other arrays hold too much, but the pivots may need no more.
      }
    }
    reserve(room_without_pivoting);
  }

  void reserve(double room) {
    // The rest of the memory is for the matrix and for MUMPS's indices.
    constexpr double usable_share = 0.85;
    const double most =
        usable_share * static_cast<double>(backend::usable_memory_bytes()) / sizeof(T) / estimate_;
    if (most <= std::max(room_, 1.0)) throw std::bad_alloc();
    room_ = std::min(room, most);
    double entries = std::ceil(room_ * estimate_);
    const bool is_huge = entries > INT_MAX;
    if (is_huge) entries = std::ceil(entries / million) * million;
    workspace_ = {};
    workspace_ = Block(static_cast<std::uint64_t>(entries) * sizeof(T));
    mumps_->fields.wk_user = Mumps::as_own(workspace_.as<T>());
    mumps_->fields.lwk_user = static_cast<MUMPS_INT>(is_huge ? -entries / million : entries);
  }

  static bool is_among(std::span<const int> statuses, int status) {
    return std::ranges::find(statuses, status) != statuses.end();
  }

  void check(int status) const {
    if (status >= 0) return;
    if (is_among(lacks_memory, status)) throw std::bad_alloc();
    throw Error(ErrorCode::unsupported, "MUMPS failed with error " + std::to_string(status) +
                                            " and detail " + std::to_string(mumps_->infog(2)) +
                                            " (use an iterative method)");
  }

  const std::uint32_t kind_;
  const Node size_;
  typename Mumps::Symmetry symmetry_;
  // These count from 1.
  std::vector<Node> places_;
  std::vector<Node> rows_;
  std::vector<Node> columns_;
  const Position given_entries_;  ///< Any others are their mirror images.
  const Block values_;
  bool is_matched_ = false;
  bool is_strict_ = false;  ///< Each pivot is the largest that it can be.

  Block workspace_;
  double estimate_ = 0;  ///< Of the workspace, in entries.
  double room_ = 0;      ///< The workspace over its estimate.
  std::unique_ptr<Mumps> mumps_;
};

}  // namespace

template <class T>
std::unique_ptr<Engine<T>> mumps_engine(const MumpsProblem& problem) {
  if constexpr (has_imaginary_part<T>) {
    if (problem.kind != WEFT_LU && problem.kind != WEFT_LDLT) {
      return std::make_unique<RealForm<T>>(
          problem.rows, problem.places, [&](const Pattern& rows, std::vector<Node> places) {
            return mumps_engine<RealPart<T>>({problem.kind, rows, std::move(places)});
          });
    }
  }
  return std::make_unique<MumpsEngine<T>>(problem);
}

}  // namespace weft::cpu

#else

bool weft::cpu::has_mumps() { return false; }

template <class T>
std::unique_ptr<weft::cpu::Engine<T>> weft::cpu::mumps_engine(const MumpsProblem& /*problem*/) {
  throw LibraryGone();
}

#endif

#define INSTANTIATE(T, unused) \
  template std::unique_ptr<weft::cpu::Engine<T>> weft::cpu::mumps_engine(const MumpsProblem&);
WEFT_VALUE_TYPES(INSTANTIATE, )
#undef INSTANTIATE
