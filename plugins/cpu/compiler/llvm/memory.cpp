#include "compiler/llvm/memory.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include "compiler/llvm/arithmetic.hpp"

namespace weft::cpu::spmd {
namespace {

using ir::Op;

// With more fields, picking each from all the vectors takes more shuffles than a transposition.
constexpr int max_interleaved_fields = 4;

std::int64_t bytes_of(const llvm::Type* type) { return type->getScalarSizeInBits() / 8; }
llvm::Align alignment_of(const llvm::Type* type) { return llvm::Align(bytes_of(type)); }

Value* load_run(Builder& b, llvm::Type* type, Value* from, Value* mask) {
  if (mask == nullptr) return b.CreateAlignedLoad(type, from, alignment_of(type));
  return b.CreateMaskedLoad(type, from, alignment_of(type), mask,
                            llvm::Constant::getNullValue(type));
}

void store_run(Builder& b, Value* vector, Value* to, Value* mask) {
  const llvm::Align alignment = alignment_of(vector->getType());
  if (mask == nullptr) {
    b.CreateAlignedStore(vector, to, alignment);
  } else {
    b.CreateMaskedStore(vector, to, alignment, mask);
  }
}

Value* reversed(Builder& b, Value* vector) {
  return vector != nullptr ? b.slice(vector, b.lanes - 1, b.lanes, -1) : nullptr;
}

Value* for_each_field(Builder& b, Value* mask, int fields) {
  if (mask == nullptr) return nullptr;
  return b.CreateShuffleVector(mask, llvm::createReplicatedMask(fields, b.lanes));
}

Value* joined(Builder& b, llvm::ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors[0] : llvm::concatenateVectors(b, vectors);
}

// Inactive lanes go to the sink, which takes no branch.
Values lane_pointers(Builder& b, const Addresses& addresses, Value* mask) {
  Values pointers;
  for (int lane = 0; lane < b.lanes; ++lane) {
    Value* own = addresses.is_linear()    ? b.at_byte(addresses.pointer, lane * addresses.stride)
                 : addresses.each.empty() ? b.CreateExtractElement(addresses.pointer, lane)
                                          : addresses.each[lane];
    pointers.push_back(
        b.where(mask != nullptr ? b.CreateExtractElement(mask, lane) : nullptr, own, b.sink));
  }
  return pointers;
}

// Transposing works on squares of 16 bytes a row, since shuffles within those are the cheap ones.
int square_width(const Builder& b, const llvm::Type* element) {
  return std::min(b.lanes, static_cast<int>(16 / bytes_of(element)));
}

// Vector k holds row k of each square. Each round interleaves pairs of rows.
Values transposed(Builder& b, Values vectors) {
  const auto width = static_cast<int>(vectors.size());
  for (int done = 1; done < width; done *= 2) {
    Values next;
    for (int k = 0; k < width; ++k) {
      llvm::SmallVector<int, 16> picks;
      for (int lane = 0; lane < b.lanes; ++lane) {
        const int column = lane % width;
        picks.push_back(lane - column + (k % 2 * width + column) / 2 + column % 2 * b.lanes);
      }
      next.push_back(b.CreateShuffleVector(vectors[k / 2], vectors[(k + width) / 2], picks));
    }
    vectors = next;
  }
  return vectors;
}

// `count` fields of each lane, as a vector for each field.
Values load_transposed(Builder& b, llvm::Type* element, const Values& pointers, int first,
                       int count) {
  const auto at = [&](int lane) { return b.at_byte(pointers[lane], first * bytes_of(element)); };
  if (count == 1) {
    Value* vector = llvm::PoisonValue::get(b.vector_of(element));
    for (int lane = 0; lane < b.lanes; ++lane) {
      vector = b.CreateInsertElement(vector, load_run(b, element, at(lane), nullptr), lane);
    }
    return {vector};
  }
  const int width = square_width(b, element);
  Values vectors;
  for (int k = 0; k < width; ++k) {
    Values rows;
    for (int lane = k; lane < b.lanes; lane += width) {
      Value* row = load_run(b, llvm::FixedVectorType::get(element, count), at(lane), nullptr);
      rows.push_back(b.slice(row, 0, width));
    }
    vectors.push_back(joined(b, rows));
  }
  return transposed(b, vectors);
}

void store_transposed(Builder& b, Values vectors, const Values& pointers, int first) {
  const auto count = static_cast<int>(vectors.size());
  const int width = count == 1 ? 1 : square_width(b, vectors[0]->getType());
  vectors.resize(width, vectors.back());
  vectors = transposed(b, vectors);
  for (int lane = 0; lane < b.lanes; ++lane) {
    Value* row = b.slice(vectors[lane % width], lane - lane % width, count);
    store_run(b, row, b.at_byte(pointers[lane], first * bytes_of(row->getType())), nullptr);
  }
}

bool is_interleaved(const Values& fields, const Addresses& addresses, const llvm::Type* element) {
  return addresses.is_linear() && addresses.stride == std::ssize(fields) * bytes_of(element) &&
         fields.size() <= max_interleaved_fields;
}

bool has_instruction_for(const Builder& b, const llvm::Type* type, const Addresses& addresses,
                         const Value* mask) {
  return b.target.has_mask_registers() && bytes_of(type) >= 4 &&
         (mask != nullptr || !addresses.is_linear());
}

Value* updated(Builder& b, Op op, ir::Type type, Value* old, llvm::ArrayRef<Value*> x) {
  if (op == Op::atomic_add)
    return ir::is_float(type) ? b.CreateFAdd(old, x[0]) : b.CreateAdd(old, x[0]);
  if (op == Op::atomic_min) return b.CreateSelect(compare(b, Op::less, type, x[0], old), x[0], old);
  if (op == Op::atomic_max) return b.CreateSelect(compare(b, Op::less, type, old, x[0]), x[0], old);
  llvm::Type* bits = b.getIntNTy(8 * ir::size_of(type));
  return b.CreateSelect(b.CreateICmpEQ(b.CreateBitCast(old, bits), b.CreateBitCast(x[0], bits)),
                        x[1], old);
}

}  // namespace

Value* address_vector(Builder& b, const Addresses& addresses) {
  if (!addresses.is_linear()) return addresses.pointer;
  return b.CreatePtrAdd(addresses.pointer, b.ramp(b.getInt64Ty(), 0, addresses.stride));
}

Value* load_lanes(Builder& b, llvm::Type* element, const Addresses& from, Value* mask) {
  llvm::Type* type = b.vector_of(element);
  if (from.stride == bytes_of(type)) return load_run(b, type, from.pointer, mask);
  if (from.stride == -bytes_of(type)) {
    Value* lowest = b.at_byte(from.pointer, (b.lanes - 1) * from.stride);
    return reversed(b, load_run(b, type, lowest, reversed(b, mask)));
  }
  if (has_instruction_for(b, type, from, mask)) {
    return b.CreateMaskedGather(type, address_vector(b, from), alignment_of(type), mask,
                                llvm::Constant::getNullValue(type));
  }
  return load_transposed(b, element, lane_pointers(b, from, mask), 0, 1)[0];
}

void store_lanes(Builder& b, Value* vector, const Addresses& to, Value* mask) {
  llvm::Type* type = vector->getType();
  if (to.stride == bytes_of(type)) {
    store_run(b, vector, to.pointer, mask);
  } else if (to.stride == -bytes_of(type)) {
    Value* lowest = b.at_byte(to.pointer, (b.lanes - 1) * to.stride);
    store_run(b, reversed(b, vector), lowest, reversed(b, mask));
  } else if (has_instruction_for(b, type, to, mask)) {
    b.CreateMaskedScatter(vector, address_vector(b, to), alignment_of(type), mask);
  } else {
    store_transposed(b, {vector}, lane_pointers(b, to, mask), 0);
  }
}

// What lies between two wanted fields is in bounds, and so may be read too.
void load_fields(Builder& b, llvm::Type* element, Values& fields, const Addresses& from,
                 Value* mask) {
  const auto span = static_cast<int>(fields.size());
  if (is_interleaved(fields, from, element)) {
    Value* all = load_run(b, llvm::FixedVectorType::get(element, span * b.lanes), from.pointer,
                          for_each_field(b, mask, span));
    for (int k = 0; k < span; ++k) fields[k] = b.slice(all, k, b.lanes, span);
    return;
  }
  const Values pointers = lane_pointers(b, from, mask);
  for (int first = 0, count = 1; first < span; first += count) {
    count = fields[first] != nullptr ? std::min(square_width(b, element), span - first) : 1;
    if (fields[first] == nullptr) continue;
    while (fields[first + count - 1] == nullptr) --count;
    std::copy_n(load_transposed(b, element, pointers, first, count).begin(), count, &fields[first]);
  }
}

void store_fields(Builder& b, const Values& fields, const Addresses& to, Value* mask) {
  const auto span = static_cast<int>(fields.size());
  if (is_interleaved(fields, to, fields[0]->getType()) && !llvm::is_contained(fields, nullptr)) {
    Value* all =
        b.CreateShuffleVector(joined(b, fields), llvm::createInterleaveMask(b.lanes, span));
    return store_run(b, all, to.pointer, for_each_field(b, mask, span));
  }
  const Values pointers = lane_pointers(b, to, mask);
  const int width = square_width(b, fields[0]->getType());
  for (int first = 0; first < span;) {
    Values run;
    for (int k = first; k < std::min(span, first + width) && fields[k] != nullptr; ++k) {
      run.push_back(fields[k]);
    }
    if (!run.empty()) store_transposed(b, run, pointers, first);
    first += std::max(static_cast<int>(run.size()), 1);
  }
}

Value* update_atomically(Builder& b, Op op, ir::Type type, Value* pointer,
                         llvm::ArrayRef<Value*> operands, bool is_contended) {
  constexpr auto relaxed = llvm::AtomicOrdering::Monotonic;
  if (!is_contended) {
    Value* old = b.CreateLoad(b.type_of(type), pointer);
    b.CreateStore(updated(b, op, type, old, operands), pointer);
    return old;
  }
  if (op == Op::atomic_add && ir::is_integer(type)) {
    return b.CreateAtomicRMW(llvm::AtomicRMWInst::Add, pointer, operands[0], {}, relaxed);
  }
  llvm::Type* bits = b.getIntNTy(8 * ir::size_of(type));
  llvm::LoadInst* first = b.CreateAlignedLoad(bits, pointer, alignment_of(bits));
  first->setAtomic(relaxed);
  Value* seen = b.new_slot(bits);
  b.CreateStore(first, seen);
  b.loop([&] {
    Value* old = b.read_slot(seen);
    Value* wanted = b.CreateBitCast(
        updated(b, op, type, b.CreateBitCast(old, b.type_of(type)), operands), bits);
    b.exit_unless(b.CreateICmpNE(wanted, old));
    Value* outcome = b.CreateAtomicCmpXchg(pointer, old, wanted, {}, relaxed, relaxed);
    b.CreateStore(b.CreateExtractValue(outcome, 0), seen);
    b.exit_unless(b.CreateNot(b.CreateExtractValue(outcome, 1)));
  });
  return b.CreateBitCast(b.read_slot(seen), b.type_of(type));
}

}  // namespace weft::cpu::spmd
