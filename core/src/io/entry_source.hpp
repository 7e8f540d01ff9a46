#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "weft/error.hpp"
#include "weft/io/byte_source.hpp"
#include "weft/io/matrix_market_header.hpp"
#include "weft/io/npy.hpp"

namespace weft::detail {

inline constexpr std::int64_t best_deflate_ratio = 1032;

/// No format's reader takes any other value.
template <class T>
bool is_finite_value(T value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

template <class T>
bool are_finite(const std::vector<T>& values) {
  return std::ranges::all_of(values, [](T value) { return is_finite_value(value); });
}

/// One entry as it is listed, with indices from 0.
struct MatrixEntry {
  std::int64_t row = 0;
  std::int64_t col = 0;
  double real = 0;
  double imaginary = 0;
};

/// The bytes of the three arrays of a CSR matrix, which have not been checked.
struct StoredCsr {
  std::string_view offsets;
  std::string_view columns;
  std::string_view values;
};

/// The entries of a file, in runs. Faults throw Error(bad_input) as `name:line: cause`.
class EntrySource {
 public:
  EntrySource() = default;
  EntrySource(const EntrySource&) = delete;
  EntrySource& operator=(const EntrySource&) = delete;
  virtual ~EntrySource() = default;

  [[nodiscard]] virtual const MatrixMarketHeader& header() const = 0;

  /// Some more entries, which are finite and lie in the matrix, or none once the file has ended
  /// where it should. They are from consecutive lines, and last until the next call.
  virtual std::span<const MatrixEntry> next() = 0;

  /// All entries at once, if the file holds them as these types. `next` still gives them too.
  [[nodiscard]] virtual std::optional<StoredCsr> stored_csr(NpyType /*value*/,
                                                            NpyType /*index*/) const {
    return {};
  }

  /// The number of the line that was read last, or 0 for a file without lines.
  [[nodiscard]] virtual std::int64_t line() const { return 0; }
  [[nodiscard]] virtual std::string name() const = 0;

  /// As in "system.mtx:7", or the name alone for line 0.
  [[nodiscard]] std::string location(std::int64_t at) const;
  [[noreturn]] void fail(std::int64_t at, const std::string& cause,
                         ErrorCode code = ErrorCode::bad_input) const;
};

[[noreturn]] void refuse_file(const std::string& name, const std::string& cause);

/// A position as a file writes it: "(2,1)" for row 1 and column 0.
std::string file_position(std::int64_t row, std::int64_t col);

struct Listing {
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t count;
  bool is_dense;
  bool is_complex;
};

using FindCsr = std::function<std::optional<StoredCsr>(NpyType, NpyType)>;

/// For a file in memory. `fill(first, run)` is called for each run in turn, and is checked.
std::unique_ptr<EntrySource> listed_runs(
    std::string name, const Listing& listing,
    std::function<void(std::int64_t, std::span<MatrixEntry>)> fill, FindCsr find_csr);

/// The same with `entry(k)`.
std::unique_ptr<EntrySource> listed_entries(std::string name, const Listing& listing, auto entry,
                                            FindCsr find_csr = {}) {
  return listed_runs(
      std::move(name), listing,
      [one = std::move(entry)](std::int64_t k, std::span<MatrixEntry> run) mutable {
        for (MatrixEntry& each : run) each = one(k++);
      },
      std::move(find_csr));
}

/// Fills `to` unless the source ends first, and gives the count.
std::size_t read_fully(ByteSource& source, std::span<char> to);

/// Adds all that is left of a source to `bytes`, within the memory that the process may use.
std::string read_to_end(ByteSource& source, std::string bytes = {});

/// Tells the format from the first bytes.
std::unique_ptr<EntrySource> open_entries(std::unique_ptr<ByteSource> source, bool wants_vector);

}  // namespace weft::detail
