#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "weft/error.hpp"
#include "weft/io/byte_source.hpp"
#include "weft/io/matrix_market_header.hpp"

namespace weft::detail {

class LineReader;

/// One entry as it is listed, with indices from 0. Both parts are finite.
struct MatrixEntry {
  std::int64_t row = 0;
  std::int64_t col = 0;
  double real = 0;
  double imaginary = 0;
};

/// Streams the entries of a Matrix Market file.
/// Its memory does not grow with the file. Faults throw Error(bad_input) as `name:line: cause`.
class MatrixMarketParser {
 public:
  /// Reads as far as the size line.
  explicit MatrixMarketParser(std::unique_ptr<ByteSource> source);
  ~MatrixMarketParser();

  [[nodiscard]] const MatrixMarketHeader& header() const { return header_; }

  /// Gives the next entry, or false once the file has ended where it should.
  bool next(MatrixEntry& entry);

  /// The number of the line that was read last.
  [[nodiscard]] std::int64_t line() const;

  /// That line with the file's name, as in "system.mtx:7".
  [[nodiscard]] std::string location() const;

  /// Throws for a fault on a line, or in the file as a whole where that is 0.
  [[noreturn]] void fail(std::int64_t line, const std::string& cause,
                         ErrorCode code = ErrorCode::bad_input) const;

 private:
  void take_array_position(MatrixEntry& entry);

  std::unique_ptr<LineReader> lines_;
  MatrixMarketHeader header_;
  std::int64_t count_ = 0;
  std::int64_t array_row_ = 0;
  std::int64_t array_col_ = 0;
};

}  // namespace weft::detail
