#include "kernel/simplify.hpp"

#include <map>
#include <numeric>

namespace weft::detail {
namespace {

using Code = std::vector<ir::Instruction>;
using ir::Op;

std::span<ir::Id> operands_of(ir::Instruction& in) {
  return std::span(in.operands).first(ir::operand_count(in.op));
}

// Points each use at the instruction that stands for its operand.
void forward_values(Code& code) {
  std::vector<bool> changes(code.size());
  for (const ir::Instruction& in : code) {
    if (in.op == Op::set) changes[in.operands[0]] = true;
  }
  std::vector<ir::Id> same(code.size());
  std::iota(same.begin(), same.end(), 0);
  std::map<std::pair<ir::Type, std::uint64_t>, ir::Id> scratch;
  std::map<ir::Id, ir::Id> tables;
  for (ir::Id id = 0; id < code.size(); ++id) {
    ir::Instruction& in = code[id];
    for (ir::Id& operand : operands_of(in)) operand = same[operand];
    if (in.op == Op::get && !changes[in.operands[0]]) same[id] = code[in.operands[0]].operands[0];
    if (in.op == Op::buffer && in.operands[0] != 0) {
      same[id] = tables.try_emplace(in.operands[0], id).first->second;
    }
    if (in.op == Op::shared && std::exchange(in.operands[0], 0) == collective_scratch_mark) {
      same[id] = scratch.try_emplace({in.type, in.immediate}, id).first->second;
    }
  }
}

// What has an effect is needed, except that setting a variable is only if the variable is.
std::vector<bool> find_needed(Code& code, bool group_loads) {
  std::vector<bool> needed(code.size());
  std::multimap<ir::Id, ir::Id> sets;
  std::vector<ir::Id> pending;
  for (ir::Id id = 0; id < code.size(); ++id) {
    const ir::Instruction& in = code[id];
    // Only a load in the group's own code can race with the stores of the phase that follows.
    if (in.op == Op::barrier && in.immediate == phase_entry_mark && !group_loads) continue;
    if (in.op == Op::set) {
      sets.emplace(in.operands[0], id);
    } else if (ir::has_effect(in.op) || ir::is_control(in.op)) {
      pending.push_back(id);
    }
  }
  while (!pending.empty()) {
    const ir::Id id = pending.back();
    pending.pop_back();
    if (needed[id]) continue;
    needed[id] = true;
    for (const ir::Id operand : operands_of(code[id])) pending.push_back(operand);
    for (auto [set, last] = sets.equal_range(id); set != last; ++set)
      pending.push_back(set->second);
  }
  return needed;
}

// A barrier orders nothing where no access lies between it and the next one, or the kernel's end.
void drop_idle_barriers(const Code& code, std::vector<bool>& needed) {
  bool idle = true;
  for (std::size_t id = code.size(); id-- > 0;) {
    const Op op = code[id].op;
    if (!needed[id]) continue;
    if (op == Op::barrier) {
      needed[id] = !std::exchange(idle, true);
    } else if (ir::is_access(op) || ir::is_control(op)) {
      idle = false;
    }
  }
}

}  // namespace

TracedKernel simplify(RawTrace trace, Literals literals, const TraceShape& shape) {
  Code& code = trace.code;
  forward_values(code);
  std::vector<bool> needed = find_needed(code, trace.group_loads);
  drop_idle_barriers(code, needed);

  TracedKernel kernel;
  kernel.ir.strings = std::move(literals.strings);
  kernel.tables = std::move(literals.tables);
  if (shape.group_size[0] != 0) {
    kernel.ir.group_size = {1, 1, 1};
    for (int d = 0; d < shape.rank; ++d) {
      kernel.ir.group_size[shape.rank - 1 - d] = static_cast<std::uint32_t>(shape.group_size[d]);
    }
  }
  std::vector<ir::Id> new_id(code.size());
  // Parameters and shared memory come first, outside all control flow.
  const auto part_of = [](Op op) { return op <= Op::buffer ? 0 : op == Op::shared ? 1 : 2; };
  for (const int part : {0, 1, 2}) {
    for (ir::Id id = 0; id < code.size(); ++id) {
      ir::Instruction in = code[id];
      if (!needed[id] || part_of(in.op) != part) continue;
      for (ir::Id& operand : operands_of(in)) operand = new_id[operand];
      if (in.op == Op::variable || in.op == Op::barrier) in.immediate = 0;
      if (part == 0) {
        const ir::Id table = std::exchange(in.operands[0], 0);
        kernel.parameters.push_back(table != 0 ? trace.parameters + table - 1 : id);
      }
      new_id[id] = static_cast<ir::Id>(kernel.ir.instructions.size());
      kernel.ir.instructions.push_back(in);
    }
  }
  if (kernel.ir.instructions.size() > ir::max_instructions) refuse_long_kernel();
  ir::verify(kernel.ir);
  return kernel;
}

}  // namespace weft::detail
