#pragma once

// The operations without effects, on scalars or on vectors.

#include "compiler/llvm/builder.hpp"

namespace weft::cpu::spmd {

/// Any pure instruction but those of the geometry. `value_of` gives the values that it needs.
Value* compute(Builder& b, const Program& program, Region region, Id id,
               llvm::function_ref<Value*(Id)> value_of);

Value* compare(Builder& b, ir::Op op, ir::Type type, Value* x, Value* y);

Value* compute_maths(Builder& b, ir::Op op, llvm::ArrayRef<Value*> operands);
Value* compute_exp(Builder& b, Value* x);
Value* compute_log(Builder& b, Value* x);

}  // namespace weft::cpu::spmd
