#pragma once

#include <deque>
#include <future>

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
  bool next(MatrixEntry& entry) override;
  [[nodiscard]] std::int64_t line() const override { return line_; }
  [[nodiscard]] std::string name() const override { return lines_.source().name(); }

 private:
  struct Block {
    std::string text;
    std::vector<MatrixEntry> entries;
    std::vector<std::int32_t> numbers;  ///< Of their lines, within the block.
    std::int64_t lines = 0;
    bool has_fault = false;  ///< In the line after its entries.
  };

  void parse(Block& block) const;
  bool next_block();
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
  std::size_t taken_ = 0;
  std::deque<std::future<Block>> ahead_;  ///< Last, so that they end before what they read.
};

}  // namespace weft::detail
