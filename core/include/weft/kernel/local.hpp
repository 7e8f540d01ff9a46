#pragma once

#include "weft/kernel/range.hpp"
#include "weft/kernel/span.hpp"

namespace weft {
namespace detail {

/// Room for N values that is not initialised.
template <class T, std::size_t N>
union Uninitialized {
  Uninitialized() {}
  T elements[N];
};

/// A local or shared array. It cannot be copied, so helper functions take it as `auto&`.
template <class T, std::int64_t N, class Mode, ir::Op kind>
class FixedArray {
  static_assert(N > 0, "Weft: a local or shared array needs at least one element");

 public:
  using weft_mode = Mode;
  using weft_element = T;
  static constexpr bool shared_with_other_threads = false;

  /// `fill` takes the array and gives every element a value.
  template <class Fill>
  constexpr explicit FixedArray(Fill fill) {
    if constexpr (is_traced<Mode>) storage_ = trace::array(kind, ir::type_of<T>(), N, sizeof(T));
    fill(*this);
  }
  FixedArray(const FixedArray&) = delete;
  FixedArray& operator=(const FixedArray&) = delete;
  ~FixedArray() = default;

  template <class I>
  constexpr decltype(auto) operator[](I i) {
    return element_at(weft_location(i));
  }
  template <class I>
  constexpr decltype(auto) operator[](I i) const {
    return element_at(locate<const T, Mode>(const_cast<FixedArray&>(*this).memory(), i));
  }

  [[nodiscard]] static constexpr std::int64_t size() { return N; }

  /// For the language's own use.
  template <class I>
  constexpr Location<T, Mode> weft_location(const I& i) {
    return locate<T, Mode>(memory(), i);
  }

 private:
  constexpr Memory<T, Mode> memory() {
    if constexpr (is_native<Mode>) {
      return reinterpret_cast<T*>(storage_.elements);
    } else {
      return storage_;
    }
  }

  // Declared with the type by which it is reached, for the compiler's alias analysis.
  static constexpr bool is_overlaid = can_overlay<T>() && sizeof(Stored<T, Native>) == sizeof(T);
  Raw<Uninitialized<std::conditional_t<is_overlaid, Stored<T, Native>, T>, N>, Mode> storage_;
};

}  // namespace detail

/// An array of N copies of `initial`, private to the work item, that Weft values can index. `any`
/// is any Weft value, and only tells the mode.
template <std::int64_t N, class Any, class X>
constexpr auto local(const Any& any, X initial) {
  using Array = detail::FixedArray<detail::TypeOf<X>, N, detail::ModeOf<Any>, ir::Op::local>;
  return Array([&](Array& array) {
    const detail::WrittenBy<detail::ModeOf<Any>> library(detail::trace::Author::library);
    for (auto k : weft::range(weft::var(any, 0), N)) array[k] = initial;
  });
}

/// Element `index` of a constant table, a C array or a std::array, of numbers or of structs.
template <class Table, detail::Integer I>
constexpr auto lookup(const Table& table, I index) {
  using namespace detail;
  using T = std::remove_cvref_t<decltype(table[0])>;
  using Mode = ModeOf<I>;
  if constexpr (std::is_void_v<Mode>) {
    return table[index];
  } else if constexpr (is_native<Mode>) {
    return make_variable<Mode>(table[raw_as<std::size_t, Mode>(index)]);
  } else if constexpr (is_traced<Mode>) {
    const trace::Id memory =
        trace::table(ir::type_of<TypeOf<T>>(), std::data(table), std::ssize(table), sizeof(T));
    return convert<T, Mode>(proxy_at(locate<const T, Mode>(memory, index)));
  } else {
    return weft::var(index, table[0]);  // Which fails for a table that may change.
  }
}

}  // namespace weft
