#pragma once

#include <cstdint>
#include <string>

#include "storage.hpp"
#include "weft/sdk/c_emitter.hpp"

namespace weft::sdk {

/// How one dialect writes types, constants and built-in functions. The expressions that it takes
/// and gives bind at least as tightly as a cast.
class Spelling {
 public:
  explicit Spelling(Dialect dialect) : dialect_(dialect) {}

  [[nodiscard]] Dialect dialect() const { return dialect_; }
  [[nodiscard]] bool is_opencl() const { return dialect_ == Dialect::opencl_c; }

  [[nodiscard]] std::string type(ir::Type type) const;
  [[nodiscard]] std::string stored_type(ir::Type type) const;
  /// What precedes the type of a pointer into a buffer, shared or local memory.
  [[nodiscard]] std::string address_space(ir::Op memory) const;

  /// Has exactly these bits, whatever the locale and the compiler's rounding of decimals.
  [[nodiscard]] std::string constant(ir::Type type, std::uint64_t bits) const;

  [[nodiscard]] std::string cast(ir::Type to, const std::string& value) const;
  [[nodiscard]] std::string bit_cast(ir::Type to, ir::Type from, const std::string& value) const;
  [[nodiscard]] std::string geometry(ir::Op op, std::uint64_t dimension) const;
  /// For popcount and countl_zero.
  [[nodiscard]] std::string count_bits(ir::Op op, ir::Type type, const std::string& value) const;
  [[nodiscard]] std::string math_function(ir::Op op, ir::Type type) const;
  [[nodiscard]] std::string shuffle(const std::string& value, const std::string& lane) const;
  [[nodiscard]] std::string barrier() const;

 private:
  [[nodiscard]] std::string integer(ir::Type type, std::uint64_t bits) const;

  Dialect dialect_;
};

}  // namespace weft::sdk
