#include "kernel/counted_loops.hpp"

#include <cstring>
#include <span>

#include "kernel/rewriter.hpp"

namespace weft::detail {
namespace {

bool grows_evenly(std::span<const std::uint64_t> bits, std::uint64_t mask) {
  for (std::size_t pass = 2; pass < bits.size(); ++pass) {
    if (((bits[0] + pass * (bits[1] - bits[0]) - bits[pass]) & mask) != 0) return false;
  }
  return true;
}

ir::Id value_in_pass(Rewriter& out, ir::Type type, std::span<const std::uint64_t> bits, ir::Id pass,
                     std::vector<Table>& tables) {
  using ir::Op;
  const std::uint32_t size = ir::size_of(type);
  const std::uint64_t mask = size == 8 ? ~std::uint64_t{0} : UINT32_MAX;
  if (ir::is_integer(type) && size >= 4 && grows_evenly(bits, mask)) {
    // In 64 bits, and with the step's sign, nothing overflows that the constants did not.
    const auto widened = [&](std::uint64_t x) {
      return size == 8 ? x : static_cast<std::uint64_t>(static_cast<std::int32_t>(x));
    };
    const auto constant = [&](std::uint64_t x) {
      return out.emit({Op::constant, ir::Type::u64, {}, widened(x)});
    };
    const ir::Id count = out.emit({Op::cast, ir::Type::u64, {pass}});
    const ir::Id growth =
        out.emit({Op::multiply, ir::Type::u64, {count, constant(bits[1] - bits[0])}});
    const ir::Id sum = out.emit({Op::add, ir::Type::u64, {growth, constant(bits[0])}});
    return type == ir::Type::u64 ? sum : out.emit({Op::cast, type, {sum}});
  }
  std::string bytes(bits.size() * size, 0);
  for (std::size_t k = 0; k < bits.size(); ++k) std::memcpy(&bytes[k * size], &bits[k], size);
  tables.push_back({type, size, std::move(bytes)});
  const auto number = static_cast<ir::Id>(tables.size());
  const ir::Id table = out.emit({Op::buffer, type, {number}, ir::memory_shape(0, size)});
  return out.emit({Op::load, type, {table, pass}});
}

}  // namespace

void lower_counted_loops(RawTrace& trace, std::vector<Table>& tables) {
  if (trace.by_pass.empty()) return;
  Rewriter out(trace.code.size());
  std::vector<ir::Id> new_position;
  for (ir::Id id = 0; id < trace.code.size(); ++id) {
    new_position.push_back(out.position());
    const ir::Instruction& in = trace.code[id];
    std::vector<std::uint64_t> bits = std::move(trace.by_pass[id]);
    if (bits.empty()) {
      out.copy(id, in);
      continue;
    }
    std::uint64_t passes = 1;
    ir::Id pass = 0;
    for (const BodyRange& body : trace.bodies) {
      if (body.kind != trace::Body::counted || id < body.begin || id >= body.end) continue;
      passes *= body.passes;
      pass = out.new_id[body.pass];
    }
    bits.resize(passes, in.immediate);
    out.new_id[id] = value_in_pass(out, in.type, bits, pass, tables);
  }
  new_position.push_back(out.position());
  for (Exit& exit : trace.exits) exit = {new_position[exit.mark], new_position[exit.target]};
  trace.code = std::move(out.code);
  trace.bodies.clear();
}

}  // namespace weft::detail
