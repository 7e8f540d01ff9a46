#pragma once

// Decisions on Weft values: when, select and while_loop.

#include <type_traits>

#include "weft/kernel/variable.hpp"

namespace weft {
namespace detail {

template <class Mode, class Code>
constexpr void run_if(Raw<bool, Mode> condition, bool wanted, trace::Body kind, Code& code) {
  if constexpr (is_native<Mode>) {
    if (condition == wanted) code();
  } else if constexpr (is_traced<Mode>) {
    if (wanted) {
      trace::emit(ir::Op::if_then, ir::Type::none, {condition});
    } else {
      trace::otherwise(condition);
    }
    trace_body(kind, code);
    trace::emit(ir::Op::end, ir::Type::none);
  } else {
    code();
  }
}

template <class Code>
constexpr void require_statement() {
  if constexpr (!std::is_void_v<std::invoke_result_t<Code&>>)
    WEFT_DETAIL_REFUSE(returned_value, Code);
}

template <class C>
using DecidingMode = std::conditional_t<AnyValue<C>, ModeOf<C>, Native>;

/// An operand that is evaluated only where it is needed.
template <class X>
concept Lazy = !AnyValue<X> && std::is_invocable_v<const X&>;

template <class X>
constexpr decltype(auto) evaluated(const X& x) {
  if constexpr (Lazy<X>) {
    return x();
  } else {
    return x;
  }
}

template <class X>
using Evaluated = std::remove_cvref_t<decltype(evaluated(std::declval<const X&>()))>;

template <class A, class B>
struct CommonTrait : std::common_type<A, B> {};
template <Record A, class B>
struct CommonTrait<A, B> {
  template <class... M, class... N>
  static Like<A, typename CommonTrait<M, N>::type...> of(Types<M...>, Types<N...>);
  using type = decltype(of(FieldTypes<A>(), FieldTypes<B>()));
};

/// The plain type of `condition ? a : b`.
template <class A, class B>
using Common = typename CommonTrait<TypeOf<A>, TypeOf<B>>::type;

template <class T, class Mode, class A, class B>
constexpr Variable<T, Mode> choose(Raw<bool, Mode> condition, const A& a, const B& b) {
  if constexpr (Record<T>) {
    const auto first = convert<T, Mode>(a);
    return zip_fields(first, b, [&]<class X>(const X& x, const auto& y) {
      return choose<TypeOf<X>, Mode>(condition, x, y);
    });
  } else if constexpr (is_complex<T>) {
    using Part = typename T::value_type;
    const Value<T, Mode> x = a;
    const Value<T, Mode> y = b;
    return {choose<Part, Mode>(condition, x.real(), y.real()),
            choose<Part, Mode>(condition, x.imag(), y.imag())};
  } else {
    const Raw<T, Mode> x = raw_as<T, Mode>(a);
    [[maybe_unused]] const Raw<T, Mode> y = raw_as<T, Mode>(b);
    if constexpr (is_native<Mode>) {
      return {FromRaw{}, condition ? x : y};
    } else if constexpr (is_traced<Mode>) {
      return {FromRaw{}, trace::emit(ir::Op::select, ir::type_of<T>(), {condition, x, y})};
    } else {
      return {FromRaw{}, x};
    }
  }
}

}  // namespace detail

/// `condition ? a : b`, on numbers or structs. Both sides are evaluated, except one that is a
/// lambda.
template <detail::Real C, class A, class B>
constexpr auto select(C condition, A a, B b) {
  using T = detail::Common<detail::Evaluated<A>, detail::Evaluated<B>>;
  using Mode = detail::ModeOf<C, detail::Evaluated<A>, detail::Evaluated<B>>;
  if constexpr (std::is_void_v<Mode>) {
    return condition ? T(detail::evaluated(a)) : T(detail::evaluated(b));
  } else if constexpr (!detail::Lazy<A> && !detail::Lazy<B>) {
    return detail::choose<T, Mode>(detail::raw_as<bool, Mode>(condition), a, b);
  } else {
    using Deciding = detail::DecidingMode<C>;
    const auto holds = detail::raw_as<bool, Deciding>(condition);
    detail::Variable<T, Mode> result{};
    const auto take_a = [&] { detail::assign_members(result, detail::evaluated(a)); };
    const auto take_b = [&] { detail::assign_members(result, detail::evaluated(b)); };
    detail::run_if<Deciding>(holds, true, detail::trace::Body::expression, take_a);
    detail::run_if<Deciding>(holds, false, detail::trace::Body::expression, take_b);
    return result;
  }
}

namespace detail {

/// What `when` returns. A plain condition is decided as in the native mode.
template <class Mode>
class Branch {
 public:
  constexpr explicit Branch(Raw<bool, Mode> taken) : taken_(taken) {
    if constexpr (is_traced<Mode>) mark_ = trace::position();
  }

  /// `else`.
  template <class Code>
  constexpr void otherwise(Code code) && {
    require_statement<Code>();
    run_if<Mode>(taken_, false, trace::Body::statement, code);
  }

  /// `else if`. As on the right of `&&`, a condition that reads an array must be a lambda.
  template <class C, class Code>
  constexpr auto else_when(C condition, Code code) && {
    require_statement<Code>();
    if constexpr (is_traced<Mode>) trace::require_harmless_since(mark_);
    const auto before = taken();
    const auto holds = [&] {
      if constexpr (Lazy<C>) {
        return weft::select(before, false, [&] { return weft::cast<bool>(condition()); });
      } else {
        return weft::select(before, false, weft::cast<bool>(condition));
      }
    }();
    using Next = DecidingMode<std::remove_const_t<decltype(holds)>>;
    run_if<Next>(raw_as<bool, Next>(holds), true, trace::Body::statement, code);
    return Branch<Next>(raw_as<bool, Next>(weft::select(before, true, holds)));
  }

  /// For `if (weft::when(...)) break;`, and for `continue` and `return`.
  constexpr explicit operator bool() && {
    if constexpr (is_native<Mode>) {
      return taken_;
    } else if constexpr (is_traced<Mode>) {
      return trace::takes_exit(taken_);
    } else {
      return false;
    }
  }

 private:
  // Natively it is plain, which goes with a next condition of any mode.
  [[nodiscard]] constexpr auto taken() const {
    if constexpr (is_native<Mode>) {
      return taken_;
    } else {
      return Value<bool, Mode>(FromRaw{}, taken_);
    }
  }

  Raw<bool, Mode> taken_;
  trace::Id mark_ = 0;
};

}  // namespace detail

/// `if`: runs the lambda where the condition holds. `.else_when(condition, lambda)` and
/// `.otherwise(lambda)` go on. To leave afterwards, write `if (weft::when(c, lambda)) return;`.
template <detail::Real C, class Code>
constexpr auto when(C condition, Code code) {
  using Mode = detail::DecidingMode<C>;
  detail::require_statement<Code>();
  const auto holds = detail::raw_as<bool, Mode>(condition);
  detail::run_if<Mode>(holds, true, detail::trace::Body::statement, code);
  return detail::Branch<Mode>(holds);
}

/// The condition of an exit: `if (weft::when(k == n)) break;`. Only `break`, `continue` or a
/// `return` without a value may follow.
template <detail::Real C>
[[nodiscard]] constexpr auto when(C condition) {
  using Mode = detail::DecidingMode<C>;
  return detail::Branch<Mode>(detail::raw_as<bool, Mode>(condition));
}

/// `while`: both the condition and the body are lambdas.
template <class Condition, class Code>
constexpr void while_loop(Condition condition, Code code) {
  if constexpr (!detail::Lazy<Condition>) {
    WEFT_DETAIL_REFUSE(eager_loop, Condition);
  } else {
    using Mode = detail::DecidingMode<detail::Evaluated<Condition>>;
    detail::require_statement<Code>();
    if constexpr (detail::is_native<Mode>) {
      while (detail::raw_as<bool, Mode>(condition())) code();
    } else if constexpr (detail::is_traced<Mode>) {
      detail::trace::emit(ir::Op::loop, ir::Type::none);
      detail::trace_body(detail::trace::Body::pass, [&] {
        detail::trace::emit(ir::Op::exit_unless, ir::Type::none,
                            {detail::raw_as<bool, Mode>(condition())});
        detail::trace_body(detail::trace::Body::statement, code);
      });
      detail::trace::emit(ir::Op::end, ir::Type::none);
    } else {
      condition();
      code();
    }
  }
}

}  // namespace weft
