#pragma once

#include <array>
#include <cstdint>

#include "weft/kernel/call.hpp"

namespace weft {
namespace detail {

// Each throws Error(invalid_argument), with the numbers.
WEFT_API void require_dimension(const char* call, int dimension, int rank);
WEFT_API void require_slice(int dimension, int rank, std::int64_t begin, std::int64_t end,
                            const std::int64_t* extents);
WEFT_API void require_same_shape(const char* call, std::span<const std::int64_t> a,
                                 std::span<const std::int64_t> b);
[[noreturn]] WEFT_API void refuse_gaps();
/// The product of the extents. Throws Error(overflow) where a stride would not fit.
WEFT_API std::int64_t size_of_shape(std::span<const std::int64_t> extents);

template <std::size_t Rank>
std::array<std::int64_t, Rank> shape_of(const Dim (&dims)[Rank]) {
  static_assert(Rank <= max_rank, "Weft: an array or a launch has 1 to 6 dimensions");
  std::array<std::int64_t, Rank> extents{};
  for (std::size_t d = 0; d < Rank; ++d) extents[d] = dims[d].value;
  return extents;
}

/// The strides of an array without gaps.
template <std::size_t Rank>
std::array<std::int64_t, Rank> strides_of(const std::array<std::int64_t, Rank>& extents) {
  std::array<std::int64_t, Rank> strides{};
  std::int64_t stride = 1;
  for (std::size_t d = Rank; d-- > 0;) strides[d] = std::exchange(stride, stride * extents[d]);
  return strides;
}

/// Keeps an array's memory alive.
WEFT_API std::shared_ptr<Allocation> retain(Address address);

template <class X>
concept IsExpression = requires { typename std::remove_cvref_t<X>::weft_expression_tag; };

}  // namespace detail

/// A part of an Array, in 1 to 6 dimensions of which the last is contiguous. It borrows, so a named
/// array must outlive it; the memory of a temporary array it keeps alive. With a const T it is
/// read-only.
template <class T, int Rank = 1>
class View {
 public:
  using value_type = std::remove_const_t<T>;
  static constexpr int rank = Rank;

  View() = default;
  // A move is a copy, so that both views keep the memory.
  View(const View&) = default;
  ~View() = default;

  /// Assigning makes a named view borrow other elements, and never writes to any.
  View& operator=(const View&) & = default;
  template <class X>
  void operator=(const X& /*x*/) && {
    refuse_write<X>();
  }
  template <detail::IsExpression X>
  void operator=(const X& /*x*/) & {
    refuse_write<X>();
  }

  operator View<const T, Rank>() const
    requires(!std::is_const_v<T>)
  {
    return View<const T, Rank>({array_.address, array_.extents, array_.strides}, owner_);
  }

  [[nodiscard]] std::int64_t extent(int dimension) const {
    detail::require_dimension("extent", dimension, Rank);
    return array_.extents[dimension];
  }

  [[nodiscard]] const std::array<std::int64_t, Rank>& extents() const { return array_.extents; }

  [[nodiscard]] std::int64_t size() const {
    std::int64_t product = 1;
    for (const std::int64_t extent : array_.extents) product *= extent;
    return product;
  }

  [[nodiscard]] Device device() const { return detail::device_of(array_.address.allocation); }

  /// The indices from `begin` up to `end` of one dimension, which then count from 0.
  [[nodiscard]] View slice(Dim begin, Dim end, int dimension = 0) const {
    detail::require_slice(dimension, Rank, begin.value, end.value, array_.extents.data());
    View part = *this;
    part.array_.extents[dimension] = end.value - begin.value;
    part.array_.address.offset += begin.value * array_.strides[dimension] * std::int64_t{sizeof(T)};
    return part;
  }

  /// The elements at one index of the first dimension.
  [[nodiscard]] auto operator[](Dim index) const {
    static_assert(Rank > 1, "Weft: the host cannot reach an element: use weft::to_host");
    detail::ArrayArgument<T, Rank - 1> part{slice(index, index.value + 1).array_.address, {}, {}};
    for (int d = 1; d < Rank; ++d) {
      part.extents[d - 1] = array_.extents[d];
      part.strides[d - 1] = array_.strides[d];
    }
    return View<T, Rank - 1>(part, owner_);
  }

  /// Whether no slice has left gaps between the elements.
  [[nodiscard]] bool is_contiguous() const {
    const auto dense = detail::strides_of(array_.extents);
    for (int d = 0; d < Rank; ++d) {
      if (array_.extents[d] > 1 && array_.strides[d] != dense[d]) return size() == 0;
    }
    return true;
  }

  /// The same elements in one dimension. They must be contiguous.
  [[nodiscard]] View<T> flat() const {
    if (!is_contiguous()) detail::refuse_gaps();
    return View<T>({array_.address, {size()}, {1}}, owner_);
  }

  /// The same elements in another shape, indexed in a kernel as `v(row, column)`.
  template <std::size_t N>
  [[nodiscard]] View<T, N> reshape(const Dim (&dims)[N]) const {
    const auto shape = detail::shape_of(dims);
    detail::require_same_size("reshape", flat().size(), detail::size_of_shape(shape));
    return View<T, N>({array_.address, shape, detail::strides_of(shape)}, owner_);
  }

  [[nodiscard]] View view() const { return *this; }

  /// For the library's own use.
  explicit View(const detail::ArrayArgument<T, Rank>& array) : array_(array) {}
  View(const detail::ArrayArgument<T, Rank>& array, std::shared_ptr<detail::Allocation> owner)
      : array_(array), owner_(std::move(owner)) {}
  /// The same view, but keeping the memory alive.
  [[nodiscard]] View weft_owning() const { return View(array_, detail::retain(array_.address)); }
  [[nodiscard]] detail::ArrayArgument<T, Rank> weft_argument() const { return array_; }
  [[nodiscard]] detail::Address weft_address() const { return array_.address; }

 private:
  template <class X>
  static void refuse_write() {
    static_assert(detail::never<X>,
                  "Weft: `=` only makes a view borrow other elements: write to "
                  "its elements with weft::assign(view, ...)");
  }

  detail::ArrayArgument<T, Rank> array_{};
  // Null in a view of a named array, whose copies thus count no references.
  std::shared_ptr<detail::Allocation> owner_;
};

namespace detail {

/// The dimensions of an Array, a View or an Expression, and otherwise 0.
template <class X>
inline constexpr int rank_of = 0;
template <class X>
  requires requires { std::remove_cvref_t<X>::rank; }
inline constexpr int rank_of<X> = std::remove_cvref_t<X>::rank;

/// An Array or a View.
template <class A>
concept AnyArray = requires(A& a) { a.view().flat(); };

/// An Array or a View of one dimension.
template <class A>
concept Vector = AnyArray<A> && rank_of<A> <= 1;

template <AnyArray A>
using ElementOf = typename std::remove_cvref_t<A>::value_type;

/// The type as which a kernel moves a T: its bare words where WEFT_FIELDS leaves out a member.
template <class T>
constexpr auto moved_as() {
  if constexpr (is_fully_listed<T>()) {
    return std::type_identity<T>();
  } else {
    using Narrow = std::conditional_t<alignof(T) == 1, std::uint8_t, std::uint16_t>;
    using Wide = std::conditional_t<alignof(T) == 4, std::uint32_t, std::uint64_t>;
    using Word = std::conditional_t<alignof(T) < 4, Narrow, Wide>;
    return std::type_identity<std::array<Word, sizeof(T) / sizeof(Word)>>();
  }
}
template <class T>
using Whole = typename decltype(moved_as<std::remove_const_t<T>>())::type;

/// The same elements, for a kernel that moves them with all their members.
template <class T, int Rank>
auto whole_elements(const View<T, Rank>& view) {
  using Moved = std::conditional_t<std::is_const_v<T>, const Whole<T>, Whole<T>>;
  return View<Moved, Rank>({view.weft_address(), view.extents(), view.weft_argument().strides});
}

/// What stands to the right of `=` or `+=`. An operator cannot learn its caller's line, but a
/// conversion to this can.
template <class T, class How, int Rank = 1>
class RightSide {
 public:
  template <class X>
    requires(How::template takes<X>)
  RightSide(const X& x, std::source_location site = std::source_location::current())
      : operand_(&x), site_(site), write_([](const RightSide& self, View<T, Rank> to) {
          How::write(self.site_, to, *static_cast<const X*>(self.operand_));
        }) {}

  void write_to(View<T, Rank> to) const { write_(*this, to); }

 private:
  const void* operand_;
  std::source_location site_;
  void (*write_)(const RightSide&, View<T, Rank>);
};

struct Assignment {
  template <class X>
  static constexpr bool takes = IsExpression<X>;

  static void write(const auto& site, auto to, const auto& x) { x.weft_write(site, to); }
};

}  // namespace detail
}  // namespace weft
