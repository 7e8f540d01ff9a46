#pragma once

#include "support/support.hpp"
#include "weft/error.hpp"

namespace weft::test {

/// Checks that `work` throws this kind of Error, and gives its text.
template <class Work>
std::string refusal(ErrorCode code, Work work) {
  try {
    work();
  } catch (const Error& error) {
    CHECK_MESSAGE(error.code() == code, std::string(error.what()));
    return error.what();
  }
  FAIL("nothing was thrown");
  return {};
}

}  // namespace weft::test
