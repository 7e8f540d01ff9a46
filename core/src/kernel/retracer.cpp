#include "kernel/retracer.hpp"

#include <algorithm>
#include <utility>

namespace weft::detail {

void refuse_changed_plain_variable() {
  trace::refuse(
      "a plain C++ variable changes inside weft::when, a loop or a phase, which a device cannot "
      "see: declare it with weft::var");
}

// The Tracer rewrites some instructions after they were emitted.
void Retracer::follow_rewritten(const ir::Instruction& first, ir::Op op, ir::Type type) {
  at_otherwise_ = op == ir::Op::end && first.op == ir::Op::otherwise;
  const bool is_marked = op == ir::Op::variable && first.op == op && first.type == type;
  if (!at_otherwise_ && !is_marked) refuse_changed_plain_variable();
}

void Retracer::follow_constant(std::uint64_t bits) {
  std::vector<std::uint64_t>& by_pass = first_.by_pass[position_];
  const std::uint64_t first = first_.code[position_].immediate;
  if (bits == (pass_ < by_pass.size() ? by_pass[pass_] : first)) return;
  if (!plan_.counts) refuse_changed_plain_variable();
  by_pass.resize(pass_, first);
  by_pass.push_back(bits);
}

bool Retracer::take_exit() {
  if (landing_ || !plan_.taken || plan_.taken->mark != position_ - 1) return false;
  position_ = plan_.taken->target;
  landing_ = position_;
  while (next_body_ < first_.bodies.size() && first_.bodies[next_body_].begin <= position_) {
    ++next_body_;
  }
  return true;
}

void Retracer::abandon_body(int body) {
  if (landing_ == position_ && std::cmp_equal(body, open_.size())) close_body();
}

void Retracer::close_body() {
  pass_ = open_.back().outer_pass;
  in_counted_loop_ = open_.back().was_in_counted_loop;
  open_.pop_back();
}

bool Retracer::take_otherwise() { return std::exchange(at_otherwise_, false); }

int Retracer::open_body(trace::Body kind, std::uint64_t passes) {
  if (next_body_ == first_.bodies.size() || first_.bodies[next_body_].begin != position_ ||
      first_.bodies[next_body_].kind != kind || first_.bodies[next_body_].passes != passes) {
    refuse_changed_plain_variable();
  }
  open_.push_back({next_body_, 0, pass_, in_counted_loop_});
  return static_cast<int>(open_.size());
}

std::uint64_t Retracer::passes_of(const OpenBody& open) const {
  const BodyRange& body = first_.bodies[open.number];
  if (body.kind == trace::Body::counted) return plan_.counts ? body.passes : 2;
  if (plan_.skip_all || plan_.skipped == open.number) return 0;
  if (!body.repeats()) return 1;
  if (plan_.multiplies) return body.author == trace::Author::library ? 1 : plan_.passes;
  const auto is_repeating = [](const OpenBody& outer) { return outer.passes > 1; };
  if (std::any_of(open_.begin(), open_.end() - 1, is_repeating)) return 1;
  return body.author == trace::Author::library ? std::min(plan_.passes, 2) : plan_.passes;
}

bool Retracer::run_body(int body) {
  if (std::cmp_not_equal(body, open_.size())) refuse_changed_plain_variable();
  OpenBody& open = open_.back();
  const BodyRange& range = first_.bodies[open.number];
  if (open.passes > 0 && position_ != range.end) refuse_changed_plain_variable();
  if (open.passes < passes_of(open)) {
    if (range.kind == trace::Body::counted) {
      pass_ = open.outer_pass * range.passes + open.passes;
      in_counted_loop_ = true;
    }
    ++open.passes;
    position_ = range.begin;
    next_body_ = open.number + 1;
    return true;
  }
  position_ = range.end;
  next_body_ = range.next_body;
  close_body();
  return false;
}

void Retracer::finish() const {
  if (!open_.empty() || position_ != first_.code.size()) refuse_changed_plain_variable();
}

}  // namespace weft::detail
