#pragma once

// The messages for what a kernel cannot do. Each stands in a function of its own that the probe
// never calls. So it is given once for all modes, and does not make the kernel look impure as well.

#include <type_traits>

namespace weft::detail {

/// For a static_assert that fires only where its template is used.
template <class...>
inline constexpr bool never = false;

template <class>
struct Once {
  using type = void;
};

/// `Dependent` is any parameter of the template in which the statement stands.
#define WEFT_DETAIL_REFUSE(what, Dependent) \
  if (!std::is_constant_evaluated())        \
  ::weft::detail::misuse::what<typename ::weft::detail::Once<Dependent>::type>()

namespace misuse {

#define WEFT_MISUSE(what, message)             \
  template <class X>                           \
  void what() {                                \
    static_assert(never<X>, "Weft: " message); \
  }
WEFT_MISUSE(tested_value,
            "`if`, `while`, `for` and `?:` cannot test a Weft value: use weft::when, weft::select, "
            "weft::range or weft::while_loop, and leave with `if (weft::when(condition)) break;`")
WEFT_MISUSE(plain_from_value,
            "a Weft value cannot become a plain number: declare the variable with `auto` and "
            "weft::var, an array with weft::local and a struct with weft::make; convert with "
            "weft::cast, index a table with weft::lookup, and call weft::sqrt for std::sqrt")
WEFT_MISUSE(plain_variable, "a plain variable cannot take a Weft value: declare it with weft::var")
WEFT_MISUSE(read_only,
            "this value is const or is a copy: pass an array that is not const, declare the "
            "variable without const, and let a helper return an element as decltype(auto)")
WEFT_MISUSE(named_element,
            "an element of this struct is read-only once it has a name: store with `x[i] = ...`, "
            "make a variable with weft::var(x[i]), or let WEFT_FIELDS list every member in order")
WEFT_MISUSE(unlisted_member,
            "this would lose the members that WEFT_FIELDS leaves out: list every member of the "
            "struct, or assign the listed ones one by one")
WEFT_MISUSE(real_index, "an index must be an integer: use weft::cast<std::int64_t>")
WEFT_MISUSE(index_count, "give one index for each dimension of the array, in parentheses: v(r, c)")
WEFT_MISUSE(returned_value,
            "`return` leaves only this lambda, not the kernel: assign to a weft::var, or choose a "
            "value with weft::select")
WEFT_MISUSE(eager_loop,
            "the condition of weft::while_loop is tested again and again, so it must be a lambda: "
            "[&] { return k < n; }")
WEFT_MISUSE(atomic_type, "atomics work on 32- and 64-bit integers, float and double")
#undef WEFT_MISUSE

}  // namespace misuse
}  // namespace weft::detail
