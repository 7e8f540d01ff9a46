#pragma once

// The operations that need nothing but their operands. Each gives the id of its result.

#include "module.hpp"
#include "weft/ir/op.hpp"

namespace weft::sdk::spirv {

/// As static_cast.
Word convert(Module& module, ir::Type to, ir::Type from, Word value);

Word reinterpret(Module& module, ir::Type to, ir::Type from, Word value);

/// An operator or a comparison, whose first operand has this type.
Word compute(Module& module, ir::Op op, ir::Type type, const Words& operands);

/// A maths function, or a count of bits.
Word call_library(Module& module, ir::Op op, ir::Type type, const Words& operands);

/// `place` points to the type's integer, bits_type(type). Only atomic_cas uses `desired`.
Word update_atomically(Module& module, ir::Op op, ir::Type type, Word place, Word value,
                       Word desired);

}  // namespace weft::sdk::spirv
