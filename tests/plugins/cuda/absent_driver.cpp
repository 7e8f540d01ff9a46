// These run with no simulated driver.

#include <dlfcn.h>

#include "support/support.hpp"
#include "weft/runtime/backends.hpp"

namespace weft::test {

TEST_CASE("without a driver the plugin loads and names the cure" *
          doctest::test_suite("no_driver")) {
  if (dlopen("libcuda.so.1", RTLD_LAZY) != nullptr) skip("this machine has a libcuda.so.1");
  const BackendStatus status = backend_status("cuda");
  CHECK_FALSE(status.available);
  CHECK_CONTAINS(status.reason, "libcuda.so.1");
  CHECK_CONTAINS(status.reason, "install the NVIDIA driver");
}

TEST_CASE("the toolkit's stub is told from a driver" * doctest::test_suite("stub_driver")) {
  const BackendStatus status = backend_status("cuda");
  CHECK_FALSE(status.available);
  CHECK_CONTAINS(status.reason, "stub");
}

}  // namespace weft::test
