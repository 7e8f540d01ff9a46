#pragma once

// The .npy format, versions 1 to 3, as numpy.lib.format describes it.

#include <bit>
#include <vector>

#include "io/entry_source.hpp"
#include "io/shared_bytes.hpp"
#include "io/stored_numbers.hpp"
#include "weft/io/npy.hpp"

namespace weft::detail {

inline constexpr std::string_view npy_mark = "\x93NUMPY";
inline constexpr std::size_t longest_npy_header = 1 << 14;  // NumPy refuses longer ones too.

/// What a file's header says.
struct NpyLayout {
  /// `first_bytes` hold at least the header.
  NpyLayout(std::string file_name, std::string_view first_bytes);

  /// Whether the elements need no converting.
  [[nodiscard]] bool is_stored_as(NpyType wanted) const;
  /// Refuses the file unless that many are what should follow the header.
  void require_bytes(std::int64_t count) const;

  std::string name;
  NpyType type{};
  std::vector<std::int64_t> shape;
  std::int64_t size = 1;
  std::size_t start = 0;  ///< Of the elements.
  std::endian order = std::endian::little;
  bool is_by_columns = false;

 private:
  void read_header(std::string_view header);
};

/// A whole file in memory, whose size has been checked against its header.
class NpyArray : public NpyLayout {
 public:
  NpyArray(std::string file_name, const SharedBytes& file);

  [[nodiscard]] std::string_view elements() const { return elements_.view(); }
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
    return is_by_columns ? place_by_columns(k) : k;
  }
  /// All, in C's order.
  [[nodiscard]] std::string converted(NpyType wanted) const;

 private:
  template <class T>
  [[nodiscard]] T stored(std::int64_t k) const {
    return stored_number<T>(&elements()[k * sizeof(T)], order);
  }
  [[nodiscard]] std::complex<double> other_number(std::int64_t k) const;
  [[nodiscard]] std::int64_t other_integer(std::int64_t k) const;
  [[nodiscard]] std::int64_t place_by_columns(std::int64_t k) const;
  [[nodiscard]] long double part(std::int64_t k, int which) const;

  SharedBytes elements_;
};

/// Of one or two dimensions.
std::unique_ptr<EntrySource> npy_entries(const std::string& name, NpyArray array);

/// All that comes before the elements.
std::string npy_header(NpyType type, std::span<const std::int64_t> shape,
                       bool is_by_columns = false);

}  // namespace weft::detail
