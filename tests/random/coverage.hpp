#pragma once

#include <bitset>
#include <string>

#include "weft/ir/kernel.hpp"

namespace weft::test {

/// Which operations and nestings a run of kernels has reached.
class Coverage {
 public:
  void add(const ir::Kernel& kernel) {
    std::string nesting;
    for (const ir::Instruction& in : kernel.instructions) {
      ops_.set(static_cast<std::size_t>(in.op));
      if (in.op == ir::Op::if_then) nesting += 'i';
      if (in.op == ir::Op::loop) nesting += 'l';
      if (in.op == ir::Op::end) nesting.pop_back();
      for (std::size_t k = 0; k < std::size(nestings); ++k) {
        if (nesting.ends_with(nestings[k])) nestings_.set(k);
      }
    }
  }

  [[nodiscard]] std::string missing(bool has_shuffles) const {
    std::string names;
    for (std::size_t k = 0; k < ops_.size(); ++k) {
      const auto op = static_cast<ir::Op>(k);
      if (!ops_[k] && (op != ir::Op::shuffle || has_shuffles)) (names += ' ') += ir::name_of(op);
    }
    for (std::size_t k = 0; k < nestings_.size(); ++k) {
      if (!nestings_[k]) (names += " nesting:") += nestings[k];
    }
    return names;
  }

 private:
  // Every way to put an `if_then` (i) or a `loop` (l) inside two others.
  static constexpr const char* nestings[] = {"iii", "iil", "ili", "ill",
                                             "lii", "lil", "lli", "lll"};

  std::bitset<ir::op_count> ops_;
  std::bitset<std::size(nestings)> nestings_;
};

}  // namespace weft::test
