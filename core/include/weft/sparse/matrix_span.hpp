#pragma once

// What the matrices are in a kernel. Their functions have the names that they have on the host.

#include "weft/kernel/facade.hpp"
#include "weft/kernel/language.hpp"
#include "weft/parallel/view.hpp"

namespace weft::detail {

/// The first position from `first` up to `last` whose element is not below `key`, or else `last`.
template <class Sorted>
constexpr auto lower_bound(const Sorted& sorted, auto first, auto last, auto key) {
  Value<std::int64_t, ModeOf<Sorted>> low = first;
  auto count = last - low;
  weft::while_loop([&] { return count > 0; },
                   [&] {
                     const auto half = count >> 1;
                     const auto below = sorted[low + half] < key;
                     low = weft::select(below, low + half + 1, low);
                     count = weft::select(below, count - half - 1, half);
                   });
  return low;
}

/// Compressed lines: the rows of CSR, or the columns of CSC. A member that a format lacks is 0.
template <class Index, class Values = int, class Lines = int>
struct CompressedFields {
  std::int64_t count;
  std::int64_t width;
  View<const Index> offsets;
  View<const Index> indices;
  Values values{};
  Lines lines{};
  WEFT_FIELDS(count, width, offsets, indices, values, lines)
};

template <class Fields>
class CompressedSpan : public FacadeOf<Fields> {
 public:
  using FacadeOf<Fields>::FacadeOf;

  [[nodiscard]] constexpr auto nnz() const { return this->fields_.indices.size(); }
  [[nodiscard]] constexpr auto values() const { return this->fields_.values; }

 protected:
  [[nodiscard]] constexpr auto line(auto i) const {
    return weft::range(weft::cast<std::int64_t>(this->fields_.offsets[i]),
                       this->fields_.offsets[i + 1]);
  }

  [[nodiscard]] constexpr auto position(auto i, auto index) const {
    const auto& indices = this->fields_.indices;
    const auto last = this->fields_.offsets[i + 1];
    const auto at = detail::lower_bound(indices, this->fields_.offsets[i], last, index);
    return weft::select(at < last && [&] { return indices[at] == index; }, at, -1);
  }
};

template <class Fields>
class CsrSpan : public CompressedSpan<Fields> {
 public:
  using CompressedSpan<Fields>::CompressedSpan;

  [[nodiscard]] constexpr auto rows() const { return this->fields_.count; }
  [[nodiscard]] constexpr auto cols() const { return this->fields_.width; }
  [[nodiscard]] constexpr auto row_offsets() const { return this->fields_.offsets; }
  [[nodiscard]] constexpr auto columns() const { return this->fields_.indices; }
  /// The positions of a row's entries, for a range-based `for`.
  [[nodiscard]] constexpr auto row(auto i) const { return this->line(i); }
  /// The position of an entry, or -1 where it is not stored.
  [[nodiscard]] constexpr auto find(auto i, auto j) const { return this->position(i, j); }
};

template <class Fields>
class CooSpan : public CsrSpan<Fields> {
 public:
  using CsrSpan<Fields>::CsrSpan;

  [[nodiscard]] constexpr auto row_indices() const { return this->fields_.lines; }
};

template <class Fields>
class CscSpan : public CompressedSpan<Fields> {
 public:
  using CompressedSpan<Fields>::CompressedSpan;

  [[nodiscard]] constexpr auto rows() const { return this->fields_.width; }
  [[nodiscard]] constexpr auto cols() const { return this->fields_.count; }
  [[nodiscard]] constexpr auto column_offsets() const { return this->fields_.offsets; }
  [[nodiscard]] constexpr auto row_indices() const { return this->fields_.indices; }
  [[nodiscard]] constexpr auto column(auto j) const { return this->line(j); }
  [[nodiscard]] constexpr auto find(auto i, auto j) const { return this->position(j, i); }
};

}  // namespace weft::detail
