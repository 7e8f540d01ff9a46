#include "direct/analysis.hpp"

#include <algorithm>
#include <cmath>

#include "direct/dissection.hpp"
#include "direct/eigen.hpp"
#include "direct/mumps.hpp"

namespace weft::cpu {
namespace {

// Shares of the rows with a weak diagonal. A symmetric order survives a few such pivots in any
// library. MUMPS also copes with a saddle point, whose pattern is symmetric.
constexpr double few_weak = 0.1;
constexpr double most_stranded = 0.5;

// Eigen's pivoting cannot be kept within an estimate, but up to this size even full factors are
// small.
constexpr Node most_rows_for_eigen_lu = 1000;

// What a dissection usually leaves of minimum degree's fill, where it is worth its time at all.
// Half of the gain comes with the first level, and it takes about this many to get nearly all of
// it.
constexpr Fill share_after_dissection{.entries = 0.65, .operations = 0.4};
constexpr int fewest_levels = 5;

// MUMPS stores square blocks, and holds the fronts beside the factors.
constexpr double mumps_overhead = 2;

Pattern lower_triangle(const Pattern& rows) {
  Pattern lower;
  lower.offsets.reserve(rows.offsets.size());
  lower.indices.reserve(rows.indices.size() / 2 + rows.size());
  for (Node row = 0; row < rows.size(); ++row) {
    lower.indices.insert(lower.indices.end(), rows[row].begin(),
                         std::ranges::upper_bound(rows[row], row));
    lower.end_list();
  }
  return lower;
}

Pattern without_repeats(const Pattern& sorted) {
  Pattern unique;
  for (Node list = 0; list < sorted.size(); ++list) {
    std::ranges::unique_copy(sorted[list], std::back_inserter(unique.indices));
    unique.end_list();
  }
  return unique;
}

Fill after_dissection(const Fill& fill) {
  return {fill.entries * share_after_dissection.entries,
          fill.operations * share_after_dissection.operations};
}

}  // namespace

Analysis::Analysis(Pattern rows, std::uint32_t kind, Arithmetic arithmetic, WeakRows weak)
    : rows_(std::move(rows)), kind_(kind), arithmetic_(arithmetic), weak_(weak) {
  if (is_likely_definite(kind_) || weak_.stranded <= most_stranded) order_symmetrically();
  choose_method();
}

void Analysis::order_symmetrically() {
  Graph graph = takes_lower_triangle() ? Graph(lower_triangle(rows_)) : Graph(rows_);
  // Less than half of the entries have a mirror image.
  const bool is_lopsided = 2 * (graph.whole_entries - rows_.size()) > 3 * rows_.entries();
  if (kind_ == WEFT_LU && is_lopsided && weak_.all > few_weak) return;
  order_ = minimum_degree_order(graph.neighbours);
  fill_ = cholesky_fill(graph, order_);
  graph_ = std::move(graph);
}

// Whatever the pivots, L and U lie within the Cholesky factor of AᵀA (George and Ng, 1987). That
// has the same fill as a graph that joins the columns of each row to its first. Dense rows would
// make the bound n², which their late elimination almost never reaches.
void Analysis::order_columns() {
  graph_.reset();
  order_ = column_order(transposed(rows_));
  const std::vector<Node> places = inverse_permutation(order_);

  const Graph joined(without_repeats(transposed(make_pattern(rows_.size(), [&](auto add) {
    for (Node row = 0; row < rows_.size(); ++row) {
      if (rows_.is_dense(row)) continue;
      Node first = rows_.size();
      for (const Node column : rows_[row]) first = std::min(first, places[column]);
      for (const Node column : rows_[row]) add(places[column], first);
    }
  }))));
  std::vector<Node> in_turn(joined.size());
  std::iota(in_turn.begin(), in_turn.end(), 0);
  fill_ = cholesky_fill(joined, in_turn);
}

void Analysis::choose_method() {
  if (!graph_) order_columns();
  const bool may_be_definite = is_likely_definite(kind_);
  const Fill fill = whole_fill(fill_);
  // Eigen has no pivoting that keeps symmetry, and so cannot tell the inertia.
  const bool may_take_eigen =
      may_be_definite || (kind_ == WEFT_LU && rows_.size() <= most_rows_for_eigen_lu);
  const bool is_eigen_quicker = arithmetic_.seconds_of_eigen(fill, may_be_definite) <
                                arithmetic_.seconds_of_mumps(fill, rows_.size());
  library_ = (may_take_eigen && is_eigen_quicker) || !has_mumps() ? Library::eigen : Library::mumps;
  if (library_ == Library::mumps) {
    levels_ = levels_worth_dissecting();
    // A matrix that needs a matching is seldom tame enough for single precision.
    prefers_single_ = graph_ && arithmetic_.gains_by_single_precision(whole_fill(fill_));
    return;
  }
  if (kind_ == WEFT_CHOLESKY) return;
  const Fill as_lu{2 * fill.entries, 2 * fill.operations};
  if (may_be_definite &&
      arithmetic_.seconds_of_eigen(fill, true) < arithmetic_.seconds_of_eigen(as_lu, false))
    return;
  kind_ = WEFT_LU;
  if (graph_ && weak_.all > few_weak) order_columns();
}

bool Analysis::allow_for_indefinite() {
  if (kind_ != WEFT_CHOLESKY_OR_LDLH) return false;
  kind_ = WEFT_LDLH;
  choose_method();
  return true;
}

// MUMPS takes a Hermitian matrix in its real form, which costs what LU does.
Fill Analysis::whole_fill(Fill of_one_factor) const {
  const bool is_doubled =
      arithmetic_.is_complex && library_ == Library::mumps && kind_ != WEFT_LDLT;
  if (kind_ != WEFT_LU && !is_doubled && graph_) return of_one_factor;
  return {2 * of_one_factor.entries - rows_.size(), 2 * of_one_factor.operations};
}

int Analysis::levels_worth_dissecting() const {
  if (!graph_) return 0;
  const Fill fill = whole_fill(fill_);
  const double gain =
      arithmetic_.seconds_of_blas(fill) - arithmetic_.seconds_of_blas(after_dissection(fill));
  const double levels_paid_for = gain / seconds_for_a_level(*graph_);
  // The gain is a guess, and the time is sure.
  constexpr double caution = 2;
  if (levels_paid_for < caution * fewest_levels || !has_metis()) return 0;
  return std::max(fewest_levels, static_cast<int>(std::lround(std::log2(levels_paid_for))) + 1);
}

void Analysis::dissect_where_it_pays() {
  if (levels_ == 0 || !graph_) return;
  std::vector<Node> dissected = order_;
  if (dissect(*graph_, levels_, dissected)) {
    const Fill fill = cholesky_fill(*graph_, dissected);
    if (fill.operations < fill_.operations) {
      fill_ = fill;
      order_ = std::move(dissected);
    }
  }
  levels_ = 0;
}

Cost Analysis::cost() const {
  const Fill fill = whole_fill(levels_ > 0 ? after_dissection(fill_) : fill_);
  if (library_ == Library::eigen) {
    return {fill, fill.entries * (arithmetic_.bytes() + sizeof(Position)),
            arithmetic_.seconds_of_eigen(fill, kind_ != WEFT_LU)};
  }
  const double value_bytes = arithmetic_.bytes() / (gains_by_single_precision() ? 2 : 1);
  const double ordering = graph_ ? levels_ * seconds_for_a_level(*graph_) : 0;
  return {fill, mumps_overhead * fill.entries * value_bytes,
          ordering + arithmetic_.seconds_of_mumps(fill, rows_.size())};
}

template <class T>
std::unique_ptr<Engine<T>> Analysis::make_engine() {
  dissect_where_it_pays();
  const Pattern lower = takes_lower_triangle() ? lower_triangle(rows_) : Pattern();
  const Pattern& pattern = takes_lower_triangle() ? lower : rows_;
  std::vector<Node> places = graph_ ? graph_->places_of_rows(order_) : std::vector<Node>();
  if constexpr (std::is_same_v<RealPart<T>, double>) {
    if (library_ == Library::eigen) {
      if (kind_ != WEFT_LU) return EigenEngines<T>::cholesky(pattern, places);
      return EigenEngines<T>::lu(pattern, graph_ ? places : inverse_permutation(order_),
                                 graph_.has_value(), cost().fill.entries);
    }
  }
  return mumps_engine<T>({kind_, pattern, std::move(places)});
}

#define INSTANTIATE(T, unused) template std::unique_ptr<Engine<T>> Analysis::make_engine();
WEFT_VALUE_TYPES(INSTANTIATE, )
#undef INSTANTIATE

}  // namespace weft::cpu
