#include "compiler/program.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "ir/bits.hpp"

namespace weft::cpu::spmd {
namespace {

using ir::Op;
using Code = std::vector<ir::Instruction>;

// Barriers, and all the control instructions of the branches and loops around them.
std::vector<bool> find_boundaries(const Code& code) {
  std::vector<bool> is_boundary(code.size());
  std::vector<std::vector<Id>> open(1);
  for (Id id = 0; id < code.size(); ++id) {
    const Op op = code[id].op;
    if (op == Op::if_then || op == Op::loop) open.emplace_back();
    if (ir::is_control(op)) open.back().push_back(id);
    if (op == Op::barrier) {
      is_boundary[id] = true;
      for (std::size_t depth = 1; depth < open.size(); ++depth) is_boundary[open[depth][0]] = true;
    }
    if (op != Op::end) continue;
    for (const Id control : open.back()) is_boundary[control] = is_boundary[open.back()[0]];
    open.pop_back();
  }
  return is_boundary;
}

// Value numbering, which also copies into each region what it needs of the launch's geometry.
class Numbering {
 public:
  explicit Numbering(const ir::Kernel& kernel)
      : kernel_(kernel), new_id_(kernel.instructions.size()), is_geometric_(new_id_.size()) {}

  Code run() {
    const std::vector<bool> is_boundary = find_boundaries(kernel_.instructions);
    for (Id id = 0; id < new_id_.size(); ++id) {
      const ir::Instruction& in = kernel_.instructions[id];
      const auto is_geometric = [&](Id operand) { return is_geometric_[operand]; };
      is_geometric_[id] =
          in.op == Op::scalar || (is_pure(in.op) && !ir::is_math(in.op) &&
                                  std::ranges::all_of(operands_of(in), is_geometric));
      new_id_[id] = translate(in);
      if (is_boundary[id]) region_begin_ = position();
      // What was read before may have changed on another path here, or in another item.
      const bool paths_meet = is_boundary[id] || in.op == Op::loop || ir::closes_block(in.op);
      if (paths_meet) variables_.clear();
      if (paths_meet || in.op == Op::store || ir::is_atomic(in.op)) loads_begin_ = position();
    }
    return std::move(code_);
  }

 private:
  [[nodiscard]] Id position() const { return static_cast<Id>(code_.size()); }

  Id operand(Id old) {
    Id& known = new_id_[old];
    const bool is_at_hand = known >= region_begin_ && is_visible_[known];
    if (is_geometric_[old] && !is_global(code_[known].op) && !is_at_hand) {
      known = translate(kernel_.instructions[old]);
    }
    return known;
  }

  Id translate(ir::Instruction in) {
    for (int k = 0; k < ir::operand_count(in.op); ++k) in.operands[k] = operand(in.operands[k]);
    if (kernel_.group_size[0] != 0) fix_geometry(in);
    if (is_pure(in.op)) return find_or_append(in, region_begin_);
    if (in.op == Op::load) return find_or_append(in, loads_begin_);
    if (in.op == Op::get) {
      const auto [known, is_new] = variables_.try_emplace(in.operands[0], position());
      return is_new ? append(in) : known->second;
    }
    if (in.op == Op::variable) variables_[position()] = in.operands[0];
    if (in.op == Op::set) variables_[in.operands[0]] = in.operands[1];
    return append(in);
  }

  void fix_geometry(ir::Instruction& in) const {
    if (in.op != Op::group_size && in.op != Op::item_index) return;
    const auto& sizes = kernel_.group_size;
    const std::uint32_t size = sizes[in.immediate];
    if (in.op == Op::group_size || size == 1) {
      in = {Op::constant, in.type, {}, in.op == Op::group_size ? size : 0};
    } else {
      in.immediate -= std::count(sizes.begin(), sizes.begin() + in.immediate, 1);
    }
  }

  Id find_or_append(const ir::Instruction& in, Id earliest) {
    const auto [known, is_new] =
        numbers_.try_emplace({in.op, in.type, in.operands, in.immediate}, position());
    if (is_new || known->second < earliest || !is_visible_[known->second]) {
      known->second = append(in);
    }
    return known->second;
  }

  Id append(const ir::Instruction& in) {
    if (ir::closes_block(in.op)) {
      std::fill(is_visible_.begin() + blocks_.back(), is_visible_.end(), false);
      blocks_.pop_back();
    }
    if (ir::opens_block(in.op)) blocks_.push_back(position());
    code_.push_back(in);
    is_visible_.push_back(true);
    return position() - 1;
  }

  const ir::Kernel& kernel_;
  std::vector<Id> new_id_;
  std::vector<bool> is_geometric_;

  Code code_;
  std::vector<bool> is_visible_;
  std::vector<Id> blocks_;
  std::map<std::tuple<Op, ir::Type, std::array<Id, 4>, std::uint64_t>, Id> numbers_;
  std::map<Id, Id> variables_;  // What each is known to hold.
  Id region_begin_ = 0;
  Id loads_begin_ = 0;
};

Code without_unused(const Code& code) {
  std::vector<bool> is_read(code.size());
  for (const ir::Instruction& in : code) {
    if (in.op == Op::get) is_read[in.operands[0]] = true;
  }
  std::vector<bool> is_needed(code.size());
  for (std::size_t id = code.size(); id-- > 0;) {
    const ir::Instruction& in = code[id];
    const bool acts =
        in.op == Op::set ? is_read[in.operands[0]] : ir::has_effect(in.op) || ir::is_control(in.op);
    if (!is_needed[id] && !acts && !is_global(in.op)) continue;
    is_needed[id] = true;
    for (const Id operand : operands_of(in)) is_needed[operand] = true;
  }
  Code kept;
  std::vector<Id> new_id(code.size());
  for (Id id = 0; id < code.size(); ++id) {
    if (!is_needed[id]) continue;
    new_id[id] = static_cast<Id>(kept.size());
    ir::Instruction& in = kept.emplace_back(code[id]);
    for (int k = 0; k < ir::operand_count(in.op); ++k) in.operands[k] = new_id[in.operands[k]];
  }
  return kept;
}

}  // namespace

bool is_pure(Op op) {
  using enum ir::OpKind;
  const ir::OpKind kind = ir::kind_of(op);
  return op == Op::constant || kind == geometry || kind == cast || kind == arithmetic ||
         kind == comparison || kind == math;
}

Program::Program(const ir::Kernel& kernel)
    : code(without_unused(Numbering(kernel).run())),
      strings(kernel.strings),
      group_size(kernel.group_size),
      block(code.size()),
      block_end(code.size()),
      is_boundary(find_boundaries(code)),
      uses(code.size()),
      last_read(code.size()),
      outlives_region(code.size()) {
  std::ranges::fill(std::ranges::remove(group_size, 1U), 1U);
  Id open = outermost;
  Id region_begin = 0;
  for (Id id = 0; id < code.size(); ++id) {
    const ir::Instruction& in = code[id];
    if (ir::closes_block(in.op)) {
      block_end[open] = id;
      open = block[open];
    }
    block[id] = open;
    if (ir::opens_block(in.op)) open = id;

    if (is_boundary[id]) {
      if (region_begin < id) regions.push_back({region_begin, id});
      region_begin = id + 1;
    }
    for (const Id operand : operands_of(in)) {
      ++uses[operand];
      if (in.op != Op::set || operand != in.operands[0]) last_read[operand] = id;
      if (operand < region_begin && !is_global(code[operand].op)) outlives_region[operand] = true;
    }
  }
  if (region_begin < code.size()) regions.push_back({region_begin, whole().end});
}

std::optional<std::int64_t> Program::constant(Id id) const {
  const ir::Instruction& in = code[id];
  if (!ir::is_integer(in.type)) return {};
  const std::uint32_t bytes = ir::size_of(in.type);
  if (in.op == Op::constant) {
    return ir::is_signed(in.type) ? detail::sign_extend(in.immediate, bytes)
                                  : static_cast<std::int64_t>(in.immediate);
  }
  if (in.op != Op::cast || bytes < 4) return {};
  const std::optional<std::int64_t> inner = constant(in.operands[0]);
  return bytes == 8 || (inner >= 0 && inner <= INT32_MAX) ? inner : std::nullopt;
}

}  // namespace weft::cpu::spmd
