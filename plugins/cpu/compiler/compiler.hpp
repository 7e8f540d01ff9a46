#pragma once

// Between the plugin and the optional library that holds LLVM. Both come from one build.

#include <string>
#include <string_view>

#include "compiler/plan.hpp"

namespace weft::cpu::spmd {

/// What compiled code gets of a launch.
struct CompiledCall {
  std::array<std::int64_t, 3> group_count;
  /// The bits of a number or the address of an array, for each parameter.
  const std::uint64_t* arguments;
};

/// Runs the groups [begin, end) of a CompiledCall, counted with dimension 0 as the fastest.
using CompiledEntry = void (*)(const void* call, std::int64_t begin, std::int64_t end);

/// Any thread may call it. It throws Error, and lives until the process ends, as loaded code does.
class Compiler {
 public:
  Compiler() = default;
  Compiler(const Compiler&) = delete;
  Compiler& operator=(const Compiler&) = delete;
  virtual ~Compiler() = default;

  /// A line for people, and then all else on which its output depends.
  [[nodiscard]] virtual std::string identity() const = 0;
  /// An object file.
  [[nodiscard]] virtual std::string compile(const Plan& plan) const = 0;
  /// LLVM's IR for that, as text.
  [[nodiscard]] virtual std::string listing(const Plan& plan) const = 0;
  [[nodiscard]] virtual CompiledEntry load(std::string_view object) const = 0;
};

/// A hash of the sources of both sides.
const char* compiler_sources_hash();

/// The one function that the library exports. It refuses a plugin with another hash.
using OpenCompiler = const Compiler*(const char* sources_hash, int vector_bits);
inline constexpr const char* open_compiler_name = "weft_open_compiler";

}  // namespace weft::cpu::spmd
