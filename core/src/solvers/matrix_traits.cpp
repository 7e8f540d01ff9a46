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
  std::int64_t unlike_transpose;  ///< Only of a complex matrix.
  WEFT_FIELDS(unsymmetric, positive, negative, zero, unlike_transpose)
};

// Assembly may round a_ij and a_ji differently, also where they nearly cancel.
constexpr auto is_unmatched(auto value, auto mirrored, auto diagonal, auto tolerance) {
  return !(abs(value - conj(mirrored)) <= tolerance * weft::max(abs(value), abs(diagonal)));
}

constexpr void compare_with_mirrored(auto& counts, auto value, auto mirrored, auto diagonal,
                                     auto tolerance) {
  counts.unsymmetric |= is_unmatched(value, mirrored, diagonal, tolerance);
  if constexpr (Complex<decltype(value)>) {
    counts.unlike_transpose |= is_unmatched(value, conj(mirrored), diagonal, tolerance);
  }
}

// 1 where the diagonal is not positive, or one of the first `width` entries is unlike its mirror
// image.
constexpr auto rules_out_cholesky = [](auto row, auto a, auto width, auto tolerance) {
  const auto diagonal = var(a(row, row));
  auto is_unlike = var(row, false);
  for (auto j : range(0, weft::min(row + 1, width))) {
    const auto smaller = weft::min(abs(diagonal), abs(a(j, j)));
    is_unlike = is_unlike | is_unmatched(var(a(row, j)), var(a(j, row)), smaller, tolerance);
  }
  return cast<int>(is_unlike | !(real(diagonal) > 0));
};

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
    compare_with_mirrored(counts, var(a.values()[k]), element_or_zero(a, a.columns()[k], row),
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
    compare_with_mirrored(counts, var(coupling.values()[k]),
                          element_or_zero(mirrored, row, coupling.columns()[k]), diagonal,
                          tolerance);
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
constexpr RealOf<T> symmetry_tolerance = 64 * std::numeric_limits<RealOf<T>>::epsilon();

// Most other matrices show it in their first column.
template <class T>
bool may_be_positive_definite(const Dense<T>& a) {
  const auto holds_for = [&](std::int64_t width) {
    return parallel_reduce(a.rows(), maximum, 0, rules_out_cholesky, a, width,
                           symmetry_tolerance<T>) == 0;
  };
  return a.rows() == a.cols() && a.rows() > 0 && holds_for(1) && holds_for(a.cols());
}

template <class T>
RowCounts survey(SparseOperator<T>& matrix) {
  constexpr RealOf<T> tolerance = symmetry_tolerance<T>;
  if (!matrix.coupling) {
    return matrix.visit([&](const auto& a) {
      return parallel_reduce(a.rows(), plus, RowCounts{}, survey_row, a, tolerance);
    });
  }
  const Coupling<T>& coupling = *matrix.coupling;
  const Csr<T> mirrored = mirrored_coupling(coupling);
  RowCounts counts = parallel_reduce(matrix.rows, plus, RowCounts{}, survey_coupled_row,
                                     matrix.narrow(), tolerance, coupling.matrix, mirrored);
  for (std::int64_t* count : {&counts.unsymmetric, &counts.positive, &counts.negative, &counts.zero,
                              &counts.unlike_transpose}) {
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
  if (traits.is_dense)
    traits.suits_dense_cholesky = may_be_positive_definite(as_dense(matrix)->matrix);
  if (!traits.is_sparse) return traits;
  const RowCounts counts = survey(*as_sparse(matrix));
  traits.is_hermitian = counts.unsymmetric == 0;
  traits.is_complex_symmetric = is_complex<T> && counts.unlike_transpose == 0;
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
