#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

#include "weft/backend/abi.h"

namespace weft::cpu {

/// Runs each unit of a task as soon as its rows of a product are done, on the thread that does the
/// last of them.
class RowTask {
 public:
  /// Rows worth a call: their part of y and x is still in the second-level cache.
  static constexpr std::int64_t rows_at_once = 960;

  /// Before each product. The task may be null.
  void reset(const weft_task* task, std::int64_t unit_rows, std::int64_t rows) {
    task_ = task;
    unit_rows_ = unit_rows;
    rows_ = rows;
    first_row_ = 0;
    if (task != nullptr && unit_rows > 1 && std::ssize(done_) < task->count) {
      done_ = std::vector<std::atomic<std::int64_t>>(task->count);
    }
  }

  [[nodiscard]] bool is_empty() const { return task_ == nullptr; }

  /// For a product that goes in parts, each of which numbers its rows from 0.
  void count_rows_from(std::int64_t first_row) { first_row_ = first_row; }

  void rows_are_done(std::int64_t begin, std::int64_t end) {
    if (task_ == nullptr || begin == end) return;
    begin += first_row_;
    end += first_row_;
    if (unit_rows_ == 1) return task_->run(task_->data, begin, end);
    for (std::int64_t unit = begin / unit_rows_; unit * unit_rows_ < end; ++unit) {
      const std::int64_t first = unit * unit_rows_;
      const std::int64_t last = std::min(first + unit_rows_, rows_);
      const std::int64_t more = std::min(end, last) - std::max(begin, first);
      if (done_[unit].fetch_add(more, std::memory_order_acq_rel) + more < last - first) continue;
      done_[unit].store(0, std::memory_order_relaxed);
      task_->run(task_->data, unit, unit + 1);
    }
  }

 private:
  const weft_task* task_ = nullptr;
  std::int64_t unit_rows_ = 1;
  std::int64_t rows_ = 0;
  std::int64_t first_row_ = 0;
  std::vector<std::atomic<std::int64_t>> done_;  // Rows of each unit; 0 between products.
};

}  // namespace weft::cpu
