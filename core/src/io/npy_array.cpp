#include "io/npy_array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "backend/text.hpp"
#include "io/host_memory.hpp"
#include "io/line_reader.hpp"
#include "io/stored_numbers.hpp"

namespace weft::detail {
namespace {

/// Calls `use` with a zero of a real type, or of a complex one's parts. False for any other type.
template <class Use>
bool with_part_type(NpyType type, const Use& use) {
  const NpyType real = type.kind == 'c' && type.bytes % 2 == 0 ? NpyType{'f', type.bytes / 2}
                       : type.kind == 'b'                      ? NpyType{'u', type.bytes}
                                                               : type;
  return [&]<class... T>(T... zero) { return ((real == npy_type<T> && (use(zero), true)) || ...); }(
             double{}, std::int32_t{}, std::int64_t{}, float{}, std::uint8_t{}, std::int8_t{},
             std::int16_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
}

/// What follows a key in Python's text for a dictionary.
std::string_view after_key(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  return header.substr(std::min(header.find_first_not_of(": ", colon), header.size()));
}

}  // namespace

NpyLayout::NpyLayout(std::string file_name, std::string_view first_bytes)
    : name(std::move(file_name)) {
  if (!first_bytes.starts_with(npy_mark) || first_bytes.size() < 12)
    refuse_file(name, "this is no .npy file");
  if (first_bytes[6] < 1 || first_bytes[6] > 3)
    refuse_file(name, "this version of the .npy format is not known");
  const std::size_t first = first_bytes[6] == 1 ? 10 : 12;
  start = first + (first_bytes[6] == 1 ? stored_number<std::uint16_t>(&first_bytes[8], order)
                                       : stored_number<std::uint32_t>(&first_bytes[8], order));
  if (start > longest_npy_header) refuse_file(name, "the header is longer than 16 KiB");
  if (start > first_bytes.size())
    refuse_file(name, "the file ends in its header (is it cut short?)");
  read_header(first_bytes.substr(first, start - first));
  // Were an extent 0, the others could still overflow a stride.
  std::int64_t bytes = type.bytes;
  for (const std::int64_t extent : shape) {
    if (__builtin_mul_overflow(bytes, std::max<std::int64_t>(extent, 1), &bytes)) {
      refuse_file(name, "the shape is out of range");
    }
    size *= extent;
  }
}

void NpyLayout::require_bytes(std::int64_t count) const {
  if (size * type.bytes != count) {
    refuse_file(name,
                fmt::format("the header declares {} bytes of values, but {} follow (is it cut "
                            "short, or does it hold several arrays?)",
                            size * type.bytes, count));
  }
}

void NpyLayout::read_header(std::string_view header) {
  std::string_view code = after_key(header, "descr");
  code = code.substr(0, code.find_first_of("'\"", 1));
  if (code.size() >= 4) type = {code[2], parse_number<int>(code.substr(3)).value_or(0)};
  const bool is_word = type.kind == 'S' || type.kind == 'U';  // As SciPy names a sparse format.
  if (is_word ? type.bytes != 3 : !with_part_type(type, [](auto) {})) {
    refuse_file(name, "the dtype " + quote(code.substr(code.empty() ? 0 : 1)) +
                          " cannot be read (save the array after astype(float))");
  }
  if (type.kind == 'U') type.bytes *= 4;
  order = code[1] == '>' ? std::endian::big : std::endian::little;
  is_by_columns = after_key(header, "fortran_order").starts_with("True");

  const std::string_view tuple = after_key(header, "shape");
  const std::size_t end = tuple.find(')');
  if (!tuple.starts_with('(') || end == std::string_view::npos)
    refuse_file(name, "the header has no shape");
  for (std::size_t at = 1; (at = tuple.find_first_not_of(", L", at)) < end;) {
    const std::size_t stop = tuple.find_first_of(", L)", at);
    shape.push_back(parse_number<std::int64_t>(tuple.substr(at, stop - at)).value_or(-1));
    if (shape.back() < 0) refuse_file(name, "the shape is out of range");
    at = stop;
  }
}

bool NpyLayout::is_stored_as(NpyType wanted) const {
  return type == wanted && type.kind != 'b' && !is_by_columns && order == std::endian::native;
}

NpyArray::NpyArray(std::string file_name, const SharedBytes& file)
    : NpyLayout(std::move(file_name), file.view()),
      elements_(file.part(start, file.view().size())) {
  require_bytes(std::ssize(elements()));
}

long double NpyArray::part(std::int64_t k, int which) const {
  long double value = 0;
  const bool is_number = with_part_type(type, [&]<class T>(T) {
    value = static_cast<long double>(
        stored_number<T>(&elements()[k * type.bytes + which * sizeof(T)], order));
  });
  if (!is_number) refuse_file(name, "the array holds text, not numbers");
  return value;
}

std::complex<double> NpyArray::other_number(std::int64_t k) const {
  return {static_cast<double>(part(k, 0)), type.kind == 'c' ? static_cast<double>(part(k, 1)) : 0};
}

std::int64_t NpyArray::other_integer(std::int64_t k) const {
  if (type.kind != 'i' && type.kind != 'u') refuse_file(name, "indices must be integers");
  const long double value = part(k, 0);
  return value < 0x1p63L ? static_cast<std::int64_t>(value) : -1;
}

std::int64_t NpyArray::place_by_columns(std::int64_t k) const {
  std::int64_t place = 0;
  for (std::size_t d = shape.size(); d-- > 0; k /= shape[d])
    place = place * shape[d] + k % shape[d];
  return place;
}

std::string NpyArray::converted(NpyType wanted) const {
  if (type.kind == 'c' && wanted.kind != 'c')
    refuse_file(name, "the values are complex (read them as std::complex)");
  const std::string shortfall = memory_shortfall(2.0 * static_cast<double>(size) * wanted.bytes);
  if (!shortfall.empty()) refuse_file(name, "an array of this size " + shortfall);
  std::string result(size * wanted.bytes, 0);
  with_part_type(wanted, [&]<class T>(T) {
    using Limits = std::numeric_limits<T>;
    const auto most = static_cast<long double>(wanted.kind == 'b' ? 1 : Limits::max());
    for (std::int64_t k = 0; k < size; ++k) {
      for (int which = 0; which < (type.kind == 'c' ? 2 : 1); ++which) {
        const long double value = part(place_of(k), which);
        const bool is_in_range =
            value >= static_cast<long double>(Limits::lowest()) && value <= most;
        if (Limits::is_integer ? !is_in_range || value != std::trunc(value)
                               : !is_in_range && std::isfinite(value)) {
          refuse_file(name,
                      fmt::format("the value {} does not fit the type as which it is read", value));
        }
        const auto number = static_cast<T>(value);
        std::memcpy(&result[k * wanted.bytes + which * sizeof(T)], &number, sizeof(T));
      }
    }
  });
  return result;
}

std::unique_ptr<EntrySource> npy_entries(const std::string& name, NpyArray array) {
  if (array.shape.empty() || array.shape.size() > 2) {
    refuse_file(name, fmt::format("the array has {} dimensions, but a vector has 1 and a matrix 2",
                                  array.shape.size()));
  }
  const std::int64_t cols = array.shape.size() == 2 ? array.shape[1] : 1;
  const Listing listing{array.shape[0], cols, array.size, true, array.type.kind == 'c'};
  return listed_entries(name, listing, [cols, all = std::move(array)](std::int64_t k) {
    const std::complex<double> value = all.number(all.place_of(k));
    return MatrixEntry{k / cols, k % cols, value.real(), value.imag()};
  });
}

std::string npy_header(NpyType type, std::span<const std::int64_t> shape, bool is_by_columns) {
  const char order = type.bytes == 1 || type.kind == 'S'       ? '|'
                     : std::endian::native == std::endian::big ? '>'
                                                               : '<';
  std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': {}, 'shape': ({}{}), }}",
                                 order, type.kind, type.bytes, is_by_columns ? "True" : "False",
                                 fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  // The elements start at a multiple of 64 bytes.
  text.resize((text.size() + 10) / 64 * 64 + 53, ' ');
  text += '\n';
  const auto length = bytes_to_store(static_cast<std::uint16_t>(text.size()), std::endian::little);
  return std::string(npy_mark) + '\1' + '\0' + length[0] + length[1] + text;
}

}  // namespace weft::detail
