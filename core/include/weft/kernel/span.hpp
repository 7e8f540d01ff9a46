#pragma once

#include <array>

#include "weft/kernel/element.hpp"

namespace weft::detail {

inline constexpr int max_rank = 6;

template <class Mode>
using Index = Value<std::int64_t, Mode>;

/// What an Array or a View is in a kernel. The last dimension is contiguous.
template <class T, class Mode, int Rank = 1>
class Span {
  using Sizes = std::array<Raw<std::int64_t, Mode>, Rank>;

 public:
  using weft_mode = Mode;
  using weft_element = T;
  static constexpr bool shared_with_other_threads = true;

  constexpr Span() = default;
  constexpr Span(Memory<T, Mode> memory, const Sizes& extents, const Sizes& strides)
      : memory_(memory), extents_(extents), strides_(strides) {}
  constexpr Span(const Span&) = default;
  // Which array a name means is fixed when the kernel is traced.
  Span& operator=(const Span&) = delete;
  ~Span() = default;

  template <class I>
  constexpr decltype(auto) operator[](I i) const {
    return element_at(weft_location(i));
  }

  template <class... I>
  constexpr decltype(auto) operator()(I... i) const {
    if constexpr (!(Integer<I> && ...)) WEFT_DETAIL_REFUSE(real_index, T);
    if constexpr (sizeof...(I) == Rank) {
      return element_at(locate<T, Mode>(memory_, flat_index<0>(i...)));
    } else {
      WEFT_DETAIL_REFUSE(index_count, T);
      return element_at(locate<T, Mode>(memory_, 0));
    }
  }

  [[nodiscard]] constexpr Index<Mode> extent(int dimension) const {
    return {FromRaw{}, extents_[dimension]};
  }

  [[nodiscard]] constexpr Index<Mode> size() const {
    return [&]<int... d>(std::integer_sequence<int, d...>) {
      return (... * extent(d));
    }(std::make_integer_sequence<int, Rank>());
  }

  /// For the language's own use.
  template <class I>
  [[nodiscard]] constexpr Location<T, Mode> weft_location(const I& i) const {
    if constexpr (Rank != 1) WEFT_DETAIL_REFUSE(index_count, I);
    return locate<T, Mode>(memory_, i);
  }

 private:
  template <int dimension, class I, class... Rest>
  [[nodiscard]] constexpr Index<Mode> flat_index(const I& i, const Rest&... rest) const {
    if constexpr (sizeof...(Rest) == 0) {
      return i;
    } else {
      const Index<Mode> start = Index<Mode>(i) * Index<Mode>(FromRaw{}, strides_[dimension]);
      return start + flat_index<dimension + 1>(rest...);
    }
  }

  Memory<T, Mode> memory_{};
  Sizes extents_{};
  Sizes strides_{};
};

}  // namespace weft::detail
