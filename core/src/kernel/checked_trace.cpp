// A plain variable that changes in a body is invisible to the trace, but it shows in what is traced
// afterwards. So the kernel is traced again with bodies skipped or repeated, and the rest compared.
// C++ gives no way to list a function's variables, so this is a search and not a proof. It never
// refuses a kernel that traces alike on every path.

#include "kernel/checked_trace.hpp"

#include <algorithm>

#include "kernel/counted_loops.hpp"
#include "kernel/exits.hpp"
#include "weft/error.hpp"

namespace weft::detail {
namespace {

// More than the items of the CPU's largest group, for which a phase runs once each.
constexpr std::size_t most_passes = 1025;

// The limits of the search, in raw instructions. One takes a few nanoseconds to follow, and an
// operation has ten to fifteen.
constexpr std::size_t skipping_budget = 1'000'000;    // Beyond it, a sample of bodies is skipped.
constexpr std::size_t repeating_budget = 10'000'000;  // Beyond it, loops get fewer passes.
constexpr std::size_t combined_budget = 200'000;      // For a skipped branch or nested passes.
constexpr std::size_t counting_budget = 50'000;  // For ending the loops after each count in turn.

// The user's loops and phases.
struct Loops {
  std::size_t instructions = 0;       // Of one pass through each.
  std::vector<std::size_t> by_depth;  // The same, for the outermost ones, those inside them, ...
  std::vector<std::size_t> branches;  // The bodies inside them that run under a condition.
};

Loops survey_loops(const RawTrace& trace) {
  Loops loops;
  std::vector<std::size_t> open;  // The body that follows each enclosing loop.
  for (std::size_t number = 0; number < trace.bodies.size(); ++number) {
    const BodyRange& body = trace.bodies[number];
    if (body.author == trace::Author::library) continue;
    while (!open.empty() && open.back() <= number) open.pop_back();
    if (body.kind == trace::Body::counted) continue;
    if (body.repeats()) {
      const std::size_t length = body.end - body.begin + 1;
      loops.instructions += length;
      if (loops.by_depth.size() == open.size()) loops.by_depth.push_back(0);
      loops.by_depth[open.size()] += length;
      open.push_back(body.next_body);
    } else if (!open.empty() && trace.code[body.begin - 1].op != ir::Op::exit_unless) {
      loops.branches.push_back(number);
    }
  }
  return loops;
}

// The most passes that nested loops can each have, in every pass of the outer ones.
int nested_passes(const Loops& loops) {
  const auto cost = [&](double passes) {
    double sum = 0;
    for (std::size_t depth = loops.by_depth.size(); depth-- > 0;) {
      sum = passes * (sum + static_cast<double>(loops.by_depth[depth]));
    }
    return sum;
  };
  int passes = 1;
  while (cost(passes + 1) <= double{combined_budget}) ++passes;
  return passes;
}

int passes_within(std::size_t budget, std::size_t instructions) {
  return static_cast<int>(std::min(budget / instructions, most_passes));
}

// The short runs come first: over many passes, a plain counter may leave the array that it indexes.
std::vector<RetracePlan> plan_search(const RawTrace& trace) {
  std::vector<RetracePlan> plans;
  if (trace.bodies.empty()) return plans;
  const std::size_t step = 1 + trace.bodies.size() * trace.code.size() / skipping_budget;
  for (std::size_t body = 0; body < trace.bodies.size(); body += step) {
    plans.push_back({.skipped = body});
  }
  plans.push_back({.skip_all = true});
  plans.push_back({.passes = 2});

  const Loops loops = survey_loops(trace);
  if (loops.instructions == 0) return plans;
  // What follows a loop sees only the last pass, so the loops end after every small count, and then
  // after a few large ones.
  const int passes = passes_within(repeating_budget, loops.instructions);
  std::size_t spent = 0;
  for (int count = 3; 2 * count < passes;
       count = spent < counting_budget ? count + 1 : 10 * count) {
    plans.push_back({.passes = count});
    spent += trace.code.size() + count * loops.instructions;
  }
  plans.push_back({.passes = std::max(passes, 2)});
  // A product of two counters stays 0 until both have moved.
  if (loops.by_depth.size() > 1)
    plans.push_back({.passes = nested_passes(loops), .multiplies = true});
  // One branch may reset what the rest of the loop counts.
  for (const std::size_t branch : loops.branches) {
    const int shared = passes_within(combined_budget, loops.instructions * loops.branches.size());
    if (shared > 1) plans.push_back({.passes = shared, .skipped = branch});
  }
  return plans;
}

void refuse_idle_bodies(const RawTrace& trace) {
  for (const BodyRange& body : trace.bodies) {
    const auto code = std::span(trace.code).subspan(body.begin, body.end - body.begin);
    if ((body.kind == trace::Body::statement || body.kind == trace::Body::range) &&
        std::ranges::none_of(code, [](const auto& in) { return ir::has_effect(in.op); })) {
      trace::refuse(
          "the body of a weft::when or of a loop does nothing that a device can see: `return` "
          "leaves only the lambda, so write `if (weft::when(condition)) return;`, and a variable "
          "that it changes must be declared with weft::var");
    }
  }
}

// All the runs of one kernel.
class Tracing {
 public:
  Tracing(void (*run)(), std::span<const Slot> slots, const TraceShape& shape, bool counts_loops)
      : run_(run), slots_(slots), shape_(shape), counts_loops_(counts_loops) {}

  TracedKernel finish(bool is_searched) {
    first_ = trace({});
    if (has_counted_loop_) {
      first_.by_pass.resize(first_.code.size());
      retrace({.counts = true});
    }
    for (Exit& exit : first_.exits) find_target(exit);
    if (is_searched) {
      for (const RetracePlan& plan : plan_search(first_)) retrace(plan);
    }
    refuse_idle_bodies(first_);
    lower_counted_loops(first_, literals_.tables);
    lower_exits(first_);
    return simplify(std::move(first_), std::move(literals_), shape_);
  }

  [[nodiscard]] bool has_counted_loop() const { return has_counted_loop_; }

 private:
  RawTrace trace(TracePlan plan) {
    plan.met_counted_loop = counts_loops_ ? &has_counted_loop_ : nullptr;
    Tracer tracer(slots_, shape_, literals_, plan);
    run_();
    return tracer.finish();
  }

  void retrace(const RetracePlan& plan) {
    Retracer retracer(first_, plan);
    trace({.retracer = &retracer});
    retracer.finish();
  }

  // C++ does not say where a `break` leads. But a run that takes it must end as the first trace
  // does, so its length tells where it came back to that.
  void find_target(Exit& exit) {
    const std::size_t rest = trace({.taken_exit = exit.mark}).code.size() - exit.mark - 1;
    if (rest >= first_.code.size() - exit.mark) refuse_exit();
    exit.target = static_cast<ir::Id>(first_.code.size() - rest);
    try {
      retrace({.passes = 2, .taken = exit});
    } catch (const Error&) {
      retrace({.passes = 2});  // The exit may be blameless.
      refuse_exit();
    }
  }

  void (*run_)();
  std::span<const Slot> slots_;
  TraceShape shape_;
  bool counts_loops_;
  bool has_counted_loop_ = false;
  Literals literals_;
  RawTrace first_;
};

}  // namespace

TracedKernel trace_and_check(void (*run)(), std::span<const Slot> slots, const TraceShape& shape,
                             trace::Author author) {
  const bool is_searched = author != trace::Author::library;
  Tracing counting(run, slots, shape, true);
  try {
    return counting.finish(is_searched);
  } catch (const Error&) {
    if (!counting.has_counted_loop()) throw;
  }
  // The passes of a plain loop may differ in anything, and then it can only be unrolled.
  return Tracing(run, slots, shape, false).finish(is_searched);
}

}  // namespace weft::detail
