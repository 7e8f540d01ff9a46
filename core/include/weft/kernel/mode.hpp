#pragma once

// A kernel is instantiated in three modes. Natively its values are numbers. Traced, they record the
// IR. In the probe they hold nothing, and the compiler runs the kernel to prove that it is pure.

#include <type_traits>

#include "weft/kernel/misuse.hpp"
#include "weft/kernel/trace.hpp"

namespace weft::detail {

struct Native {};
struct Traced {};
struct Probe {};

template <class Mode>
inline constexpr bool is_native = std::is_same_v<Mode, Native>;
template <class Mode>
inline constexpr bool is_traced = std::is_same_v<Mode, Traced>;

template <class T>
concept Scalar = ir::type_of<T>() != ir::Type::none;

struct Nothing {};

/// A T as a mode computes with it. It never changes.
template <class T, class Mode>
using Raw =
    std::conditional_t<is_native<Mode>, T, std::conditional_t<is_traced<Mode>, trace::Id, Nothing>>;

/// A variable that holds a T.
template <class T, class Mode>
class Cell {
 public:
  constexpr explicit Cell(Raw<T, Mode> raw) : raw_(raw) {}
  // Were this trivial, g++ would read an operand later than the traced mode does, and `f(s) + s`
  // would differ between devices where f changes s.
  constexpr Cell(const Cell& other) : raw_(other.raw_) {}
  // NOLINTNEXTLINE(modernize-use-equals-default): g++ would copy bytes, and not vectorise the loop.
  constexpr Cell& operator=(const Cell& other) {
    raw_ = other.raw_;
    return *this;
  }
  ~Cell() = default;

  [[nodiscard]] constexpr Raw<T, Mode> get() const { return raw_; }
  constexpr void set(Raw<T, Mode> raw) { raw_ = raw; }
  [[nodiscard]] T& native() { return raw_; }

 private:
  Raw<T, Mode> raw_;
};

/// Setting it writes nothing, so that one constant object can stand for every element.
template <class T>
class Cell<T, Probe> {
 public:
  constexpr explicit Cell(Nothing /*raw*/) {}
  constexpr Cell(const Cell& /*other*/) {}
  // NOLINTNEXTLINE(modernize-use-equals-default): that would count as a write.
  constexpr Cell& operator=(const Cell& /*other*/) { return *this; }
  ~Cell() = default;

  [[nodiscard]] constexpr Nothing get() const { return {}; }
  constexpr void set(Nothing /*raw*/) {}
};

/// Every traced value is a variable of the IR; those that are never set are removed afterwards.
template <class T>
class Cell<T, Traced> {
 public:
  explicit Cell(trace::Id raw) : id_(trace::emit(ir::Op::variable, ir::type_of<T>(), {raw})) {}
  Cell(const Cell& other) : Cell(other.get()) {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it is traced as any other is.
  Cell& operator=(const Cell& other) {
    set(other.get());
    return *this;
  }
  ~Cell() = default;

  [[nodiscard]] trace::Id get() const { return trace::emit(ir::Op::get, ir::type_of<T>(), {id_}); }
  void set(trace::Id raw) { trace::emit(ir::Op::set, ir::Type::none, {id_, raw}); }

  /// The variable, or the load that names an element of an array. Then `get` loads and `set`
  /// stores.
  [[nodiscard]] trace::Id& id() { return id_; }

 private:
  alignas(trace::Id) alignas(T) trace::Id id_;  // So that sizeof is T's, from 4 bytes up.
};

/// Traces a user's code as a body: see trace::open_body.
template <class Code>
void trace_body(trace::Body kind, Code&& code) {
  for (const int body = trace::open_body(kind); trace::run_body(body);) code();
}

/// Sets the author of the bodies that are traced while it lives: see trace::set_author.
template <class Mode>
struct [[maybe_unused]] WrittenBy {
  constexpr explicit WrittenBy(trace::Author /*author*/) {}
};

template <>
class WrittenBy<Traced> {
 public:
  explicit WrittenBy(trace::Author author) : before_(trace::set_author(author)) {}
  WrittenBy(const WrittenBy&) = delete;
  WrittenBy& operator=(const WrittenBy&) = delete;
  ~WrittenBy() { trace::set_author(before_); }

 private:
  trace::Author before_;
};

}  // namespace weft::detail
