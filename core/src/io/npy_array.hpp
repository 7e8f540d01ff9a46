#pragma once

// The .npy format, versions 1 to 3, as numpy.lib.format describes it.

#include <bit>
#include <vector>

#include "io/entry_source.hpp"
#include "weft/io/npy.hpp"

namespace weft::detail {

inline constexpr std::string_view npy_mark = "\x93NUMPY";

/// A whole file in memory, whose size has been checked against its header.
class NpyArray {
 public:
  NpyArray(std::string name, std::string file);

  [[nodiscard]] std::string_view elements() const { return std::string_view(file_).substr(start_); }
  /// The k-th as they are stored.
  [[nodiscard]] std::complex<double> number(std::int64_t k) const;
  /// For a list of indices.
  [[nodiscard]] std::int64_t integer(std::int64_t k) const;
  /// Where the k-th element in C's order is stored.
  [[nodiscard]] std::int64_t place_of(std::int64_t k) const;
  /// All, in C's order.
  [[nodiscard]] std::string converted(NpyType wanted) const;

  NpyType type{};
  std::vector<std::int64_t> shape;
  std::int64_t size = 1;

 private:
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
