#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/plan.hpp"

namespace weft::cpu::spmd {

using llvm::Value;
using Values = llvm::SmallVector<Value*, 8>;

/// Structured control flow and vectors of lanes. Variables are slots on the stack, which LLVM turns
/// into registers. A mask is a vector of i1, or null where all lanes are active.
///
/// Inactive lanes hold arbitrary numbers, and are computed with. So nothing here may give poison.
class Builder : public llvm::IRBuilder<> {
 public:
  using Body = llvm::function_ref<void()>;

  Builder(llvm::Function& function, Target for_target, int lane_count);

  llvm::Type* type_of(ir::Type type);
  /// In memory a boolean takes a byte.
  llvm::Type* stored_type_of(ir::Type type);
  Value* to_stored(Value* value);
  Value* from_stored(Value* value, ir::Type type);
  llvm::VectorType* vector_of(llvm::Type* element) const;

  Value* new_slot(llvm::Type* type);
  Value* new_array(std::int64_t bytes);
  Value* read_slot(Value* slot);
  Value* at_byte(Value* pointer, std::int64_t offset);

  Value* splat(Value* scalar) { return CreateVectorSplat(lanes, scalar); }
  /// The integers first, first + step, and so on.
  llvm::Constant* ramp(llvm::Type* element, std::int64_t first, std::int64_t step);
  /// `count` elements from `first` on, in steps. Those past the end repeat the last.
  Value* slice(Value* vector, int first, int count, int step = 1);

  Value* both(Value* mask, Value* condition);
  Value* spelled_out(Value* mask);
  Value* any(llvm::ArrayRef<Value*> masks);
  Value* where(Value* mask, Value* active, Value* inactive);

  llvm::BasicBlock* new_block();
  void either(Value* condition, Body then, Body otherwise = {});
  /// The loop ends where the body calls `exit_unless`.
  void loop(Body body);
  void exit_unless(Value* condition);
  /// Over i64, and at least once.
  void count(Value* first, Value* last, std::int64_t step, llvm::function_ref<void(Value*)> body);
  /// Gives a vector of what `body` returns for each lane's number, unless `result` is null.
  Value* for_active_lanes(Value* mask, llvm::Type* result, llvm::function_ref<Value*(Value*)> body);

  Value* call(const std::string& name, llvm::Type* result, llvm::ArrayRef<Value*> arguments,
              bool is_pure);

  const Target target;
  const int lanes;
  /// What inactive lanes read and write in the place of their own addresses.
  Value* sink = nullptr;

 private:
  std::vector<llvm::BasicBlock*> exits_;
};

}  // namespace weft::cpu::spmd
