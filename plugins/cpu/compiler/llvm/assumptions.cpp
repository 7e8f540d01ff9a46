// A linear value that does not wrap around is monotonic along a row. So a comparison or a quotient
// that is the same for a row's first and last item is the same for those between.

#include <map>

#include "compiler/llvm/arithmetic.hpp"
#include "compiler/llvm/tile.hpp"

namespace weft::cpu::spmd {
namespace {

using ir::Op;

// The values of one item, which must be known before its region runs.
class ItemValues {
 public:
  ItemValues(const GroupState& group, Region region, const std::array<Value*, 3>& item)
      : group_(group), region_(region), item_(item) {}

  Value* operator()(Id id) {
    const ir::Instruction& in = group_.plan.program[id];
    if (id < region_.begin || in.op == Op::scalar) return group_.known[id];
    if (in.op == Op::get) return group_.known[in.operands[0]];
    if (ir::kind_of(in.op) == ir::OpKind::geometry) return group_.geometry(in, item_);
    Value*& value = values_[id];
    if (value == nullptr) value = compute(group_.b, group_.plan.program, region_, id, *this);
    return value;
  }

 private:
  const GroupState& group_;
  Region region_;
  std::array<Value*, 3> item_;
  std::map<Id, Value*> values_;
};

class RowCheck {
 public:
  RowCheck(const GroupState& group, const Shapes& shapes, ItemValues& first, ItemValues& last)
      : b_(group.b), program_(group.plan.program), shapes_(shapes), first_(first), last_(last) {}

  // `origin` is the tile's first item.
  Value* run(ItemValues& origin) {
    for (const Id id : shapes_.assumptions) {
      const ir::Instruction& in = program_[id];
      if (in.op == Op::select) {
        require_equal(first_(in.operands[0]), b_.getInt1(shapes_.assumed_truth[id] == true));
        continue;
      }
      for (const Id operand : operands_of(in)) require_no_wrap(operand);
      if (ir::is_comparison(in.op)) {
        require_one_outcome(id, origin);
      } else if (in.op != Op::cast) {
        require_one_quotient(id);
      }
    }
    return all_;
  }

 private:
  void require(Value* condition) { all_ = b_.CreateAnd(condition, all_); }
  void require_equal(Value* x, Value* y) { require(b_.CreateICmpEQ(x, y)); }

  void require_no_wrap(Id id) {
    const std::int64_t stride = shapes_[id].stride;
    if (stride == 0) return;
    require(compare(b_, Op::less, program_[id].type, (stride > 0 ? first_ : last_)(id),
                    (stride > 0 ? last_ : first_)(id)));
  }

  void require_one_outcome(Id id, ItemValues& origin) {
    const std::optional<bool> truth = shapes_.assumed_truth[id];
    Value* outcome = truth ? b_.getInt1(*truth) : origin(id);
    require_equal(first_(id), outcome);
    require_equal(last_(id), outcome);
    if (!truth) return;
    // The two sides differ at both ends, and must not cross between them.
    const auto [x, y, unused_c, unused_d] = program_[id].operands;
    const ir::Type type = program_[x].type;
    require_equal(compare(b_, Op::less, type, first_(x), first_(y)),
                  compare(b_, Op::less, type, last_(x), last_(y)));
  }

  void require_one_quotient(Id id) {
    const ir::Instruction& in = program_[id];
    if (in.op == Op::divide || in.op == Op::shift_right)
      return require_equal(first_(id), last_(id));
    // A remainder has moved as far as its dividend.
    const Id x = in.operands[0];
    require_equal(b_.CreateSub(first_(x), first_(id)), b_.CreateSub(last_(x), last_(id)));
    if (in.op != Op::bit_and) return;
    Value* mask = first_(in.operands[1]);
    Value* next = b_.CreateAdd(mask, llvm::ConstantInt::get(mask->getType(), 1));
    require(b_.CreateIsNull(b_.CreateAnd(mask, next)));
  }

  Builder& b_;
  const Program& program_;
  const Shapes& shapes_;
  ItemValues& first_;
  ItemValues& last_;
  Value* all_ = b_.getTrue();
};

}  // namespace

Value* assumptions_hold(const GroupState& group, const RegionPlan& planned,
                        const std::array<Value*, 3>& origin) {
  Builder& b = group.b;
  const Tile tile = planned.usual.tile;
  const auto item = [&](int column, int row) {
    return ItemValues(group, planned.region,
                      {b.CreateAdd(origin[0], b.getInt64(column)),
                       b.CreateAdd(origin[1], b.getInt64(row)), origin[2]});
  };
  ItemValues corner = item(0, 0);
  Values rows;
  for (int row = 0; row < tile.rows; ++row) {
    ItemValues first = item(0, row);
    ItemValues last = item(tile.width() - 1, row);
    rows.push_back(RowCheck(group, planned.usual.shapes, first, last).run(corner));
  }
  return b.CreateAnd(rows);
}

}  // namespace weft::cpu::spmd
