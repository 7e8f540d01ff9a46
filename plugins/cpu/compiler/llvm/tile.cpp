#include "compiler/llvm/tile.hpp"

#include "compiler/llvm/arithmetic.hpp"
#include "compiler/llvm/runtime.hpp"

namespace weft::cpu::spmd {
namespace {

using ir::Op;

// Whether a divergent block needs, or is worth, a test for active lanes. A short one runs anyway.
bool is_worth_skipping(const Program& program, Id opener) {
  constexpr Id max_short_block = 16;
  const auto block = std::span(program.code).subspan(opener, program.block_end[opener] - opener);
  return block.size() > max_short_block ||
         std::ranges::any_of(block, [](const ir::Instruction& in) {
           return ir::is_access(in.op) || in.op == Op::loop || in.op == Op::print ||
                  ir::info_of(in.op).cost > 1;
         });
}

}  // namespace

Value* GroupState::geometry(const ir::Instruction& in, const std::array<Value*, 3>& item) const {
  Value* wide = in.op == Op::group_index   ? index[in.immediate]
                : in.op == Op::group_count ? count[in.immediate]
                : in.op == Op::item_index  ? item[in.immediate]
                                           : b.getInt64(plan.group_size[in.immediate]);
  return b.CreateTrunc(wide, b.getInt32Ty(), "", false, true);
}

TileEmitter::TileEmitter(const GroupState& group, Region region, const Version& version,
                         const std::array<Value*, 3>& origin)
    : group_(group),
      b_(group.b),
      program_(group.plan.program),
      region_(region),
      version_(version),
      shapes_(version.shapes),
      tile_(version.tile),
      origin_(origin),
      values_(region.end),
      masks_(tile_.vectors()),
      masks_at_declaration_(region.end) {}

void TileEmitter::run() {
  const Plan& plan = group_.plan;
  for (int part = 0; part < tile_.vectors() && plan.padded_width() != plan.group_size[0]; ++part) {
    Value* left = b_.CreateSub(b_.getInt64(plan.group_size[0]), origin_[0]);
    masks_[part] = b_.CreateICmpSLT(
        b_.ramp(b_.getInt64Ty(), std::int64_t{part % tile_.columns} * tile_.lanes, 1),
        b_.splat(left));
  }
  std::vector<Id> exports;
  for (Id id = region_.begin; id < region_.end; ++id) {
    const ir::Instruction& in = program_[id];
    for (const Id operand : operands_of(in)) {
      if (operand < region_.begin && values_[operand].empty()) import_value(operand);
    }
    if (program_.outlives_region[id] && in.op != Op::local) exports.push_back(id);
    const bool sets_import = in.op == Op::set && in.operands[0] < region_.begin;
    if (sets_import && !llvm::is_contained(exports, in.operands[0]))
      exports.push_back(in.operands[0]);
  }
  emit(region_.begin, region_.end);
  for (const Id id : exports) export_value(id);
}

int TileEmitter::values_of(Shape shape) const {
  return !shape.is_linear() ? tile_.vectors() : shape.differs_by_row ? tile_.rows : 1;
}

// The value in the row's first lane.
Value* TileEmitter::scalar(Id id, int row) {
  const Values& values = values_[id];
  if (!shapes_[id].is_linear()) {
    return b_.CreateExtractElement(values[std::size_t(row) * tile_.columns], std::uint64_t{0});
  }
  return values[values.size() == 1 ? 0 : row];
}

Value* TileEmitter::vector(Id id, int part) {
  const Shape shape = shapes_[id];
  if (!shape.is_linear()) return values_[id][part];
  Value* first = scalar(id, part / tile_.columns);
  if (shape.stride == 0) return b_.splat(first);
  const std::int64_t lanes_before = std::int64_t{part % tile_.columns} * tile_.lanes;
  return b_.CreateAdd(b_.splat(first),
                      b_.ramp(first->getType(), lanes_before * shape.stride, shape.stride));
}

// `id` as an operand of the k-th value of something with this shape.
Value* TileEmitter::value_for(Shape shape, Id id, int k) {
  return shape.is_linear() ? scalar(id, k) : vector(id, k);
}

// Of a part's first item, with the group's rows padded.
Value* TileEmitter::place_in_group(int part) {
  const Plan& plan = group_.plan;
  Value* row = b_.CreateAdd(b_.CreateMul(origin_[2], b_.getInt64(plan.group_size[1])), origin_[1]);
  Value* first = b_.CreateAdd(b_.CreateMul(row, b_.getInt64(plan.padded_width())), origin_[0]);
  return b_.CreateAdd(first, b_.getInt64(part / tile_.columns * plan.padded_width() +
                                         part % tile_.columns * tile_.lanes));
}

void TileEmitter::import_value(Id id) {
  const ir::Instruction& in = program_[id];
  if (ir::is_memory(in.op)) {
    values_[id] = {group_.homes[id]};
    masks_at_declaration_[id] = masks_;
    return;
  }
  const bool is_uniform = group_.plan.of_group[id].is_uniform();
  llvm::Type* stored = b_.stored_type_of(in.type);
  Values values;
  for (int k = 0; k < values_of(shapes_[id]); ++k) {
    if (is_uniform) {
      values.push_back(shapes_[id].is_linear() ? group_.known[id] : b_.splat(group_.known[id]));
    } else {
      Value* own = b_.CreateGEP(stored, group_.homes[id], place_in_group(k));
      values.push_back(b_.from_stored(b_.CreateLoad(b_.vector_of(stored), own), in.type));
    }
  }
  if (in.op == Op::variable) return declare(id, values);
  values_[id] = values;
}

void TileEmitter::export_value(Id id) {
  if (program_[id].op == Op::variable) {
    for (Value*& value : values_[id]) value = b_.read_slot(value);
  }
  if (group_.plan.of_group[id].is_uniform()) {
    b_.CreateStore(b_.to_stored(scalar(id, 0)), group_.homes[id]);
    return;
  }
  llvm::Type* stored = b_.stored_type_of(program_[id].type);
  for (int part = 0; part < tile_.vectors(); ++part) {
    b_.CreateStore(b_.to_stored(vector(id, part)),
                   b_.CreateGEP(stored, group_.homes[id], place_in_group(part)));
  }
}

void TileEmitter::declare(Id variable, const Values& initial) {
  for (Value* value : initial) {
    b_.CreateStore(value, values_[variable].emplace_back(b_.new_slot(value->getType())));
  }
}

void TileEmitter::emit(Id begin, Id end) {
  for (Id id = begin; id < end; ++id) {
    emit(id);
    while (ir::opens_block(program_[id].op)) id = program_.block_end[id];
  }
}

void TileEmitter::emit(Id id) {
  const ir::Instruction& in = program_[id];
  switch (in.op) {
    case Op::scalar: values_[id] = {group_.known[id]}; return;
    case Op::buffer:
    case Op::shared: values_[id] = {group_.homes[id]}; return;
    case Op::local:
      values_[id] = {program_.outlives_region[id] ? group_.homes[id]
                                                  : b_.new_array(array_bytes(in) * tile_.items())};
      masks_at_declaration_[id] = masks_;
      return;
    case Op::variable: {
      Values initial;
      for (int k = 0; k < values_of(shapes_[id]); ++k) {
        initial.push_back(value_for(shapes_[id], in.operands[0], k));
      }
      return declare(id, initial);
    }
    case Op::get:
      for (Value* slot : values_[in.operands[0]]) values_[id].push_back(b_.read_slot(slot));
      return;
    case Op::set: return set(id);
    case Op::load: return load(id);
    case Op::store: return store(id);
    case Op::atomic_add:
    case Op::atomic_min:
    case Op::atomic_max:
    case Op::atomic_cas: return update(id);
    case Op::if_then: return branch(id);
    case Op::loop: return loop(id);
    case Op::exit_unless: return exit_unless(id);
    case Op::print_part: return;
    case Op::print: return print(id);
    // These end blocks or regions, and the device has no sub-groups.
    case Op::otherwise:
    case Op::end:
    case Op::barrier:
    case Op::shuffle: ir::refuse_operation(in.op, "the CPU compiler");
    case Op::constant:
    case Op::group_index:
    case Op::group_count:
    case Op::item_index:
    case Op::group_size:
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
    case WEFT_IR_MATH_FUNCTIONS: return emit_pure(id);
  }
}

// A linear value is computed for the first item of each row. LLVM merges what rows have in common.
void TileEmitter::emit_pure(Id id) {
  const ir::Instruction& in = program_[id];
  const Shape shape = shapes_[id];
  const std::optional<bool> truth = shapes_.assumed_truth[id];
  for (int k = 0; k < values_of(shape); ++k) {
    const auto value_of = [&](Id operand) { return value_for(shape, operand, k); };
    Value*& value = values_[id].emplace_back();
    if (ir::kind_of(in.op) == ir::OpKind::geometry) {
      value =
          group_.geometry(in, {origin_[0], b_.CreateAdd(origin_[1], b_.getInt64(k)), origin_[2]});
    } else if (truth) {
      value = in.op == Op::select ? value_of(in.operands[*truth ? 1 : 2]) : b_.getInt1(*truth);
    } else {
      value = compute(b_, program_, region_, id, value_of);
    }
  }
}

void TileEmitter::set(Id id) {
  const auto [variable, given, unused_c, unused_d] = program_[id].operands;
  for (int k = 0; k < values_of(shapes_[variable]); ++k) {
    Value* slot = values_[variable][k];
    Value* value = value_for(shapes_[variable], given, k);
    if (shapes_.is_masked[id]) value = b_.where(masks_[k], value, b_.read_slot(slot));
    b_.CreateStore(value, slot);
  }
}

void TileEmitter::branch(Id id) {
  const Id condition = program_[id].operands[0];
  const Id middle = program_.block_end[id];
  const bool has_otherwise = program_[middle].op == Op::otherwise;
  if (!shapes_.is_divergent[id]) {
    return b_.either(
        scalar(condition, 0), [&] { emit(id + 1, middle); },
        [&] {
          if (has_otherwise) emit(middle + 1, program_.block_end[middle]);
        });
  }
  Values taken;
  Values others;
  for (int part = 0; part < tile_.vectors(); ++part) {
    taken.push_back(b_.both(masks_[part], vector(condition, part)));
    others.push_back(b_.both(masks_[part], b_.CreateNot(vector(condition, part))));
  }
  masked_block(id, taken);
  if (has_otherwise) masked_block(middle, others);
}

void TileEmitter::masked_block(Id opener, const Values& masks) {
  const Values outer = std::exchange(masks_, masks);
  b_.either(is_worth_skipping(program_, opener) ? b_.any(masks) : b_.getTrue(),
            [&] { emit(opener + 1, program_.block_end[opener]); });
  masks_ = outer;
}

// Gathers cost less without masks, and the lanes of a loop mostly part near its end. So a copy of
// an innermost loop runs first, for as long as all lanes go on.
void TileEmitter::loop_while_all_active(Id id) {
  const Id end = program_.block_end[id];
  Id exit = id + 1;
  while (is_pure(program_[exit].op) || program_[exit].op == Op::get ||
         program_[exit].op == Op::load)
    ++exit;
  bool gathers = false;
  for (Id inner = exit + 1; inner < end; ++inner) {
    const Op op = program_[inner].op;
    if (op == Op::loop || op == Op::exit_unless) return;
    gathers |= ir::kind_of(op) == ir::OpKind::access && !is_regular(program_, shapes_, inner);
  }
  if (!gathers || program_[exit].op != Op::exit_unless || masks_[0] != nullptr) return;
  b_.loop([&] {
    emit(id + 1, exit);
    Values ending;
    for (int part = 0; part < tile_.vectors(); ++part) {
      ending.push_back(b_.CreateNot(vector(program_[exit].operands[0], part)));
    }
    b_.exit_unless(b_.CreateNot(b_.any(ending)));
    emit(exit + 1, end);
  });
  for (Id inner = id; inner < end; ++inner) values_[inner].clear();
}

void TileEmitter::loop(Id id) {
  if (shapes_.is_divergent[id]) loop_while_all_active(id);
  const Values outer = masks_;
  Values slots;
  for (int part = 0; part < tile_.vectors() && shapes_.is_divergent[id]; ++part) {
    b_.CreateStore(b_.spelled_out(outer[part]),
                   slots.emplace_back(b_.new_slot(b_.vector_of(b_.getInt1Ty()))));
  }
  b_.loop([&] {
    for (std::size_t part = 0; part < slots.size(); ++part)
      masks_[part] = b_.read_slot(slots[part]);
    emit(id + 1, program_.block_end[id]);
    for (std::size_t part = 0; part < slots.size(); ++part)
      b_.CreateStore(masks_[part], slots[part]);
  });
  masks_ = outer;
}

void TileEmitter::exit_unless(Id id) {
  const Id condition = program_[id].operands[0];
  if (shapes_[condition].is_uniform()) return b_.exit_unless(scalar(condition, 0));
  for (int part = 0; part < tile_.vectors(); ++part) {
    masks_[part] = b_.both(masks_[part], vector(condition, part));
  }
  b_.exit_unless(b_.any(masks_));
}

void TileEmitter::print(Id id) {
  Id first = id;
  while (first > 0 && program_[first - 1].op == Op::print_part) --first;
  const auto text = [&](Id of) {
    return b_.CreateGlobalString(program_.strings[program_[of].immediate]);
  };
  for (int part = 0; part < tile_.vectors(); ++part) {
    b_.for_active_lanes(masks_[part], nullptr, [&](Value* lane) {
      Value* line = llvm::ConstantPointerNull::get(b_.getPtrTy());
      for (Id piece = first; piece < id; ++piece) {
        const Id shown = program_[piece].operands[0];
        const ir::Type type = program_[shown].type;
        Value* number = b_.CreateExtractElement(b_.to_stored(vector(shown, part)), lane);
        Value* bits = b_.CreateBitCast(number, b_.getIntNTy(8 * ir::size_of(type)));
        line = b_.call(print_part_name, b_.getPtrTy(),
                       {line, text(piece), b_.CreateZExt(bits, b_.getInt64Ty()),
                        b_.getInt32(static_cast<std::uint32_t>(type))},
                       false);
      }
      return b_.call(print_name, b_.getVoidTy(), {line, text(id)}, false);
    });
  }
}

}  // namespace weft::cpu::spmd
