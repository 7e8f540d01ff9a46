#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

namespace weft::cpu {

/// Gives each thread that works on a task a number that no other has, by which it finds its scratch
/// memory. There are at least as many seats as threads at work.
class Seats {
 public:
  explicit Seats(std::int64_t count) : is_taken_(count) {}

  /// For the part of [0, count) that starts at `begin`. So a thread mostly gets the seat that it
  /// had last, whose memory is still in its cache.
  std::int64_t take(std::int64_t begin, std::int64_t count) {
    std::int64_t seat = begin * std::ssize(is_taken_) / count;
    while (is_taken_[seat].exchange(true)) seat = (seat + 1) % std::ssize(is_taken_);
    return seat;
  }
  void leave(std::int64_t seat) { is_taken_[seat] = false; }

 private:
  std::vector<std::atomic<bool>> is_taken_;
};

}  // namespace weft::cpu
