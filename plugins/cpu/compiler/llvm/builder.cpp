#include "compiler/llvm/builder.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>

namespace weft::cpu::spmd {

Builder::Builder(llvm::Function& function, Target for_target, int lane_count)
    : IRBuilder(llvm::BasicBlock::Create(function.getContext(), "", &function)),
      target(for_target),
      lanes(lane_count) {
  Value* array = new_array(max_bundle_bytes);
  CreateMemSet(array, getInt8(0), max_bundle_bytes, llvm::Align(16));
  // If LLVM knew the sink, it would turn a choice of address into a branch around the load.
  llvm::CallInst* hidden =
      CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(getPtrTy(), {getPtrTy()}, false), "",
                                      "=r,0", false),
                 array);
  hidden->setDoesNotThrow();
  sink = hidden;
}

llvm::Type* Builder::type_of(ir::Type type) {
  if (type == ir::Type::f32) return getFloatTy();
  if (type == ir::Type::f64) return getDoubleTy();
  return getIntNTy(type == ir::Type::boolean ? 1 : 8 * ir::size_of(type));
}

llvm::Type* Builder::stored_type_of(ir::Type type) {
  return type == ir::Type::boolean ? getInt8Ty() : type_of(type);
}

Value* Builder::to_stored(Value* value) {
  llvm::Type* type = value->getType();
  return type->isIntOrIntVectorTy(1) ? CreateZExt(value, type->getWithNewBitWidth(8)) : value;
}

Value* Builder::from_stored(Value* value, ir::Type type) {
  return type == ir::Type::boolean ? CreateIsNotNull(value) : value;
}

llvm::VectorType* Builder::vector_of(llvm::Type* element) const {
  return llvm::FixedVectorType::get(element, lanes);
}

Value* Builder::new_slot(llvm::Type* type) {
  llvm::BasicBlock& entry = GetInsertBlock()->getParent()->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Value* Builder::new_array(std::int64_t bytes) {
  Value* array = new_slot(llvm::ArrayType::get(getInt8Ty(), bytes));
  llvm::cast<llvm::AllocaInst>(array)->setAlignment(llvm::Align(64));
  return array;
}

Value* Builder::read_slot(Value* slot) {
  return CreateLoad(llvm::cast<llvm::AllocaInst>(slot)->getAllocatedType(), slot);
}

Value* Builder::at_byte(Value* pointer, std::int64_t offset) {
  return offset == 0 ? pointer : CreatePtrAdd(pointer, getInt64(offset));
}

llvm::Constant* Builder::ramp(llvm::Type* element, std::int64_t first, std::int64_t step) {
  llvm::SmallVector<llvm::Constant*, 16> elements;
  for (int lane = 0; lane < lanes; ++lane) {
    elements.push_back(llvm::ConstantInt::getSigned(element, first + lane * step));
  }
  return llvm::ConstantVector::get(elements);
}

Value* Builder::slice(Value* vector, int first, int count, int step) {
  const auto size = llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
  if (first == 0 && step == 1 && std::cmp_equal(count, size)) return vector;
  llvm::SmallVector<int, 16> picks;
  for (int k = 0; k < count; ++k) picks.push_back(std::min(first + k * step, int(size) - 1));
  return CreateShuffleVector(vector, picks);
}

Value* Builder::both(Value* mask, Value* condition) {
  return mask != nullptr ? CreateAnd(mask, condition) : condition;
}

Value* Builder::spelled_out(Value* mask) { return mask != nullptr ? mask : splat(getTrue()); }

Value* Builder::any(llvm::ArrayRef<Value*> masks) {
  if (llvm::is_contained(masks, nullptr)) return getTrue();
  return CreateIsNotNull(CreateBitCast(CreateOr(masks), getIntNTy(lanes)));
}

Value* Builder::where(Value* mask, Value* active, Value* inactive) {
  return mask != nullptr ? CreateSelect(mask, active, inactive) : active;
}

llvm::BasicBlock* Builder::new_block() {
  return llvm::BasicBlock::Create(getContext(), "", GetInsertBlock()->getParent());
}

void Builder::either(Value* condition, Body then, Body otherwise) {
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition)) {
    if (const Body taken = known->isOne() ? then : otherwise) taken();
    return;
  }
  const std::pair<llvm::BasicBlock*, Body> sides[] = {{new_block(), then},
                                                      {new_block(), otherwise}};
  llvm::BasicBlock* after = new_block();
  CreateCondBr(condition, sides[0].first, sides[1].first);
  for (const auto& [block, body] : sides) {
    SetInsertPoint(block);
    if (body) body();
    CreateBr(after);
  }
  SetInsertPoint(after);
}

void Builder::loop(Body body) {
  llvm::BasicBlock* head = new_block();
  exits_.push_back(new_block());
  CreateBr(head);
  SetInsertPoint(head);
  body();
  CreateBr(head);
  SetInsertPoint(exits_.back());
  exits_.pop_back();
}

void Builder::exit_unless(Value* condition) {
  llvm::BasicBlock* next = new_block();
  CreateCondBr(condition, next, exits_.back());
  SetInsertPoint(next);
}

void Builder::count(Value* first, Value* last, std::int64_t step,
                    llvm::function_ref<void(Value*)> body) {
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(CreateSub(last, first));
  if (length != nullptr && length->getSExtValue() <= step) return body(first);
  Value* counter = new_slot(getInt64Ty());
  CreateStore(first, counter);
  llvm::BasicBlock* latch = nullptr;
  loop([&] {
    Value* current = read_slot(counter);
    body(current);
    Value* next = CreateNSWAdd(current, getInt64(step));
    CreateStore(next, counter);
    exit_unless(CreateICmpSLT(next, last));
    latch = GetInsertBlock();
  });
  // Tiles are as large as pays, so unrolling would only take time.
  llvm::LLVMContext& context = getContext();
  llvm::MDNode* properties = llvm::MDNode::getDistinct(
      context, {nullptr, llvm::MDNode::get(
                             context, llvm::MDString::get(context, "llvm.loop.unroll.disable"))});
  properties->replaceOperandWith(0, properties);
  latch->getTerminator()->setMetadata(llvm::LLVMContext::MD_loop, properties);
}

Value* Builder::for_active_lanes(Value* mask, llvm::Type* result,
                                 llvm::function_ref<Value*(Value*)> body) {
  Value* results = nullptr;
  if (result != nullptr) {
    results = new_slot(vector_of(result));
    CreateStore(llvm::Constant::getNullValue(vector_of(result)), results);
  }
  Value* left = new_slot(getInt64Ty());
  CreateStore(CreateZExt(CreateBitCast(spelled_out(mask), getIntNTy(lanes)), getInt64Ty()), left);
  loop([&] {
    Value* bits = read_slot(left);
    exit_unless(CreateIsNotNull(bits));
    Value* lane = CreateBinaryIntrinsic(llvm::Intrinsic::cttz, bits, getTrue());
    Value* value = body(lane);
    if (result != nullptr) CreateStore(value, CreateGEP(result, results, lane));
    CreateStore(CreateAnd(bits, CreateSub(bits, getInt64(1))), left);
  });
  return result != nullptr ? read_slot(results) : nullptr;
}

Value* Builder::call(const std::string& name, llvm::Type* result, llvm::ArrayRef<Value*> arguments,
                     bool is_pure) {
  llvm::SmallVector<llvm::Type*, 3> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  llvm::CallInst* made = CreateCall(GetInsertBlock()->getModule()->getOrInsertFunction(
                                        name, llvm::FunctionType::get(result, types, false)),
                                    arguments);
  made->setDoesNotThrow();
  made->addFnAttr(llvm::Attribute::NoBuiltin);
  if (is_pure) {
    made->setDoesNotAccessMemory();
    made->addFnAttr(llvm::Attribute::WillReturn);
  }
  return made;
}

}  // namespace weft::cpu::spmd
