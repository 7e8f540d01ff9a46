#include "compiler/index_kernels.hpp"

#include <algorithm>
#include <functional>

#include "random/dice.hpp"

namespace weft::test {
namespace {

using ir::Id;
using ir::Op;
using ir::Type;

class IndexGenerator : IndexKernel {
 public:
  explicit IndexGenerator(std::uint64_t seed) : dice_(seed) {}

  IndexKernel run() {
    cells_of_item = dice_.pick({1, 1, 2, 3, 4, 5, 9, 19});
    if (dice_.one_in(3)) {
      kernel.group_size = dice_.pick<std::array<std::uint32_t, 3>>(
          {{64, 1, 1}, {16, 8, 1}, {24, 3, 1}, {1, 40, 1}, {5, 4, 1}, {1, 1, 1}});
    }
    declare_parameters();
    x_ = coordinate(0);
    y_ = coordinate(1);
    item_ = operate(Op::add, operate(Op::multiply, y_, width), x_);
    is_reversed_ = dice_.one_in(4);
    hash_ = emit(Op::variable, Type::u64, {constant(Type::u64, 1)});
    for (int k = 0; k < 2; ++k) declare();
    for (int phases = kernel.group_size[0] != 0 ? 2 : 1; phases > 0; --phases) {
      when(operate(Op::bit_and, compare(Op::less, x_, width), compare(Op::less, y_, height)), [&] {
        block(3, 2);
        if (phases == 1) emit(Op::store, Type::none, {hashes, item_, get(hash_)});
      });
      if (phases > 1) emit(Op::barrier, Type::none);
    }
    ir::verify(kernel);
    return *this;
  }

 private:
  Id emit(Op op, Type type, std::array<Id, 4> operands = {}, std::uint64_t immediate = 0) {
    kernel.instructions.push_back({op, type, operands, immediate});
    return static_cast<Id>(kernel.instructions.size() - 1);
  }
  [[nodiscard]] Type type_of(Id id) const { return kernel.instructions[id].type; }
  Id constant(Type type, std::int64_t value) {
    const auto bits = static_cast<std::uint64_t>(value);
    return emit(Op::constant, type, {}, ir::size_of(type) == 4 ? std::uint32_t(bits) : bits);
  }
  Id cast(Type type, Id x) { return type_of(x) == type ? x : emit(Op::cast, type, {x}); }
  Id get(Id variable) { return emit(Op::get, type_of(variable), {variable}); }
  void set(Id variable, Id x) { emit(Op::set, Type::none, {variable, cast(type_of(variable), x)}); }
  Id operate(Op op, Id x, Id y) { return emit(op, type_of(x), {x, cast(type_of(x), y)}); }
  Id with(Op op, Id x, std::int64_t y) { return operate(op, x, constant(type_of(x), y)); }
  Id compare(Op op, Id x, Id y) { return emit(op, Type::boolean, {x, cast(type_of(x), y)}); }

  void when(Id condition, const std::function<void()>& then,
            const std::function<void()>& other = {}) {
    emit(Op::if_then, Type::none, {condition});
    then();
    if (other) emit(Op::otherwise, Type::none), other();
    emit(Op::end, Type::none);
  }

  void declare_parameters() {
    record_words_ = dice_.pick({2, 3, 4, 7, 20});
    const auto buffer = [&](Type type, int bytes) {
      emit(Op::buffer, type, {}, ir::memory_shape(0, bytes));
    };
    buffer(Type::u32, 4), buffer(Type::u64, 8), buffer(Type::none, 4 * record_words_);
    cell_type_ = dice_.pick({Type::u32, Type::u64});
    for (int k = 0; k < 2; ++k) buffer(cell_type_, static_cast<int>(ir::size_of(cell_type_)));
    buffer(Type::u64, 8), buffer(Type::u64, 8);
    for (Id id = buffers; id < parameters; ++id) emit(Op::scalar, Type::i64);
  }

  Id coordinate(std::uint64_t dimension) {
    const auto geometry = [&](Op op) {
      return cast(Type::i64, emit(op, Type::i32, {}, dimension));
    };
    const Id group = geometry(Op::group_index);
    const Id first = operate(Op::multiply, group, geometry(Op::group_size));
    return operate(Op::add, first, geometry(Op::item_index));
  }

  Type any_type() { return dice_.pick({Type::i64, Type::i64, Type::i32, Type::u32, Type::u64}); }

  Id leaf() {
    switch (dice_.below(9)) {
      case 0: return y_;
      case 1: return dice_.pick<Id>({width, divisor, offset, item_});
      case 2: return constant(any_type(), dice_.below(140) - 20);
      case 3:
      case 4: return variables_.empty() ? x_ : get(variables_[dice_.below(std::ssize(variables_))]);
      default: return x_;
    }
  }

  // The order in which arguments are evaluated is open, so each choice has a statement of its own.
  Id index(int depth) {
    if (depth == 0) return leaf();
    const Id x = index(depth - 1);
    const int choice = dice_.below(13);
    const Op sum = dice_.pick({Op::add, Op::subtract});
    const Op quotient = dice_.pick({Op::divide, Op::modulo, Op::modulo});
    const Type type = any_type();
    switch (choice) {
      case 0: return operate(sum, x, index(depth - 1));
      case 1: return with(Op::multiply, x, dice_.pick({-1, 2, 3, -2, 0}));
      case 2: return emit(dice_.pick({Op::negate, Op::bit_not}), type_of(x), {x});
      case 3: return cast(type, x);
      case 4: {  // It wraps around within a row.
        const std::int64_t edge = dice_.pick<std::int64_t>({1LL << 31, 1LL << 32, 0});
        return cast(type, with(Op::add, cast(Type::u32, x), edge - dice_.below(100)));
      }
      case 5:
      case 6: {
        const Id holds = condition(depth - 1);
        const Id y = cast(type_of(x), index(dice_.below(depth)));
        return dice_.one_in(2) ? emit(Op::select, type_of(x), {holds, x, y})
                               : emit(Op::select, type_of(x), {holds, y, x});
      }
      case 7: return operate(quotient, x, dice_.pick<Id>({divisor, width}));
      case 8: return with(quotient, x, dice_.pick({3, 16, 64, 130}));
      case 9:
        return dice_.one_in(2) ? with(Op::bit_and, x, dice_.pick({63, 127, 6}))
                               : operate(Op::bit_and, x, with(Op::subtract, divisor, 1));
      case 10:
        return dice_.one_in(2) ? with(Op::shift_right, x, dice_.pick({1, 5, 6}))
                               : with(Op::shift_left, x, 1);
      default: return with(sum, x, dice_.below(5));
    }
  }

  Id condition(int depth) {
    const Op op = dice_.pick({Op::less, Op::less, Op::less_equal, Op::equal, Op::not_equal});
    const Id x = index(depth);
    return compare(op, x, dice_.one_in(2) ? constant(Type::i64, dice_.below(100)) : index(depth));
  }

  void observe(Id x) { set(hash_, operate(Op::add, with(Op::multiply, get(hash_), 1'000'003), x)); }
  void declare() {
    const Id initial = index(dice_.below(3));
    variables_.push_back(emit(Op::variable, type_of(initial), {initial}));
  }

  // A few neighbouring elements or members, wherever they lie within the array.
  void read_inputs() {
    const Id memory = dice_.pick<Id>({words, longs, records});
    const Id first = cast(Type::i64, index(dice_.below(3)));
    const int count = 1 + dice_.below(3);
    const bool is_record = memory == records;
    const Id last = constant(Type::u64, input_count - (is_record ? 1 : count));
    when(compare(Op::less_equal, cast(Type::u64, first), last), [&] {
      for (int k = 0; k < (is_record ? 2 * count : count); ++k) {
        observe(is_record ? emit(Op::load, Type::u32, {memory, first},
                                 std::uint64_t{4} * dice_.below(record_words_))
                          : emit(Op::load, type_of(memory), {memory, with(Op::add, first, k)}));
      }
    });
  }

  // Loads and stores in any order, so that some may move past each other and some may not.
  void use_own_cells() {
    const Id last = with(Op::subtract, operate(Op::multiply, width, height), 1);
    const Id first = with(Op::multiply, is_reversed_ ? operate(Op::subtract, last, item_) : item_,
                          cells_of_item);
    const bool stores_all = dice_.one_in(3);
    for (int k = 0, count = stores_all ? int(cells_of_item) : 1 + dice_.below(7); k < count; ++k) {
      const Id memory = dice_.one_in(8) ? same_cells : cells;
      const Id cell = with(Op::add, first, stores_all ? k : dice_.below(cells_of_item));
      if (stores_all || dice_.one_in(2)) {
        emit(Op::store, Type::none, {memory, cell, cast(cell_type_, with(Op::add, get(hash_), k))});
      } else {
        observe(emit(Op::load, cell_type_, {memory, cell}));
      }
    }
  }

  void use_local_array() {
    constexpr int size = 4;
    const Id array = emit(Op::local, Type::u64, {}, ir::memory_shape(size, 8));
    for (int k = 0; k < size; ++k)
      emit(Op::store, Type::none, {array, constant(Type::i64, k), get(hash_)});
    const auto element = [&] {
      return with(Op::bit_and, cast(Type::i64, index(dice_.below(2))), size - 1);
    };
    when(condition(1),
         [&] { emit(Op::store, Type::none, {array, element(), cast(Type::u64, index(1))}); });
    observe(emit(Op::load, Type::u64, {array, element()}));
  }

  void repeat(int depth) {
    const Id passes = with(Op::bit_and, cast(Type::i64, index(dice_.below(2))), 3);
    const Id counter = emit(Op::variable, Type::i64, {constant(Type::i64, 0)});
    const Id taken = emit(Op::variable, Type::i64, {constant(Type::i64, 0)});
    emit(Op::loop, Type::none);
    emit(Op::exit_unless, Type::none, {compare(Op::less, get(counter), passes)});
    variables_.push_back(emit(Op::variable, Type::i64, {get(counter)}));
    if (dice_.one_in(2)) {  // Only a later pass reads what this sets.
      when(condition(1), [&] { observe(get(taken)), set(taken, with(Op::add, get(taken), 1)); });
    }
    block(2, depth);
    if (dice_.one_in(3)) emit(Op::exit_unless, Type::none, {condition(1)});
    variables_.pop_back();
    set(counter, with(Op::add, get(counter), 1));
    emit(Op::end, Type::none);
    if (dice_.one_in(3)) observe(get(counter));
  }

  void statement(int depth) {
    switch (dice_.below(depth > 0 ? 13 : 9)) {
      case 0: return observe(index(3));
      case 1: return declare();
      case 2: {
        const Id variable = variables_[dice_.below(std::ssize(variables_))];
        return set(variable, index(dice_.below(3)));
      }
      case 3:
      case 4:
      case 5: return read_inputs();
      case 6:
      case 7: return use_own_cells();
      case 8: {
        if (dice_.one_in(2)) return use_local_array();
        const Id counter =
            with(Op::bit_and, cast(Type::i64, index(dice_.below(2))), counter_count - 1);
        emit(Op::atomic_add, Type::u64, {counters, counter, get(hash_)});
        return;
      }
      case 9: return when(condition(dice_.below(3)), [&] { block(2, depth - 1); });
      case 10:
        return when(condition(1), [&] { block(1, depth - 1); }, [&] { block(1, depth - 1); });
      default: return repeat(depth - 1);
    }
  }

  void block(int statements, int depth) {
    const std::size_t outer = variables_.size();
    for (int k = 0; k < statements; ++k) statement(depth);
    variables_.resize(outer);
  }

  Dice dice_;
  int record_words_ = 0;
  Type cell_type_{};
  bool is_reversed_ = false;
  Id x_ = 0;
  Id y_ = 0;
  Id item_ = 0;
  Id hash_ = 0;
  std::vector<Id> variables_;
};

}  // namespace

IndexKernel generate_index_kernel(std::uint64_t seed) { return IndexGenerator(seed).run(); }

}  // namespace weft::test
