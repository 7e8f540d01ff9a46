#include <utility>

#include "random/expressions.hpp"

namespace weft::test {
namespace {

using ir::Op;
using ir::Type;

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : dice_(seed) { batch_.seed = seed; }

  Batch run() {
    batch_.in_groups = batch_.seed % 2 == 1;
    batch_.in_groups ? shape_groups() : shape_items();
    // PoCL's time to compile grows steeply with the barriers in branches and loops.
    for (std::size_t k = 0; k < (batch_.in_groups ? 1 : 8); ++k) {
      scope_ = {.first_cell = batch_.first_cell(k)};
      batch_.programs.push_back(batch_.in_groups ? group_program() : item_program());
    }
    return batch_;
  }

 private:
  static std::uint64_t number_of(Storage storage) { return static_cast<std::uint64_t>(storage); }

  void shape_items() {
    batch_.extents = {1 + dice_.below(3), 2 + dice_.below(4), 20 + dice_.below(20)};
    batch_.items = batch_.extents[0] * batch_.extents[1] * batch_.extents[2];
  }

  void shape_groups() {
    // Seeds take turns, so that a few of them have groups both with and without shuffles.
    constexpr std::array<std::int64_t, 3> sizes[] = {{4, 16, 1}, {3, 8, 1},  {1, 128, 1},
                                                     {1, 32, 1}, {2, 48, 1}, {7, 3, 1}};
    batch_.group_size = sizes[batch_.seed / 2 % std::size(sizes)];
    batch_.items = 1;
    for (int d = 0; d < 2; ++d) {
      const std::int64_t padded = batch_.group_size[d] * (1 + d + dice_.below(2));
      batch_.extents[d] = padded - dice_.below(batch_.group_size[d]);
      batch_.items *= padded;
    }
  }

  Node value(Type type) { return bounded(expressions_.exact(type, 1 + dice_.below(2))); }
  Node condition() { return expressions_.exact(Type::boolean, 1 + dice_.below(2)); }

  Node declare(Node initial, bool may_change = true) {
    scope_.variables.push_back({initial.type, may_change});
    return {Kind::declare, initial.type, {std::move(initial)}};
  }

  Node block(int statements, int depth) {
    const std::size_t outer = scope_.variables.size();
    Node node{Kind::block};
    for (int k = 0; k < statements; ++k) {
      node.children.push_back(depth > 0 && dice_.one_in(2) ? nested(depth - 1) : simple());
      if (dice_.one_in(4)) node.children.push_back(exit());
    }
    scope_.variables.resize(outer);
    return node;
  }

  Node exit() {
    const Exit kind = is_in_range_
                          ? dice_.deal<Exit>({Exit::returns, Exit::breaks, Exit::continues})
                          : Exit::returns;
    const Node rare{Kind::lazy_and, Type::boolean, {condition(), condition()}};
    return {Kind::exit, {}, {rare}, static_cast<std::uint64_t>(kind)};
  }

  Node item_program() {
    Node node{Kind::block};
    for (int k = 0; k < 3; ++k) node.children.push_back(declare(value(expressions_.any_type())));
    node.children.push_back(block(3, 3));
    const int first = dice_.below(approximations);
    for (const int k : {0, 2, 4, 6}) {
      const std::uint64_t slot = (first + k) % approximations;
      const Type type = slot < approximations / 2 ? Type::f32 : Type::f64;
      node.children.push_back({Kind::approximate, type, {expressions_.inexact(type)}, slot});
    }
    return node;
  }

  Node simple() {
    const Kind kind =
        dice_.deal<Kind>({Kind::assign, Kind::assign, Kind::assign, Kind::declare, Kind::observe,
                          Kind::store, Kind::store, Kind::atomic, Kind::atomic, Kind::print});
    if (kind == Kind::assign) return assignment();
    if (kind == Kind::store) return store();
    if (kind == Kind::atomic) return atomic();
    const Type type = expressions_.any_type();
    if (kind == Kind::declare) return declare(value(type));
    Node shown{kind, type, {expressions_.exact(type, 2)}};
    if (kind == Kind::observe) return shown;
    const Node chosen = with_constant(Op::equal, {Kind::item, Type::i64}, dice_.below(16));
    return {Kind::when, {}, {chosen, {Kind::block, {}, {shown}}}};
  }

  Node assignment() {
    for (;;) {
      const std::uint64_t target = dice_.below(std::ssize(scope_.variables));
      const auto [type, may_change] = scope_.variables[target];
      if (may_change) return {Kind::assign, type, {value(type)}, target};
    }
  }

  [[nodiscard]] bool may_store_shared() const {
    return scope_.sharing == Sharing::own_element || scope_.sharing == Sharing::alone;
  }

  Node store(Storage storage) {
    const Type type = storage == Storage::cells ? expressions_.any_type() : Type::u32;
    return {Kind::store, type, {expressions_.own_index(storage), value(type)}, number_of(storage)};
  }
  Node store() {
    if (scope_.has_local && dice_.one_in(2)) return store(Storage::local);
    return store(may_store_shared() ? Storage::shared
                                    : dice_.pick({Storage::cells, Storage::cells, Storage::field}));
  }

  Node atomic() {
    const Op op = dice_.deal<Op>({Op::atomic_add, Op::atomic_min, Op::atomic_max, Op::atomic_cas});
    const Type type = expressions_.wide_type();
    // Where items contend, only a cell's last value is certain, and only under one operation.
    if (op != Op::atomic_cas && dice_.one_in(2)) {
      const int counter = static_cast<int>(op) - static_cast<int>(Op::atomic_add);
      const Node index = constant(Type::i64, static_cast<double>(scope_.first_cell + counter));
      const bool rounds = ir::is_float(type) && op == Op::atomic_add;
      const Node operand =
          rounds ? operation(Op::cast, type, {expressions_.below(8)}) : value(type);
      return {Kind::atomic, type, {index, operand}, number_of(Storage::cells), op};
    }
    const Node index = expressions_.own_index(Storage::cells);
    Node node{Kind::atomic, type, {index, value(type)}, number_of(Storage::cells), op};
    if (op == Op::atomic_cas) {
      const Node present{Kind::load, type, {index}, number_of(Storage::cells)};
      node.children.insert(node.children.begin() + 1,
                           operation(Op::select, type, {condition(), present, value(type)}));
    }
    return declare(node);
  }

  Node body(int depth, bool is_in_range = false) {
    const bool outside = std::exchange(is_in_range_, is_in_range);
    Node node = block(1 + dice_.below(2), depth);
    is_in_range_ = outside;
    return node;
  }

  Node nested(int depth) {
    switch (dice_.deal<Kind>({Kind::when, Kind::else_when, Kind::range, Kind::range,
                              Kind::while_loop, Kind::with_local})) {
      case Kind::when: {
        Node node{Kind::when, {}, {condition(), body(depth)}};
        if (dice_.one_in(2)) node.children.push_back(body(depth));
        return node;
      }
      case Kind::else_when:
        return {Kind::else_when, {}, {condition(), body(depth), condition(), body(0), body(0)}};
      case Kind::range: return range_loop(depth);
      case Kind::while_loop: return while_loop(depth);
      default: {
        Node node{Kind::with_local, Type::u32, {value(Type::u32)}};
        const bool had_local = std::exchange(scope_.has_local, true);
        node.children.push_back({Kind::block,
                                 {},
                                 {store(Storage::local),
                                  body(depth, is_in_range_),
                                  {Kind::observe,
                                   Type::u32,
                                   {{Kind::load,
                                     Type::u32,
                                     {expressions_.below(local_size)},
                                     number_of(Storage::local)}}}}});
        scope_.has_local = had_local;
        return node;
      }
    }
  }

  Node range_loop(int depth) {
    const int step = dice_.pick({1, 1, 2, -1});
    Node node{Kind::range,
              Type::i64,
              {with_constant(Op::subtract, expressions_.below(2), 1), expressions_.below(4),
               constant(Type::i64, step)}};
    if (step < 0) std::swap(node.children[0], node.children[1]);
    if (dice_.one_in(3)) {
      node.children[2] =
          with_constant(Op::multiply, with_constant(Op::add, expressions_.below(2), 1), step);
    }
    scope_.variables.push_back({Type::i64, false});
    node.children.push_back(body(depth, true));
    scope_.variables.pop_back();
    return node;
  }

  Node while_loop(int depth) {
    const Node passes{Kind::variable, Type::i32, {}, scope_.variables.size()};
    const Node start = declare(constant(Type::i32, 0), false);
    const Node more{
        Kind::lazy_and, Type::boolean, {with_constant(Op::less, passes, 3), condition()}};
    Node repeated = body(depth);
    repeated.children.insert(
        repeated.children.begin(),  // Before any exit.
        {Kind::assign, Type::i32, {with_constant(Op::add, passes, 1)}, passes.number});
    scope_.variables.pop_back();
    return {Kind::block, {}, {start, {Kind::while_loop, {}, {more, repeated}}}};
  }

  Node phase(Kind kind, Sharing sharing) {
    scope_.sharing = kind == Kind::single ? Sharing::alone : sharing;
    scope_.variables.clear();
    for (const Type type : carried_types) scope_.variables.push_back({type});
    scope_.variables.push_back({Type::u64, false});
    Node work = block(1, 1);
    if (may_store_shared()) {
      work.children.push_back(store(Storage::shared));
    } else if (sharing == Sharing::read_any) {
      const Node any{
          Kind::load, Type::u32, {expressions_.below(shared_size)}, number_of(Storage::shared)};
      work.children.push_back({Kind::observe, Type::u32, {any}});
    } else {
      work.children.push_back({Kind::atomic,
                               Type::u32,
                               {expressions_.below(4), value(Type::u32)},
                               number_of(Storage::shared),
                               dice_.pick({Op::atomic_add, Op::atomic_min, Op::atomic_max})});
    }
    return {kind, {}, {work}};
  }

  Node collective() {
    const Kind kind = dice_.deal<Kind>(
        {Kind::reduce, Kind::reduce_lanes, Kind::inclusive_scan, Kind::exclusive_scan});
    const std::int64_t items = batch_.group_size[0] * batch_.group_size[1];
    const std::uint64_t width = 2 << dice_.below(6);
    return {kind,
            dice_.deal<Type>({carried_types.begin(), carried_types.end()}),
            {},
            items % width == 0 && !dice_.one_in(3) ? width : items};
  }

  Node group_statement(int depth) {
    const Kind kind =
        dice_.deal<Kind>({Kind::for_items, Kind::for_all_items, Kind::single, Kind::reduce,
                          Kind::read_shared, Kind::group_when, Kind::group_range});
    if (kind <= Kind::single)
      return phase(kind,
                   dice_.pick({Sharing::read_any, Sharing::own_element, Sharing::atomic_only}));
    if (kind == Kind::read_shared)
      return {kind, {}, {}, static_cast<std::uint64_t>(dice_.below(4))};
    if (kind == Kind::reduce || depth == 0) return collective();
    Node node{kind, {}, {}, static_cast<std::uint64_t>(32 + dice_.below(24))};
    for (int k = 0; k < (kind == Kind::group_when ? 2 : 1); ++k) {
      node.children.push_back({Kind::group_block, {}, {group_statement(depth - 1)}});
    }
    return node;
  }

  Node group_program() {
    Node first = phase(Kind::for_items, Sharing::own_element);
    for (std::uint64_t k = 0; k < carried_types.size(); ++k) {
      const Type type = carried_types[k];
      const Node input{
          Kind::load, type, {with_constant(Op::bit_and, {Kind::item, Type::i64}, input_cells - 1)}};
      first.children[0].children.push_back({Kind::assign, type, {input}, k});
    }
    Node last = phase(Kind::for_all_items, Sharing::read_any);
    for (std::uint64_t k = 0; k < scope_.variables.size(); ++k) {
      const Type type = scope_.variables[k].type;
      last.children[0].children.push_back({Kind::observe, type, {{Kind::variable, type, {}, k}}});
    }
    return {
        Kind::group_block, {}, {first, collective(), group_statement(2), group_statement(2), last}};
  }

  Dice dice_;
  Batch batch_;
  Scope scope_;
  bool is_in_range_ = false;
  Expressions expressions_{dice_, scope_};
};

}  // namespace

Batch generate(std::uint64_t seed) { return Generator(seed).run(); }

}  // namespace weft::test
