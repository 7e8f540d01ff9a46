#pragma once

#include <llvm/IR/Module.h>

#include "compiler/plan.hpp"

namespace weft::cpu::spmd {

/// Defines `sdk::entry_name` as a CompiledEntry.
void emit_kernel(llvm::Module& module, const Plan& plan);

}  // namespace weft::cpu::spmd
