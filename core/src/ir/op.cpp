// The table of the operations. Which version of the IR has each is in versions.hpp.

#include "weft/ir/op.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "weft/error.hpp"

namespace weft::ir {
namespace {

// A switch, so that the compiler names an operation that has no row.
constexpr OpInfo row_of(Op op) {
  using enum OpInfo::Flag;
  // clang-format off
#define WEFT_ROW(name, kind, operands, result, cost, flags) \
  case Op::name: return {#name, OpKind::kind, operands, Result::result, cost, flags}
  switch (op) {
    //       name         kind     operands  result         cost  flags
    WEFT_ROW(scalar,      leaf,       0, any,                  0, 0);
    WEFT_ROW(buffer,      memory,     0, element,              0, 0);
    WEFT_ROW(shared,      memory,     0, element,              0, 0);
    WEFT_ROW(local,       memory,     0, element,              0, 0);
    WEFT_ROW(constant,    leaf,       0, any,                  0, 0);
    WEFT_ROW(group_index, geometry,   0, i32,                  0, 0);
    WEFT_ROW(group_count, geometry,   0, i32,                  0, 0);
    WEFT_ROW(item_index,  geometry,   0, i32,                  0, 0);
    WEFT_ROW(group_size,  geometry,   0, i32,                  0, 0);
    WEFT_ROW(variable,    variable,   1, any,                  0, 0);
    WEFT_ROW(get,         variable,   1, any,                  0, 0);
    WEFT_ROW(set,         variable,   2, none,                 0, has_effect);
    WEFT_ROW(load,        access,     2, any,                  2, 0);
    WEFT_ROW(store,       access,     3, none,                 2, has_effect);
    WEFT_ROW(atomic_add,  atomic,     3, number,             100, has_effect);
    WEFT_ROW(atomic_min,  atomic,     3, number,             100, has_effect);
    WEFT_ROW(atomic_max,  atomic,     3, number,             100, has_effect);
    WEFT_ROW(atomic_cas,  atomic,     4, number,             100, has_effect);
    WEFT_ROW(if_then,     control,    1, none,                 0, opens_block);
    WEFT_ROW(otherwise,   control,    0, none,                 0, closes_block | opens_block);
    WEFT_ROW(loop,        control,    0, none,                 0, opens_block);
    WEFT_ROW(exit_unless, control,    1, none,                 0, 0);
    WEFT_ROW(end,         control,    0, none,                 0, closes_block);
    WEFT_ROW(barrier,     group,      0, none,                 0, has_effect);
    WEFT_ROW(shuffle,     group,      2, number,               0, 0);
    WEFT_ROW(print_part,  print,      1, none,                 0, has_effect);
    WEFT_ROW(print,       print,      0, none,                 0, has_effect);
    WEFT_ROW(cast,        cast,       1, any,                  0, 0);
    WEFT_ROW(bit_cast,    arithmetic, 1, number,               0, 0);
    WEFT_ROW(select,      arithmetic, 3, any,                  0, 0);
    WEFT_ROW(negate,      arithmetic, 1, number,               0, 0);
    WEFT_ROW(add,         arithmetic, 2, number,               0, 0);
    WEFT_ROW(subtract,    arithmetic, 2, number,               0, 0);
    WEFT_ROW(multiply,    arithmetic, 2, number,               0, 0);
    WEFT_ROW(divide,      arithmetic, 2, number,              20, 0);
    WEFT_ROW(equal,       comparison, 2, boolean,              0, 0);
    WEFT_ROW(not_equal,   comparison, 2, boolean,              0, 0);
    WEFT_ROW(less,        comparison, 2, boolean,              0, 0);
    WEFT_ROW(less_equal,  comparison, 2, boolean,              0, 0);
    WEFT_ROW(bit_not,     arithmetic, 1, integer_or_boolean,   0, 0);
    WEFT_ROW(bit_and,     arithmetic, 2, integer_or_boolean,   0, 0);
    WEFT_ROW(bit_or,      arithmetic, 2, integer_or_boolean,   0, 0);
    WEFT_ROW(bit_xor,     arithmetic, 2, integer_or_boolean,   0, 0);
    WEFT_ROW(modulo,      arithmetic, 2, integer,             20, 0);
    WEFT_ROW(shift_left,  arithmetic, 2, integer,              0, 0);
    WEFT_ROW(shift_right, arithmetic, 2, integer,              0, 0);
    WEFT_ROW(popcount,    arithmetic, 1, integer,              0, 0);
    WEFT_ROW(countl_zero, arithmetic, 1, integer,              0, 0);
    WEFT_ROW(fabs,        math,       1, floating,             1, is_exact);
    WEFT_ROW(sqrt,        math,       1, floating,           100, 0);
    WEFT_ROW(cbrt,        math,       1, floating,           100, 0);
    WEFT_ROW(exp,         math,       1, floating,           100, 0);
    WEFT_ROW(exp2,        math,       1, floating,           100, 0);
    WEFT_ROW(expm1,       math,       1, floating,           100, 0);
    WEFT_ROW(log,         math,       1, floating,           100, 0);
    WEFT_ROW(log2,        math,       1, floating,           100, 0);
    WEFT_ROW(log10,       math,       1, floating,           100, 0);
    WEFT_ROW(log1p,       math,       1, floating,           100, 0);
    WEFT_ROW(sin,         math,       1, floating,           100, is_periodic);
    WEFT_ROW(cos,         math,       1, floating,           100, is_periodic);
    WEFT_ROW(tan,         math,       1, floating,           100, is_periodic);
    WEFT_ROW(asin,        math,       1, floating,           100, 0);
    WEFT_ROW(acos,        math,       1, floating,           100, 0);
    WEFT_ROW(atan,        math,       1, floating,           100, 0);
    WEFT_ROW(sinh,        math,       1, floating,           100, 0);
    WEFT_ROW(cosh,        math,       1, floating,           100, 0);
    WEFT_ROW(tanh,        math,       1, floating,           100, 0);
    WEFT_ROW(asinh,       math,       1, floating,           100, 0);
    WEFT_ROW(acosh,       math,       1, floating,           100, 0);
    WEFT_ROW(atanh,       math,       1, floating,           100, 0);
    WEFT_ROW(erf,         math,       1, floating,           100, 0);
    WEFT_ROW(erfc,        math,       1, floating,           100, 0);
    WEFT_ROW(tgamma,      math,       1, floating,           100, 0);
    WEFT_ROW(lgamma,      math,       1, floating,           100, 0);
    WEFT_ROW(floor,       math,       1, floating,           100, is_exact);
    WEFT_ROW(ceil,        math,       1, floating,           100, is_exact);
    WEFT_ROW(trunc,       math,       1, floating,           100, is_exact);
    WEFT_ROW(round,       math,       1, floating,           100, is_exact);
    WEFT_ROW(rint,        math,       1, floating,           100, is_exact);
    WEFT_ROW(pow,         math,       2, floating,           100, 0);
    WEFT_ROW(atan2,       math,       2, floating,           100, 0);
    WEFT_ROW(hypot,       math,       2, floating,           100, 0);
    WEFT_ROW(fmod,        math,       2, floating,           100, is_exact | is_periodic);
    WEFT_ROW(remainder,   math,       2, floating,           100, is_exact | is_periodic);
    WEFT_ROW(fmin,        math,       2, floating,           100, is_exact);
    WEFT_ROW(fmax,        math,       2, floating,           100, is_exact);
    WEFT_ROW(fdim,        math,       2, floating,           100, is_exact);
    WEFT_ROW(copysign,    math,       2, floating,           100, is_exact);
    WEFT_ROW(nextafter,   math,       2, floating,           100, is_exact);
    WEFT_ROW(fma,         math,       3, floating,           100, is_exact);
    WEFT_ROW(ldexp,       math,       2, floating,           100, is_exact);
  }
  // clang-format on
#undef WEFT_ROW
  return {};
}

constexpr auto op_table = [] {
  std::array<OpInfo, op_count> rows;
  for (int number = 0; number < op_count; ++number) rows[number] = row_of(static_cast<Op>(number));
  return rows;
}();

static_assert(std::ranges::all_of(op_table, [](const OpInfo& row) { return row.name != nullptr; }),
              "an operation has no row");
static_assert(row_of(static_cast<Op>(op_count)).name == nullptr, "op_count is out of date");

}  // namespace

const OpInfo& info_of(Op op) { return op_table[static_cast<int>(op)]; }

bool may_give(Op op, Type type) {
  const bool is_number = size_of(type) >= 4;
  switch (info_of(op).result) {
    case Result::none: return type == Type::none;
    case Result::element: return true;
    case Result::any: return type != Type::none;
    case Result::boolean: return type == Type::boolean;
    case Result::i32: return type == Type::i32;
    case Result::number: return is_number;
    case Result::integer: return is_number && is_integer(type);
    case Result::integer_or_boolean:
      return (is_number && is_integer(type)) || type == Type::boolean;
    case Result::floating: return is_float(type);
  }
  return false;
}

void refuse_operation(Op op, const char* where) {
  throw Error(ErrorCode::unsupported, std::string(where) + " lacks the operation '" + name_of(op) +
                                          "' (this is a fault in Weft: please report it)");
}

}  // namespace weft::ir
