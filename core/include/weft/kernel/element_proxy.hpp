#pragma once

// What `x[i]` is for a struct that its twin cannot overlay, as where WEFT_FIELDS leaves out a
// member: the value read then. Only while it has no name can it be stored to.

#include "weft/kernel/location.hpp"

namespace weft::detail {

template <class T, class Mode>
class Element : public Variable<T, Mode> {
  using Loaded = Variable<T, Mode>;

 public:
  constexpr explicit Element(const Location<T, Mode>& at) : Loaded(load(at)), at_(at) {}
  constexpr Element(const Element&) = default;
  ~Element() = default;

  template <Number X>
  constexpr Loaded operator=(X x) && {
    Loaded value = x;
    store(at_, value);
    return value;
  }
  constexpr Loaded operator=(const Element& other) && {
    return std::move(*this) = static_cast<const Loaded&>(other);
  }

  template <Number X>
  constexpr void operator=(const X& /*x*/) const& {
    WEFT_DETAIL_REFUSE(named_element, X);
  }

  [[nodiscard]] constexpr const Location<T, Mode>& weft_location() const { return at_; }

 private:
  Location<T, Mode> at_;
};

template <class T, class Mode>
constexpr auto proxy_at(const Location<T, Mode>& at);

template <class T, class Mode>
constexpr auto member_elements(const Location<T, Mode>& at) {
  return map_fields(*at.pointer, [&](auto& member) { return proxy_at(at.member(member)); });
}

struct StoreMember {
  constexpr void operator()(auto& member, const auto& value) const { std::move(member) = value; }
};

/// An element that is a struct: its twin, with an element for each member.
template <class T, class Mode>
class RecordElement : public decltype(member_elements(std::declval<Location<T, Mode>>())) {
  using Members = decltype(member_elements(std::declval<Location<T, Mode>>()));
  using Loaded = Variable<std::remove_const_t<T>, Mode>;

 public:
  constexpr explicit RecordElement(const Location<T, Mode>& at) : Members(member_elements(at)) {}
  constexpr RecordElement(const RecordElement&) = default;
  ~RecordElement() = default;

  constexpr operator Loaded() const { return convert<std::remove_const_t<T>, Mode>(*this); }

  template <Record X>
  constexpr void operator=(const X& x)&& {
    require_fully_listed<std::remove_const_t<T>>();
    zip_fields(*this, x, StoreMember());
  }
  constexpr void operator=(const RecordElement& other)&& {
    std::move(*this) = static_cast<const Members&>(other);
  }

  template <Record X>
  constexpr void operator=(const X& /*x*/) const& {
    WEFT_DETAIL_REFUSE(named_element, X);
  }

  // For a std::array, whose own operator would always give a named element.
  constexpr auto operator[](std::size_t k)&& { return Members::operator[](k); }
  constexpr const auto& operator[](std::size_t k) const& { return Members::operator[](k); }
};

template <class T, class Mode>
constexpr auto proxy_at(const Location<T, Mode>& at) {
  if constexpr (Record<std::remove_const_t<T>>) {
    return RecordElement<T, Mode>(at);
  } else {
    return Element<T, Mode>(at);
  }
}

}  // namespace weft::detail

template <class T, class Mode>
struct std::numeric_limits<weft::detail::Element<T, Mode>> : std::numeric_limits<T> {};

// Structured bindings, for elements that are a std::array, std::pair or std::tuple.
template <class T, class Mode>
  requires(!weft::detail::Declared<T>)
struct std::tuple_size<weft::detail::RecordElement<T, Mode>> : std::tuple_size<T> {};

template <std::size_t k, class T, class Mode>
struct std::tuple_element<k, weft::detail::RecordElement<T, Mode>>
    : std::tuple_element<k, decltype(weft::detail::member_elements(
                                std::declval<weft::detail::Location<T, Mode>>()))> {};
