#pragma once

#include <vector>

#include "solvers/operators/matrix_operator.hpp"

namespace weft::detail {

/// An order for rows that each depend on those of their columns in one triangle (Anderson and Saad,
/// 1989). The rows of a level depend only on earlier levels. A wide level is one launch; a run of
/// narrow ones is also one, of a single group with a barrier after each.
class RowSchedule {
 public:
  /// Reads the pattern on the host, where levels are worth having.
  RowSchedule(const Pattern<std::int32_t>& pattern, bool upper);

  /// The steps that must follow each other; 0 where one work item takes all rows.
  [[nodiscard]] std::int64_t levels() const {
    return stages_.empty() ? 0 : stages_.back().last_level;
  }

  /// Calls `visit(row, args...)` for each row.
  template <class Visit, class... Args>
  void run(Visit /*visit*/, Args&&... args) const {
    if (order_.empty()) {
      return parallel_for(device_, 1, InOrder<Visit>(), rows_, upper_, args...);
    }
    for (const Stage& stage : stages_) {
      launch(device_, launch_config().group_size(group_size_).group_count(stage.groups),
             ByLevels<Visit>(), stage.first_level, stage.last_level, starts_, order_, args...);
    }
  }

 private:
  template <class Visit>
  struct InOrder {
    constexpr void operator()(auto /*one*/, auto rows, auto upper, auto... args) const {
      for (auto k : range(0, rows)) Visit()(select(upper, rows - 1 - k, k), args...);
    }
  };

  template <class Visit>
  struct ByLevels {
    constexpr void operator()(auto group, auto first, auto last, auto starts, auto order,
                              auto... args) const {
      for (auto level : range(first, last)) {
        group.for_items([&](auto item) {
          const auto count = starts[level + 1] - starts[level];
          const auto share = (count + group.extent() - 1) / group.extent();
          const auto begin = starts[level] + item.index() * share;
          for (auto k : range(begin, weft::min(begin + share, starts[level + 1]))) {
            Visit()(cast<std::int64_t>(order[k]), args...);
          }
        });
      }
    }
  };

  struct Stage {
    std::int64_t first_level;
    std::int64_t last_level;
    std::int64_t groups;
  };

  Device device_;
  std::int64_t rows_;
  bool upper_;
  std::int64_t group_size_ = 1;
  std::vector<Stage> stages_;
  Array<std::int32_t> starts_;
  Array<std::int32_t> order_;  ///< Empty where one work item takes the rows in their own order.
};

}  // namespace weft::detail
