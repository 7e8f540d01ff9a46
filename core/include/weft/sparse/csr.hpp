#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "weft/sparse/pattern.hpp"
#include "weft/sparse/triplets.hpp"

namespace weft {
namespace detail {

template <class T, class Index>
struct ProductPlan;

/// A Csr, a Coo or a Csc. Each stores compressed rows: its own, or those of its transpose.
template <class M>
concept SparseMatrix = requires(const M& matrix) { matrix.weft_stored(); };

}  // namespace detail

/// The backend's own handles of a matrix's arrays, as Array::native_handle gives them.
struct NativeCsr {
  void* row_offsets;
  void* columns;
  void* values;
};

/// A sparse matrix in compressed sparse row form, on one device. Its pattern never changes; a write
/// to its values is seen by the next product. It can be moved or cloned but not copied.
///
/// In a kernel it has the functions from `rows` to `values`, and also `row(i)` and `find(i, j)`.
template <class T, class Index = std::int32_t>
class WEFT_API Csr {
  static_assert(detail::check_matrix_value<T>());

 public:
  using value_type = T;
  using index_type = Index;

  /// 0 by 0, and on no device in particular.
  Csr() = default;

  /// Takes over the arrays, whose indices start at 0. Rows with unsorted or repeated columns are
  /// sorted and summed, so `values()` follows `columns()` and not the order given; for new values
  /// in that order, use Assembly::from_row_offsets. Borrowed columns and values must be sorted
  /// already.
  Csr(Dim rows, Dim cols, Array<Index> row_offsets, Array<Index> columns, Array<T> values);

  /// From entries in any order, as std::vectors or Arrays. Those of one position are summed in the
  /// order given, and zeros are kept. Without a place, the matrix goes where the arrays are.
  template <class Rows = std::vector<Index>, class Cols = std::vector<Index>,
            class Values = std::vector<T>>
  static Csr from_triplets(Place place, Dim rows, Dim cols, const Rows& row_ids,
                           const Cols& col_ids, const Values& values) {
    using detail::address_of;
    place = detail::place_of(place, {address_of(row_ids), address_of(col_ids), address_of(values)});
    return assemble(place, rows.value, cols.value, detail::index_list(place, row_ids),
                    detail::index_list(place, col_ids), detail::on_device(place, values));
  }
  template <class Rows = std::vector<Index>, class Cols = std::vector<Index>,
            class Values = std::vector<T>>
  static Csr from_triplets(Dim rows, Dim cols, const Rows& row_ids, const Cols& col_ids,
                           const Values& values) {
    return from_triplets(Place(), rows, cols, row_ids, col_ids, values);
  }

  [[nodiscard]] std::int64_t rows() const { return pattern_ ? pattern_->rows : 0; }
  [[nodiscard]] std::int64_t cols() const { return pattern_ ? pattern_->cols : 0; }
  /// The stored entries, zeros among them.
  [[nodiscard]] std::int64_t nnz() const { return values_.size(); }

  [[nodiscard]] View<const Index> row_offsets() const& {
    return pattern_ ? pattern_->offsets.view() : View<const Index>();
  }
  [[nodiscard]] View<const Index> columns() const& {
    return pattern_ ? pattern_->columns.view() : View<const Index>();
  }
  [[nodiscard]] View<const T> values() const& { return values_; }
  [[nodiscard]] View<T> values() & { return values_; }

  [[nodiscard]] Device device() const { return values_.device(); }

  /// A copy with its own values, on the same device unless a place is given.
  [[nodiscard]] Csr clone(Place place = {}) const;

  /// For other libraries, which may write the values but not the pattern.
  [[nodiscard]] NativeCsr native_handles() const;

  /// Says that values which are borrowed, or whose handle is out, were written from outside Weft.
  /// The first call is a promise to report every such write, and lets products keep a faster copy.
  void values_changed();

  // A view of a temporary would dangle, so one gives copies.
  [[nodiscard]] Array<Index> row_offsets() const&& { return detail::copy_of(row_offsets()); }
  [[nodiscard]] Array<Index> columns() const&& { return detail::copy_of(columns()); }
  [[nodiscard]] Array<T> values() const&& { return detail::copy_of(values()); }

  /// For the library's own use.
  Csr(detail::SharedPattern<Index> pattern, Array<T> values);
  static constexpr bool weft_by_columns = false;
  [[nodiscard]] const Csr& weft_stored() const { return *this; }
  [[nodiscard]] detail::SharedPattern<Index> weft_pattern() const;
  [[nodiscard]] detail::ProductPlan<T, Index>* weft_plan() const { return plan_.get(); }
  [[nodiscard]] auto weft_argument() { return argument(values()); }
  [[nodiscard]] auto weft_argument() const { return argument(values()); }

 private:
  static Csr assemble(Place place, std::int64_t rows, std::int64_t cols,
                      const detail::IndexList& row_ids, const detail::IndexList& col_ids,
                      View<const T> values);

  template <class Values>
  [[nodiscard]] auto argument(Values entries) const {
    return detail::faced<detail::CsrSpan>(
        detail::CompressedFields<Index, Values>{rows(), cols(), row_offsets(), columns(), entries});
  }

  detail::SharedPattern<Index> pattern_;
  Array<T> values_;
  std::shared_ptr<detail::ProductPlan<T, Index>> plan_;
};

namespace detail {

/// The stream on which a call on this matrix runs.
template <class T, class Index>
Place place_of(Place place, const Csr<T, Index>& matrix) {
  return place_of(place, {matrix.values().weft_address()});
}

/// From a user's compressed arrays. `by_columns` only changes the words of an error.
template <class T, class Index>
WEFT_API Csr<T, Index> from_compressed(std::int64_t rows, std::int64_t cols, Array<Index> offsets,
                                       Array<Index> columns, Array<T> values, bool by_columns);

/// Whether Dirichlet has cleared columns of this matrix, or of one that it was computed from.
template <class T, class Index>
WEFT_API bool lacks_columns(const Csr<T, Index>& matrix);
/// For a matrix computed from such a one. Dirichlet refuses it, until it is written again.
template <class T, class Index>
WEFT_API void mark_lacking_columns(const Csr<T, Index>& matrix);

/// A matrix with the pattern of another, whose values must be written before they are read.
template <class T, class Index>
Csr<T, Index> with_pattern(Place place, const SharedPattern<Index>& pattern) {
  return {keep_pattern(place, pattern), uninitialized<T>(place, pattern->nnz())};
}

}  // namespace detail
}  // namespace weft
