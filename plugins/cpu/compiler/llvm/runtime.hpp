#pragma once

// Loading compiled code, and the functions that it calls.

#include "compiler/compiler.hpp"
#include "weft/backend/shared_library.hpp"

namespace weft::cpu::spmd {

/// (line or null, text, bits, type) gives the line with both appended.
inline constexpr const char* print_part_name = "weft_print_part";
/// (line or null, text) writes and ends it.
inline constexpr const char* print_name = "weft_print";

class Loader {
 public:
  /// Throws Error(unavailable) without SLEEF, or where the system forbids executable memory.
  Loader();

  /// The code stays until the process ends.
  [[nodiscard]] CompiledEntry load(std::string_view object) const;

  [[nodiscard]] void* find(const std::string& symbol) const;

 private:
  backend::SharedLibrary sleef_;
  backend::SharedLibrary c_library_;
};

}  // namespace weft::cpu::spmd
