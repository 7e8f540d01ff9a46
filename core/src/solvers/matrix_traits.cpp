#include "solvers/matrix_traits.hpp"

#include <fmt/format.h>

#include "partitioned/entries.hpp"
#include "solvers/fixed_rows.hpp"
#include "solvers/operators/work_columns.hpp"
#include "solvers/scrambled_index.hpp"
#include "solvers/vector_steps.hpp"
#include "sparse/row_fold.hpp"

namespace weft::detail {
namespace {

/// How many rows have each property. An empty row, as of a graph's node without an edge, takes no
/// part in a system that has a solution: its diagonal counts as both positive and negative.
struct RowCounts {
  std::int64_t unsymmetric;
  std::int64_t unlike_transpose;  ///< Only of a complex matrix.
  std::int64_t positive;
  std::int64_t negative;
  std::int64_t zero;
  // Of the rows that are not fixed, and their columns.
  std::int64_t free_unsymmetric;
  std::int64_t free_positive;
  std::int64_t free_negative;
  std::int64_t fixed;
  WEFT_FIELDS(unsymmetric, unlike_transpose, positive, negative, zero, free_unsymmetric,
              free_positive, free_negative, fixed)
};

// Assembly may round a_ij and a_ji differently, also where they nearly cancel.
constexpr auto is_unmatched(auto value, auto mirrored, auto diagonal, auto tolerance) {
  return !(abs(value - conj(mirrored)) <= tolerance * weft::max(abs(value), abs(diagonal)));
}

/// `is_free()` says whether neither the entry's row nor its column is fixed.
constexpr void compare_with_mirrored(auto& counts, auto value, auto mirrored, auto diagonal,
                                     auto tolerance, auto is_free) {
  when(is_unmatched(value, mirrored, diagonal, tolerance), [&] {
    counts.unsymmetric = 1;
    counts.free_unsymmetric |= is_free();
  });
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

constexpr auto with_diagonal_counted(auto counts, auto diagonal, auto is_empty, auto is_fixed) {
  counts.positive = (real(diagonal) > 0) | is_empty;
  counts.negative = (real(diagonal) < 0) | is_empty;
  counts.zero = (diagonal == 0) & !is_empty;
  counts.fixed = is_fixed | is_empty;
  counts.free_positive = (real(diagonal) > 0) & !is_fixed;
  counts.free_negative = (real(diagonal) < 0) & !is_fixed;
  return counts;
}

// `fixed` is not 0 for a fixed row, and has an element for each of the ghosts too.
constexpr void compare_entry(auto& counts, auto row, auto k, const auto& a, auto diagonal,
                             const auto& fixed, auto tolerance) {
  compare_with_mirrored(counts, var(a.values()[k]), mirrored_element(a, row, k), diagonal,
                        tolerance,
                        [&] { return (fixed[row] == 0) & (fixed[a.columns()[k]] == 0); });
}

struct Asymmetries {
  static constexpr auto op = maximum;
  static constexpr auto term(auto row, auto k, const auto& a, const auto& fixed, auto tolerance) {
    auto counts = var(row, RowCounts{});
    compare_entry(counts, row, k, a, element_or_zero(a, row, row), fixed, tolerance);
    return counts;
  }
};

// `compares` is 1 or 0.
constexpr auto survey_row = [](auto row, auto a, auto fixed, auto tolerance, auto compares,
                               auto fold) {
  const auto diagonal = element_or_zero(a, row, row);
  auto counts = var(row, RowCounts{});
  when(is_folded_ahead(fold, a, row), [&] {
    counts = total_folded_ahead(fold, row);
  }).otherwise([&] {
    for (auto k : range(a.row_offsets()[row], a.row_offsets()[row + compares])) {
      compare_entry(counts, row, k, a, diagonal, fixed, tolerance);
    }
  });
  return with_diagonal_counted(
      counts, diagonal, diagonal == 0 && [&] { return holds_only_zeros(a, row); }, fixed[row] != 0);
};

constexpr auto survey_coupled_row = [](auto row, auto a, auto fixed, auto tolerance, auto fold,
                                       auto coupling, auto mirrored) {
  const auto diagonal = element_or_zero(a, row, row);
  auto counts = survey_row(row, a, fixed, tolerance, 1, fold);
  const auto is_empty =
      (counts.positive & counts.negative) != 0 && [&] { return holds_only_zeros(coupling, row); };
  for (auto k : coupling.row(row)) {
    const auto ghost = coupling.columns()[k];
    compare_with_mirrored(counts, var(coupling.values()[k]), element_or_zero(mirrored, row, ghost),
                          diagonal, tolerance,
                          [&] { return (fixed[row] == 0) & (fixed[a.rows() + ghost] == 0); });
  }
  return with_diagonal_counted(counts, diagonal, is_empty, fixed[row] != 0);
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
RowCounts survey(SparseOperator<T>& matrix, View<const T> fixed, bool compares) {
  constexpr RealOf<T> tolerance = symmetry_tolerance<T>;
  const auto fold_of = [&]<class Index>(const Csr<T, Index>& a, View<const T> all_fixed) {
    return LongRowTotals<RowCounts, Index>(matrix.device, *a.weft_pattern(), Asymmetries(), {}, a,
                                           all_fixed, tolerance);
  };
  if (!matrix.coupling) {
    return matrix.visit([&](const auto& a) {
      return parallel_reduce(a.rows(), plus, RowCounts{}, survey_row, a, fixed, tolerance,
                             compares ? 1 : 0, fold_of(a, fixed));
    });
  }
  const Coupling<T>& coupling = *matrix.coupling;
  const Csr<T> mirrored = mirrored_coupling(coupling);
  const Array<T> all_fixed = coupling.columns->appended_to(fixed);
  RowCounts counts = parallel_reduce(
      matrix.rows, plus, RowCounts{}, survey_coupled_row, matrix.narrow(), all_fixed, tolerance,
      fold_of(matrix.narrow(), all_fixed), coupling.matrix, mirrored);
  for (std::int64_t* count : {&counts.unsymmetric, &counts.positive, &counts.negative, &counts.zero,
                              &counts.unlike_transpose, &counts.free_unsymmetric,
                              &counts.free_positive, &counts.free_negative, &counts.fixed}) {
    *count = total_of(matrix.blocks.communicator(), *count);
  }
  return counts;
}

// Random, and scaled so that each row of the matrix counts alike.
constexpr auto draw_probes = [](auto i, auto weights, auto skips_fixed, auto fixed, auto u,
                                auto v) {
  using R = scalar_t<decltype(weights)>;
  const auto scale = select(skips_fixed & (fixed[i] != 0), 0, sqrt(weights[i]));
  const auto random = scrambled_index(i);
  u[i] = scale * (cast<R>(random) / R(1 << 30) - 1);
  v[i] = scale * (cast<R>(scrambled_index(random)) / R(1 << 30) - 1);
};

/// Sets the counts of unsymmetric rows to 0 or 1, by uᵀ A v and vᵀ A u.
template <class T>
void probe_symmetry(SparseOperator<T>& matrix, View<const RealOf<T>> weights, View<const T> fixed,
                    RowCounts& counts) {
  // The rounding of each sum grows with the root of its length.
  const double tolerance = 16 * symmetry_tolerance<T> * std::sqrt(static_cast<double>(matrix.rows));
  WorkColumns<T> work(matrix.device, matrix.rows);
  const DenseView<T> vectors = work.first(3);
  const auto u = vectors.slice_columns(0, 1);
  const auto v = vectors.slice_columns(1, 2);
  const auto image = vectors.slice_columns(2, 3);
  auto sums = uninitialized<T>(matrix.device, 2);
  const auto both_ways = [&](bool skips_fixed) {
    parallel_for(matrix.rows, draw_probes, weights, skips_fixed, fixed, u.column(0), v.column(0));
    matrix.apply(v, image);
    VectorSteps<T>::dot(matrix.ranks(), u, image, sums.slice(0, 1));
    matrix.apply(u, image);
    VectorSteps<T>::dot(matrix.ranks(), v, image, sums.slice(1, 2));
    return to_host(sums);
  };
  const auto differ = [&](T a, T b) { return std::abs(a - b) <= tolerance ? 0 : 1; };
  std::vector<T> forms = both_ways(false);
  counts.unsymmetric = differ(forms[0], conj(forms[1]));
  counts.unlike_transpose = differ(forms[0], forms[1]);
  if (counts.unsymmetric != 0 && counts.fixed > 0) forms = both_ways(true);
  counts.free_unsymmetric = differ(forms[0], conj(forms[1]));
}

template <class T>
MatrixTraits traits_by(const LinearOperator<T>& matrix,
                       std::optional<View<const RealOf<T>>> weights) {
  const Blocks& rows = matrix.weft_state().blocks;
  MatrixTraits traits{rows.total(), rows.is_split(), as_sparse(matrix) != nullptr,
                      as_dense(matrix) != nullptr, is_complex<T>};
  if (traits.is_dense)
    traits.suits_dense_cholesky = may_be_positive_definite(as_dense(matrix)->matrix);
  if (!traits.is_sparse) return traits;
  const Array<T> fixed = invert_fixed_rows(*as_sparse(matrix));
  RowCounts counts = survey<T>(*as_sparse(matrix), fixed, !weights);
  if (weights) probe_symmetry<T>(*as_sparse(matrix), *weights, fixed, counts);
  traits.is_hermitian = counts.unsymmetric == 0;
  traits.is_complex_symmetric = is_complex<T> && counts.unlike_transpose == 0;
  traits.free_part.is_hermitian = counts.free_unsymmetric == 0;
  const bool is_all_zero = traits.rows > 0 && counts.positive + counts.negative == 2 * traits.rows;
  if (is_all_zero) return traits;
  traits.has_diagonal = counts.zero == 0;
  traits.is_positive = counts.positive == traits.rows;
  traits.has_one_sign = traits.is_positive || counts.negative == traits.rows;

  const std::int64_t free_rows = traits.rows - counts.fixed;
  const std::int64_t usual = std::max(counts.free_positive, counts.free_negative);
  traits.free_part.has_one_sign = usual == free_rows;
  traits.free_part.is_mostly_negative = counts.free_negative > counts.free_positive;
  traits.free_part.is_saddle_point = usual < free_rows && 2 * usual >= free_rows;
  return traits;
}

}  // namespace

template <class T>
MatrixTraits traits_of(const LinearOperator<T>& matrix) {
  return traits_by(matrix, {});
}

// In single precision the rounding of a sum would hide too much.
template <class T>
MatrixTraits probable_traits_of(const LinearOperator<T>& matrix, View<const RealOf<T>> weights) {
  constexpr std::int64_t least_rows = 10000;
  const bool pays = sizeof(RealOf<T>) > sizeof(float) && !matrix.weft_state().blocks.is_split() &&
                    matrix.rows() >= least_rows;
  return pays ? traits_by<T>(matrix, weights) : traits_of(matrix);
}

std::string describe(const MatrixTraits& traits) {
  if (!traits.is_sparse) return traits.is_dense ? "the matrix is dense" : "there is no matrix";
  const char* const symmetric = traits.is_complex ? "Hermitian" : "symmetric";
  const std::string kind = traits.is_hermitian           ? symmetric
                           : traits.is_complex_symmetric ? "complex symmetric"
                           : traits.free_part.is_hermitian
                               ? fmt::format("{} but for its boundary rows", symmetric)
                               : fmt::format("not {}", symmetric);
  const char* const diagonal = !traits.has_diagonal  ? "zeros on its diagonal"
                               : traits.is_positive  ? "a positive diagonal"
                               : traits.has_one_sign ? "a negative diagonal"
                                                     : "a diagonal of mixed signs";
  return fmt::format("the matrix is {}, with {} rows and {}", kind, traits.rows, diagonal);
}

#define INSTANTIATE(T)                                       \
  template MatrixTraits traits_of(const LinearOperator<T>&); \
  template MatrixTraits probable_traits_of(const LinearOperator<T>&, View<const RealOf<T>>);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
