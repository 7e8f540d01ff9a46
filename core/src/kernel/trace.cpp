// The functions that the language's headers call, in terms of the thread's Tracer.

#include "weft/kernel/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "ir/bits.hpp"
#include "kernel/print.hpp"
#include "kernel/tracer.hpp"
#include "weft/error.hpp"

namespace weft::detail::trace {
namespace {

using ir::Op;
using ir::Type;

// Natively a local array lies on a thread's stack, and on a GPU every item has one.
constexpr std::int64_t max_local_bytes = std::int64_t{64} * 1024;

Id index_constant(std::int64_t value) { return constant(Type::i64, &value); }

Id builtin(Op op, int dimension) {
  const auto fastest_first =
      static_cast<std::uint64_t>(Tracer::current().shape().rank - 1 - dimension);
  return emit(Op::cast, Type::i64, {emit(op, Type::i32, {}, fastest_first)});
}

Id multiply_add(Id a, Id b, Id c) {
  return emit(Op::add, Type::i64, {emit(Op::multiply, Type::i64, {a, b}), c});
}

bool may_fault(const std::vector<ir::Instruction>& code, const ir::Instruction& in) {
  const ir::Instruction& divisor = code[in.operands[1]];
  const bool divides = (in.op == Op::divide || in.op == Op::modulo) && ir::is_integer(in.type);
  return in.op == Op::load || (divides && (divisor.op != Op::constant || divisor.immediate == 0));
}

// Operand 0 of an effect is the variable or the memory that it changes.
bool changes_earlier(const ir::Instruction& in, Id position) {
  return ir::has_effect(in.op) && in.operands[0] < position;
}

}  // namespace

void refuse(const char* reason) { throw Error(ErrorCode::invalid_kernel, reason); }

Id emit(Op op, Type type, std::initializer_list<Id> operands, std::uint64_t immediate) {
  Tracer& tracer = Tracer::current();
  // A value that refers to an element is named by a load.
  if ((op == Op::get || op == Op::set) && tracer.at(*operands.begin()).op == Op::load) {
    const ir::Instruction element = tracer.at(*operands.begin());
    const Id stored = op == Op::set ? operands.begin()[1] : 0;
    return tracer.emit({op == Op::get ? Op::load : Op::store,
                        type,
                        {element.operands[0], element.operands[1], stored},
                        element.immediate});
  }
  if (Retracer* retracer = tracer.retracer())
    return retracer->follow(op, type, operands, immediate);
  ir::Instruction in{op, type, {}, immediate};
  std::ranges::copy(operands, in.operands.begin());
  return tracer.emit(in);
}

Id constant(Type type, const void* value) {
  return emit(Op::constant, type, {}, read_bits(value, ir::size_of(type)));
}

Id array(Op op, Type type, std::int64_t count, std::uint32_t element_bytes) {
  if (op == Op::local && count > max_local_bytes / element_bytes) {
    throw Error(
        ErrorCode::invalid_kernel,
        fmt::format(
            "a weft::local array may take {} bytes at most: pass a weft::Array as workspace",
            max_local_bytes));
  }
  const auto elements = static_cast<std::uint32_t>(std::min<std::int64_t>(count, UINT32_MAX));
  return emit(op, type, {}, ir::memory_shape(elements, element_bytes));
}

Id table(Type type, const void* elements, std::int64_t count, std::uint32_t element_bytes) {
  const std::string_view bytes(static_cast<const char*>(elements), count * element_bytes);
  const Id number = Tracer::current().intern(type, element_bytes, bytes);
  return emit(Op::buffer, type, {number + 1}, ir::memory_shape(0, element_bytes));
}

void* keep(std::size_t bytes, std::size_t alignment) {
  return Tracer::current().keep(bytes, alignment);
}

Id update(Op op, Id element, std::initializer_list<Id> operands) {
  Tracer& tracer = Tracer::current();
  ir::Instruction in = tracer.at(element);
  if (in.op != Op::load || tracer.at(in.operands[0]).op == Op::local) {
    refuse(
        "an atomic operation needs an element of an array or of shared memory, but this is the "
        "item's own variable: pass x[i] itself, not a copy");
  }
  in.op = op;
  std::ranges::copy(operands, in.operands.begin() + 2);
  return tracer.emit(in);
}

void mark_counter(Id variable) { Tracer::current().mark_counter(variable); }
bool takes_exit(Id condition) { return Tracer::current().takes_exit(condition); }

Id scratch(Type type, std::uint32_t element_bytes) {
  return emit(Op::shared, type, {collective_scratch_mark},
              ir::memory_shape(group_items(), element_bytes));
}

void otherwise(Id condition) { Tracer::current().otherwise(condition); }

void print(const char* format, std::initializer_list<Id> values) {
  Tracer& tracer = Tracer::current();
  const std::vector<std::string_view> texts = split_format(format);
  if (texts.size() != values.size() + 1) refuse("weft::print needs one {} for each value");
  auto text = texts.begin();
  for (const Id value : values) {
    emit(Op::print_part, Type::none, {value}, tracer.intern(std::string(*text++)));
  }
  emit(Op::print, Type::none, {}, tracer.intern(std::string(*text)));
}

Id position() { return Tracer::current().position(); }

void require_harmless_since(Id position) {
  const std::vector<ir::Instruction>& code = Tracer::current().code();
  for (const ir::Instruction& in : std::span(code).subspan(position)) {
    if (may_fault(code, in) || changes_earlier(in, position)) {
      refuse(
          "the right side of && or ||, or the condition of else_when, reads an array, divides "
          "integers or changes something, but it is always evaluated: make it a lambda, as in `i < "
          "n && [&] { return x[i] > 0; }`, or "
          "write & or | where both sides are safe");
    }
  }
}

void require_harmless_value(Id value) {
  if (Tracer::current().retracer() != nullptr) return;
  const std::vector<ir::Instruction>& code = Tracer::current().code();
  std::vector<bool> needed(value + 1);
  needed[value] = true;
  for (Id id = value + 1; id-- > 0;) {
    const ir::Instruction& in = code[id];
    if (!needed[id]) continue;
    if (may_fault(code, in) || ir::is_atomic(in.op)) {
      refuse(
          "a plain condition decides && or ||, but the right side, which reads an array or divides "
          "integers, is evaluated all the same: test the plain condition with `if`, or write & or "
          "| "
          "where both sides are safe");
    }
    for (int k = 0; k < ir::operand_count(in.op); ++k) needed[in.operands[k]] = true;
  }
}

void require_no_change_since(Id position) {
  for (const ir::Instruction& in : std::span(Tracer::current().code()).subspan(position)) {
    if (changes_earlier(in, position)) {
      refuse("the operator of a collective changes something outside itself: only return a value");
    }
  }
}

int open_body(Body kind) { return Tracer::current().open_body(kind); }
bool run_body(int body) { return Tracer::current().run_body(body); }
void abandon_body(int body) noexcept {
  if (Tracer* tracer = Tracer::current_if_any()) tracer->abandon_body(body);
}
int open_counted(std::uint64_t passes) {
  Tracer* tracer = Tracer::current_if_any();
  return tracer != nullptr ? tracer->open_counted(passes) : 0;
}
bool run_counted(int body) { return Tracer::current().run_counted(body); }
Author set_author(Author author) { return Tracer::current().set_author(author); }
void open_section(Section section) { Tracer::current().open_section(section); }
void close_section() { Tracer::current().close_section(); }

Id geometry(Geometry what, int dimension) {
  const Tracer& tracer = Tracer::current();
  if (dimension < 0 || dimension >= tracer.shape().rank) {
    refuse("the kernel asks about a dimension that its launch does not have");
  }
  switch (what) {
    case Geometry::extent: return tracer.grid_parameter(GridParameter::extent, dimension);
    case Geometry::group_count: return tracer.grid_parameter(GridParameter::group_count, dimension);
    case Geometry::group_size: {
      const std::int64_t fixed = tracer.shape().group_size[dimension];
      return fixed != 0 ? index_constant(fixed) : builtin(Op::group_size, dimension);
    }
    case Geometry::group_index:
      // A launch above the device's limit on groups goes in several parts.
      return emit(Op::add, Type::i64,
                  {tracer.grid_parameter(GridParameter::first_group, dimension),
                   builtin(Op::group_index, dimension)});
    case Geometry::local_index: return builtin(Op::item_index, dimension);
    case Geometry::global_index: break;
  }
  const Id group = geometry(Geometry::group_index, dimension);
  const Id size = geometry(Geometry::group_size, dimension);
  return multiply_add(group, size, geometry(Geometry::local_index, dimension));
}

Id lane() {
  Id lane = geometry(Geometry::local_index, 0);
  for (int d = 1; d < Tracer::current().shape().rank; ++d) {
    const Id size = geometry(Geometry::group_size, d);
    lane = multiply_add(lane, size, geometry(Geometry::local_index, d));
  }
  return lane;
}

Id inside() {
  Id all = 0;
  for (int d = 0; d < Tracer::current().shape().rank; ++d) {
    const Id within = emit(Op::less, Type::boolean,
                           {geometry(Geometry::global_index, d), geometry(Geometry::extent, d)});
    all = d == 0 ? within : emit(Op::bit_and, Type::boolean, {all, within});
  }
  return all;
}

bool is_for_lanes() { return Tracer::current().shape().is_for_lanes; }

int group_items() {
  const Extents& size = Tracer::current().shape().group_size;
  return static_cast<int>(size[0] * size[1] * size[2]);
}

int group_width() {
  const TraceShape& shape = Tracer::current().shape();
  return static_cast<int>(shape.group_size[shape.rank - 1]);
}

int shuffle_width() {
  const int width = Tracer::current().shape().subgroup_width;
  return group_items() % width == 0 ? width : 1;
}

void require_lane_width(int width) {
  if (width == group_items()) return;
  if (width > 0 && std::has_single_bit(static_cast<unsigned>(width)) &&
      group_items() % width == 0) {
    return;
  }
  throw Error(
      ErrorCode::invalid_kernel,
      fmt::format("a run of {} lanes must be a power of 2 that divides the group's {} items", width,
                  group_items()));
}

}  // namespace weft::detail::trace
