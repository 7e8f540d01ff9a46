#pragma once

// How both emitters lay the IR's values out in memory.

#include <cstdint>

#include "weft/ir/kernel.hpp"

namespace weft::sdk {

/// The type in memory and as a parameter, where booleans and structs are bytes.
constexpr ir::Type stored(ir::Type type) {
  return type == ir::Type::boolean || type == ir::Type::none ? ir::Type::u8 : type;
}

/// The unsigned integer with the size of a 32- or 64-bit type.
constexpr ir::Type bits_type(ir::Type type) {
  return ir::size_of(type) == 8 ? ir::Type::u64 : ir::Type::u32;
}

/// The length of a shared or local array, in elements of its stored type.
constexpr std::uint64_t stored_length(const ir::Instruction& array) {
  const std::uint32_t each = array.type == ir::Type::none ? ir::element_bytes(array) : 1;
  return std::uint64_t{ir::element_count(array)} * each;
}

/// Enough for any field of a struct.
inline constexpr std::uint32_t struct_alignment = 8;

}  // namespace weft::sdk
