#include "weft/sparse/arithmetic.hpp"

#include "sparse/elimination.hpp"
#include "sparse/row_merge.hpp"
#include "weft/sparse/broadcast.hpp"

namespace weft {
namespace {

constexpr auto add_values = [](auto k, auto alpha, auto a, auto beta, auto b, auto sum) {
  sum[k] = alpha * a[k] + beta * b[k];
};

constexpr auto add_rows = [](auto row, auto alpha, auto a, auto beta, auto b, auto offsets,
                             auto columns, auto sum) {
  auto at = var(offsets[row]);
  detail::merge_row(a, b, row, [&](auto column, auto k_a, auto in_a, auto k_b, auto in_b) {
    columns[at] = column;
    sum[at] = alpha * detail::kept_or_zero(row, in_a, a.values()[k_a]) +
              beta * detail::kept_or_zero(row, in_b, b.values()[k_b]);
    at += 1;
  });
};

template <class T, class Index>
Csr<T, Index> add_by_merging(Place place, T alpha, const Csr<T, Index>& a, T beta,
                             const Csr<T, Index>& b) {
  using namespace detail;
  auto [offsets, nnz] = united_offsets(place, *a.weft_pattern(), *b.weft_pattern());
  auto columns = uninitialized<Index>(place, nnz);
  auto sum = uninitialized<T>(place, nnz);
  parallel_for(place, a.rows(), add_rows, alpha, a, beta, b, read_only(offsets), columns, sum);
  return {nnz == a.nnz() ? a.weft_pattern()
          : nnz == b.nnz()
              ? b.weft_pattern()
              : make_pattern(a.rows(), a.cols(), std::move(offsets), std::move(columns)),
          std::move(sum)};
}

template <class T, class Index>
Csr<T, Index> add_by_spreading(Place place, T alpha, const Csr<T, Index>& a, T beta,
                               const Csr<T, Index>& b) {
  using namespace detail;
  const auto pattern = united(place, "add", a.weft_pattern(), b.weft_pattern());
  auto sum = with_pattern<T>(place, pattern);
  parallel_for(place, sum.nnz(), add_values, alpha, SpreadMatrix<T>(place, a, *pattern).values,
               beta, SpreadMatrix<T>(place, b, *pattern).values, sum.values());
  return sum;
}

constexpr auto scale_value = [](auto k, auto factor, auto values) { values[k] *= factor; };

constexpr auto scale_element = [](auto i, auto factors, auto values) { values[i] *= factors[i]; };

constexpr auto scale_entry = [](auto k, auto row, auto pattern, auto by_row, auto factors,
                                auto values) {
  values[k] *= factors[select(by_row, row, pattern.columns()[k])];
};

constexpr auto read_diagonal = [](auto i, auto a, auto to) {
  to[i] = detail::element_or_zero(a, i, i);
};

template <class T, class Index>
void scale_lines(const char* caller, Place place, Csr<T, Index>& matrix, detail::Axis axis,
                 View<const T> factors) {
  using namespace detail;
  require_line_vector(caller, matrix.rows(), matrix.cols(), axis, factors.size());
  if (views_overlap(factors, matrix.values())) {
    refuse_call(caller, "the factors overlap the matrix: pass a copy of them");
  }
  place = place_of(place, matrix);
  scale_with_eliminated<T>(
      place, matrix,
      [&](View<T> values) {
        for_each_entry(place, *matrix.weft_pattern(), scale_entry, axis == Axis::rows, factors,
                       values);
      },
      [&](View<T> diagonal) {
        parallel_for(place, diagonal.size(), scale_element, factors, diagonal);
      });
}

}  // namespace

template <class T, class Index>
Csr<T, Index> add(Place place, std::type_identity_t<T> alpha, const Csr<T, Index>& a,
                  std::type_identity_t<T> beta, const Csr<T, Index>& b) {
  using namespace detail;
  place = place_of(place, a);
  const bool merges = has_few_threads(place) && a.rows() == b.rows() && a.cols() == b.cols() &&
                      a.nnz() > 0 && b.nnz() > 0 &&
                      a.weft_pattern()->cache->origin != b.weft_pattern()->cache->origin;
  auto sum =
      (merges ? add_by_merging<T, Index> : add_by_spreading<T, Index>)(place, alpha, a, beta, b);
  if (lacks_columns(a) || lacks_columns(b)) mark_lacking_columns(sum);
  return sum;
}

template <class T, class Index>
void scale(Place place, Csr<T, Index>& matrix, std::type_identity_t<T> factor) {
  place = detail::place_of(place, matrix);
  const auto scale_all = [&](View<T> values) {
    parallel_for(place, values.size(), scale_value, factor, values);
  };
  detail::scale_with_eliminated<T>(place, matrix, scale_all, scale_all);
}

template <class T, class Index>
void scale_rows(Place place, Csr<T, Index>& matrix, std::type_identity_t<View<const T>> factors) {
  scale_lines("scale_rows", place, matrix, detail::Axis::rows, factors);
}

template <class T, class Index>
void scale_columns(Place place, Csr<T, Index>& matrix,
                   std::type_identity_t<View<const T>> factors) {
  scale_lines("scale_columns", place, matrix, detail::Axis::columns, factors);
}

template <class T, class Index>
Array<T> diagonal(Place place, const Csr<T, Index>& matrix) {
  place = detail::place_of(place, matrix);
  auto elements = uninitialized<T>(place, std::min(matrix.rows(), matrix.cols()));
  parallel_for(place, elements.size(), read_diagonal, matrix, elements);
  return elements;
}

#define INSTANTIATE(T, Index)                                                             \
  template Csr<T, Index> add<T>(Place, T, const Csr<T, Index>&, T, const Csr<T, Index>&); \
  template void scale<T>(Place, Csr<T, Index>&, T);                                       \
  template void scale_rows<T>(Place, Csr<T, Index>&, View<const T>);                      \
  template void scale_columns<T>(Place, Csr<T, Index>&, View<const T>);                   \
  template Array<T> diagonal(Place, const Csr<T, Index>&);
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
