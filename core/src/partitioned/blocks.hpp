#pragma once

#include <vector>

#include "partitioned/communicator_state.hpp"

namespace weft::detail {

/// Elements that are numbered rank after rank. All algorithms work with these *numbers*; only a
/// Partition knows the user's global indices. Copies are cheap.
class Blocks {
 public:
  /// All on this process.
  explicit Blocks(std::int64_t size = 0) : size_(size), total_(size) {}
  /// Collective, from the count of each rank.
  Blocks(const Communicator& communicator, std::int64_t size);

  /// Shares that differ by at most one `unit`, which divides the total.
  static Blocks even(const Communicator& communicator, std::int64_t total, std::int64_t unit = 1);

  [[nodiscard]] const Communicator& communicator() const { return communicator_; }
  [[nodiscard]] bool is_split() const { return starts_ != nullptr; }

  /// Of this rank.
  [[nodiscard]] std::int64_t first() const { return first_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::int64_t total() const { return total_; }

  [[nodiscard]] bool owns(std::int64_t number) const {
    return number >= first_ && number < first_ + size_;
  }
  [[nodiscard]] int owner(std::int64_t number) const;

  /// With `times` elements for each `per` of these.
  [[nodiscard]] Blocks scaled(std::int64_t times, std::int64_t per = 1) const;

  /// The same numbers on fewer ranks: a rank takes over those of the next ones until it has
  /// `least`.
  [[nodiscard]] Blocks gathered(std::int64_t least) const;

  friend bool operator==(const Blocks& a, const Blocks& b);

 private:
  static Blocks from_starts(const Communicator& communicator, std::vector<std::int64_t> starts);

  Communicator communicator_;
  std::shared_ptr<const std::vector<std::int64_t>> starts_;
  std::int64_t first_ = 0;
  std::int64_t size_ = 0;
  std::int64_t total_ = 0;
};

}  // namespace weft::detail
