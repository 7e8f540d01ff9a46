#pragma once

#include <deque>
#include <future>
#include <optional>

#include "io/entry_source.hpp"
#include "io/line_reader.hpp"

namespace weft::detail {

/// Streams the entries of a Matrix Market file. Its memory does not grow with the file. Other
/// threads parse the blocks of a large one ahead.
class MatrixMarketParser final : public EntrySource {
 public:
  /// Reads as far as the size line.
  explicit MatrixMarketParser(std::unique_ptr<ByteSource> source);

  [[nodiscard]] const MatrixMarketHeader& header() const override { return header_; }
  std::span<const MatrixEntry> next() override;
  [[nodiscard]] std::int64_t line() const override { return line_; }
  [[nodiscard]] std::string name() const override { return lines_.source().name(); }

 private:
  struct Block {
    std::string text;
    std::vector<MatrixEntry> entries;  ///< One for each line, or none if any line is unusual.
  };

  bool next_block();
  std::span<const MatrixEntry> finish_run(std::span<MatrixEntry> run);
  void require_count(bool has_more) const;
  void take_array_position(MatrixEntry& entry);

  LineReader lines_;
  MatrixMarketHeader header_;
  std::int64_t line_;
  std::int64_t count_ = 0;
  std::int64_t array_row_ = 0;
  std::int64_t array_col_ = 0;

  std::size_t threads_;
  Block block_;
  std::optional<LineReader> singly_;  ///< Of a block that has an unusual line.
  MatrixEntry single_;
  std::deque<std::future<Block>> ahead_;  ///< Last, so that they end before what they read.
};

}  // namespace weft::detail
