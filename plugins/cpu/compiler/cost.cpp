#include "compiler/cost.hpp"

#include <algorithm>

namespace weft::cpu::spmd {
namespace {

using ir::Op;

constexpr double least_gain = 1.25;
// What an item waits for memory at least, in either form.
constexpr double memory_cycles = 1.5;
constexpr double usual_passes = 32;
// Lanes wait for the slowest.
constexpr double divergent_loop_waste = 1.25;
constexpr double ragged_loop_waste = 2;

// Cycles of throughput: for one item in scalar code, and for one vector.
struct Cycles {
  double scalar;
  double vector;
};

// How often a block runs: for an item, and for a vector.
struct Runs {
  double scalar = 1;
  double vector = 1;
  bool is_ragged = false;  // In a loop that each item starts elsewhere, as over the rows of CSR.
};

Cycles access_cycles(const Program& program, const Version& version, Id id, const Runs& runs) {
  const ir::Instruction& in = program[id];
  const double lanes = version.tile.lanes;
  if (ir::is_atomic(in.op))
    return {20, is_summed_first(program, version.shapes, id) ? 30 : 22 * lanes};
  const double scalar = in.op == Op::load ? 0.5 : 1;
  if (is_regular(program, version.shapes, id)) return {scalar, 2 * scalar};
  if (is_likely_contiguous(program, version.shapes, id)) return {scalar, 4};
  const int bundle = version.bundles.number[id];
  const double sharing =
      bundle == Bundles::none ? 1 : double(version.bundles.all[bundle].members.size());
  // Scalar code streams through ragged rows, whereas lanes make a masked gather across them.
  const double for_a_lane = runs.is_ragged ? 8 : scalar + 1;
  return {scalar, 0.5 + lanes * for_a_lane / sharing};
}

Cycles maths_cycles(Op op, double lanes) {
  switch (maths_form(op)) {
    case MathsForm::call_for_each_lane: return {30, 34 * lanes};
    case MathsForm::vector_call: return {30, 45};
    case MathsForm::written_out: return {20, 16};
    case MathsForm::instruction: break;
  }
  if (op == Op::sqrt) return {7, 12};
  // Most of these are calls in the native form.
  return {op == Op::fabs || op == Op::fma ? 0.5 : 3, 1};
}

Cycles cycles_of(const Program& program, const Version& version, Id id, const Runs& runs) {
  const ir::Instruction& in = program[id];
  const double lanes = version.tile.lanes;
  if (in.op == Op::if_then || in.op == Op::exit_unless) {
    // Scalar code mispredicts.
    return version.shapes[in.operands[0]].is_uniform()
               ? Cycles{0.3, 0.3}
               : Cycles{in.op == Op::if_then ? 4. : 2., 1.5};
  }
  if (ir::is_access(in.op)) return access_cycles(program, version, id, runs);
  if (!is_pure(in.op) || in.op == Op::constant) return {0, 0};
  if (ir::is_math(in.op)) return maths_cycles(in.op, lanes);
  const bool divides = in.op == Op::divide || in.op == Op::modulo;
  if (ir::is_float(in.type)) return divides ? Cycles{4, 8} : Cycles{0.4, 0.5};
  // The arithmetic of indices mostly folds into addresses.
  if (version.shapes[id].is_linear()) return divides ? Cycles{5, 5} : Cycles{0.05, 0.05};
  if (!divides) return {0.3, in.op == Op::multiply ? 2 : 0.6};
  return program.constant(in.operands[1]) ? Cycles{2, 2 * lanes} : Cycles{7, 16};
}

// Natively g++ may move such a value into a branch, and then leave the loop scalar.
bool has_costly_side(const Program& program, const ir::Instruction& select) {
  return std::ranges::any_of(operands_of(select).subspan(1), [&](Id side) {
    const Op op = program[side].op;
    return program.uses[side] == 1 && is_pure(op) && op != Op::constant;
  });
}

bool is_plain_stream(const Program& program, const RegionPlan& work, int own_branches) {
  const Shapes& shapes = work.usual.shapes;
  int branches = 0;
  int loads = 0;
  int stores = 0;
  for (Id id = work.region.begin; id < work.region.end; ++id) {
    const ir::Instruction& in = program[id];
    branches += in.op == Op::if_then;
    loads += in.op == Op::load;
    stores += in.op == Op::store;
    if (in.op == Op::loop || in.op == Op::local || ir::is_atomic(in.op)) return false;
    if (ir::is_access(in.op) && !is_regular(program, shapes, id)) return false;
    // A store of a byte may change anything, as far as a C++ compiler knows.
    if (in.op == Op::store && ir::size_of(accessed_type(program, id)) == 1) return false;
    if (shapes[id].is_linear()) continue;
    if (ir::is_math(in.op) && in.op != Op::fabs && in.op != Op::sqrt && in.op != Op::fma) {
      return false;
    }
    if (in.op == Op::select && has_costly_side(program, in)) return false;
    if (!ir::is_float(in.type) && (in.op == Op::divide || in.op == Op::modulo)) return false;
  }
  // Beyond this g++ gives up checking at run time that the arrays do not overlap.
  constexpr int max_alias_checks = 10;
  return branches <= own_branches && std::ssize(shapes.assumptions) <= own_branches + 2 &&
         std::ranges::all_of(shapes.assumptions,
                             [&](Id id) { return program[id].op == Op::less; }) &&
         stores * loads + stores * (stores - 1) / 2 <= max_alias_checks;
}

}  // namespace

Cost estimate_cost(const Plan& plan) {
  const Program& program = plan.program;
  Cost cost;
  std::vector<Runs> runs(1);  // For each open block.
  for (Id id = 0; id < program.code.size(); ++id) {
    const Op op = program[id].op;
    const bool is_boundary = program.is_boundary[id];
    const RegionPlan* planned = is_boundary ? nullptr : &plan.region_of(id);
    if (ir::closes_block(op)) runs.pop_back();
    if (!is_boundary) {
      const Version& version = planned->usual;
      const Cycles cycles = cycles_of(program, version, id, runs.back());
      const bool is_uniform = !ir::is_control(op) && version.shapes[id].is_uniform();
      const double scalar_sharing = planned->runs_once ? plan.items() : 1;
      const double sharing = planned->runs_once ? plan.items()
                             : is_uniform       ? version.tile.items()
                                                : plan.lanes;
      cost.scalar += runs.back().scalar * cycles.scalar / scalar_sharing;
      cost.compiled += runs.back().vector * (is_uniform ? cycles.scalar : cycles.vector) / sharing;
    }
    if (!ir::opens_block(op)) continue;
    const bool is_divergent = !is_boundary && planned->usual.shapes.is_divergent[id];
    Cycles factor{is_divergent ? 0.5 : 1, 1};
    bool is_ragged = false;
    if (op == Op::loop) {
      const std::optional<LoopBounds> bounds = bounds_of(program, id);
      is_ragged = is_divergent && bounds && !planned->usual.shapes[bounds->first].is_linear();
      const std::optional<std::int64_t> passes = known_passes(program, id);
      cost.has_unknown_loop |= !passes;
      factor.scalar = passes ? static_cast<double>(*passes) : usual_passes;
      const double waste = is_ragged ? ragged_loop_waste : is_divergent ? divergent_loop_waste : 1;
      factor.vector = factor.scalar * waste;
    }
    runs.push_back({runs.back().scalar * factor.scalar, runs.back().vector * factor.vector,
                    runs.back().is_ragged || is_ragged});
  }
  cost.compiled *= double(plan.padded_items()) / plan.items();
  return cost;
}

bool is_better_native(const Plan& plan, const Cost& cost, bool is_reduction) {
  const Program& program = plan.program;
  // Lines would come out in another order, and an item that waits for another's lock might wait
  // for a lane of its own vector.
  const auto needs_order = [](const ir::Instruction& in) {
    return in.op == Op::print || in.op == Op::atomic_cas;
  };
  if (std::ranges::any_of(program.code, needs_order)) return true;
  if (cost.scalar + memory_cycles < least_gain * (cost.compiled + memory_cycles)) return true;
  if (program.group_size[0] != 0 && !is_reduction) return false;
  // Core's own branches test for the launch's bounds, and for a lane's first term.
  return std::ranges::all_of(plan.regions, [&](const RegionPlan& planned) {
    return planned.runs_once || is_plain_stream(program, planned, is_reduction ? 2 : 1);
  });
}

}  // namespace weft::cpu::spmd
