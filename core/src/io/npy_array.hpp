#pragma once

// The .npy format, versions 1 to 3, as numpy.lib.format describes it.

#include <bit>
#include <vector>

#include "io/entry_source.hpp"
#include "io/stored_numbers.hpp"
#include "weft/io/npy.hpp"

namespace weft::detail {

inline constexpr std::string_view npy_mark = "\x93NUMPY";

/// A whole file in memory, whose size has been checked against its header.
class NpyArray {
 public:
  NpyArray(std::string name, std::string file);

  [[nodiscard]] std::string_view elements() const { return std::string_view(file_).substr(start_); }
  /// The k-th as they are stored.
  [[nodiscard]] std::complex<double> number(std::int64_t k) const {
    if (type == npy_type<double>) return stored<double>(k);
    if (type == npy_type<float>) return stored<float>(k);
    if (type == npy_type<std::complex<double>>)
      return {stored<double>(2 * k), stored<double>(2 * k + 1)};
    return other_number(k);
  }
  /// For a list of indices.
  [[nodiscard]] std::int64_t integer(std::int64_t k) const {
    if (type == npy_type<std::int32_t>) return stored<std::int32_t>(k);
    return type == npy_type<std::int64_t> ? stored<std::int64_t>(k) : other_integer(k);
  }
  /// Where the k-th element in C's order is stored.
  [[nodiscard]] std::int64_t place_of(std::int64_t k) const {
    return is_by_columns_ ? place_by_columns(k) : k;
  }
  /// Whether `elements` needs no converting.
  [[nodiscard]] bool is_stored_as(NpyType wanted) const;
  /// All, in C's order.
  [[nodiscard]] std::string converted(NpyType wanted) const;

  NpyType type{};
  std::vector<std::int64_t> shape;
  std::int64_t size = 1;

 private:
  template <class T>
  [[nodiscard]] T stored(std::int64_t k) const {
    return stored_number<T>(&file_[start_ + k * sizeof(T)], order_);
  }
  [[nodiscard]] std::complex<double> other_number(std::int64_t k) const;
  [[nodiscard]] std::int64_t other_integer(std::int64_t k) const;
  [[nodiscard]] std::int64_t place_by_columns(std::int64_t k) const;
  void read_header(std::string_view header);
  [[nodiscard]] long double part(std::int64_t k, int which) const;

  std::string name_;
  std::string file_;
  std::size_t start_ = 0;
  std::endian order_ = std::endian::little;
  bool is_by_columns_ = false;
};

/// Of one or two dimensions.
std::unique_ptr<EntrySource> npy_entries(const std::string& name, NpyArray array);

/// All that comes before the elements.
std::string npy_header(NpyType type, std::span<const std::int64_t> shape,
                       bool is_by_columns = false);

}  // namespace weft::detail
