#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "memory.hpp"
#include "spmv/balance.hpp"
#include "spmv/window.hpp"

namespace weft::cpu {

/// The slices of a whole matrix, without their values.
class SlicedPattern {
 public:
  /// None if slices would hold too little of the matrix, or take more bytes than CSR.
  static std::optional<SlicedPattern> build(const CsrPattern<std::int32_t>& matrix,
                                            int value_bytes);

  /// Writes `value_count()` values, padding included.
  template <class T>
  void arrange_values(const CsrView<T, std::int32_t>& matrix, T* values) const;

  /// Calls body(windows) on the pool. A thread gets the same windows when it builds and multiplies.
  template <class Body>
  void for_windows(const Body& body) const {
    balanced_ranges(
        std::ssize(windows_) - 1, [&](std::int64_t window) { return windows_[window].work_before; },
        [&](std::int64_t begin, std::int64_t end) { body(windows().subspan(begin, end - begin)); });
  }

  [[nodiscard]] std::span<const Window> windows() const {
    return {windows_.data(), windows_.size() - 1};
  }
  [[nodiscard]] std::span<const Slice> slices(const Window& window) const {
    return {first_slice(window), first_slice(window) + window.slices};
  }
  [[nodiscard]] bool is_all_diagonals(const Window& window) const {
    return window.slices * slice_height == window.rows &&
           std::ranges::all_of(slices(window), &Slice::by_diagonal);
  }
  [[nodiscard]] const std::uint8_t* order(const Window& window) const {
    return order_.as<std::uint8_t>() + window.first_row;
  }
  [[nodiscard]] const std::int32_t* columns() const { return columns_.as<std::int32_t>(); }
  [[nodiscard]] const std::uint16_t* offsets() const { return offsets_.as<std::uint16_t>(); }

  [[nodiscard]] std::int64_t value_count() const { return size_.all_values(); }
  /// All that is kept, with the values.
  [[nodiscard]] std::int64_t bytes(int value_bytes) const;

 private:
  explicit SlicedPattern(const CsrPattern<std::int32_t>& matrix);

  [[nodiscard]] Slice* first_slice(const Window& window) const {
    return slices_.as<Slice>() + window.first_row / slice_height;
  }
  void cut(const CsrPattern<std::int32_t>& matrix, int value_bytes);
  void write_columns(const CsrPattern<std::int32_t>& matrix, const Window& window);

  std::vector<Window> windows_;  // and one that marks the end
  Storage size_;
  Block slices_;
  Block order_;
  Block columns_;
  Block offsets_;
};

}  // namespace weft::cpu
