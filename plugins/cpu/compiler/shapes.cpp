#include "compiler/shapes.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace weft::cpu::spmd {
namespace {

using ir::Op;

// So that a row of a tile cannot go all round a 32-bit type.
constexpr std::int64_t max_stride = 1 << 20;

constexpr Shape any_shape{Shape::varying, true};

// The shape of what is `a` for some tiles and `b` for others.
Shape join(Shape a, Shape b) {
  Shape joined{std::max(a.kind, b.kind), a.differs_by_row || b.differs_by_row,
               a.stride != 0 ? a.stride : b.stride};
  if (a.stride != b.stride) {
    const bool has_one_stride = a.stride == 0 || b.stride == 0;
    joined.kind = std::max(joined.kind, has_one_stride ? Shape::likely_linear : Shape::varying);
  }
  if (joined.kind == Shape::varying) joined.stride = 0;
  return joined;
}

Shape at_best_likely(Shape shape) {
  shape.kind = std::max(shape.kind, Shape::likely_linear);
  return shape;
}

class Analysis {
 public:
  // Without `of_group`, the region is the whole program.
  Analysis(const Program& program, const Shapes* of_group, Region region, Tile tile,
           bool may_assume)
      : program_(program),
        of_group_(of_group),
        region_(region),
        tile_(tile),
        may_assume_(may_assume),
        is_known_(region.end) {
    shapes_.of.resize(region.end);
    shapes_.is_divergent.resize(region.end);
    shapes_.is_masked.resize(region.end);
    shapes_.assumed_truth.resize(region.end);
    if (of_group != nullptr) take_from_earlier_regions();
  }

  // Variables only ever become less regular, so this ends.
  Shapes run() {
    do {
      has_changed_ = false;
      shapes_.assumptions.clear();
      for (Id id = region_.begin; id < region_.end; ++id) visit(id);
    } while (has_changed_);
    return std::move(shapes_);
  }

 private:
  void take_from_earlier_regions() {
    for (Id id = 0; id < region_.begin; ++id) {
      if (is_global(program_[id].op) || (*of_group_)[id].is_uniform()) {
        is_known_[id] = true;
      } else {
        shapes_.of[id] = any_shape;
      }
    }
    for (Id id = region_.begin; id < region_.end; ++id) {
      if (program_[id].op == Op::set) is_known_[program_[id].operands[0]] = false;
    }
  }

  [[nodiscard]] Shape operand(Id id, int k) const { return shapes_[program_[id].operands[k]]; }

  void visit(Id id) {
    const ir::Instruction& in = program_[id];
    const auto is_known = [&](Id operand) { return is_known_[operand]; };
    is_known_[id] = (in.op == Op::scalar || in.op == Op::get || is_pure(in.op)) &&
                    !ir::is_math(in.op) && std::ranges::all_of(operands_of(in), is_known);
    shapes_.assumed_truth[id].reset();
    if (ir::is_control(in.op)) return visit_control(id);
    if (in.op == Op::variable) return assign(id, operand(id, 0));
    if (in.op == Op::set) {
      shapes_.is_masked[id] = is_seen_by_inactive_lanes(id);
      const Shape value = operand(id, 1);
      return assign(in.operands[0], shapes_.is_masked[id] ? at_best_likely(value) : value);
    }
    shapes_.of[id] = as_kept(id, shape_of(id));
  }

  // What outlives its region lies in memory, either once or for each item.
  [[nodiscard]] Shape as_kept(Id id, Shape shape) const {
    const bool is_kept = of_group_ == nullptr && program_.outlives_region[id];
    return is_kept && !shape.is_uniform() ? any_shape : shape;
  }

  void assign(Id variable, Shape value) {
    Shape& shape = shapes_.of[variable];
    const bool is_first = variable >= first_unassigned_;
    first_unassigned_ = std::max(first_unassigned_, variable + 1);
    Shape joined = as_kept(variable, is_first ? value : join(shape, value));
    if (!joined.is_linear()) joined.differs_by_row = true;
    has_changed_ |= !is_first && joined != shape;
    shape = joined;
  }

  void visit_control(Id id) {
    const Op op = program_[id].op;
    if (program_.is_boundary[id] || (op != Op::if_then && op != Op::exit_unless)) return;
    const Id opener = op == Op::if_then ? id : program_.block[id];
    if (operand(id, 0).is_uniform() || shapes_.is_divergent[opener]) return;
    shapes_.is_divergent[opener] = true;
    const Id closer = program_.block_end[opener];
    if (program_[closer].op == Op::otherwise) shapes_.is_divergent[closer] = true;
    has_changed_ = true;
  }

  // Lanes that are inactive here go on after some divergent block, or in the next pass of a loop
  // around that. If they never read the variable again, it may be set in all lanes. So the counter
  // of a loop with a varying bound stays uniform.
  [[nodiscard]] bool is_seen_by_inactive_lanes(Id set) const {
    const Id variable = program_[set].operands[0];
    bool has_diverged = false;
    for (Id block = program_.block[set]; block != program_.block[variable];
         block = program_.block[block]) {
      if (has_diverged && program_[block].op == Op::loop) return true;
      if (!shapes_.is_divergent[block]) continue;
      if (program_.last_read[variable] > program_.block_end[block]) return true;
      has_diverged = true;
    }
    return false;
  }

  Shape shape_of(Id id) {
    const ir::Instruction& in = program_[id];
    if (in.op == Op::item_index) {
      if (in.immediate == 0) return {.stride = 1};
      return {.differs_by_row = of_group_ == nullptr || (in.immediate == 1 && tile_.rows > 1)};
    }
    if (in.op == Op::get) return operand(id, 0);
    if (in.op == Op::local || ir::is_atomic(in.op) || in.op == Op::shuffle) return any_shape;

    bool is_same_in_row = true;
    bool differs_by_row = false;
    for (const Id operand : operands_of(in)) {
      is_same_in_row &= shapes_[operand].is_same_in_row();
      differs_by_row |= shapes_[operand].differs_by_row;
    }
    if (ir::is_comparison(in.op) && (!is_same_in_row || differs_by_row) && assume_comparison(id)) {
      return {};
    }
    if (is_same_in_row) return {.differs_by_row = differs_by_row};
    const bool may_be_index = ir::is_integer(in.type) && ir::size_of(in.type) >= 4;
    Shape shape = may_be_index ? index_shape(id) : any_shape;
    if (shape.kind == Shape::varying || std::abs(shape.stride) > max_stride) shape = any_shape;
    shape.differs_by_row = differs_by_row;
    return shape;
  }

  // Of an integer that differs along a row. Strides are exact modulo the type's size.
  Shape index_shape(Id id) {
    const ir::Instruction& in = program_[id];
    const Shape a = operand(id, 0);
    const Shape b = ir::operand_count(in.op) > 1 ? operand(id, 1) : Shape();
    const Shape::Kind kind = std::max(a.kind, b.kind);
    const auto scaled = [&](Shape shape, std::optional<std::int64_t> factor) {
      if (!factor || *factor > max_stride || *factor < -max_stride) return any_shape;
      return Shape{shape.kind, false, shape.stride * *factor};
    };
    switch (in.op) {
      case Op::add: return {kind, false, a.stride + b.stride};
      case Op::subtract: return {kind, false, a.stride - b.stride};
      case Op::negate:
      case Op::bit_not: return scaled(a, -1);
      case Op::multiply:
        return a.is_same_in_row() ? scaled(b, program_.constant(in.operands[0]))
                                  : scaled(a, program_.constant(in.operands[1]));
      case Op::shift_left: {
        const std::int64_t distance = program_.constant(in.operands[1]).value_or(-1);
        return distance >= 0 && distance < 31 ? scaled(a, 1 << distance) : any_shape;
      }
      case Op::cast: return cast_shape(id);
      case Op::select: return select_shape(id);
      case Op::divide:
      case Op::shift_right: return has_long_runs(id) && assume(id) ? Shape() : any_shape;
      case Op::modulo:
      case Op::bit_and: return !has_long_runs(id) ? any_shape : assume(id) ? a : at_best_likely(a);
      default: return any_shape;
    }
  }

  Shape cast_shape(Id id) {
    const ir::Instruction& from = program_[program_[id].operands[0]];
    if (!ir::is_integer(from.type)) return any_shape;
    const bool may_wrap =
        ir::size_of(from.type) < ir::size_of(program_[id].type) && from.op != Op::item_index;
    return !may_wrap || assume(id) ? operand(id, 0) : at_best_likely(operand(id, 0));
  }

  Shape select_shape(Id id) {
    const Shape a = operand(id, 1);
    const Shape b = operand(id, 2);
    const Shape joined = join(a, b);
    if (!operand(id, 0).is_same_in_row()) return at_best_likely(joined);
    // Where one side is fixed, as at the end of a periodic row, most tiles take the other.
    if (joined.kind == Shape::likely_linear && assume(id)) {
      shapes_.assumed_truth[id] = a.stride != 0;
      return a.stride != 0 ? a : b;
    }
    return joined;
  }

  // Whether dividing, shifting or masking an index is likely to give one quotient for a whole row.
  [[nodiscard]] bool has_long_runs(Id id) const {
    const ir::Instruction& in = program_[id];
    const Shape divisor = operand(id, 1);
    if (std::abs(operand(id, 0).stride) != 1) return false;
    if (divisor.kind == Shape::varying || divisor.stride != 0) return false;
    const std::optional<std::int64_t> given = program_.constant(in.operands[1]);
    if (!given) return true;
    if (*given < 0 || *given >= max_stride) return in.op != Op::bit_and || is_low_mask(*given);
    if (in.op == Op::bit_and && !is_low_mask(*given)) return false;
    const std::int64_t run = in.op == Op::shift_right ? 1 << std::min<std::int64_t>(*given, 20)
                             : in.op == Op::bit_and   ? *given + 1
                                                      : *given;
    return run % tile_.width() == 0 || run >= std::int64_t{4} * tile_.width();
  }

  static bool is_low_mask(std::int64_t bits) {
    return std::has_single_bit(static_cast<std::uint64_t>(bits) + 1);
  }

  bool assume_comparison(Id id) {
    const ir::Instruction& in = program_[id];
    if (!ir::is_integer(program_[in.operands[0]].type) || !assume(id)) return false;
    // Two lines of different slopes are equal in one lane at most.
    if ((in.op == Op::equal || in.op == Op::not_equal) &&
        operand(id, 0).stride != operand(id, 1).stride) {
      shapes_.assumed_truth[id] = in.op == Op::not_equal;
    }
    return true;
  }

  bool assume(Id id) {
    const auto is_linear = [&](Id operand) { return shapes_[operand].is_linear(); };
    if (!may_assume_ || !is_known_[id] ||
        !std::ranges::all_of(operands_of(program_[id]), is_linear)) {
      return false;
    }
    shapes_.assumptions.push_back(id);
    return true;
  }

  const Program& program_;
  const Shapes* of_group_;
  Region region_;
  Tile tile_;
  bool may_assume_;

  Shapes shapes_;
  std::vector<bool> is_known_;  // It can be computed before the region runs.
  Id first_unassigned_ = region_.begin;
  bool has_changed_ = false;
};

}  // namespace

Shapes group_shapes(const Program& program) {
  return Analysis(program, nullptr, program.whole(), {}, false).run();
}

Shapes region_shapes(const Program& program, const Shapes& of_group, Region region, Tile tile,
                     bool may_assume) {
  return Analysis(program, &of_group, region, tile, may_assume).run();
}

}  // namespace weft::cpu::spmd
