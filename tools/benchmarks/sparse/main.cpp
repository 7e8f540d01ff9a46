// weft_benchmark_sparse [CASE [ENTRIES]]: the sparse algebra on the default device.

#include <charconv>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#include "cases.hpp"
#include "weft/runtime/device.hpp"

namespace weft::benchmark {
namespace {

int run(const std::vector<std::string>& words) {
  std::map<std::string, bool (*)(std::int64_t)> cases = {{"arrow", arrow_case},
                                                         {"scaling", scaling_case}};
  const std::string chosen = words.empty() ? "all" : words[0];
  const std::string size = words.size() < 2 ? "5000000" : words[1];
  std::int64_t entries = 0;
  const char* end = size.data() + size.size();
  if (words.size() > 2 || (chosen != "all" && !cases.contains(chosen)) ||
      std::from_chars(size.data(), end, entries).ptr != end || entries < 1000 ||
      entries > 50'000'000) {
    std::string names = "all";
    for (const auto& [name, measure] : cases) names += '|' + name;
    std::fprintf(stderr, "usage: weft_benchmark_sparse [%s [ENTRIES, from 1000 to 50000000]]\n",
                 names.c_str());
    return 2;
  }

  const Device where = default_device();
  std::printf("%s, %s, %d compute units\n", where.id().c_str(), where.name().c_str(),
              where.compute_units());
  bool correct = true;
  for (const auto& [name, measure] : cases) {
    if (chosen != "all" && chosen != name) continue;
    std::printf("\n");
    correct &= measure(entries);
  }
  return correct ? 0 : 1;
}

}  // namespace
}  // namespace weft::benchmark

int main(int argc, char** argv) try {
  return weft::benchmark::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 3;
}
