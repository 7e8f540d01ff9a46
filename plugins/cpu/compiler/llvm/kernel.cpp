// The loops over groups and over their tiles, and the control flow between a group's regions.

#include "compiler/llvm/kernel.hpp"

#include <llvm/IR/MDBuilder.h>

#include "compiler/compiler.hpp"
#include "compiler/llvm/tile.hpp"
#include "weft/sdk/compile.hpp"

namespace weft::cpu::spmd {
namespace {

using ir::Op;

class KernelEmitter {
 public:
  KernelEmitter(llvm::Function& function, const Plan& plan)
      : b_(function, plan.target, plan.lanes),
        plan_(plan),
        program_(plan.program),
        group_{b_,
               plan,
               {},
               {},
               std::vector<Value*>(program_.code.size()),
               std::vector<Value*>(program_.code.size())} {}

  void run(Value* call, Value* begin, Value* end) {
    read_call(call);
    make_homes();
    Value* width = group_.count[0];
    Value* one = b_.getInt64(1);
    Value* rows_end = b_.CreateAdd(b_.CreateUDiv(b_.CreateSub(end, one), width), one);
    b_.count(b_.CreateUDiv(begin, width), rows_end, 1, [&](Value* row) {
      group_.index[1] = b_.CreateURem(row, group_.count[1]);
      group_.index[2] = b_.CreateUDiv(row, group_.count[1]);
      Value* before = b_.CreateMul(row, width);
      Value* first = b_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, b_.CreateSub(begin, before),
                                              b_.getInt64(0));
      Value* last =
          b_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, b_.CreateSub(end, before), width);
      b_.count(first, last, 1, [&](Value* column) {
        group_.index[0] = column;
        emit(0, program_.whole().end);
      });
    });
    b_.CreateRetVoid();
  }

 private:
  void read_call(Value* call) {
    for (std::size_t d = 0; d < 3; ++d) {
      const std::size_t offset = offsetof(CompiledCall, group_count) + d * sizeof(std::int64_t);
      group_.count[d] = b_.CreateLoad(b_.getInt64Ty(), b_.at_byte(call, std::int64_t(offset)));
    }
    Value* arguments =
        b_.CreateLoad(b_.getPtrTy(), b_.at_byte(call, offsetof(CompiledCall, arguments)));
    for (Id id = 0; id < program_.code.size() && program_[id].op <= Op::buffer; ++id) {
      Value* argument = b_.CreateConstGEP1_64(b_.getInt64Ty(), arguments, id);
      if (program_[id].op == Op::buffer) {
        group_.homes[id] = b_.CreateLoad(b_.getPtrTy(), argument);
      } else {
        group_.known[id] = read(id, argument);
      }
    }
  }

  void make_homes() {
    for (Id id = 0; id < program_.code.size(); ++id) {
      if (const std::int64_t bytes = plan_.home_bytes(id)) group_.homes[id] = b_.new_array(bytes);
    }
  }

  Value* read(Id id, Value* address) {
    const ir::Type type = program_[id].type;
    return b_.from_stored(b_.CreateLoad(b_.stored_type_of(type), address), type);
  }

  // All items must agree about a branch with a barrier in it, so the first one decides.
  Value* condition_of(Id control) {
    const Id id = program_[control].operands[0];
    return program_[id].op == Op::scalar ? group_.known[id] : read(id, group_.homes[id]);
  }

  void emit(Id begin, Id end) {
    for (Id id = begin; id < end; ++id) {
      if (!program_.is_boundary[id]) {
        const RegionPlan& planned = plan_.region_of(id);
        emit_region(planned);
        id = planned.region.end - 1;
        continue;
      }
      const Op op = program_[id].op;
      const Id closer = program_.block_end[id];
      if (op == Op::exit_unless) b_.exit_unless(condition_of(id));
      if (op == Op::loop) b_.loop([&] { emit(id + 1, closer); });
      if (op == Op::if_then) {
        b_.either(
            condition_of(id), [&] { emit(id + 1, closer); },
            [&] {
              if (program_[closer].op == Op::otherwise)
                emit(closer + 1, program_.block_end[closer]);
            });
      }
      while (ir::opens_block(program_[id].op)) id = program_.block_end[id];
    }
  }

  void emit_region(const RegionPlan& planned) {
    const Region region = planned.region;
    // Every tile starts from the group's variables as they are now, and leaves them the same.
    for (Id id = region.begin; id < region.end; ++id) {
      for (const Id operand : operands_of(program_[id])) {
        if (operand < region.begin && !is_global(program_[operand].op) &&
            plan_.of_group[operand].is_uniform()) {
          group_.known[operand] = read(operand, group_.homes[operand]);
        }
      }
    }
    Value* zero = b_.getInt64(0);
    if (planned.runs_once)
      return TileEmitter(group_, region, planned.usual, {zero, zero, zero}).run();
    b_.count(zero, b_.getInt64(plan_.group_size[2]), 1, [&](Value* plane) {
      for_tiles({zero, zero, plane}, plan_.padded_width(), plan_.group_size[1], planned.usual.tile,
                [&](const std::array<Value*, 3>& origin) { emit_tile(planned, origin); });
    });
  }

  void emit_tile(const RegionPlan& planned, const std::array<Value*, 3>& origin) {
    const auto usual = [&] { TileEmitter(group_, planned.region, planned.usual, origin).run(); };
    if (!planned.general) return usual();
    const Version& general = *planned.general;
    Value* holds = b_.CreateIntrinsic(llvm::Intrinsic::expect, {b_.getInt1Ty()},
                                      {assumptions_hold(group_, planned, origin), b_.getTrue()});
    b_.either(holds, usual, [&] {
      for_tiles(origin, planned.usual.tile.width(), planned.usual.tile.rows, general.tile,
                [&](const std::array<Value*, 3>& inner) {
                  TileEmitter(group_, planned.region, general, inner).run();
                });
    });
  }

  void for_tiles(const std::array<Value*, 3>& origin, int width, int rows, Tile tile,
                 llvm::function_ref<void(const std::array<Value*, 3>&)> body) {
    b_.count(b_.getInt64(0), b_.getInt64(rows), tile.rows, [&](Value* y) {
      b_.count(b_.getInt64(0), b_.getInt64(width), tile.width(), [&](Value* x) {
        body({b_.CreateAdd(origin[0], x), b_.CreateAdd(origin[1], y), origin[2]});
      });
    });
  }

  Builder b_;
  const Plan& plan_;
  const Program& program_;
  GroupState group_;
};

}  // namespace

void emit_kernel(llvm::Module& module, const Plan& plan) {
  llvm::IRBuilder<> types(module.getContext());
  auto* type = llvm::FunctionType::get(
      types.getVoidTy(), {types.getPtrTy(), types.getInt64Ty(), types.getInt64Ty()}, false);
  auto* function =
      llvm::Function::Create(type, llvm::Function::ExternalLinkage, sdk::entry_name, module);
  function->setDoesNotThrow();
  // A large frame must meet the stack's guard page, and not step over it.
  function->addFnAttr("probe-stack", "inline-asm");
  function->addFnAttr("min-legal-vector-width", std::to_string(plan.target.vector_bits));
  function->addFnAttr("prefer-vector-width", std::to_string(plan.target.vector_bits));
  KernelEmitter(*function, plan).run(function->getArg(0), function->getArg(1), function->getArg(2));
}

}  // namespace weft::cpu::spmd
