#include "solvers/matrix_traits.hpp"

#include <fmt/format.h>

#include "partitioned/entries.hpp"
#include "solvers/operators/matrix_operator.hpp"

namespace weft::detail {
namespace {

/// How many rows have each property. An empty row, as of a graph's node without an edge, takes no
/// part in a system that has a solution: its diagonal counts as both positive and negative.
struct RowCounts {
  std::int64_t unsymmetric;
  std::int64_t positive;
  std::int64_t negative;
  std::int64_t zero;
  WEFT_FIELDS(unsymmetric, positive, negative, zero)
};

// Assembly may round a_ij and a_ji differently, also where they nearly cancel.
constexpr auto is_unmatched(auto value, auto mirrored, auto diagonal, auto tolerance) {
  return !(abs(value - conj(mirrored)) <= tolerance * weft::max(abs(value), abs(diagonal)));
}

constexpr auto holds_only_zeros(auto a, auto row) {
  auto only_zeros = var(row, true);
  for (auto k : a.row(row)) only_zeros = only_zeros & (a.values()[k] == 0);
  return only_zeros;
}

constexpr auto with_diagonal_counted(auto counts, auto diagonal, auto is_empty) {
  counts.positive = (real(diagonal) > 0) | is_empty;
  counts.negative = (real(diagonal) < 0) | is_empty;
  counts.zero = (diagonal == 0) & !is_empty;
  return counts;
}

constexpr auto survey_row = [](auto row, auto a, auto tolerance) {
  const auto diagonal = element_or_zero(a, row, row);
  auto counts = var(row, RowCounts{});
  for (auto k : a.row(row)) {
    counts.unsymmetric |= is_unmatched(var(a.values()[k]), element_or_zero(a, a.columns()[k], row),
                                       diagonal, tolerance);
  }
  return with_diagonal_counted(
      counts, diagonal, diagonal == 0 && [&] { return holds_only_zeros(a, row); });
};

constexpr auto survey_coupled_row = [](auto row, auto a, auto tolerance, auto coupling,
                                       auto mirrored) {
  const auto diagonal = element_or_zero(a, row, row);
  auto counts = survey_row(row, a, tolerance);
  const auto is_empty =
      (counts.positive & counts.negative) != 0 && [&] { return holds_only_zeros(coupling, row); };
  for (auto k : coupling.row(row)) {
    counts.unsymmetric |=
        is_unmatched(var(coupling.values()[k]),
                     element_or_zero(mirrored, row, coupling.columns()[k]), diagonal, tolerance);
  }
  return with_diagonal_counted(counts, diagonal, is_empty);
};

/// Collective: a_ji for this rank's rows i and its ghosts j.
template <class T>
Csr<T> mirrored_coupling(const Coupling<T>& coupling) {
  const std::vector<std::int64_t>& ghosts = coupling.columns->numbers;
  auto entries = entries_of(coupling.matrix);
  for (Entry<T>& entry : entries) {
    entry = {ghosts[entry.column], coupling.rows.first() + entry.row, entry.value};
  }
  entries = to_row_owners(coupling.rows, entries);
  std::erase_if(entries, [&](const Entry<T>& entry) {
    return !std::ranges::binary_search(ghosts, entry.column);
  });
  for (Entry<T>& entry : entries) {
    entry = {entry.row - coupling.rows.first(), position_in(ghosts, entry.column), entry.value};
  }
  return matrix_of(coupling.matrix.device(), coupling.matrix.rows(), coupling.matrix.cols(),
                   std::move(entries));
}

template <class T>
RowCounts survey(SparseOperator<T>& matrix) {
  constexpr RealOf<T> tolerance = 64 * std::numeric_limits<RealOf<T>>::epsilon();
  if (!matrix.coupling) {
    return matrix.visit([&](const auto& a) {
      return parallel_reduce(a.rows(), plus, RowCounts{}, survey_row, a, tolerance);
    });
  }
  const Coupling<T>& coupling = *matrix.coupling;
  const Csr<T> mirrored = mirrored_coupling(coupling);
  RowCounts counts = parallel_reduce(matrix.rows, plus, RowCounts{}, survey_coupled_row,
                                     matrix.narrow(), tolerance, coupling.matrix, mirrored);
  for (std::int64_t* count :
       {&counts.unsymmetric, &counts.positive, &counts.negative, &counts.zero}) {
    *count = total_of(matrix.blocks.communicator(), *count);
  }
  return counts;
}

}  // namespace

template <class T>
MatrixTraits traits_of(const LinearOperator<T>& matrix) {
  const Blocks& rows = matrix.weft_state().blocks;
  MatrixTraits traits{rows.total(), rows.is_split(), as_sparse(matrix) != nullptr,
                      as_dense(matrix) != nullptr, is_complex<T>};
  if (!traits.is_sparse) return traits;
  const RowCounts counts = survey(*as_sparse(matrix));
  traits.is_hermitian = counts.unsymmetric == 0;
  traits.is_mostly_hermitian = counts.unsymmetric <= traits.rows / 4;
  const bool is_all_zero = traits.rows > 0 && counts.positive + counts.negative == 2 * traits.rows;
  if (is_all_zero) return traits;
  traits.has_diagonal = counts.zero == 0;
  traits.is_positive = counts.positive == traits.rows;
  traits.has_one_sign = traits.is_positive || counts.negative == traits.rows;
  return traits;
}

std::string describe(const MatrixTraits& traits) {
  if (!traits.is_sparse) return traits.is_dense ? "the matrix is dense" : "there is no matrix";
  const char* const degree = traits.is_hermitian          ? ""
                             : traits.is_mostly_hermitian ? "not quite "
                                                          : "not ";
  const char* const diagonal = !traits.has_diagonal  ? "zeros on its diagonal"
                               : traits.is_positive  ? "a positive diagonal"
                               : traits.has_one_sign ? "a negative diagonal"
                                                     : "a diagonal of mixed signs";
  return fmt::format("the matrix is {}{}, with {} rows and {}", degree,
                     traits.is_complex ? "Hermitian" : "symmetric", traits.rows, diagonal);
}

#define INSTANTIATE(T) template MatrixTraits traits_of(const LinearOperator<T>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
