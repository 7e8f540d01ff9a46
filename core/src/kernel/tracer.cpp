#include "kernel/tracer.hpp"

#include <algorithm>

#include "weft/error.hpp"

namespace weft::detail {
namespace {

using ir::Op;
using ir::Type;

// An operation takes about ten raw instructions, of which `simplify` leaves one.
constexpr std::size_t max_raw_instructions = 20 * ir::max_instructions;

// Each pass of a counted loop is followed once, at some 100 ns, and may take a place in a table.
constexpr std::uint64_t most_counted_passes = std::uint64_t{1} << 24;

// A larger table that stands where it stood is not compared again.
constexpr std::size_t compared_table_bytes = 1024;

[[noreturn]] void refuse_early_exit() {
  trace::refuse(
      "`break` or `return` leaves a weft::range loop under a plain condition or none, which a "
      "device cannot follow: write `if (weft::when(condition)) break;`");
}

}  // namespace

void refuse_long_kernel() {
  throw Error(ErrorCode::invalid_kernel,
              "the kernel has more than " + std::to_string(ir::max_instructions) +
                  " operations, since plain loops are unrolled: use weft::range, and where it has "
                  "over 16 million passes, or they differ in more than numbers, a Weft value "
                  "as a bound, as in weft::range(weft::var(i, 0), 100000)");
}

Tracer::Tracer(std::span<const Slot> slots, const TraceShape& shape, Literals& literals,
               const TracePlan& plan)
    : shape_(shape),
      retracer_(plan.retracer),
      plan_(plan),
      literals_(literals),
      slot_count_(static_cast<ir::Id>(slots.size())) {
  for (const Slot& slot : slots) {
    emit({slot.is_array() ? Op::buffer : Op::scalar,
          slot.type,
          {},
          ir::memory_shape(0, slot.element_bytes)});
  }
  for (std::size_t k = 0; k < grid_parameters; ++k) emit({Op::scalar, Type::i64});
  trace_.parameters = position();
  current_ = this;
}

Tracer::~Tracer() { current_ = nullptr; }

RawTrace Tracer::finish() {
  if (!open_.empty()) refuse_early_exit();
  return std::move(trace_);
}

ir::Id Tracer::emit(const ir::Instruction& in) {
  if (retracer_ != nullptr) return retracer_->follow(in.op, in.type, in.operands, in.immediate);
  if (position() >= max_raw_instructions) refuse_long_kernel();
  for (int k = 0; k < ir::operand_count(in.op); ++k) {
    if (in.operands[k] >= position() || !visible_[in.operands[k]]) {
      trace::refuse(
          "a value made inside weft::when, a loop or a phase is used after it: assign it to a "
          "weft::var declared outside");
    }
  }
  if (in.op == Op::set && trace_.code[in.operands[0]].immediate == counter_mark) {
    trace::refuse(
        "the kernel assigns to the variable of a weft::range, which does not move the loop on: "
        "copy it with weft::var, or give the range a step, or use weft::while_loop");
  }
  if (shape_.in_phases) check_phase_rules(in);
  track_blocks(in);
  trace_.code.push_back(in);
  visible_.push_back(true);
  if (in.op == Op::variable && section_ == trace::Section::per_item) {
    trace_.code.back().immediate = per_item_mark;
  }
  return position() - 1;
}

void Tracer::track_blocks(const ir::Instruction& in) {
  if (in.op == Op::if_then || in.op == Op::loop) blocks_.push_back(position());
  if (in.op != Op::end) return;
  last_closed_ = blocks_.back();
  blocks_.pop_back();
  std::fill(visible_.begin() + last_closed_, visible_.end(), false);
}

bool Tracer::reopen_as_otherwise(ir::Id condition) {
  const ir::Instruction& closed = trace_.code[last_closed_];
  if (trace_.code.back().op != Op::end || closed.op != Op::if_then ||
      closed.operands[0] != condition) {
    return false;
  }
  trace_.code.back().op = Op::otherwise;
  blocks_.push_back(position() - 1);
  return true;
}

void Tracer::otherwise(ir::Id condition) {
  if (retracer_ != nullptr ? retracer_->take_otherwise() : reopen_as_otherwise(condition)) return;
  emit({Op::if_then, Type::none, {emit({Op::bit_not, Type::boolean, {condition}})}});
}

bool Tracer::takes_exit(ir::Id condition) {
  const ir::Id mark = emit({Op::exit_unless, Type::none, {condition}, exit_mark});
  if (retracer_ != nullptr) return retracer_->take_exit();
  trace_.exits.push_back({mark});
  return mark == plan_.taken_exit;
}

void Tracer::mark_counter(ir::Id variable) {
  if (retracer_ == nullptr) trace_.code[variable].immediate = counter_mark;
}

void Tracer::abandon_body(int body) {
  if (!counted_.empty() && counted_.back().body == body) counted_.pop_back();
  if (retracer_ != nullptr) return retracer_->abandon_body(body);
  if (plan_.taken_exit != position() - 1 || std::cmp_not_equal(body, open_.size())) return;
  open_.pop_back();
  blocks_.pop_back();
}

int Tracer::open_counted(std::uint64_t passes) {
  const std::uint64_t outer = counted_.empty() ? 1 : counted_.back().passes;
  if (plan_.met_counted_loop == nullptr) return 0;
  if (passes > most_counted_passes / outer) refuse_long_kernel();
  *plan_.met_counted_loop = true;
  const ir::Id counter = emit({Op::variable, Type::i64, {emit({Op::constant, Type::i64})}});
  const ir::Id count = emit({Op::constant, Type::i64, {}, passes});
  emit({Op::loop});
  ir::Id pass = emit({Op::get, Type::i64, {counter}});
  emit({Op::exit_unless, Type::none, {emit({Op::less, Type::boolean, {pass, count}})}});
  if (!counted_.empty()) {
    pass = emit({Op::add,
                 Type::i64,
                 {emit({Op::multiply, Type::i64, {counted_.back().pass, count}}), pass}});
  }
  counted_.push_back({open_body(trace::Body::counted, passes), counter, pass, outer * passes});
  if (retracer_ == nullptr) trace_.bodies.back().pass = pass;
  return counted_.back().body;
}

bool Tracer::run_counted(int body) {
  if (run_body(body)) return true;
  const ir::Id counter = counted_.back().counter;
  counted_.pop_back();
  const ir::Id now = emit({Op::get, Type::i64, {counter}});
  const ir::Id next = emit({Op::add, Type::i64, {now, emit({Op::constant, Type::i64, {}, 1})}});
  emit({Op::set, Type::none, {counter, next}});
  emit({Op::end});
  return false;
}

int Tracer::open_body(trace::Body kind, std::uint64_t passes) {
  if (retracer_ != nullptr) return retracer_->open_body(kind, passes);
  open_.push_back({trace_.bodies.size()});
  trace_.bodies.push_back({position(), position(), kind, author_, 0, passes});
  return static_cast<int>(open_.size());
}

bool Tracer::run_body(int body) {
  if (retracer_ != nullptr) return retracer_->run_body(body);
  // A loop that was left early is still open, above this body.
  if (static_cast<std::size_t>(body) != open_.size()) refuse_early_exit();
  if (!std::exchange(open_.back().has_run, true)) return true;
  BodyRange& range = trace_.bodies[open_.back().number];
  range.end = position();
  range.next_body = trace_.bodies.size();
  open_.pop_back();
  return false;
}

bool Tracer::in_phase() const { return section_ && *section_ <= trace::Section::single; }

void Tracer::check_phase_rules(const ir::Instruction& in) {
  if ((!ir::has_effect(in.op) && in.op != Op::load) || in.op == Op::barrier) return;
  const ir::Instruction& target = trace_.code[in.operands[0]];
  const bool is_private = target.op == Op::variable || target.op == Op::local;
  if (in.op == Op::load) {
    const bool is_scratch =
        target.op == Op::shared && target.operands[0] == collective_scratch_mark;
    trace_.group_loads = trace_.group_loads || (!in_phase() && !is_private && !is_scratch);
    return;
  }
  if (section_ == trace::Section::collective) return;
  if (!in_phase() && !is_private) {
    trace::refuse(
        "a group's own code stores or prints, and on a device every item would: move it into "
        "group.single or group.for_items");
  } else if (in_phase() && is_private && in.operands[0] < section_begin_ &&
             target.immediate != per_item_mark) {
    trace::refuse(
        "a phase changes a variable of the group, of which each item on a device has a copy: use "
        "weft::per_item and group.reduce, or weft::shared");
  }
}

void Tracer::open_section(trace::Section section) {
  if (section_) {
    trace::refuse(
        "a phase, a collective, weft::shared or weft::per_item stands inside a phase: they belong "
        "to the group's own code");
  }
  if (section <= trace::Section::single) {
    emit({Op::barrier, Type::none, {}, phase_entry_mark});
    ir::Id runs = trace::inside();
    if (section == trace::Section::single) {
      runs = emit({Op::equal, Type::boolean, {trace::lane(), emit({Op::constant, Type::i64})}});
    }
    if (section != trace::Section::all_items) emit({Op::if_then, Type::none, {runs}});
  }
  section_ = section;
  section_begin_ = position();
}

void Tracer::close_section() {
  if (in_phase()) {
    if (section_ != trace::Section::all_items) emit({Op::end});
    emit({Op::barrier});
  }
  section_.reset();
}

std::uint64_t Tracer::intern(std::string text) {
  std::vector<std::string>& strings = literals_.strings;
  const auto found = std::ranges::find(strings, text);
  if (found != strings.end()) return found - strings.begin();
  strings.push_back(std::move(text));
  return strings.size() - 1;
}

ir::Id Tracer::intern(Type type, std::uint32_t element_bytes, std::string_view bytes) {
  std::vector<Table>& tables = literals_.tables;
  const bool trusts_place = retracer_ != nullptr && bytes.size() > compared_table_bytes;
  const auto is_like = [&](const Table& table) {
    return table.type == type && table.element_bytes == element_bytes &&
           table.bytes.size() == bytes.size();
  };
  const auto count_at_place = std::ranges::count(tables, bytes.data(), &Table::source);
  const auto found = std::ranges::find_if(tables, [&](const Table& table) {
    return is_like(table) &&
           ((trusts_place && count_at_place == 1 && table.source == bytes.data()) ||
            table.bytes == bytes);
  });
  const auto number = static_cast<ir::Id>(found - tables.begin());
  const char* const origin = bytes.data();
  if (found == tables.end()) tables.push_back({type, element_bytes, std::string(bytes), origin});
  return number;
}

ir::Id Tracer::grid_parameter(GridParameter what, int dimension) const {
  return slot_count_ + 3 * static_cast<ir::Id>(what) + dimension;
}

}  // namespace weft::detail
