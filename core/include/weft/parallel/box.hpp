#pragma once

// The indices of a launch that does not start at 0, or has more dimensions than a device's three.

#include "weft/kernel/range.hpp"
#include "weft/parallel/view.hpp"

namespace weft {
namespace detail {

/// Throws Error(invalid_argument) unless it is 1.
WEFT_API void require_unit_step(std::int64_t step);

}  // namespace detail

/// One dimension of a launch, from a `weft::range(begin, end)` of plain numbers.
struct Interval {
  template <std::integral I, class Step>
  Interval(const detail::Range<I, Step>& range,
           std::source_location site = std::source_location::current())
      : begin(static_cast<std::int64_t>(range.first)),
        size(range.first < range.last
                 ? static_cast<std::uint64_t>(range.last) - static_cast<std::uint64_t>(range.first)
                 : 0,
             site) {
    detail::require_unit_step(static_cast<std::int64_t>(range.step));
  }

  /// For the library's own use.
  std::int64_t begin;
  Dim size;
};

namespace detail {

template <std::size_t Rank>
struct Box {
  using Point = std::array<std::int64_t, Rank>;

  Box(const Point& sizes, std::source_location where) : extents(sizes), site(where) {}
  explicit Box(const Dim (&dims)[Rank]) : extents(shape_of(dims)), site(dims[0].site) {}
  explicit Box(const Interval (&intervals)[Rank]) : site(intervals[0].size.site) {
    static_assert(Rank <= max_rank, "Weft: a launch has 1 to 6 dimensions");
    for (std::size_t d = 0; d < Rank; ++d) {
      begin[d] = intervals[d].begin;
      extents[d] = intervals[d].size.value;
    }
  }

  /// Calls `launch(dims, box)` for an AtPoints kernel. Beyond three, the first dimensions are one.
  template <class Launch>
  void launch_with(const Launch& launch) const {
    const auto last = [&](std::size_t back) { return Dim(extents[Rank - back], site); };
    const std::pair box(begin, extents);
    if constexpr (Rank == 1) {
      const Dim dims[] = {last(1)};
      launch(dims, box);
    } else if constexpr (Rank == 2) {
      const Dim dims[] = {last(2), last(1)};
      launch(dims, box);
    } else {
      const Dim outer(size_of_shape(std::span(extents).first(Rank - 2)), site);
      const Dim dims[] = {outer, last(2), last(1)};
      launch(dims, box);
    }
  }

  Point begin{};
  Point extents{};
  std::source_location site;
};

/// Calls `F(point, args...)`, where the point is a std::array of indices.
template <class F, std::size_t Rank>
struct AtPoints {
  template <class I>
  constexpr auto operator()(I i, const auto& box, auto... args) const
    requires(Rank == 1)
  {
    return F()(std::array<I, 1>{box.first[0] + i}, std::move(args)...);
  }

  template <class I>
  constexpr auto operator()(I i, I j, const auto& box, auto... args) const
    requires(Rank == 2)
  {
    return F()(std::array<I, 2>{box.first[0] + i, box.first[1] + j}, std::move(args)...);
  }

  template <class I>
  constexpr auto operator()(I outer, I j, I k, const auto& box, auto... args) const
    requires(Rank > 2)
  {
    const auto index = [&](std::size_t d) -> I {
      if (d + 2 >= Rank) return box.first[d] + (d + 1 == Rank ? k : j);
      const auto quotient = [&](auto self, std::size_t inner) -> I {
        return inner == d ? outer : self(self, inner - 1) / box.second[inner];
      };
      const I count = quotient(quotient, Rank - 3);
      return box.first[d] + (d == 0 ? count : count % box.second[d]);
    };
    return [&]<std::size_t... d>(std::index_sequence<d...>) {
      return F()(std::array<I, Rank>{index(d)...}, std::move(args)...);
    }(std::make_index_sequence<Rank>());
  }
};

/// Gives a user's kernel the indices of a point one by one.
template <class K>
struct WithIndices {
  constexpr auto operator()(const auto& point, auto... args) const {
    return std::apply([&](auto... index) { return K()(std::move(index)..., std::move(args)...); },
                      point);
  }
};

/// An array's element at an index or at a point.
template <class A, class I>
constexpr decltype(auto) element_of(const A& array, const I& where) {
  if constexpr (Record<I>) {
    return std::apply(array, where);
  } else {
    return array[where];
  }
}

}  // namespace detail
}  // namespace weft
