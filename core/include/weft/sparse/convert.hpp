#pragma once

// Conversions among Csr, Coo, Csc and Dense, and transposes. Each gives a new matrix on the same
// device. Stored zeros stay stored, and a dense matrix's zeros are left out.

#include "weft/dense/dense.hpp"
#include "weft/sparse/coo.hpp"
#include "weft/sparse/csc.hpp"

namespace weft {
namespace detail {

template <class T, class Index>
WEFT_API Dense<T> expanded(Place place, const Csr<T, Index>& stored, bool by_columns);

template <class T, class Index>
WEFT_API Csr<T, Index> compressed(Place place, const Dense<T>& matrix);

template <class T>
WEFT_API Dense<T> transposed(Place place, const Dense<T>& matrix, bool conjugate);

template <SparseMatrix M>
M transposed_alike(Place place, const M& matrix, bool conjugate) {
  auto stored = transposed(place, matrix.weft_stored(), conjugate);
  if constexpr (M::weft_by_columns) {
    return M::weft_from_transpose(std::move(stored));
  } else if constexpr (std::is_same_v<M, decltype(stored)>) {
    return stored;
  } else {
    return {place, std::move(stored)};
  }
}

template <class T>
Dense<T> transposed_alike(Place place, const Dense<T>& matrix, bool conjugate) {
  return transposed(place, matrix, conjugate);
}

template <class M>
concept Matrix = SparseMatrix<M> || std::is_same_v<M, Dense<typename M::value_type>>;

}  // namespace detail

/// From a Dense, `Index` is the type of the indices, std::int32_t unless it is named. A sparse
/// matrix keeps its own.
template <class Index = void, detail::Matrix M>
auto to_csr(Place place, const M& matrix) {
  if constexpr (!detail::SparseMatrix<M>) {
    using Chosen = std::conditional_t<std::is_void_v<Index>, std::int32_t, Index>;
    return detail::compressed<typename M::value_type, Chosen>(place, matrix);
  } else {
    static_assert(std::is_void_v<Index> || std::is_same_v<Index, typename M::index_type>,
                  "Weft: a sparse matrix keeps its index type: for another, pass the arrays of "
                  "its Coo to Csr::from_triplets");
    const auto& stored = matrix.weft_stored();
    if constexpr (M::weft_by_columns) return detail::transposed(place, stored, false);
    return stored.clone(detail::place_of(place, stored));
  }
}
template <class Index = void, detail::Matrix M>
auto to_csr(const M& matrix) {
  return weft::to_csr<Index>(Place(), matrix);
}

template <class Index = void, detail::Matrix M>
auto to_coo(Place place, const M& matrix) {
  return Coo(place, weft::to_csr<Index>(place, matrix));
}
template <class Index = void, detail::Matrix M>
auto to_coo(const M& matrix) {
  return weft::to_coo<Index>(Place(), matrix);
}

template <class Index = void, detail::Matrix M>
auto to_csc(Place place, const M& matrix) {
  using Rows = decltype(weft::to_csr<Index>(place, matrix));
  using Columns = Csc<typename M::value_type, typename Rows::index_type>;
  if constexpr (!detail::SparseMatrix<M>) {
    return weft::to_csc(place, weft::to_csr<Index>(place, matrix));
  } else if constexpr (M::weft_by_columns) {
    return matrix.clone(detail::place_of(place, matrix.weft_stored()));
  } else {
    return Columns::weft_from_transpose(detail::transposed(place, matrix.weft_stored(), false));
  }
}
template <class Index = void, detail::Matrix M>
auto to_csc(const M& matrix) {
  return weft::to_csc<Index>(Place(), matrix);
}

template <detail::SparseMatrix M>
Dense<typename M::value_type> to_dense(Place place, const M& matrix) {
  return detail::expanded(place, matrix.weft_stored(), M::weft_by_columns);
}
template <detail::SparseMatrix M>
Dense<typename M::value_type> to_dense(const M& matrix) {
  return weft::to_dense(Place(), matrix);
}

/// A new matrix of the same format. For a product alone, see MultiplyOptions::operation.
template <detail::Matrix M>
M transpose(Place place, const M& matrix) {
  return detail::transposed_alike(place, matrix, false);
}
template <detail::Matrix M>
M transpose(const M& matrix) {
  return detail::transposed_alike(Place(), matrix, false);
}

template <detail::Matrix M>
M conjugate_transpose(Place place, const M& matrix) {
  return detail::transposed_alike(place, matrix, true);
}
template <detail::Matrix M>
M conjugate_transpose(const M& matrix) {
  return detail::transposed_alike(Place(), matrix, true);
}

}  // namespace weft
