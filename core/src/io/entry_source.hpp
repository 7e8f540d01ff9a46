#pragma once

#include <complex>
#include <functional>
#include <memory>
#include <string>

#include "weft/error.hpp"
#include "weft/io/byte_source.hpp"
#include "weft/io/matrix_market_header.hpp"

namespace weft::detail {

inline constexpr std::int64_t best_deflate_ratio = 1032;

/// One entry as it is listed, with indices from 0.
struct MatrixEntry {
  std::int64_t row = 0;
  std::int64_t col = 0;
  double real = 0;
  double imaginary = 0;
};

/// The entries of a file, one after another. Faults throw Error(bad_input) as `name:line: cause`.
class EntrySource {
 public:
  EntrySource() = default;
  EntrySource(const EntrySource&) = delete;
  EntrySource& operator=(const EntrySource&) = delete;
  virtual ~EntrySource() = default;

  [[nodiscard]] virtual const MatrixMarketHeader& header() const = 0;

  /// Gives the next entry, which is finite and lies in the matrix, or false once the file has ended
  /// where it should.
  virtual bool next(MatrixEntry& entry) = 0;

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

/// For a file in memory. `entry(k)` is called for each k in turn, and what it gives is checked.
std::unique_ptr<EntrySource> listed_entries(std::string name, const Listing& listing,
                                            std::function<MatrixEntry(std::int64_t)> entry);

/// All that is left of a source, within the memory that the process may use.
std::string read_to_end(ByteSource& source);

/// Tells the format from the first bytes.
std::unique_ptr<EntrySource> open_entries(std::unique_ptr<ByteSource> source, bool wants_vector);

}  // namespace weft::detail
