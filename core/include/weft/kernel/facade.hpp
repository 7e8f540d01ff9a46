#pragma once

#include "weft/kernel/argument.hpp"

namespace weft::detail {

/// An argument whose fields a kernel receives inside a class that gives them member functions.
template <template <class> class Facade, class Fields>
struct Faced {
  Fields fields;
};

template <template <class> class Facade, class Fields>
auto faced(Fields fields) {
  return Faced<Facade, ArgumentOf<Fields>>{to_argument(fields)};
}

template <template <class> class Facade, class Fields>
struct Binding<Faced<Facade, Fields>> {
  static constexpr int slots = Binding<Fields>::slots;
  static void flatten(const Faced<Facade, Fields>& argument, Slot* to) {
    Binding<Fields>::flatten(argument.fields, to);
  }
  template <class Mode>
  static constexpr auto bind(const Slot* from, int at) {
    return Facade<Bound<Fields, Mode>>(Binding<Fields>::template bind<Mode>(from, at));
  }
};

/// The base of a facade.
template <class Fields>
class FacadeOf {
 public:
  using weft_mode = ModeOf<Fields>;

  constexpr FacadeOf() = default;
  constexpr explicit FacadeOf(const Fields& fields) : fields_(fields) {}

 protected:
  Fields fields_{};
};

}  // namespace weft::detail
