#pragma once

#include <type_traits>
#include <utility>

namespace weft::detail {

/// Gives a variable another value until the end of the scope.
template <class T>
class ScopedValue {
 public:
  ScopedValue(T& variable, std::type_identity_t<T> value)
      : variable_(variable), earlier_(std::exchange(variable, std::move(value))) {}
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;
  ~ScopedValue() { variable_ = std::move(earlier_); }

 private:
  T& variable_;
  T earlier_;
};

}  // namespace weft::detail
