#include "compiler/plan.hpp"

#include <algorithm>
#include <bit>

namespace weft::cpu::spmd {
namespace {

using ir::Op;

// As many lanes as a register has for the widest numbers that the items compute with.
int usual_lanes(const Program& program, const Shapes& of_group, Target target) {
  std::uint32_t bytes = 4;
  for (Id id = 0; id < program.code.size(); ++id) {
    const ir::Instruction& in = program[id];
    if (of_group[id].is_uniform()) continue;
    if (ir::is_float(in.type)) bytes = std::max(bytes, ir::size_of(in.type));
    if (ir::is_access(in.op)) bytes = std::max(bytes, ir::size_of(accessed_type(program, id)));
  }
  return target.vector_bits / 8 / static_cast<int>(bytes);
}

bool is_same_for_all_items(const Program& program, const Shapes& of_group, Region region) {
  const auto is_uniform = [&](Id id) { return of_group[id].is_uniform(); };
  for (Id id = region.begin; id < region.end; ++id) {
    if (!is_uniform(id) || !std::ranges::all_of(operands_of(program[id]), is_uniform) ||
        ir::kind_of(program[id].op) == ir::OpKind::print) {
      return false;
    }
  }
  return true;
}

// What decides a region's tile.
struct Survey {
  [[nodiscard]] bool wants_rows() const { return has_rows && rows_share_loads; }

  int operations = 0;  // On vectors.
  int calls = 0;
  int gathers = 0;
  std::int64_t local_bytes = 0;
  bool has_long_loop = false;
  bool has_divergent_loop = false;
  bool has_rows = false;
  bool rows_share_loads = false;
  int shared_loads = 0;  // Uniform ones too.
};

Survey survey_of(const Program& program, const Shapes& shapes, Region region) {
  Survey survey;
  for (Id id = region.begin; id < region.end; ++id) {
    const ir::Instruction& in = program[id];
    if (in.op == Op::loop && known_passes(program, id).value_or(INT64_MAX) > 32) {
      survey.has_long_loop = true;
      survey.has_divergent_loop |= shapes.is_divergent[id];
    }
    if (in.op == Op::local) survey.local_bytes += array_bytes(in);
    survey.has_rows |= in.op == Op::item_index && in.immediate == 1;
    survey.shared_loads += in.op == Op::load && !shapes[id].differs_by_row;
    if (shapes[id].is_linear() || ir::kind_of(in.op) == ir::OpKind::variable) continue;
    ++survey.operations;
    survey.calls += ir::is_math(in.op) && maths_form(in.op) != MathsForm::instruction;
    survey.gathers +=
        ir::is_atomic(in.op) || (ir::is_access(in.op) && !is_regular(program, shapes, id));
    survey.rows_share_loads |= in.op == Op::load && !shapes[id].differs_by_row;
  }
  return survey;
}

// Independent vectors side by side fill the waits of a chain of operations, better than the
// processor does from one tile to the next. They cost time to compile, and in a divergent loop they
// wait for the slowest lane.
int vectors_in_flight(const Survey& survey, Target target, int lanes) {
  // With AVX-512 loads are the bound, so more rows should share them.
  const int room = target.has_mask_registers() && survey.wants_rows() ? 1280 : 640;
  constexpr std::int64_t cached_bytes = 16 << 10;
  const int size = survey.operations + 20 * survey.calls + 8 * survey.gathers;
  int most = survey.wants_rows() ? 8 : 4;
  if (survey.has_divergent_loop) most = survey.calls > 0 ? 1 : 2;
  const auto fitting = static_cast<std::uint64_t>(
      std::min<std::int64_t>(room / std::max(size, 1),
                             cached_bytes / std::max<std::int64_t>(survey.local_bytes * lanes, 1)));
  return std::clamp(static_cast<int>(std::bit_floor(fitting)), 1, most);
}

int largest_divisor(int number, int limit) {
  int divisor = std::max(limit, 1);
  while (number % divisor != 0) --divisor;
  return divisor;
}

// A size of 0 is open.
Tile choose_tile(const Survey& survey, Target target, int lanes, int group_vectors,
                 int group_rows) {
  const int vectors = vectors_in_flight(survey, target, lanes);
  // What rows share stays in registers until the last has used it.
  const bool spills = 3 * survey.shared_loads > 2 * target.registers();
  const int most_rows = spills && !target.has_mask_registers() ? 2 : vectors;
  Tile tile{
      lanes, 1,
      largest_divisor(group_rows, survey.wants_rows() ? std::min({vectors, most_rows, 4}) : 1)};
  tile.columns = largest_divisor(group_vectors, vectors / tile.rows);
  if (group_rows != 0) {
    tile.rows = largest_divisor(group_rows, std::min(vectors / tile.columns, most_rows));
  }
  return tile;
}

}  // namespace

Plan::Plan(const ir::Kernel& kernel, Target for_target)
    : target(for_target),
      program(kernel),
      of_group(group_shapes(program)),
      lanes(usual_lanes(program, of_group, target)),
      launch_group_size(kernel.group_size) {
  const bool is_open = program.group_size[0] == 0;
  if (!is_open) {
    std::ranges::copy(program.group_size, group_size.begin());
    lanes = std::clamp(static_cast<int>(std::bit_ceil(program.group_size[0])), 2, lanes);
  }
  for (const Region region : program.regions) {
    const auto version = [&](Tile tile, bool may_assume) {
      Shapes shapes = region_shapes(program, of_group, region, tile, may_assume);
      Bundles bundles = find_bundles(program, shapes, region);
      return Version{tile, std::move(shapes), std::move(bundles)};
    };
    if (is_same_for_all_items(program, of_group, region)) {
      regions.push_back({region, true, version({lanes}, false)});
      continue;
    }
    const Survey survey = survey_of(program, version({lanes, 1, 2}, true).shapes, region);
    const bool sets_group = is_open && items() == 1;
    const Tile tile = choose_tile(survey, target, lanes, sets_group ? 0 : padded_width() / lanes,
                                  sets_group ? 0 : group_size[1]);
    if (sets_group) group_size = {tile.width(), tile.rows, 1};
    RegionPlan& planned = regions.emplace_back(RegionPlan{region, false, version(tile, true)});
    if (planned.usual.shapes.assumptions.empty()) continue;
    // It is seldom run, so it is kept short, but the ends of rows must not wait on one chain.
    planned.general = version({lanes, 1, survey.has_long_loop ? tile.rows : 1}, false);
  }
  if (is_open) std::ranges::copy(group_size, launch_group_size.begin());
}

const RegionPlan& Plan::region_of(Id id) const {
  return *std::ranges::upper_bound(regions, id, {},
                                   [](const RegionPlan& planned) { return planned.region.end; });
}

std::int64_t Plan::home_bytes(Id id) const {
  const ir::Instruction& in = program[id];
  if (in.op == Op::shared) return array_bytes(in);
  if (!program.outlives_region[id]) return 0;
  const std::int64_t bytes = in.op == Op::local ? array_bytes(in) : ir::size_of(in.type);
  return of_group[id].is_uniform() ? bytes : bytes * padded_items();
}

std::int64_t Plan::stack_bytes() const {
  std::int64_t bytes = 0;
  for (Id id = 0; id < program.code.size(); ++id) {
    bytes += home_bytes(id);
    if (program[id].op != Op::local || program.outlives_region[id]) continue;
    const RegionPlan& own = region_of(id);
    const int items = own.usual.tile.items() + (own.general ? own.general->tile.items() : 0);
    bytes += array_bytes(program[id]) * items;
  }
  return bytes;
}

std::optional<LoopBounds> bounds_of(const Program& program, Id loop) {
  Id exit = loop + 1;
  while (!ir::is_control(program[exit].op)) ++exit;
  if (program[exit].op != Op::exit_unless) return {};
  const ir::Instruction& test = program[program[exit].operands[0]];
  if (test.op != Op::less || program[test.operands[0]].op != Op::get) return {};
  const ir::Instruction& counter = program[program[test.operands[0]].operands[0]];
  return LoopBounds{counter.operands[0], test.operands[1]};
}

std::optional<std::int64_t> known_passes(const Program& program, Id loop) {
  const std::optional<LoopBounds> bounds = bounds_of(program, loop);
  if (!bounds) return {};
  const auto first = program.constant(bounds->first);
  const auto last = program.constant(bounds->last);
  if (!first || !last || *first < 0 || *last < *first) return {};
  return *last - *first;
}

MathsForm maths_form(Op op) {
  switch (op) {
    case Op::fmod:
    case Op::remainder:
    case Op::nextafter:
    case Op::ldexp:
    case Op::tgamma:
    case Op::lgamma: return MathsForm::call_for_each_lane;
    case Op::exp:
    case Op::log: return MathsForm::written_out;
    default: break;
  }
  const bool is_instruction = op == Op::sqrt || ir::has_flag(op, ir::OpInfo::is_exact);
  return is_instruction ? MathsForm::instruction : MathsForm::vector_call;
}

}  // namespace weft::cpu::spmd
