#pragma once

// Records: structs declared with WEFT_FIELDS, std::array, std::pair and std::tuple. In a kernel or
// on a device a record becomes its twin, which has the same shape with members of other types.

#include <array>
#include <cstddef>
#include <memory>
#include <tuple>
#include <utility>

#include "weft/kernel/unlisted.hpp"
#include "weft/kernel/value.hpp"

/// Lists the members of a struct, inside it and after them, so that it can be a kernel's argument,
/// an array's element, a reduction's value, and be moved by weft::to_device:
///
///     struct Particle {
///       double x, v;
///       WEFT_FIELDS(x, v)
///     };
///
/// In a kernel, a template `Vec<double>` whose numbers all have that type is a `Vec<weft::Value>`,
/// and keeps its operators and member functions. Any other struct keeps only its members.
///
/// It takes up to 64 members, and C++ does not allow it in a struct declared inside a function.
/// Kernels do not see a member that is left out. Copies, fills, sorts, gathers and compaction move
/// it with its record, and whatever would lose it does not compile.
#define WEFT_FIELDS(...)                                                       \
  template <WEFT_DETAIL_EACH(WEFT_DETAIL_PARAMETER, __VA_ARGS__) class = void> \
  struct WeftTwin {                                                            \
    WEFT_DETAIL_EACH(WEFT_DETAIL_MEMBER, __VA_ARGS__)                          \
    WEFT_DETAIL_ACCESS(__VA_ARGS__)                                            \
    using weft_twin_tag = void;                                                \
    template <::weft::detail::OriginalOf<WeftTwin> WeftOriginal>               \
    operator WeftOriginal() const& {                                           \
      return ::weft::detail::restored<WeftOriginal>(*this);                    \
    }                                                                          \
    template <::weft::detail::OriginalOf<WeftTwin> WeftOriginal>               \
    operator WeftOriginal() && {                                               \
      return ::weft::detail::restored<WeftOriginal>(std::move(*this));         \
    }                                                                          \
  };                                                                           \
  WEFT_DETAIL_ACCESS(__VA_ARGS__)

#define WEFT_DETAIL_ACCESS(...)                                                          \
  template <class WeftOther>                                                             \
  constexpr auto operator=(const WeftOther& weft_other)                                  \
      ->std::enable_if_t<::weft::detail::TakesRecord<decltype(*this), WeftOther>> {      \
    ::weft::detail::assign_members(*this, weft_other);                                   \
  }                                                                                      \
  template <class WeftOther>                                                             \
  constexpr auto operator=(const WeftOther&)                                             \
      const->std::enable_if_t<::weft::detail::TakesRecord<decltype(*this), WeftOther>> { \
    WEFT_DETAIL_REFUSE(read_only, WeftOther);                                            \
  }                                                                                      \
  template <class WeftSelf>                                                              \
  static constexpr auto weft_offsets() {                                                 \
    return std::array{WEFT_DETAIL_EACH(WEFT_DETAIL_OFFSET, __VA_ARGS__) std::size_t{0}}; \
  }                                                                                      \
  template <class... WeftMember>                                                         \
  using WeftLike = WeftTwin<WeftMember...>;                                              \
  template <class WeftVisit>                                                             \
  constexpr auto weft_fields(WeftVisit weft_visit) {                                     \
    return weft_visit(__VA_ARGS__);                                                      \
  }                                                                                      \
  template <class WeftVisit>                                                             \
  constexpr auto weft_fields(WeftVisit weft_visit) const {                               \
    return weft_visit(__VA_ARGS__);                                                      \
  }
#define WEFT_DETAIL_PARAMETER(name) class WeftType##name,
#define WEFT_DETAIL_OFFSET(name) offsetof(WeftSelf, name),
#define WEFT_DETAIL_MEMBER(name) WeftType##name name;

// The preprocessor cannot recurse, so each step is put off to one of a fixed number of rescans.
#define WEFT_DETAIL_EACH(each, ...) WEFT_DETAIL_SCAN64(WEFT_DETAIL_STEP(each, __VA_ARGS__))
#define WEFT_DETAIL_STEP(each, first, ...) \
  each(first) __VA_OPT__(WEFT_DETAIL_NEXT WEFT_DETAIL_PARENTHESES(each, __VA_ARGS__))
#define WEFT_DETAIL_NEXT() WEFT_DETAIL_STEP
#define WEFT_DETAIL_PARENTHESES ()
#define WEFT_DETAIL_SCAN64(...) \
  WEFT_DETAIL_SCAN16(WEFT_DETAIL_SCAN16(WEFT_DETAIL_SCAN16(WEFT_DETAIL_SCAN16(__VA_ARGS__))))
#define WEFT_DETAIL_SCAN16(...) \
  WEFT_DETAIL_SCAN4(WEFT_DETAIL_SCAN4(WEFT_DETAIL_SCAN4(WEFT_DETAIL_SCAN4(__VA_ARGS__))))
#define WEFT_DETAIL_SCAN4(...) \
  WEFT_DETAIL_SCAN(WEFT_DETAIL_SCAN(WEFT_DETAIL_SCAN(WEFT_DETAIL_SCAN(__VA_ARGS__))))
#define WEFT_DETAIL_SCAN(...) __VA_ARGS__

namespace weft::detail {

template <class... T>
struct Types {};

// The twin of a record, or of a class derived from one, with other members. Only declared.
template <class S, class... M>
typename S::template WeftLike<M...> like(const S&, Types<M...>);
template <class T, std::size_t N, class M, class... Rest>
std::array<M, N> like(const std::array<T, N>&, Types<M, Rest...>);
template <class A, class B, class M, class N>
std::pair<M, N> like(const std::pair<A, B>&, Types<M, N>);
template <class... T, class... M>
std::tuple<M...> like(const std::tuple<T...>&, Types<M...>);

struct IgnoreFields {
  constexpr void operator()(const auto&... /*member*/) const {}
};

template <class S>
concept Declared = requires(const S& s) { s.weft_fields(IgnoreFields()); };

template <class T, std::size_t N>
std::make_index_sequence<N> positions(const std::array<T, N>&);
template <class A, class B>
std::make_index_sequence<2> positions(const std::pair<A, B>&);
template <class... T>
std::index_sequence_for<T...> positions(const std::tuple<T...>&);

template <class S>
concept Record = Declared<S> || requires(const S& s) { detail::positions(s); };

/// Calls `visit` with all the members.
template <class S, class Visit>
constexpr auto with_fields(S& record, Visit visit) {
  if constexpr (Declared<S>) {
    return record.weft_fields(visit);
  } else {
    return [&]<std::size_t... k>(std::index_sequence<k...>) {
      return visit(std::get<k>(record)...);
    }(decltype(detail::positions(record))());
  }
}

struct ListFields {
  template <class... M>
  constexpr Types<std::remove_const_t<M>...> operator()(M&... /*member*/) const {
    return {};
  }
};

template <class S>
using FieldTypes = decltype(with_fields(std::declval<S&>(), ListFields()));

/// The bytes of the listed members, at any depth, without padding.
template <class T>
constexpr std::size_t listed_bytes() {
  if constexpr (Record<T>) {
    return []<class... M>(Types<M...>) { return (0 + ... + listed_bytes<M>()); }(FieldTypes<T>());
  } else {
    return sizeof(T);
  }
}

/// Whether WEFT_FIELDS lists every member, at any depth.
template <class T>
constexpr bool is_fully_listed() {
  if constexpr (Record<T>) {
    return []<class... M>(Types<M...>) {
      if constexpr (Declared<T>) {
        if (!has_only_members<T, listed_bytes<T>(), M...>()) return false;
      }
      return (is_fully_listed<M>() && ...);
    }(FieldTypes<T>());
  } else {
    return true;
  }
}

/// For code that makes a whole T from its listed members.
template <class T>
constexpr void require_fully_listed() {
  if constexpr (!is_fully_listed<T>()) WEFT_DETAIL_REFUSE(unlisted_member, T);
}

// A class template with another number for its first parameter.
template <class S, class U>
struct Rebound {};
template <template <class...> class Of, class T, class U>
  requires requires { typename Of<U>; }
struct Rebound<Of<T>, U> {
  using type = Of<U>;
};
template <class N, template <class, N, N...> class Of, class T, N size, N... sizes, class U>
  requires requires { typename Of<U, size, sizes...>; }
struct Rebound<Of<T, size, sizes...>, U> {
  using type = Of<U, size, sizes...>;
};

template <class First, class... Rest>
auto first_leaf(Types<First, Rest...> /*members*/) {
  if constexpr (Record<First>) {
    return first_leaf(FieldTypes<First>());
  } else {
    return std::type_identity<First>();
  }
}

template <class S, class... M>
struct LikeTrait {
  using type = decltype(like(std::declval<const S&>(), Types<M...>()));
};

template <class... M>
using FirstLeaf = typename decltype(first_leaf(Types<M...>()))::type;

template <class U>
concept Leaf =
    std::is_default_constructible_v<U> && (Scalar<TypeOf<U>> || requires(const U& z) { z.imag(); });

/// The user's own template serves as its twin, where that has these very members.
template <Declared S, class... M>
  requires Leaf<FirstLeaf<M...>> &&
           std::is_same_v<FieldTypes<typename Rebound<S, FirstLeaf<M...>>::type>, Types<M...>> &&
           std::is_default_constructible_v<S> && (is_fully_listed<S>())
struct LikeTrait<S, M...> : Rebound<S, FirstLeaf<M...>> {};

/// The twin of a record, or of a class derived from one, with other members.
template <class S, class... M>
using Like = typename LikeTrait<std::remove_const_t<S>, M...>::type;

/// The twin of S whose members are `map` of each argument, called in order.
template <class S, class Map, class... X>
constexpr auto make_like(const Map& map, X&&... x) {
  using Twin = Like<S, decltype(map(x))...>;
  if constexpr (Declared<Twin> && !requires { typename Twin::weft_twin_tag; }) {
    // The user's constructors may take anything. An assignment would be traced as a change.
    Twin twin{};
    twin.weft_fields([&](auto&... member) { (std::construct_at(&member, map(x)), ...); });
    return twin;
  } else {
    return Twin{map(x)...};
  }
}

/// The twin whose members are `map` of the record's, in order.
template <class S, class Map>
constexpr auto map_fields(S& record, Map map) {
  return with_fields(record, [&](auto&... member) { return make_like<S>(map, member...); });
}

/// The twin whose members are `map` of each pair of members of two records.
template <class A, class B, class Map>
constexpr auto zip_fields(A& a, B& b, Map map) {
  return with_fields(a, [&](auto&... x) {
    return with_fields(b, [&](auto&... y) {
      static_assert(sizeof...(x) == sizeof...(y), "Weft: the structs have different members");
      if constexpr ((std::is_void_v<decltype(map(x, y))> && ...)) {
        (map(x, y), ...);
      } else {
        return make_like<A>([&](const auto& pair) { return map(*pair.first, *pair.second); },
                            std::pair(&x, &y)...);
      }
    });
  });
}

/// `to = from`, member by member, so that two twins of one record assign to each other.
template <class To, class From>
constexpr void assign_members(To& to, const From& from) {
  if constexpr (Record<To>) {
    zip_fields(to, from, [](auto& x, const auto& y) { assign_members(x, y); });
  } else {
    to = from;
  }
}

// A record has the mode of its members, and stands for the record of their plain types.
template <class... M>
ModeOf<M...>* mode_of_fields(Types<M...>);
template <class S, class... M>
Like<S, TypeOf<M>...> type_of_fields(Types<M...>);

template <Record S>
struct ModeTrait<S> {
  using type = std::remove_pointer_t<decltype(mode_of_fields(FieldTypes<S>()))>;
};

template <Record S>
  requires(!std::is_void_v<ModeOf<S>>)
struct TypeTrait<S> {
  using type = decltype(type_of_fields<S>(FieldTypes<S>()));
};

/// In a kernel, a struct takes any record with as many members.
template <class To, class From>
concept TakesRecord = Record<From> && !std::is_void_v<ModeOf<To>>;

template <class S, class... M>
Like<S, M...> twin_with(Types<M...>);

/// S is the user's struct, and Twin a twin of it outside a kernel, such as to_host gives.
template <class S, class Twin>
concept OriginalOf =
    Declared<S> && !std::is_const_v<S> && !requires { typename S::weft_twin_tag; } &&
    std::is_same_v<decltype(twin_with<S>(FieldTypes<Twin>())), Twin> &&
    std::is_void_v<ModeOf<Twin>>;

template <class S, class Twin>
S restored(Twin twin) {
  require_fully_listed<S>();
  S original{};
  zip_fields(original, twin, [](auto& to, auto& from) { to = std::move(from); });
  return original;
}

}  // namespace weft::detail
