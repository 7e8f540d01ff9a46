#include "plugins/common/cards.hpp"

namespace weft::test {

int run_out_of_memory_at_each_step(const std::function<void()>& work, int scratch) {
  int failures = 0;
  for (int spared = 0; failures < 1000; ++failures) {
    const auto before = simulated::live_objects();
    simulated::inject("out_of_memory 0 " + std::to_string(spared));
    try {
      work();
      break;
    } catch (const Error& error) {
      CHECK(error.code() == ErrorCode::out_of_memory);
      CHECK_CONTAINS(error.what(), vendor().backend + ":0");
      CHECK_CONTAINS(error.what(), "out of memory");
    }
    check_nothing_leaked(scratch);
    // What Weft now keeps it will not ask for again, which renumbers the chances.
    spared = simulated::live_objects() == before ? spared + 1 : 0;
  }
  simulated::inject("");
  CHECK(failures < 1000);
  return failures;
}

}  // namespace weft::test
