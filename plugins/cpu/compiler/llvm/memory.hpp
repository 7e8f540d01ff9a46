#pragma once

// Moving one vector's numbers from and to memory. An inactive lane's address is never touched.

#include "compiler/llvm/builder.hpp"

namespace weft::cpu::spmd {

/// An address for each lane.
struct Addresses {
  [[nodiscard]] bool is_linear() const { return !pointer->getType()->isVectorTy(); }

  Value* pointer;  ///< The first lane's, or else a vector of all.
  std::int64_t stride = 0;
  Values each;  ///< That vector's elements once more, where scalar code finds them sooner.
};

Value* load_lanes(Builder& b, llvm::Type* element, const Addresses& from, Value* mask);
void store_lanes(Builder& b, Value* vector, const Addresses& to, Value* mask);

/// For neighbouring numbers of one size from each address on, of which those are wanted that are
/// not null in `fields`. Loading replaces those.
void load_fields(Builder& b, llvm::Type* element, Values& fields, const Addresses& from,
                 Value* mask);
void store_fields(Builder& b, const Values& fields, const Addresses& to, Value* mask);

/// An atomic operation of the IR at one address. Unless `is_contended`, the memory is one thread's.
Value* update_atomically(Builder& b, ir::Op op, ir::Type type, Value* pointer,
                         llvm::ArrayRef<Value*> operands, bool is_contended);

Value* address_vector(Builder& b, const Addresses& addresses);

}  // namespace weft::cpu::spmd
