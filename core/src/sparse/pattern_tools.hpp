#pragma once

// The steps from which new patterns are made. Each `place` names a stream.

#include <mutex>

#include "dense/operands.hpp"
#include "runtime/allocation.hpp"
#include "sparse/shape.hpp"
#include "weft/parallel/gather.hpp"
#include "weft/sparse/csr.hpp"

namespace weft::detail {

template <class Index>
struct Transposition;
template <class Index>
struct RowSplit;
struct Slices;

/// What has been worked out about a pattern, at its first need.
template <class Index>
struct PatternCache {
  /// Two threads may both make it, and then agree on one.
  template <class X, class Make>
  const X& get(std::shared_ptr<const X> PatternCache::* slot, Make make) {
    if (const X* known = peek(slot)) return *known;
    auto made = std::make_shared<const X>(make());
    const std::lock_guard lock(mutex);
    if (!(this->*slot)) this->*slot = std::move(made);
    return *(this->*slot);
  }

  template <class X>
  const X* peek(std::shared_ptr<const X> PatternCache::* slot) {
    const std::lock_guard lock(mutex);
    return (this->*slot).get();
  }

  /// Copies of one pattern share this, so they are known to be equal without a look.
  std::shared_ptr<const void> origin = std::make_shared<char>();
  DataMutex mutex;
  std::shared_ptr<const Transposition<Index>> transposition;
  std::shared_ptr<const RowSplit<Index>> row_split;
  std::shared_ptr<const Slices> slices;
};

/// In a kernel, the element (i, j) of a matrix, stored or not.
constexpr auto element_or_zero(auto a, auto i, auto j) {
  const auto k = a.find(i, j);
  return select(k < 0, scalar_t<decltype(a.values())>(), [&] { return var(a.values()[k]); });
}

/// The element (j, i) for the entry (i, j) at position k. On a regular mesh it lies as far from the
/// end of its row as that does from the start of its own, which spares the search.
constexpr auto mirrored_element(auto a, auto i, auto k) {
  const auto j = a.columns()[k];
  const auto guess = a.row_offsets()[j + 1] - 1 - (k - a.row_offsets()[i]);
  auto element = var(i, scalar_t<decltype(a.values())>());
  when(
      guess >= a.row_offsets()[j] && [&] { return a.columns()[guess] == i; },
      [&] { element = a.values()[guess]; })
      .otherwise([&] { element = element_or_zero(a, j, i); });
  return element;
}

/// Another matrix over the very same values.
template <class T, class Index>
Csr<T, Index> sharing_values(const Csr<T, Index>& matrix) {
  return {matrix.weft_pattern(), Array<T>(retain(matrix.values().weft_address()), matrix.nnz())};
}

template <class T>
T read_element(Place place, View<const T> array, std::int64_t i) {
  T element;
  read_bytes(place, &element, array.slice(i, i + 1).weft_address(), sizeof(T));
  return element;
}

/// Turns counts into offsets in place, and waits for their total, which must fit an Index. The last
/// element holds no count, and takes the total.
template <class Index>
std::int64_t counts_to_offsets(Place place, View<Index> counts);

/// The `lines` + 1 offsets of a sorted list of each entry's line.
template <class Index>
Array<Index> offsets_of_sorted(Place place, View<const Index> sorted, std::int64_t lines);

/// 0, 1, 2 and so on.
template <class Index>
Array<Index> sequence(Place place, std::int64_t size);

/// `from[order[k]]` for each k.
template <class T, class Index>
Array<T> gathered(Place place, View<const T> from, const Array<Index>& order) {
  auto to = uninitialized<T>(place, order.size());
  weft::gather(place, from, order, to);
  return to;
}

/// Throws where an index is not below `limit`, naming its place in the list.
template <class Index>
Array<Index> checked_indices(Place place, const char* caller, const IndexList& list,
                             std::int64_t limit, const char* what);

struct CompressedRules {
  bool by_columns = false;  ///< Only changes the words of an error.
  bool must_be_sorted = false;
};

/// Throws unless these are the arrays of a matrix with so many `values`, naming the first bad row.
/// Returns whether each row's columns ascend without repeats.
template <class Index>
bool check_compressed(std::int64_t rows, std::int64_t cols, View<const Index> offsets,
                      View<const Index> columns, std::int64_t values, CompressedRules rules);

/// Quick for matrices that share their pattern; otherwise it compares them, and waits.
template <class Index>
bool same_pattern(Place place, const Pattern<Index>& a, const Pattern<Index>& b);

template <class Index>
std::string shape_text(const Pattern<Index>& pattern) {
  return shape_text(pattern.rows, pattern.cols);
}

/// Throws unless `given`, which `what` names, has the pattern that was analysed.
template <class Index>
void require_pattern(Place place, const char* caller, const char* what, const Pattern<Index>& given,
                     const Pattern<Index>& analysed) {
  if (same_pattern(place, given, analysed)) return;
  const auto describe = [](const Pattern<Index>& pattern) {
    return shape_text(pattern) + " with " + std::to_string(pattern.nnz()) + " entries";
  };
  refuse_call(caller, what + (" (" + describe(given)) +
                          ") does not have the pattern that was analysed (" + describe(analysed) +
                          "): analyse the new one");
}

}  // namespace weft::detail
