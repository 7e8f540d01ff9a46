#include "compiler/bundles.hpp"

#include <algorithm>
#include <cstdlib>

namespace weft::cpu::spmd {
namespace {

using ir::Op;

// Keeps the search linear in the length of a kernel.
constexpr Id max_distance = 1000;

// An access as a constant number of bytes from an element.
struct Place {
  Id memory;
  Id index;
  std::int64_t offset;
  std::int64_t bytes;
};

Place place_of(const Program& program, Id access) {
  const ir::Instruction& in = program[access];
  Place place{in.operands[0], in.operands[1], static_cast<std::int64_t>(in.immediate),
              ir::size_of(accessed_type(program, access))};
  while (program[place.index].op == Op::add) {
    const std::array<Id, 4>& terms = program[place.index].operands;
    const int added = program.constant(terms[1]) ? 1 : 0;
    const std::int64_t elements = program.constant(terms[added]).value_or(INT64_MAX);
    if (elements > max_bundle_bytes || elements < -max_bundle_bytes) break;
    place.offset += elements * ir::element_bytes(program[place.memory]);
    place.index = terms[1 - added];
  }
  return place;
}

bool have_one_base(const Place& a, const Place& b) {
  return a.memory == b.memory && a.index == b.index;
}

// Two buffers may be the same memory.
bool may_overlap(const Program& program, const Place& a, const Place& b) {
  if (have_one_base(a, b)) return a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes;
  return a.memory == b.memory ||
         (program[a.memory].op == Op::buffer && program[b.memory].op == Op::buffer);
}

class Bundler {
 public:
  Bundler(const Program& program, const Shapes& shapes, Region region)
      : program_(program), shapes_(shapes), region_(region) {
    bundles_.number.assign(region.end, Bundles::none);
  }

  Bundles run() {
    for (Id id = region_.begin; id < region_.end; ++id) {
      if (is_free(id, Op::load)) gather_around(id, 1);
    }
    for (Id id = region_.end; id-- > region_.begin;) {
      if (is_free(id, Op::store)) gather_around(id, -1);
    }
    return std::move(bundles_);
  }

 private:
  [[nodiscard]] bool is_free(Id id, Op op) const {
    const ir::Instruction& in = program_[id];
    return in.op == op && bundles_.number[id] == Bundles::none &&
           program_[in.operands[0]].op != Op::local && !is_regular(program_, shapes_, id) &&
           !is_likely_contiguous(program_, shapes_, id) &&
           ir::size_of(accessed_type(program_, id)) >= 4;
  }

  // Loads move up past stores, and stores move down past everything, where those lie elsewhere.
  void gather_around(Id leader, int direction) {
    const Op op = program_[leader].op;
    const Place origin = place_of(program_, leader);
    std::vector<Bundle::Member> members{{leader, 0}};
    std::vector<Place> passed;
    for (Id id = leader + direction, steps = 0;
         region_.holds(id) && !ir::is_control(program_[id].op) && steps < max_distance;
         id += direction, ++steps) {
      if (!ir::is_access(program_[id].op)) continue;
      const Place place = place_of(program_, id);
      const std::int64_t distance = place.offset - origin.offset;
      const auto blocks = [&](const Place& other) { return may_overlap(program_, place, other); };
      const auto position = static_cast<int>(distance / origin.bytes);
      if (is_free(id, op) && have_one_base(place, origin) && place.bytes == origin.bytes &&
          2 * std::abs(distance) + place.bytes <= max_bundle_bytes &&
          std::ranges::none_of(passed, blocks) &&
          std::ranges::count(members, position, &Bundle::Member::place) == 0) {
        members.push_back({id, position});
      } else if (op == Op::store || program_[id].op != Op::load) {
        passed.push_back(place);
        if (bundles_.number[id] == Bundles::none) continue;
        // Later loads may have moved up to this one.
        for (const Bundle::Member& member : bundles_.all[bundles_.number[id]].members) {
          passed.push_back(place_of(program_, member.access));
        }
      }
    }
    if (members.size() > 1) add(std::move(members));
  }

  void add(std::vector<Bundle::Member> members) {
    const int lowest = std::ranges::min(members, {}, &Bundle::Member::place).place;
    for (Bundle::Member& member : members) {
      member.place -= lowest;
      bundles_.number[member.access] = static_cast<int>(bundles_.all.size());
    }
    const Bundle::Member leader = members.front();
    std::ranges::sort(members, {}, &Bundle::Member::place);
    bundles_.all.push_back({std::move(members), leader});
  }

  const Program& program_;
  const Shapes& shapes_;
  Region region_;
  Bundles bundles_;
};

}  // namespace

ir::Type accessed_type(const Program& program, Id access) {
  const ir::Instruction& in = program[access];
  return in.op == Op::store ? program[in.operands[2]].type : in.type;
}

std::int64_t stride_in_bytes(const Program& program, const Shapes& shapes, Id access) {
  const ir::Instruction& in = program[access];
  return shapes[in.operands[1]].stride * ir::element_bytes(program[in.operands[0]]);
}

bool is_regular(const Program& program, const Shapes& shapes, Id access) {
  const ir::Instruction& in = program[access];
  const Shape index = shapes[in.operands[1]];
  // The items' local arrays are interleaved.
  if (program[in.operands[0]].op == Op::local) return index.is_same_in_row();
  const std::int64_t stride = std::abs(stride_in_bytes(program, shapes, access));
  return index.is_linear() && stride <= ir::size_of(accessed_type(program, access));
}

bool is_likely_contiguous(const Program& program, const Shapes& shapes, Id access) {
  const ir::Instruction& in = program[access];
  const ir::Instruction& memory = program[in.operands[0]];
  const Shape index = shapes[in.operands[1]];
  return index.kind == Shape::likely_linear && index.stride == 1 && memory.op != Op::local &&
         ir::element_bytes(memory) == ir::size_of(accessed_type(program, access));
}

bool is_summed_first(const Program& program, const Shapes& shapes, Id access) {
  const ir::Instruction& in = program[access];
  return in.op == Op::atomic_add && shapes[in.operands[1]].is_same_in_row() &&
         program.uses[access] == 0;
}

Bundles find_bundles(const Program& program, const Shapes& shapes, Region region) {
  return Bundler(program, shapes, region).run();
}

}  // namespace weft::cpu::spmd
