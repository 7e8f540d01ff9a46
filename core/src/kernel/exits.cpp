// Each target has a flag, which an exit sets. What lies between the two runs in guards: `if_then`
// blocks that test the flag. A guard stays open as long as it can, since later code uses its
// values. A `break` outside all guards is the IR's own `exit_unless`, and nothing reads its flag.

#include "kernel/exits.hpp"

#include <map>
#include <optional>
#include <set>
#include <utility>

#include "kernel/rewriter.hpp"

namespace weft::detail {
namespace {

using ir::Id;
using ir::Op;

class ExitLowering {
 public:
  explicit ExitLowering(const RawTrace& trace)
      : code_(trace.code), out_(code_.size()), block_end_(code_.size()) {
    std::set<Id> targets;
    for (const Exit& exit : trace.exits) targets.insert(target_of_[exit.mark] = exit.target);
    std::vector<Id> open{trace.parameters - 1};
    for (Id id = 0; id <= code_.size(); ++id) {
      if (targets.contains(id)) targets_in_block_.emplace(open.back(), id);
      if (id == code_.size()) break;
      if (ir::closes_block(code_[id].op)) block_end_[open.back()] = id, open.pop_back();
      if (ir::opens_block(code_[id].op)) open.push_back(id);
    }
  }

  std::vector<ir::Instruction> run() {
    for (Id id = 0; id < code_.size(); ++id) {
      arrive_at(id);
      const ir::Instruction& in = code_[id];
      if (target_of_.contains(id)) {
        leave(id);
        continue;
      }
      if (ir::closes_block(in.op)) close_block();
      out_.copy(id, in);
      if (ir::opens_block(in.op)) blocks_.push_back({id});
      // Declared at the start of its target's block, a flag is clear whenever that is entered.
      for (auto [target, last] = targets_in_block_.equal_range(id); target != last; ++target) {
        const Id clear = out_.emit({Op::constant, ir::Type::boolean});
        flags_[target->second] = out_.emit({Op::variable, ir::Type::boolean, {clear}});
      }
    }
    close_guards(0);
    return std::move(out_.code);
  }

 private:
  struct Block {
    Id begin;
    std::vector<Id> guards{};  ///< Where each open one began.
    bool was_guarded = false;
  };
  /// The first and the latest exit to a target that has not been reached.
  struct Pending {
    Id first;
    Id last;
  };

  Id negation(Id condition) { return out_.emit({Op::bit_not, ir::Type::boolean, {condition}}); }

  void open_guard(Id at, Id runs) {
    out_.emit({Op::if_then, ir::Type::none, {runs}});
    blocks_.back().guards.push_back(at);
    blocks_.back().was_guarded = true;
  }

  void close_guards(Id since) {
    for (std::vector<Id>& guards = blocks_.back().guards; !guards.empty() && guards.back() >= since;
         guards.pop_back()) {
      out_.emit({Op::end});
    }
  }

  /// Whether no exit of this block has been taken. Nothing where it has none that are pending.
  std::optional<Id> still_runs() {
    std::optional<Id> left;
    for (const auto& [target, exits] : pending_) {
      if (exits.last < blocks_.back().begin) continue;
      const Id flag = out_.emit({Op::get, ir::Type::boolean, {flags_.at(target)}});
      left = left ? out_.emit({Op::bit_or, ir::Type::boolean, {*left, flag}}) : flag;
    }
    return left ? std::optional(negation(*left)) : std::nullopt;
  }

  void arrive_at(Id id) {
    bool needs_guard = std::exchange(follows_exits_, false);
    if (const auto arrived = pending_.extract(id)) {
      close_guards(arrived.mapped().first);
      needs_guard = true;
    }
    if (!needs_guard) return;
    if (const std::optional<Id> runs = still_runs()) open_guard(id, *runs);
  }

  void leave(Id id) {
    const Id target = target_of_.at(id);
    if (!flags_.contains(target)) refuse_exit();
    const Id taken = out_.new_id[code_[id].operands[0]];
    out_.emit({Op::set, ir::Type::none, {flags_.at(target), taken}});
    pending_.try_emplace(target, Pending{id, id}).first->second.last = id;
    const Block& block = blocks_.back();
    if (code_[block.begin].op == Op::loop && block.guards.empty() &&
        target > block_end_[block.begin]) {
      out_.emit({Op::exit_unless, ir::Type::none, {negation(taken)}});
    } else {
      open_guard(id, negation(taken));
    }
  }

  void close_block() {
    close_guards(0);
    const Block& block = blocks_.back();
    if (code_[block.begin].op == Op::loop && block.was_guarded) {
      if (const auto runs = still_runs()) out_.emit({Op::exit_unless, ir::Type::none, {*runs}});
    }
    for (const auto& [target, exits] : pending_) follows_exits_ |= exits.last > block.begin;
    blocks_.pop_back();
  }

  const std::vector<ir::Instruction>& code_;
  Rewriter out_;
  std::vector<Id> block_end_;
  std::map<Id, Id> target_of_;
  std::multimap<Id, Id> targets_in_block_;
  std::map<Id, Id> flags_;
  std::map<Id, Pending> pending_;
  std::vector<Block> blocks_{{0}};
  bool follows_exits_ = false;
};

}  // namespace

void refuse_exit() {
  trace::refuse(
      "`if (weft::when(condition))` may only `break`, `continue` or `return` without a value, and "
      "must not skip a change of a plain variable: put other statements in a lambda, as in "
      "`if (weft::when(condition, [&] { ... })) return;`, and declare variables with weft::var");
}

void lower_exits(RawTrace& trace) {
  if (!trace.exits.empty()) trace.code = ExitLowering(trace).run();
}

}  // namespace weft::detail
