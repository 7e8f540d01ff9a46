#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>

#include "ir/printed_text.hpp"
#include "weft/error.hpp"
#include "weft/ir/type.hpp"

namespace weft::detail::check {

/// A work item's place in its group.
using Lane = std::uint16_t;

inline constexpr double unknown = std::numeric_limits<double>::infinity();

/// One work item's value.
struct Cell {
  std::uint64_t bits = 0;  ///< Zero-extended.
  /// How far from it another correct run may be: one that contracts, has another maths library, or
  /// orders atomics and collectives otherwise. For an integer, either 0 or `unknown`.
  double slack = 0;
};

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// For 32- and 64-bit numbers.
template <class T>
T number_in(const Cell& cell) {
  return std::bit_cast<T>(static_cast<BitsOf<T>>(cell.bits));
}

/// A slack that is NaN becomes `unknown`.
template <class T>
Cell cell_of(T number, double slack) {
  return {std::bit_cast<BitsOf<T>>(number), slack < unknown ? slack : unknown};
}

/// The value of a float or a double.
inline double real_in(const Cell& cell, ir::Type type) {
  return type == ir::Type::f32 ? number_in<float>(cell) : number_in<double>(cell);
}

/// Calls `use` with a zero of a 32- or 64-bit type.
template <class Use>
auto with_type(ir::Type type, Use use) {
  switch (type) {
    case ir::Type::i32: return use(std::int32_t{});
    case ir::Type::u32: return use(std::uint32_t{});
    case ir::Type::i64: return use(std::int64_t{});
    case ir::Type::u64: return use(std::uint64_t{});
    case ir::Type::f32: return use(float{});
    case ir::Type::f64: return use(double{});
    case ir::Type::none:
    case ir::Type::boolean:
    case ir::Type::i8:
    case ir::Type::u8:
    case ir::Type::i16:
    case ir::Type::u16: break;
  }
  throw Error(ErrorCode::invalid_kernel,
              std::string("invalid kernel IR: there is no arithmetic in ") + ir::name_of(type));
}

inline std::string text_of(const Cell& cell, ir::Type type) {
  return printed_text(cell.bits, type);
}

/// What a work item did wrong, as words that follow its name.
struct Fault {
  Lane lane;
  std::string deed;
};

}  // namespace weft::detail::check
