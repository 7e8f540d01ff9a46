#pragma once

#include <cstdint>

#include "weft/ir/type.hpp"

namespace weft::ir {

/// The operations of the IR. The numbers are part of its encoding: new ones go at the end.
/// Each has a row in the table of op.cpp. The verifier, the checker's interpreter and the emitters
/// each have one switch that names them all, so the compiler shows where a new one is missing.
///
/// In the comments, (a, b) are operands and # is the immediate. Unless a comment says otherwise,
/// operands have the instruction's type, and the meaning is that of C++, undefined cases included.
enum class Op : std::uint16_t {
  // Parameters come first in a kernel, in the order of the launch's arguments.
  scalar,
  buffer,  ///< Device memory. # = memory_shape(0, element bytes); type `none` for a struct.

  // Uninitialised arrays. # = memory_shape(count, element bytes); type `none` for a struct.
  shared,  ///< One for each group. Only outside all control flow.
  local,   ///< One for each work item.

  constant,  ///< # = the bits, zero-extended.

  // The launch's geometry, as i32. # = the dimension, 0 to 2; 0 varies fastest.
  group_index,
  group_count,
  item_index,  ///< Within the group.
  group_size,

  variable,  ///< (initial value). Only `get` and `set` may name it.
  get,       ///< (variable)
  set,       ///< (variable, value), of type `none`.

  // Memory is a buffer, shared or local; the index is an i64 that counts elements; # is the byte
  // offset of the field in a struct element, and otherwise 0.
  load,   ///< (memory, index)
  store,  ///< (memory, index, value), of type `none`.

  // Relaxed, on 32- and 64-bit numbers in a buffer or shared memory. Each gives the old value.
  atomic_add,  ///< (memory, index, value)
  atomic_min,  ///< Stores the value if value < old.
  atomic_max,  ///< Stores the value if old < value.
  atomic_cas,  ///< (memory, index, expected, desired). Compares bits.

  // Control flow is structured, and of type `none`. A value is visible to the end of its block.
  if_then,      ///< (boolean). Opens a block.
  otherwise,    ///< Closes the block of an `if_then` and opens its alternative.
  loop,         ///< Opens a block that repeats.
  exit_unless,  ///< (boolean). Leaves the loop in whose own block it stands.
  end,          ///< Closes a block.

  /// Waits for the whole group, and orders its accesses to shared memory and buffers.
  barrier,
  /// (value, i32 lane): a 32- or 64-bit value from that lane of the sub-group, all of whose items
  /// take part. Only for devices with a sub-group width above 1, in groups of a multiple of it.
  shuffle,

  // One line of output: each `print_part` directly before a `print` gives its text (# indexes the
  // kernel's strings) and its operand; `print` gives its text and a newline. Both are of type
  // `none`. Floats print as by %.9g and %.17g, booleans as 0 and 1.
  print_part,
  print,

  cast,      ///< (any type), as static_cast.
  bit_cast,  ///< (a 32- or 64-bit number of the same size)
  select,    ///< (boolean, if true, if false)

  // On 32- and 64-bit numbers.
  negate,
  add,
  subtract,
  multiply,
  divide,

  // Comparisons of two 32- or 64-bit numbers of one type, giving a boolean.
  equal,
  not_equal,
  less,
  less_equal,

  // On booleans and on 32- and 64-bit integers.
  bit_not,
  bit_and,
  bit_or,
  bit_xor,

  // On 32- and 64-bit integers. Shifts are those of C++20: left wraps, right keeps the sign.
  modulo,
  shift_left,
  shift_right,
  popcount,
  countl_zero,

  // On floats: the functions of <cmath> with these names.
  fabs,
  sqrt,
  cbrt,
  exp,
  exp2,
  expm1,
  log,
  log2,
  log10,
  log1p,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  erf,
  erfc,
  tgamma,
  lgamma,
  floor,
  ceil,
  trunc,
  round,
  rint,
  pow,
  atan2,
  hypot,
  fmod,
  remainder,
  fmin,
  fmax,
  fdim,
  copysign,
  nextafter,
  fma,
  ldexp,  ///< (float, i32)
};

inline constexpr int op_count = static_cast<int>(Op::ldexp) + 1;

/// `case WEFT_IR_MATH_FUNCTIONS:` stands for the labels of all the functions of <cmath>, in a
/// switch that knows the name `Op`.
// clang-format off
#define WEFT_IR_MATH_FUNCTIONS                                                                     \
  Op::fabs: case Op::sqrt: case Op::cbrt: case Op::exp: case Op::exp2: case Op::expm1:             \
  case Op::log: case Op::log2: case Op::log10: case Op::log1p: case Op::sin: case Op::cos:         \
  case Op::tan: case Op::asin: case Op::acos: case Op::atan: case Op::sinh: case Op::cosh:         \
  case Op::tanh: case Op::asinh: case Op::acosh: case Op::atanh: case Op::erf: case Op::erfc:      \
  case Op::tgamma: case Op::lgamma: case Op::floor: case Op::ceil: case Op::trunc:                 \
  case Op::round: case Op::rint: case Op::pow: case Op::atan2: case Op::hypot: case Op::fmod:      \
  case Op::remainder: case Op::fmin: case Op::fmax: case Op::fdim: case Op::copysign:              \
  case Op::nextafter: case Op::fma: case Op::ldexp
// clang-format on

enum class OpKind : std::uint8_t {
  leaf,  ///< A scalar parameter or a constant.
  memory,
  geometry,
  variable,  ///< Making, reading or writing one.
  access,    ///< A load or a store.
  atomic,
  control,
  group,  ///< What the items of a group do together.
  print,
  cast,
  arithmetic,  ///< The operators, `select`, and what works on a number's bits.
  comparison,
  math,
};

/// The types that an instruction may have. A number has 32 or 64 bits.
enum class Result : std::uint8_t {
  none,
  element,  ///< Any, or `none` for a struct.
  any,
  boolean,
  i32,
  number,
  integer,
  integer_or_boolean,
  floating,
};

/// An operation's row in the table.
struct OpInfo {
  enum Flag : std::uint8_t {
    has_effect = 1,  ///< It changes a variable, memory or the output, or orders such changes.
    opens_block = 2,
    closes_block = 4,
    is_exact = 8,      ///< A maths function for which every library gives the same answer.
    is_periodic = 16,  ///< A maths function that repeats itself.
  };

  const char* name = nullptr;  ///< The enumerator's, which for a maths function is also that in C.
  OpKind kind{};
  int operands = 0;
  Result result{};
  /// Its time on a CPU, in simple operations. It decides how work is shared among threads.
  int cost = 0;
  int flags = 0;
};

/// The number of `op` must be below `op_count`, as it is in a verified kernel.
const OpInfo& info_of(Op op);

/// Whether an instruction with this operation may have this type.
bool may_give(Op op, Type type);

/// For a switch over some of the operations, when it meets another. Throws Error(unsupported).
[[noreturn]] void refuse_operation(Op op, const char* where);

inline const char* name_of(Op op) { return info_of(op).name; }
inline int operand_count(Op op) { return info_of(op).operands; }
inline OpKind kind_of(Op op) { return info_of(op).kind; }

inline bool is_memory(Op op) { return kind_of(op) == OpKind::memory; }
inline bool is_atomic(Op op) { return kind_of(op) == OpKind::atomic; }
inline bool is_comparison(Op op) { return kind_of(op) == OpKind::comparison; }
inline bool is_math(Op op) { return kind_of(op) == OpKind::math; }
inline bool is_control(Op op) { return kind_of(op) == OpKind::control; }
/// A load, a store or an atomic operation.
inline bool is_access(Op op) { return kind_of(op) == OpKind::access || is_atomic(op); }

inline bool has_flag(Op op, OpInfo::Flag flag) { return (info_of(op).flags & flag) != 0; }
inline bool has_effect(Op op) { return has_flag(op, OpInfo::has_effect); }
inline bool opens_block(Op op) { return has_flag(op, OpInfo::opens_block); }
inline bool closes_block(Op op) { return has_flag(op, OpInfo::closes_block); }

}  // namespace weft::ir
