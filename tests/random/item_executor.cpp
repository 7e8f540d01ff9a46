#include "random/item_executor.hpp"

#include <stdexcept>

namespace weft::test {
namespace {

using ir::Op;

[[noreturn]] void refuse_node(const Node& node) {
  throw std::logic_error("cannot execute " + to_text(node));
}

// `operand(k)` evaluates one.
template <class Result>
Result apply_maths(const Node& node, auto operand) {
  const Result a = operand(0);
  // clang-format off
#define WEFT_ONE(name) case Op::name: return weft::name(a);
#define WEFT_TWO(name) case Op::name: return weft::name(a, operand(1));
  switch (node.op) {
    WEFT_TWO(atan2) WEFT_TWO(copysign) WEFT_TWO(fdim) WEFT_TWO(fmax) WEFT_TWO(fmin) WEFT_TWO(fmod)
    WEFT_TWO(hypot) WEFT_TWO(nextafter) WEFT_TWO(pow) WEFT_TWO(remainder)
    WEFT_ONE(acos) WEFT_ONE(acosh) WEFT_ONE(asin) WEFT_ONE(asinh) WEFT_ONE(atan) WEFT_ONE(atanh)
    WEFT_ONE(cbrt) WEFT_ONE(ceil) WEFT_ONE(cos) WEFT_ONE(cosh) WEFT_ONE(erf) WEFT_ONE(erfc)
    WEFT_ONE(exp) WEFT_ONE(exp2) WEFT_ONE(expm1) WEFT_ONE(fabs) WEFT_ONE(floor) WEFT_ONE(lgamma)
    WEFT_ONE(log) WEFT_ONE(log10) WEFT_ONE(log1p) WEFT_ONE(log2) WEFT_ONE(rint) WEFT_ONE(round)
    WEFT_ONE(sin) WEFT_ONE(sinh) WEFT_ONE(sqrt) WEFT_ONE(tan) WEFT_ONE(tanh) WEFT_ONE(tgamma)
    WEFT_ONE(trunc)
    case Op::fma: return weft::fma(a, operand(1), operand(2));
    default: refuse_node(node);
  }
#undef WEFT_ONE
#undef WEFT_TWO
  // clang-format on
}

template <class Result>
Result apply_operator(const Node& node, auto operand) {
  using T = typename Result::value_type;
  const Result a = operand(0);
  const Result b = node.children.size() > 1 ? operand(1) : a;
  if constexpr (std::is_integral_v<T>) {
    if (node.op == Op::bit_and) return a & b;
    if (node.op == Op::bit_or) return a | b;
    if (node.op == Op::bit_xor) return a ^ b;
  }
  if constexpr (std::is_same_v<T, bool>) {
    if (node.op == Op::bit_not) return !a;
  } else {
    if (node.op == Op::negate) return -a;
    if (node.op == Op::add) return a + b;
    if (node.op == Op::subtract) return a - b;
    if (node.op == Op::multiply) return a * b;
    if (node.op == Op::divide) return a / b;
    if constexpr (std::is_integral_v<T>) {
      if (node.op == Op::bit_not) return ~a;
      if (node.op == Op::modulo) return a % b;
      if (node.op == Op::shift_left) return a << b;
      if (node.op == Op::shift_right) return a >> b;
      if (node.op == Op::popcount) return weft::popcount(a);
      if (node.op == Op::countl_zero) return weft::countl_zero(a);
    }
  }
  refuse_node(node);
}

}  // namespace

template <class Mode>
template <class T, class Use>
auto ItemExecutor<Mode>::with_element(const Node& node, Use use) {
  const V<std::int64_t> index = evaluate<std::int64_t>(node.children[0]);
  if constexpr (std::is_same_v<T, std::uint32_t>) {
    const auto storage = static_cast<Storage>(node.number);
    if (storage == Storage::field) return use(parameter<detail::Span<Fields, Mode>>()[index][1]);
    if (storage == Storage::local) return use((*local_)[index]);
    if (storage == Storage::shared) return use((*shared_)[index]);
  }
  return use(parameter<detail::Span<T, Mode>>()[index]);
}

template <class Mode>
template <class T>
Value<T, Mode> ItemExecutor<Mode>::evaluate(const Node& node) {
  const auto lazy = [&]<class U>(U, int k) {
    return [&node, k, this] { return evaluate<U>(node.children[k]); };
  };
  switch (node.kind) {
    case Kind::constant: return from_bits<T>(node.number);
    case Kind::scalar: return parameter<V<T>>();
    case Kind::item: return item_;
    case Kind::lane: return lane_;
    case Kind::variable: return variable<T>(node.number);
    case Kind::operation: return operate<T>(node);
    case Kind::lazy_select: return select(lazy(false, 0)(), lazy(T(), 1), lazy(T(), 2));
    case Kind::lazy_and: return lazy(false, 0)() && lazy(false, 1);
    case Kind::lazy_or: return lazy(false, 0)() || lazy(false, 1);
    case Kind::load: return with_element<T>(node, [](const V<T>& element) { return element; });
    case Kind::atomic: return update<T>(node);
    default: refuse_node(node);
  }
}

template <class Mode>
template <class T>
Value<T, Mode> ItemExecutor<Mode>::operate(const Node& node) {
  const auto operand = [&](int k) { return evaluate<T>(node.children[k]); };
  const Node& first = node.children[0];
  if (node.op == Op::select) return select(evaluate<bool>(first), operand(1), operand(2));
  if (ir::is_comparison(node.op)) return compare(node);
  if (node.op == Op::cast || node.op == Op::bit_cast) {
    return with_plain_type(first.type, [&]<class From>(From) -> V<T> {
      if constexpr (sizeof(From) == sizeof(T) && sizeof(T) >= 4) {
        if (node.op == Op::bit_cast) return bit_cast<T>(evaluate<From>(first));
      }
      return cast<T>(evaluate<From>(first));
    });
  }
  if constexpr (std::is_floating_point_v<T>) {
    if (node.op == Op::ldexp)
      return weft::ldexp(operand(0), evaluate<std::int32_t>(node.children[1]));
    if (ir::is_math(node.op)) return apply_maths<V<T>>(node, operand);
  }
  if constexpr (sizeof(T) >= 4 || std::is_same_v<T, bool>) {
    return apply_operator<V<T>>(node, operand);
  } else {
    refuse_node(node);
  }
}

template <class Mode>
Value<bool, Mode> ItemExecutor<Mode>::compare(const Node& node) {
  return with_plain_type(node.children[0].type, [&]<class T>(T) {
    const V<T> a = evaluate<T>(node.children[0]);
    const V<T> b = evaluate<T>(node.children[1]);
    if (node.op == Op::equal) return a == b;
    if (node.op == Op::not_equal) return a != b;
    return node.op == Op::less ? a < b : a <= b;
  });
}

template <class Mode>
template <class T>
Value<T, Mode> ItemExecutor<Mode>::update(const Node& node) {
  if constexpr (sizeof(T) >= 4) {
    const V<std::int64_t> index = evaluate<std::int64_t>(node.children[0]);
    const V<T> value = evaluate<T>(node.children[1]);
    const auto on = [&](auto& array) {
      if (node.op == Op::atomic_add) return atomic_add(array, index, value);
      if (node.op == Op::atomic_min) return atomic_min(array, index, value);
      if (node.op == Op::atomic_max) return atomic_max(array, index, value);
      return atomic_cas(array, index, value, evaluate<T>(node.children[2]));
    };
    if constexpr (std::is_same_v<T, std::uint32_t>) {
      if (static_cast<Storage>(node.number) == Storage::shared) return on(*shared_);
    }
    return on(parameter<detail::Span<T, Mode>>());
  } else {
    refuse_node(node);
  }
}

// The statements that take a value of their own type.
template <class Mode>
template <class T>
void ItemExecutor<Mode>::consume(const Node& node) {
  const V<T> value = evaluate<T>(node.kind == Kind::atomic ? node : node.children.back());
  switch (node.kind) {
    case Kind::atomic: return;
    case Kind::declare: return declare(value);
    case Kind::assign: variable<T>(node.number) = value; return;
    case Kind::observe: return mix(hash_, value);
    case Kind::store:
      return with_element<T>(node, [&]<class E>(E&& element) { std::forward<E>(element) = value; });
    case Kind::approximate:
      parameter<detail::Span<double, Mode, 3>>()(program_, item_, node.number) = value;
      return;
    case Kind::print: return print("{}: item {} has \"{}\" (100%\\)", program_, item_, value);
    default: refuse_node(node);
  }
}

template <class Mode>
Exit ItemExecutor<Mode>::execute_range(const Node& node, const auto& step) {
  const auto bound = [&](int k) { return evaluate<std::int64_t>(node.children[k]); };
  for (auto index : range(bound(0), bound(1), step)) {
    declare(index);
    const Exit exit = execute(node.children[3]);
    variables_.pop_back();
    if (exit == Exit::returns) return exit;
    if (exit == Exit::breaks) break;
  }
  return Exit::none;
}

template <class Mode>
Exit ItemExecutor<Mode>::execute(const Node& node) {
  const std::vector<Node>& parts = node.children;
  const std::size_t outer = variables_.size();
  const auto part = [&](int k) { return [&parts, k, this] { execute(parts[k]); }; };
  const auto condition = [&](int k) {
    return [&parts, k, this] { return evaluate<bool>(parts[k]); };
  };
  Exit exit = Exit::none;
  switch (node.kind) {
    case Kind::block:
      for (std::size_t k = 0; k < parts.size() && exit == Exit::none; ++k) exit = execute(parts[k]);
      for (; variables_.size() > outer; variables_.pop_back()) {
        if (exit != Exit::none) continue;
        std::visit([&](const auto& value) { mix(hash_, value); }, variables_.back());
      }
      break;
    case Kind::exit:
      if (when(condition(0)())) exit = static_cast<Exit>(node.number);
      break;
    case Kind::when: {
      auto branch = when(condition(0)(), part(1));
      if (parts.size() > 2) std::move(branch).otherwise(part(2));
      break;
    }
    case Kind::else_when:
      when(condition(0)(), part(1)).else_when(condition(2), part(3)).otherwise(part(4));
      break;
    case Kind::range:
      return parts[2].kind == Kind::constant
                 ? execute_range(node, from_bits<std::int64_t>(parts[2].number))
                 : execute_range(node, evaluate<std::int64_t>(parts[2]));
    case Kind::while_loop: while_loop(condition(0), part(1)); break;
    case Kind::with_local: {
      auto array = local<local_size>(item_, evaluate<std::uint32_t>(parts[0]));
      auto* const enclosing = std::exchange(local_, &array);
      exit = execute(parts[1]);
      local_ = enclosing;
      break;
    }
    default: with_plain_type(node.type, [&]<class T>(T) { consume<T>(node); });
  }
  return exit;
}

template <class Mode>
void ItemExecutor<Mode>::run(const Node& block) {
  const auto& hashes = parameter<detail::Span<std::uint64_t, Mode, 2>>();
  hash_ = hashes(program_, item_);
  execute(block);
  hashes(program_, item_) = hash_;
}

template class ItemExecutor<detail::Native>;
template class ItemExecutor<detail::Traced>;

}  // namespace weft::test
