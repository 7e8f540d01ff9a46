#include "kernel/check/program.hpp"

#include <algorithm>
#include <numeric>

namespace weft::detail::check {
namespace {

using ir::Op;
using Instructions = std::span<const ir::Instruction>;

void match_blocks(Instructions code, std::vector<Step>& steps) {
  std::vector<ir::Id> open;
  for (ir::Id id = 0; id < code.size(); ++id) {
    const Op op = code[id].op;
    if (ir::closes_block(op)) {
      steps[open.back()].closer = id;
      open.pop_back();
    }
    if (ir::opens_block(op)) open.push_back(id);
  }
}

// A view's position is traced as `index * stride + rest`, so its indices can be read back from the
// IR, and a kernel that is not checked pays nothing for them.
void find_indices(Instructions code, ir::Id position, int rank, Step& step) {
  ir::Id rest = position;
  for (step.rank = 1; step.rank < rank; ++step.rank) {
    const ir::Instruction& sum = code[rest];
    if (sum.op != Op::add || code[sum.operands[0]].op != Op::multiply) {
      return find_indices(code, position, 1, step);
    }
    step.indices[step.rank - 1] = code[sum.operands[0]].operands[0];
    rest = sum.operands[1];
  }
  step.indices[rank - 1] = rest;
}

// A value that a loop uses but did not make lives to the loop's end.
std::vector<ir::Id> find_last_uses(Instructions code, std::span<const Step> steps) {
  std::vector<ir::Id> last_use(code.size());
  std::iota(last_use.begin(), last_use.end(), 0);
  std::vector<ir::Id> loops;
  for (ir::Id id = 0; id < code.size(); ++id) {
    const auto use = [&](ir::Id value) {
      const auto loop = std::ranges::upper_bound(loops, value);
      last_use[value] = std::max(last_use[value], loop == loops.end() ? id : steps[*loop].closer);
    };
    for (int k = 0; k < ir::operand_count(code[id].op); ++k) use(code[id].operands[k]);
    for (int d = 0; d < steps[id].rank; ++d) use(steps[id].indices[d]);
    if (code[id].op == Op::loop) loops.push_back(id);
    if (!loops.empty() && steps[loops.back()].closer == id) loops.pop_back();
  }
  return last_use;
}

void assign_registers(Instructions code, Program& program) {
  const std::vector<ir::Id> last_use = find_last_uses(code, program.steps);
  std::vector<std::vector<std::uint32_t>> freed_after(code.size());
  std::vector<std::uint32_t> free;
  for (ir::Id id = 0; id < code.size(); ++id) {
    if (code[id].type != ir::Type::none && !ir::is_memory(code[id].op)) {
      if (free.empty()) free.push_back(program.registers++);
      program.steps[id].result = free.back();
      freed_after[last_use[id]].push_back(free.back());
      free.pop_back();
    }
    free.insert(free.end(), freed_after[id].begin(), freed_after[id].end());
  }
}

}  // namespace

Program plan_program(const ir::Kernel& kernel, std::span<const int> ranks) {
  const Instructions code = kernel.instructions;
  Program program{std::vector<Step>(code.size())};
  match_blocks(code, program.steps);
  for (ir::Id id = 0; id < code.size(); ++id) {
    if (!ir::is_access(code[id].op)) continue;
    const ir::Id memory = code[id].operands[0];
    find_indices(code, code[id].operands[1], memory < ranks.size() ? ranks[memory] : 1,
                 program.steps[id]);
  }
  assign_registers(code, program);
  return program;
}

}  // namespace weft::detail::check
