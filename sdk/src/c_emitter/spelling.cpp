#include "spelling.hpp"

#include <bit>
#include <charconv>
#include <cmath>
#include <optional>

#include "weft/error.hpp"

namespace weft::sdk {
namespace {

using ir::Op;
using ir::Type;

template <class... Arguments>
std::string digits(Arguments... arguments) {
  char text[40];
  return {text, std::to_chars(text, text + sizeof(text), arguments...).ptr};
}

// No value for the numbers whose literals compilers lack, flush or refuse.
template <class Float>
std::optional<std::string> float_literal(Float number, const char* suffix) {
  if (!std::isnormal(number) && std::fpclassify(number) != FP_ZERO) return {};
  const std::string sign = std::signbit(number) ? "-" : "";
  const Float size = std::fabs(number);
  if (size < 1 << 24 && size == std::trunc(size)) {
    return sign + digits(static_cast<int>(size)) + ".0" + suffix;
  }
  return sign + "0x" + digits(size, std::chars_format::hex) + suffix + " /* " + digits(number) +
         " */";
}

}  // namespace

std::string Spelling::type(Type type) const {
  constexpr const char* opencl[] = {"void", "bool", "char", "uchar", "short", "ushort",
                                    "int",  "uint", "long", "ulong", "float", "double"};
  constexpr const char* cuda[] = {
      "void", "bool",     "signed char", "unsigned char",      "short", "unsigned short",
      "int",  "unsigned", "long long",   "unsigned long long", "float", "double"};
  return (is_opencl() ? opencl : cuda)[static_cast<int>(type)];
}

std::string Spelling::stored_type(Type type) const { return this->type(stored(type)); }

std::string Spelling::address_space(Op memory) const {
  if (!is_opencl() || memory == Op::local) return "";
  return memory == Op::buffer ? "__global " : "__local ";
}

std::string Spelling::integer(Type type, std::uint64_t bits) const {
  const std::uint32_t width = 8 * ir::size_of(type);
  std::string suffix = width >= 32 && !ir::is_signed(type) ? "U" : "";
  if (width == 64) suffix += is_opencl() ? "L" : "LL";
  if (!ir::is_signed(type)) return digits(bits) + suffix;
  const auto number = static_cast<std::int64_t>(bits << (64 - width)) >> (64 - width);
  // C has no negative literals, and the least number's magnitude does not fit its type.
  if (bits == std::uint64_t{1} << (width - 1)) return '(' + digits(number + 1) + suffix + " - 1)";
  return digits(number) + suffix;
}

std::string Spelling::constant(Type type, std::uint64_t bits) const {
  if (type == Type::boolean) return bits != 0 ? "true" : "false";
  if (ir::is_integer(type)) return integer(type, bits);
  const auto literal =
      type == Type::f64
          ? float_literal(std::bit_cast<double>(bits), "")
          : float_literal(std::bit_cast<float>(static_cast<std::uint32_t>(bits)), "f");
  if (literal) return *literal;
  const char* suffix = type == Type::f32 ? "U" : is_opencl() ? "UL" : "ULL";
  return bit_cast(type, bits_type(type), "0x" + digits(bits, 16) + suffix);
}

std::string Spelling::cast(Type to, const std::string& value) const {
  return to == Type::boolean ? '(' + value + " != 0)" : '(' + type(to) + ')' + value;
}

std::string Spelling::bit_cast(Type to, Type from, const std::string& value) const {
  if (to == from) return value;
  if (is_opencl()) return "as_" + type(to) + '(' + value + ')';
  const auto convert = [&](Type wanted, Type given, const std::string& integer) {
    return wanted == given ? integer : cast(wanted, integer);
  };
  if (to == Type::f32) return "__uint_as_float(" + convert(Type::u32, from, value) + ')';
  if (to == Type::f64) return "__longlong_as_double(" + convert(Type::i64, from, value) + ')';
  if (from == Type::f32) return convert(to, Type::u32, "__float_as_uint(" + value + ')');
  if (from == Type::f64) return convert(to, Type::i64, "__double_as_longlong(" + value + ')');
  return cast(to, value);
}

std::string Spelling::geometry(Op op, std::uint64_t dimension) const {
  const auto read = [&](const std::string& opencl, const std::string& cuda) {
    return cast(Type::i32, is_opencl() ? opencl + '(' + digits(dimension) + ')'
                                       : cuda + '.' + "xyz"[dimension]);
  };
  switch (op) {
    case Op::group_index: return read("get_group_id", "blockIdx");
    case Op::group_count: return read("get_num_groups", "gridDim");
    case Op::item_index: return read("get_local_id", "threadIdx");
    case Op::group_size: return read("get_local_size", "blockDim");
    default: ir::refuse_operation(op, "the C emitter's geometry");
  }
}

std::string Spelling::count_bits(Op op, Type type, const std::string& value) const {
  const bool ones = op == Op::popcount;
  if (is_opencl()) return (ones ? "popcount(" : "clz(") + value + ')';
  const std::string name = ones ? "__popc" : "__clz";
  return cast(type, name + (ir::size_of(type) == 8 ? "ll(" : "(") + value + ')');
}

std::string Spelling::math_function(Op op, Type type) const {
  return std::string(ir::name_of(op)) + (type == Type::f32 && !is_opencl() ? "f" : "");
}

std::string Spelling::shuffle(const std::string& value, const std::string& lane) const {
  if (is_opencl()) {
    throw Error(ErrorCode::unsupported,
                "OpenCL C 1.2 has no shuffle: the device must report a sub-group width of 1");
  }
  return (dialect_ == Dialect::cuda ? "__shfl_sync(0xffffffffU, " : "__shfl(") + value + ", " +
         lane + ')';
}

std::string Spelling::barrier() const {
  return is_opencl() ? "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)" : "__syncthreads()";
}

}  // namespace weft::sdk
