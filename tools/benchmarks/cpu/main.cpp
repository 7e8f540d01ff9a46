// weft_benchmark_cpu [CASE[:TEXT]...]: Weft's public API on the CPU plugin against its peers. TEXT
// picks a case's matrices by a part of their names.

#include <cstdio>
#include <string>
#include <vector>

#include "cases.hpp"
#include "peers/peers.hpp"
#include "solves.hpp"
#include "weft/runtime/device.hpp"

namespace weft::benchmark {

const Peers& peers() {
  static const Peers found = [] {
    Peers all;
    for (const auto add : {WEFT_FOUND_PEERS}) add(all, default_device().compute_units());
    return all;
  }();
  return found;
}

namespace {

struct Case {
  std::string name;
  void (*measure)(Report&);
};

int run(std::vector<std::string> chosen) {
  const std::vector<Case> cases = {{"start", start_case},
                                   {"dispatch", dispatch_case},
                                   {"axpy", axpy_case},
                                   {"dot", dot_case},
                                   {"scan", scan_case},
                                   {"heat", heat_case},
                                   {"wedge", wedge_case},
                                   {"spmv", spmv_case},
                                   {"collection", collection_case},
                                   {"spmm", spmm_case},
                                   {"indices", wide_indices_case},
                                   {"spgemm", spgemm_case},
                                   {"solve", solve_case},
                                   {"columns", columns_case},
                                   {"dense", dense_case},
                                   {"direct", direct_case}};
  const auto case_of = [&](const std::string& word) {
    return std::ranges::find(cases, word.substr(0, word.find(':')), &Case::name);
  };

  std::string names;
  const bool all = chosen.empty();
  for (const Case& known : cases) {
    names += ' ' + known.name;
    if (all) chosen.push_back(known.name);
  }
  for (const std::string& word : chosen) {
    if (case_of(word) != cases.end()) continue;
    std::fprintf(stderr, "'%s' is not a case; give none to run them all, or some of:%s\n",
                 word.c_str(), names.c_str());
    return 2;
  }

  const Device cpu = device("cpu");
  const DeviceScope scope(cpu);
  peers();
  std::printf("%s, %d threads on each side\n\n", cpu.name().c_str(), cpu.compute_units());
  Report report;
  for (const std::string& word : chosen) {
    const std::size_t colon = word.find(':');
    report.want_only(colon == std::string::npos ? "" : word.substr(colon + 1));
    case_of(word)->measure(report);
  }
  return report.exit_status();
}

}  // namespace
}  // namespace weft::benchmark

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words != std::vector<std::string>{"--solves"}) return weft::benchmark::run(words);
  weft::benchmark::measure_solves({});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 3;
}
