// The items of a group run in lockstep, as on a GPU: each instruction for all the lanes that reach
// it. That spreads the cost of decoding, and makes barriers and shuffles plain steps. Races are
// found from the record of accesses, and so do not depend on this order.

#include "kernel/check/interpreter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernel/check/arithmetic.hpp"
#include "kernel/check/arrays.hpp"
#include "kernel/check/program.hpp"
#include "weft/error.hpp"

namespace weft::detail::check {
namespace {

using ir::Op;
using Triple = std::array<std::int64_t, 3>;

// From this many passes on, a loop is examined at each power of 2 for whether it makes progress.
constexpr std::uint64_t long_loop = 1024;

std::vector<int> ranks_of(const Launch& launch) {
  std::vector<int> ranks;
  ranks.reserve(launch.arguments.size());
  for (const Argument& argument : launch.arguments) ranks.push_back(argument.array.rank);
  return ranks;
}

std::int64_t volume(const Triple& size) { return size[0] * size[1] * size[2]; }

std::int64_t coordinate_in(const Triple& size, std::int64_t number, std::uint64_t dimension) {
  for (std::uint64_t d = 0; d < dimension; ++d) number /= size[d];
  return number % size[dimension];
}

class Interpreter {
 public:
  Interpreter(const ir::Kernel& kernel, const Launch& launch)
      : kernel_(kernel),
        code_(kernel.instructions),
        launch_(launch),
        lanes_(volume(launch.group_size)),
        program_(plan_program(kernel, ranks_of(launch))),
        arrays_(kernel, launch, lanes_),
        registers_(program_.registers * lanes_),
        first_loop_(std::ranges::find(code_, Op::loop, &ir::Instruction::op) - code_.begin()) {}

  Accesses run() {
    try {
      for (; group_ < volume(launch_.group_count); ++group_) run_group();
    } catch (const Fault& fault) {
      throw Error(ErrorCode::invalid_kernel,
                  launch_.name_item(moment(fault.lane).item) + ' ' + fault.deed);
    }
    return accesses_;
  }

 private:
  /// An open `if_then` or `loop`.
  struct Block {
    ir::Id opener = 0;
    std::vector<Lane> entered;
    std::vector<Lane> declined;
    std::vector<bool> in_doubt;  ///< Lanes that another correct run may send the other way.
    std::uint64_t passes = 0;
    std::vector<std::uint64_t> earlier_state;
  };

  Cell* cells(ir::Id value) { return &registers_[program_.steps[value].result * lanes_]; }
  Block& innermost() { return blocks_[depth_ - 1]; }

  [[nodiscard]] Moment moment(Lane lane) const {
    const std::int64_t first = group_ * lanes_;
    return {first + earlier_items_ + lane, first, barriers_};
  }

  template <class Make>
  void assign(ir::Id value, Make make) {
    Cell* const to = cells(value);
    for (const Lane lane : active_) to[lane] = make(lane);
  }
  void assign_uniform(std::uint64_t bits) {
    assign(at_, [&](Lane) { return Cell{bits}; });
  }
  void assign_copy(ir::Id to, ir::Id from) {
    assign(to, [source = cells(from)](Lane lane) { return source[lane]; });
  }

  void run_group() {
    arrays_.start_group();
    barriers_ = 0;
    active_.resize(lanes_);
    std::iota(active_.begin(), active_.end(), Lane{0});
    for (at_ = 0; at_ < code_.size(); ++at_) execute(code_[at_]);
    tally_items();
  }

  void tally_items() {
    for (std::int64_t& count : lane_accesses_) {
      accesses_.total += count;
      accesses_.most_of_an_item = std::max(accesses_.most_of_an_item, std::exchange(count, 0));
    }
  }

  void execute(const ir::Instruction& in) {
    switch (in.op) {
      case Op::buffer:
      case Op::shared:
      case Op::local:
      case Op::print_part: return;
      case Op::scalar: return assign_uniform(launch_.arguments[at_].bits);
      case Op::constant: return assign_uniform(in.immediate);
      case Op::group_index:
        return assign_uniform(coordinate_in(launch_.group_count, group_, in.immediate));
      case Op::group_count: return assign_uniform(launch_.group_count[in.immediate]);
      case Op::group_size: return assign_uniform(launch_.group_size[in.immediate]);
      case Op::item_index: return assign_item_index(in.immediate);
      case Op::variable:
      case Op::get: return assign_copy(at_, in.operands[0]);
      case Op::set: return assign_copy(in.operands[0], in.operands[1]);
      case Op::load:
      case Op::store:
      case Op::atomic_add:
      case Op::atomic_min:
      case Op::atomic_max:
      case Op::atomic_cas: return access(in);
      case Op::if_then:
        open_block();
        keep_lanes_where(in.operands[0]);
        return skip_block_if_idle();
      case Op::otherwise: active_.swap(innermost().declined); return skip_block_if_idle();
      case Op::loop: return open_block();
      case Op::exit_unless:
        keep_lanes_where(in.operands[0]);
        if (!active_.empty()) return;
        at_ = program_.steps[innermost().opener].closer;
        return close_block();
      case Op::end: return code_[innermost().opener].op == Op::loop ? repeat() : close_block();
      case Op::barrier:
        require_together(lanes_, "a barrier or the end of a phase without its whole group");
        ++barriers_;
        return;
      case Op::shuffle: return shuffle(in);
      case Op::print: return print();
      case Op::cast:
      case Op::bit_cast:
      case Op::select:
      case Op::negate:
      case Op::add:
      case Op::subtract:
      case Op::multiply:
      case Op::divide:
      case Op::equal:
      case Op::not_equal:
      case Op::less:
      case Op::less_equal:
      case Op::bit_not:
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor:
      case Op::modulo:
      case Op::shift_left:
      case Op::shift_right:
      case Op::popcount:
      case Op::countl_zero:
      case WEFT_IR_MATH_FUNCTIONS: return calculate(in);
    }
  }

  void assign_item_index(std::uint64_t dimension) {
    std::vector<Cell>& known = item_indices_[dimension];
    while (std::ssize(known) < lanes_) {
      known.push_back(cell_of(coordinate_in(launch_.group_size, std::ssize(known), dimension), 0));
    }
    assign(at_, [&](Lane lane) { return known[lane]; });
  }

  void calculate(const ir::Instruction& in) {
    const int last = ir::operand_count(in.op) - 1;
    const auto operand = [&](int k) { return cells(in.operands[std::min(k, last)]); };
    compute({in.op,
             in.type,
             code_[in.operands[0]].type,
             cells(at_),
             {operand(0), operand(1), operand(2)},
             active_,
             launch_.reordering});
  }

  void access(const ir::Instruction& in) {
    const Step& step = program_.steps[at_];
    const ir::Instruction& declaration = code_[in.operands[0]];
    const ArrayView& array = arrays_[in.operands[0]];
    Memory& memory = *array.memory;
    const Access kind = access_of(in.op);
    const ir::Type type = accessed_type(kernel_, in);
    const std::int64_t element_bytes = ir::element_bytes(declaration);
    const std::int64_t lane_elements = declaration.op == Op::local ? array.elements : 0;
    const Cell* const positions = cells(in.operands[1]);
    const Cell* const values = cells(in.operands[2]);
    Cell* const results = cells(at_);

    for (const Lane lane : active_) {
      ++lane_accesses_[lane];
      const Cell& position = positions[lane];
      std::array<std::int64_t, max_rank> indices{number_in<std::int64_t>(position)};
      const std::span<const std::int64_t> index(indices.data(), step.rank);
      bool inside = position.bits < static_cast<std::uint64_t>(array.elements);
      for (int d = 0; step.rank > 1 && d < step.rank; ++d) {
        indices[d] = number_in<std::int64_t>(cells(step.indices[d])[lane]);
        inside = inside && indices[d] >= 0 && indices[d] < array.extents[d];
      }
      if (!inside) throw Fault{lane, describe_overrun(kind, array, index)};

      const std::int64_t at =
          array.start + static_cast<std::int64_t>(in.immediate) +
          (lane * lane_elements + number_in<std::int64_t>(position)) * element_bytes;
      if (const auto race = memory.record(kind, at, type, moment(lane))) {
        throw Fault{lane, describe_race(kind, array, index, *race, launch_.name_item(race->item))};
      }
      if (kind == Access::read) {
        results[lane] = memory.load(at, type);
        results[lane].slack += position.slack;
        continue;
      }
      if (position.slack != 0) memory.unsettle();
      if (kind == Access::write) {
        changes_ += memory.store(at, type, values[lane]);
      } else {
        results[lane] = {memory.load(at, type).bits, unknown};
        changes_ += memory.update(in.op, at, type, values[lane], cells(in.operands[3])[lane]);
      }
    }
  }

  void open_block() {
    if (++depth_ > blocks_.size()) blocks_.emplace_back();
    Block& block = innermost();
    block.opener = at_;
    block.entered = active_;
    block.in_doubt.clear();
    block.passes = 0;
  }

  void keep_lanes_where(ir::Id condition) {
    Block& block = innermost();
    const Cell* const holds = cells(condition);
    block.declined.clear();
    std::size_t kept = 0;
    for (const Lane lane : active_) {
      if (holds[lane].slack != 0) {
        block.in_doubt.resize(lanes_);
        block.in_doubt[lane] = true;
      }
      if (holds[lane].bits != 0) {
        active_[kept++] = lane;
      } else {
        block.declined.push_back(lane);
      }
    }
    active_.resize(kept);
  }

  void skip_block_if_idle() {
    if (active_.empty()) at_ = program_.steps[at_].closer - 1;
  }

  void close_block() {
    Block& block = innermost();
    if (!block.in_doubt.empty()) doubt_effects(block);
    if (block.opener == first_loop_) earlier_items_ = 0;
    active_.swap(block.entered);
    --depth_;
  }

  // Whatever either way through the block could have changed.
  void doubt_effects(const Block& block) {
    for (const ir::Instruction& in : code_.subspan(block.opener, at_ - block.opener)) {
      const ir::Id target = in.operands[0];
      if (ir::is_access(in.op) && in.op != Op::load) arrays_[target].memory->unsettle();
      if (in.op != Op::set || target > block.opener) continue;
      for (const Lane lane : block.entered) {
        if (block.in_doubt[lane]) cells(target)[lane].slack = unknown;
      }
    }
  }

  void repeat() {
    Block& block = innermost();
    at_ = block.opener;
    if (launch_.items_in_first_loop && at_ == first_loop_) {
      earlier_items_ += lanes_;
      tally_items();
    }
    if (++block.passes < long_loop) return;
    if (std::has_single_bit(block.passes)) block.earlier_state = state();
    if (std::has_single_bit(block.passes - 1) && block.earlier_state == state()) {
      throw Fault{active_[0],
                  "is in a loop that changes nothing and never ends: a work item cannot wait for "
                  "another, except at the end of a phase"};
    }
  }

  [[nodiscard]] std::vector<std::uint64_t> state() const {
    std::vector<std::uint64_t> all{changes_, active_.size()};
    for (const Cell& cell : registers_) all.push_back(cell.bits);
    return all;
  }

  // The active lanes are in order, so they must form whole runs of `width`.
  void require_together(std::int64_t width, const char* place) const {
    for (std::int64_t k = 0; k < std::ssize(active_); k += width) {
      const Lane lane = active_[k];
      if (lane % width != 0 || k + width > std::ssize(active_) ||
          active_[k + width - 1] != lane + width - 1) {
        throw Fault{lane, std::string("reaches ") + place};
      }
    }
  }

  void shuffle(const ir::Instruction& in) {
    const int width = launch_.subgroup_width;
    require_together(width, "a shuffle without its whole sub-group");
    const Cell* const values = cells(in.operands[0]);
    const Cell* const sources = cells(in.operands[1]);
    assign(at_, [&](Lane lane) {
      const auto source = number_in<std::int32_t>(sources[lane]);
      if (source < 0 || source >= width) {
        throw Fault{lane, fmt::format("shuffles from lane {} of a sub-group of {}", source, width)};
      }
      const Cell& value = values[(lane & -width) + source];
      return Cell{value.bits, value.slack + sources[lane].slack};
    });
  }

  // No value is made between the parts of a line, so their registers still hold.
  void print() {
    ir::Id first = at_;
    while (first > 0 && code_[first - 1].op == Op::print_part) --first;
    for (const Lane lane : active_) {
      std::string line;
      for (const ir::Instruction& part : code_.subspan(first, at_ - first)) {
        line += kernel_.strings[part.immediate];
        line += text_of(cells(part.operands[0])[lane], code_[part.operands[0]].type);
      }
      launch_.print(line + kernel_.strings[code_[at_].immediate]);
    }
  }

  const ir::Kernel& kernel_;
  const std::span<const ir::Instruction> code_;
  const Launch& launch_;
  const std::int64_t lanes_;
  const Program program_;
  Arrays arrays_;
  std::vector<Cell> registers_;
  const std::int64_t first_loop_;
  std::array<std::vector<Cell>, 3> item_indices_;

  std::vector<std::int64_t> lane_accesses_ = std::vector<std::int64_t>(lanes_);
  Accesses accesses_;
  std::int64_t group_ = 0;
  std::int64_t earlier_items_ = 0;  ///< See Launch::items_in_first_loop.
  std::uint32_t barriers_ = 0;
  std::uint64_t changes_ = 0;  ///< To memory.
  ir::Id at_ = 0;
  std::vector<Lane> active_;
  std::vector<Block> blocks_;  ///< Those past `depth_` are kept for their storage.
  std::size_t depth_ = 0;
};

}  // namespace

Accesses interpret(const ir::Kernel& kernel, const Launch& launch) {
  return Interpreter(kernel, launch).run();
}

}  // namespace weft::detail::check
