#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "number.hpp"
#include "weft/error.hpp"
#include "weft/runtime/device.hpp"

struct weft_device_info;

namespace weft::conformance {

/// Ends a check that does not apply, by the device's own account of itself.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Calls something that rests on an optional function of the plugin. Anywhere else, an
/// Error(unsupported) is a failure.
template <class Call>
auto if_offered(Call call) {
  try {
    return call();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::unsupported) throw Unsupported(error.what());
    throw;
  }
}

/// One run of one check, on one thread. An expectation that is not met is noted, and the check
/// goes on.
class Trial {
 public:
  explicit Trial(Device device) : device_(device) {}

  [[nodiscard]] Device device() const { return device_; }
  /// What the plugin says of the device.
  [[nodiscard]] const weft_device_info& limits() const;
  [[nodiscard]] const std::vector<std::string>& failures() const { return failures_; }

  /// Throws Unsupported where the device's groups are smaller.
  void require_group_size(std::int64_t items) const;

  void fail(std::string failure);
  void fail(const std::string& what, const std::string& got, const std::string& expected);

  /// Floats must have the same bits, except that any NaN stands for another.
  void expect_equal(const std::string& what, Number got, Number expected);

  /// Notes the first element that differs, and how many do.
  template <class T>
  void expect_equal(const std::string& what, const std::vector<T>& got,
                    const std::vector<T>& expected) {
    if (got.size() != expected.size()) {
      return expect_equal(what + ", size", got.size(), expected.size());
    }
    std::size_t first = 0;
    std::size_t wrong = 0;
    for (std::size_t k = 0; k < got.size(); ++k) {
      const Number element = got[k];
      const Number wanted = expected[k];
      if (element.bits != wanted.bits && !same(element, wanted) && wrong++ == 0) first = k;
    }
    if (wrong > 0) fail_at(what, first, wrong, got[first], expected[first]);
  }

  /// `low <= got <= high`, which no NaN is.
  void expect_between(const std::string& what, double got, double low, double high);

  /// `work` must throw an Error with this code, whose text contains `part`.
  void expect_error(const std::string& what, ErrorCode code, const std::string& part,
                    const std::function<void()>& work);

 private:
  void fail_at(const std::string& what, std::size_t first, std::size_t wrong, Number got,
               Number expected);

  Device device_;
  std::vector<std::string> failures_;
};

}  // namespace weft::conformance
