#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "weft/backend/abi.h"

namespace weft::level_zero {

/// The parameters of an existing SPIR-V kernel. Level Zero does not describe them, and Intel's
/// driver takes arguments of a wrong size or kind without a word.
class Signature {
 public:
  /// Throws Error(compile_failed) for a broken module, and Error(invalid_argument) where it has no
  /// such kernel, or one with a parameter that Weft cannot pass.
  Signature(std::span<const std::uint32_t> module, std::string entry);

  /// Throws Error(invalid_argument) unless the arguments fit.
  void require_matching(const weft_launch& launch) const;

  /// Whether the module calls printf anywhere.
  [[nodiscard]] bool may_print() const { return may_print_; }

 private:
  [[noreturn]] void refuse(std::size_t argument, const std::string& cause) const;

  std::string entry_;
  std::vector<std::uint32_t> scalar_bytes_;  ///< 0 for an array.
  bool may_print_ = false;
};

}  // namespace weft::level_zero
