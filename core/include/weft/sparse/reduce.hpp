#pragma once

// Reductions of `f(element, args...)` over the elements of a matrix, those that are not stored
// included. The operator and the initial value are as for parallel_reduce; without an `f`, the
// elements themselves are combined.

#include <bit>

#include "weft/sparse/csc.hpp"
#include "weft/sparse/scan_rows.hpp"

namespace weft {
namespace detail {

struct Itself {
  constexpr auto operator()(auto element) const { return element; }
};

/// Combines `sum` with `count` copies of `term`, by doubling.
template <class R, class Op, class Sum>
constexpr void combine_copies(Sum& sum, Sum term, auto count) {
  weft::while_loop([&] { return count > 0; },
                   [&] {
                     weft::when((count & 1) != 0,
                                [&] { sum = combine<R, ModeOf<Sum>>(Op(), sum, term); });
                     count >>= 1;
                     weft::when(count > 0, [&] {
                       const auto doubled = combine<R, ModeOf<Sum>>(Op(), term, term);
                       // The usual term, a zero, stays as it is however often it is doubled.
                       if constexpr (Number<R>) count = weft::select(doubled == term, 1, count);
                       term = doubled;
                     });
                   });
}

template <class F>
struct StoredTerm {
  constexpr auto operator()(auto k, auto values, auto... args) const {
    return F()(weft::var(values[k]), args...);
  }
};

/// The total of `rest` zeros, at least one, and of `rows` rows of them: their number may overflow.
template <class T, class R, class Op, class F>
struct UnstoredTotal {
  template <class I>
  constexpr auto operator()(I i, auto rest, auto rows, auto cols, auto... args) const {
    const auto term = convert<R, ModeOf<I>>(F()(weft::var(i, T()), args...));
    auto total = term;
    combine_copies<R, Op>(total, term, rest - 1);
    weft::when(rows > 0, [&] {
      auto of_row = term;
      combine_copies<R, Op>(of_row, term, cols - 1);
      combine_copies<R, Op>(total, of_row, rows);
    });
    return total;
  }
};

template <class R, class F, class K>
constexpr auto term_as(K k, const auto& values, const auto&... args) {
  const auto term = StoredTerm<F>()(k, values, args...);
  static_assert(holds<R, std::remove_const_t<decltype(term)>>(),
                "Weft: the initial value sets the type of a reduction, and this one would narrow "
                "the matrix's values: write 0.0, or weft::cast the values");
  return convert<R, ModeOf<K>>(term);
}

template <class T, class R, class Op, class F, class Sum>
constexpr void combine_zeros(Sum& sum, const auto& line, const auto& count, const auto&... args) {
  combine_copies<R, Op>(sum, convert<R, ModeOf<Sum>>(F()(weft::var(line, T()), args...)), count);
}

template <class R, class F>
struct WriteTerm {
  constexpr void operator()(auto k, auto terms, auto values, auto... args) const {
    terms[k] = term_as<R, F>(k, values, args...);
  }
};

/// It walks the row itself, unless the terms have been `scanned`.
template <class T, class R, class Op, class F>
struct ReduceRow {
  template <class I>
  constexpr void operator()(I first, I second, auto a, auto scanned, auto initial, auto totals,
                            auto... args) const {
    using Mode = ModeOf<I>;
    const I row = first + second;
    const auto last = a.row_offsets()[row + 1];
    const auto stored = last - a.row_offsets()[row];
    auto total = convert<R, Mode>(initial);
    weft::when(scanned.size() == 0, [&] {
      for (auto k : a.row(row)) {
        total = combine<R, Mode>(Op(), total, term_as<R, F>(k, a.values(), args...));
      }
    }).else_when(stored > 0, [&] { total = combine<R, Mode>(Op(), total, scanned[last - 1]); });
    combine_zeros<T, R, Op, F>(total, row, a.cols() - stored, args...);
    totals[row] = total;
  }
};

/// Each part of the entries has a sum and a count for every column.
template <class R, class Op, class F>
struct ReduceColumnsOfPart {
  template <class I>
  constexpr void operator()(I part, auto length, auto a, auto sums, auto counts,
                            auto... args) const {
    for (auto k : weft::range(part * length, weft::min((part + 1) * length, a.nnz()))) {
      const auto at = part * a.cols() + a.columns()[k];
      auto sum = term_as<R, F>(k, a.values(), args...);
      weft::when((counts[at] += 1) > 1, [&] { sum = combine<R, ModeOf<I>>(Op(), sums[at], sum); });
      sums[at] = sum;
    }
  }
};

template <class T, class R, class Op, class F>
struct FinishColumn {
  template <class I>
  constexpr void operator()(I column, auto rows, auto sums, auto counts, auto initial, auto totals,
                            auto... args) const {
    auto total = convert<R, ModeOf<I>>(initial);
    auto zeros = rows;
    for (auto at : weft::range(column, sums.size(), totals.size())) {
      weft::when(counts[at] > 0, [&] { total = combine<R, ModeOf<I>>(Op(), total, sums[at]); });
      zeros -= counts[at];
    }
    combine_zeros<T, R, Op, F>(total, column, zeros, args...);
    totals[column] = total;
  }
};

/// The stream of a call that gives the host a result. Where none is named, it first waits for the
/// work of every stream on the array.
WEFT_API Place place_for_reading(Place place, Address array);

}  // namespace detail

/// One result for the whole matrix.
template <class T, class Index, class Op, class R, class F = detail::Itself, class... Args>
R reduce(Place place, const Csr<T, Index>& matrix, Op op, R initial, F /*f*/ = {}, Args&&... args) {
  static_assert(std::is_empty_v<F>,
                "Weft: a reduction's function captures nothing: pass further arguments");
  place = detail::place_for_reading(place, matrix.values().weft_address());
  const R stored = weft::parallel_reduce(place, matrix.nnz(), op, initial, detail::StoredTerm<F>(),
                                         matrix.values(), args...);
  const std::int64_t cols = matrix.cols();
  if (cols == 0 || matrix.nnz() / cols == matrix.rows()) return stored;
  return weft::parallel_reduce(place, 1, op, stored, detail::UnstoredTotal<T, R, Op, F>(),
                               cols - matrix.nnz() % cols, matrix.rows() - matrix.nnz() / cols - 1,
                               cols, args...);
}
template <class T, class Index, class Op, class R, class F = detail::Itself, class... Args>
R reduce(const Csr<T, Index>& matrix, Op op, R initial, F f = {}, Args&&... args) {
  return weft::reduce(Place(), matrix, op, initial, f, args...);
}

/// One result for each row, left on the device.
template <class T, class Index, class Op, class R, class F = detail::Itself, class... Args>
Array<R> reduce_rows(Place place, const Csr<T, Index>& matrix, Op op, R initial, F /*f*/ = {},
                     Args&&... args) {
  static_assert(std::is_empty_v<F>,
                "Weft: a reduction's function captures nothing: pass further arguments");
  place = detail::place_of(place, matrix);
  Array<R> terms;
  if (!detail::has_few_threads(place)) {
    // A segmented scan is balanced by entries, whatever the rows' lengths, and needs no identity.
    terms = uninitialized<R>(place, matrix.nnz());
    weft::parallel_for(place, terms.size(), detail::WriteTerm<R, F>(), terms, matrix.values(),
                       args...);
    weft::inclusive_segmented_scan(place, terms, detail::row_heads(place, *matrix.weft_pattern()),
                                   terms, op);
  }
  auto totals = uninitialized<R>(place, matrix.rows());
  // A last dimension of 1 keeps a CPU's rows out of vector lanes, where all would wait for a hub.
  const std::int64_t rows = matrix.rows();
  weft::parallel_for(place, {terms.empty() ? rows : 1, terms.empty() ? 1 : rows},
                     detail::ReduceRow<T, R, Op, F>(), matrix, detail::read_only(terms), initial,
                     totals, args...);
  return totals;
}
template <class T, class Index, class Op, class R, class F = detail::Itself, class... Args>
Array<R> reduce_rows(const Csr<T, Index>& matrix, Op op, R initial, F f = {}, Args&&... args) {
  return weft::reduce_rows(Place(), matrix, op, initial, f, args...);
}

/// The same for each column. On a GPU each call builds the transpose.
template <class T, class Index, class Op, class R, class F = detail::Itself, class... Args>
Array<R> reduce_columns(Place place, const Csr<T, Index>& matrix, Op op, R initial, F f = {},
                        Args&&... args) {
  using namespace detail;
  place = place_of(place, matrix);
  if (!has_few_threads(place) || matrix.nnz() == 0) {
    return weft::reduce_rows(place, transposed(place, matrix, false), op, initial, f, args...);
  }
  // The shape alone sets the parts, so that the result does not depend on the threads.
  const std::int64_t entries = matrix.nnz();
  const auto wanted =
      static_cast<std::uint64_t>(std::min(entries / 3 / matrix.cols(), entries >> 15));
  const auto parts =
      static_cast<std::int64_t>(std::bit_floor(std::clamp<std::uint64_t>(wanted, 1, 64)));
  auto sums = uninitialized<R>(place, parts * matrix.cols());
  auto counts = zeros<Index>(place, sums.size());
  weft::parallel_for(place, parts, ReduceColumnsOfPart<R, Op, F>(), (entries + parts - 1) / parts,
                     matrix, sums, counts, args...);
  auto totals = uninitialized<R>(place, matrix.cols());
  weft::parallel_for(place, totals.size(), FinishColumn<T, R, Op, F>(), matrix.rows(),
                     read_only(sums), read_only(counts), initial, totals, args...);
  return totals;
}
template <class T, class Index, class Op, class R, class F = detail::Itself, class... Args>
Array<R> reduce_columns(const Csr<T, Index>& matrix, Op op, R initial, F f = {}, Args&&... args) {
  return weft::reduce_columns(Place(), matrix, op, initial, f, args...);
}

}  // namespace weft
