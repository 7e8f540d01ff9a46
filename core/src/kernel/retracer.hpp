#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernel/raw_trace.hpp"

namespace weft::detail {

/// How often each body runs when a kernel is traced again.
struct RetracePlan {
  int passes = 1;  ///< Of each loop and phase.
  std::optional<std::size_t> skipped{};
  bool skip_all = false;
  /// Whether an inner loop repeats in every pass of the outer ones. Otherwise it repeats only in
  /// their first, so that their costs add up and do not multiply.
  bool multiplies = false;
  std::optional<Exit> taken{};  ///< Once, when it is first reached.
  /// Whether counted loops make all their passes, and the first trace learns their constants.
  bool counts = false;
};

[[noreturn]] void refuse_changed_plain_variable();

/// Follows a further run of a kernel along its first trace, and refuses the kernel where the two
/// differ. It records nothing: to skip or repeat a body, it moves its position in that trace.
class Retracer {
 public:
  Retracer(RawTrace& first, RetracePlan plan) : first_(first), plan_(plan) {}

  /// The id that this instruction has in the first trace.
  ir::Id follow(ir::Op op, ir::Type type, std::span<const ir::Id> operands,
                std::uint64_t immediate) {
    if (position_ == first_.code.size()) refuse_changed_plain_variable();
    const ir::Instruction& in = first_.code[position_];
    if (in_counted_loop_ && op == ir::Op::constant && in.op == op && in.type == type) {
      follow_constant(immediate);
    } else if (in.op != op || in.type != type || in.immediate != immediate) {
      follow_rewritten(in, op, type);
    }
    for (std::size_t k = 0; k < operands.size(); ++k) {
      if (in.operands[k] != operands[k]) refuse_changed_plain_variable();
    }
    return position_++;
  }

  /// Whether the first trace made an `otherwise` of the `end` that was just followed.
  bool take_otherwise();
  /// Whether to take the exit that was just followed.
  bool take_exit();
  int open_body(trace::Body kind, std::uint64_t passes);
  bool run_body(int body);
  void abandon_body(int body);
  [[nodiscard]] const RawTrace& first() const { return first_; }
  void finish() const;

 private:
  struct OpenBody {
    std::size_t number;
    std::uint64_t passes = 0;
    std::uint64_t outer_pass = 0;
    bool was_in_counted_loop = false;
  };

  void follow_constant(std::uint64_t bits);
  void close_body();
  void follow_rewritten(const ir::Instruction& first, ir::Op op, ir::Type type);
  [[nodiscard]] std::uint64_t passes_of(const OpenBody& open) const;

  RawTrace& first_;
  RetracePlan plan_;
  ir::Id position_ = 0;
  std::size_t next_body_ = 0;
  std::vector<OpenBody> open_;
  bool at_otherwise_ = false;
  bool in_counted_loop_ = false;
  std::uint64_t pass_ = 0;         ///< Across all counted loops that are open.
  std::optional<ir::Id> landing_;  ///< Of the exit that was taken.
};

}  // namespace weft::detail
