#pragma once

#include <vector>

#include "weft/ir/kernel.hpp"

namespace weft::detail {

/// Copies code while other instructions go between.
class Rewriter {
 public:
  explicit Rewriter(std::size_t old_size) : new_id(old_size) {}

  [[nodiscard]] ir::Id position() const { return static_cast<ir::Id>(code.size()); }

  ir::Id emit(const ir::Instruction& in) {
    code.push_back(in);
    return position() - 1;
  }

  void copy(ir::Id old, ir::Instruction in) {
    for (int k = 0; k < ir::operand_count(in.op); ++k) in.operands[k] = new_id[in.operands[k]];
    new_id[old] = emit(in);
  }

  std::vector<ir::Instruction> code;
  std::vector<ir::Id> new_id;
};

}  // namespace weft::detail
