// The loads, stores and atomic operations of a tile.

#include "compiler/llvm/arithmetic.hpp"
#include "compiler/llvm/tile.hpp"

namespace weft::cpu::spmd {
namespace {

constexpr int max_scalar_steps = 3;

}  // namespace

// Moving a number out of a vector is slow. An index that is a few steps from linear values and
// gathered ones, as in x[list(i, k)], need never be in one.
Value* TileEmitter::index_in_lane(Id id, int part, int lane, int steps) {
  const ir::Instruction& in = program_[id];
  const Shape shape = shapes_[id];
  if (shape.is_linear()) {
    Value* first = scalar(id, part / tile_.columns);
    const std::int64_t offset = shape.stride * (part % tile_.columns * tile_.lanes + lane);
    return offset == 0
               ? first
               : b_.CreateAdd(first, llvm::ConstantInt::getSigned(first->getType(), offset));
  }
  const auto is_varying = [&](Id operand) { return !shapes_[operand].is_linear(); };
  const bool is_step = in.op == ir::Op::add || in.op == ir::Op::multiply || in.op == ir::Op::cast;
  if (steps == 0 || !region_.holds(id) || !is_step ||
      !ir::is_integer(program_[in.operands[0]].type) ||
      std::ranges::count_if(operands_of(in), is_varying) > 1) {
    return b_.CreateExtractElement(values_[id][part], lane);
  }
  return compute(b_, program_, region_, id,
                 [&](Id operand) { return index_in_lane(operand, part, lane, steps - 1); });
}

// The items' local arrays are interleaved, so that one element of them all is a vector.
Addresses TileEmitter::addresses(Id access, int part) {
  const ir::Instruction& in = program_[access];
  const Id memory = in.operands[0];
  const Id index = in.operands[1];
  const std::int64_t element_bytes = ir::element_bytes(program_[memory]);
  const auto field = static_cast<std::int64_t>(in.immediate);
  const auto element_at = [&](Value* base, std::int64_t bytes, bool is_one_number) {
    return b_.CreateGEP(llvm::ArrayType::get(b_.getInt8Ty(), bytes), base,
                        is_one_number ? scalar(index, part / tile_.columns) : vector(index, part));
  };
  if (program_[memory].op != ir::Op::local) {
    Value* base = b_.at_byte(values_[memory][0], field);
    if (!shapes_[index].is_linear()) {
      Addresses scattered{element_at(base, element_bytes, false)};
      for (int lane = 0; lane < tile_.lanes; ++lane) {
        scattered.each.push_back(b_.CreateGEP(llvm::ArrayType::get(b_.getInt8Ty(), element_bytes),
                                              base,
                                              index_in_lane(index, part, lane, max_scalar_steps)));
      }
      return scattered;
    }
    const std::int64_t stride = stride_in_bytes(program_, shapes_, access);
    return {b_.at_byte(element_at(base, element_bytes, true),
                       stride * tile_.lanes * (part % tile_.columns)),
            stride};
  }
  const bool is_of_group = program_.outlives_region[memory];
  const std::int64_t items = is_of_group ? group_.plan.padded_items() : tile_.items();
  const std::int64_t bytes = ir::size_of(accessed_type(program_, access));
  Value* item = is_of_group ? place_in_group(part) : b_.getInt64(std::int64_t{part} * tile_.lanes);
  Value* base = b_.CreatePtrAdd(b_.at_byte(values_[memory][0], field * items),
                                b_.CreateMul(item, b_.getInt64(bytes)));
  if (shapes_[index].is_same_in_row())
    return {element_at(base, element_bytes * items, true), bytes};
  return {b_.CreatePtrAdd(element_at(base, element_bytes * items, false),
                          b_.ramp(b_.getInt64Ty(), 0, bytes))};
}

// The one address of a row. A row without an active lane may have any index.
Value* TileEmitter::row_pointer(Id access, int row) {
  const int first = row * tile_.columns;
  Value* pointer = addresses(access, first).pointer;
  if (!shapes_[access].differs_by_row) return pointer;
  return b_.CreateSelect(b_.any(llvm::ArrayRef(masks_).slice(first, tile_.columns)), pointer,
                         b_.sink);
}

// Tests at run time whether lanes that are likely to be neighbours in memory are.
void TileEmitter::by_contiguity(Id access, int part,
                                llvm::function_ref<void(const Addresses&)> use) {
  if (!is_likely_contiguous(program_, shapes_, access)) return use(addresses(access, part));
  const ir::Instruction& in = program_[access];
  const std::int64_t bytes = ir::element_bytes(program_[in.operands[0]]);
  Value* index = vector(in.operands[1], part);
  Value* first = b_.CreateExtractElement(index, std::uint64_t{0});
  Value* strays =
      b_.CreateICmpNE(index, b_.CreateAdd(b_.splat(first), b_.ramp(b_.getInt64Ty(), 0, 1)));
  b_.either(
      b_.any(b_.both(masks_[part], strays)), [&] { use(addresses(access, part)); },
      [&] {
        use({b_.CreateGEP(b_.getIntNTy(8 * unsigned(bytes)), values_[in.operands[0]][0], first),
             bytes});
      });
}

// False for an access that is in none. The whole bundle is emitted at its leader.
bool TileEmitter::leave_to_bundle(Id access) {
  const int number = version_.bundles.number[access];
  if (number == Bundles::none) return false;
  const Bundle& bundle = version_.bundles.all[number];
  if (bundle.leader.access == access) access_bundle(bundle);
  return true;
}

void TileEmitter::load(Id id) {
  if (leave_to_bundle(id)) return;
  const ir::Instruction& in = program_[id];
  llvm::Type* stored = b_.stored_type_of(in.type);
  // Every lane may read its own element, which lets LLVM keep a small array in registers.
  const bool needs_no_mask =
      program_[in.operands[0]].op == ir::Op::local && shapes_[in.operands[1]].is_uniform();
  for (int k = 0; k < values_of(shapes_[id]); ++k) {
    Value* value = nullptr;
    if (shapes_[id].is_linear()) {
      value = b_.CreateLoad(stored, row_pointer(id, k));
    } else {
      Value* slot = b_.new_slot(b_.vector_of(stored));
      by_contiguity(id, k, [&](const Addresses& from) {
        b_.CreateStore(load_lanes(b_, stored, from, needs_no_mask ? nullptr : masks_[k]), slot);
      });
      value = b_.read_slot(slot);
    }
    values_[id].push_back(b_.from_stored(value, in.type));
  }
}

void TileEmitter::store(Id id) {
  if (leave_to_bundle(id)) return;
  const ir::Instruction& in = program_[id];
  const Id value = in.operands[2];
  if (shapes_[id].is_same_in_row()) {
    for (int row = 0; row < values_of(shapes_[id]); ++row) {
      b_.CreateStore(b_.to_stored(scalar(value, row)), row_pointer(id, row));
    }
    return;
  }
  for (int part = 0; part < tile_.vectors(); ++part) {
    if (program_[in.operands[0]].op == ir::Op::local && shapes_[in.operands[1]].is_uniform()) {
      store_local(id, part);
      continue;
    }
    by_contiguity(id, part, [&](const Addresses& to) {
      store_lanes(b_, b_.to_stored(vector(value, part)), to, masks_[part]);
    });
  }
}

void TileEmitter::store_local(Id id, int part) {
  const ir::Instruction& in = program_[id];
  const Addresses to = addresses(id, part);
  Value* value = b_.to_stored(vector(in.operands[2], part));
  if (masks_[part] != masks_at_declaration_[in.operands[0]][part]) {
    value = b_.where(masks_[part], value,
                     load_lanes(b_, value->getType()->getScalarType(), to, nullptr));
  }
  store_lanes(b_, value, to, nullptr);
}

void TileEmitter::access_bundle(const Bundle& bundle) {
  const Id leader = bundle.leader.access;
  const ir::Type type = accessed_type(program_, leader);
  llvm::Type* element = b_.type_of(type);
  const std::int64_t back = -std::int64_t{ir::size_of(type)} * bundle.leader.place;
  const bool is_load = program_[leader].op == ir::Op::load;
  for (int part = 0; part < tile_.vectors(); ++part) {
    Addresses lowest = addresses(leader, part);
    lowest.pointer = b_.at_byte(lowest.pointer, back);
    for (Value*& own : lowest.each) own = b_.at_byte(own, back);
    Values fields(bundle.span());
    for (const auto& [access, place] : bundle.members) {
      fields[place] = is_load ? llvm::PoisonValue::get(element)
                              : b_.CreateBitCast(vector(program_[access].operands[2], part),
                                                 b_.vector_of(element));
    }
    if (!is_load) {
      store_fields(b_, fields, lowest, masks_[part]);
      continue;
    }
    load_fields(b_, element, fields, lowest, masks_[part]);
    for (const auto& [access, place] : bundle.members) {
      values_[access].push_back(
          b_.CreateBitCast(fields[place], b_.vector_of(b_.type_of(program_[access].type))));
    }
  }
}

// Lane by lane, since two may have one address.
void TileEmitter::update(Id id) {
  const ir::Instruction& in = program_[id];
  if (is_summed_first(program_, shapes_, id)) return add_row_totals(id);
  const bool is_contended = program_[in.operands[0]].op == ir::Op::buffer;
  for (int part = 0; part < tile_.vectors(); ++part) {
    Value* pointers = address_vector(b_, addresses(id, part));
    values_[id].push_back(b_.for_active_lanes(masks_[part], b_.type_of(in.type), [&](Value* lane) {
      Values operands;
      for (const Id operand : operands_of(in).subspan(2)) {
        operands.push_back(b_.CreateExtractElement(vector(operand, part), lane));
      }
      return update_atomically(b_, in.op, in.type, b_.CreateExtractElement(pointers, lane),
                               operands, is_contended);
    }));
  }
}

void TileEmitter::add_row_totals(Id id) {
  const ir::Instruction& in = program_[id];
  const bool is_float = ir::is_float(in.type);
  llvm::Constant* zero = is_float ? llvm::ConstantFP::getNegativeZero(b_.type_of(in.type))
                                  : llvm::Constant::getNullValue(b_.type_of(in.type));
  for (int first = 0; first < tile_.vectors(); first += tile_.columns) {
    b_.either(b_.any(llvm::ArrayRef(masks_).slice(first, tile_.columns)), [&] {
      Value* sums = b_.splat(zero);
      for (int part = first; part < first + tile_.columns; ++part) {
        Value* terms = b_.where(masks_[part], vector(in.operands[2], part), b_.splat(zero));
        sums = is_float ? b_.CreateFAdd(sums, terms) : b_.CreateAdd(sums, terms);
      }
      llvm::CallInst* total = is_float ? b_.CreateFAddReduce(zero, sums) : b_.CreateAddReduce(sums);
      if (is_float) total->setHasAllowReassoc(true);  // Atomic additions have no order.
      update_atomically(b_, in.op, in.type, addresses(id, first).pointer, {total},
                        program_[in.operands[0]].op == ir::Op::buffer);
    });
  }
}

}  // namespace weft::cpu::spmd
