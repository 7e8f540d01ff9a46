// Scan and sort against CUB.

#include <algorithm>
#include <numeric>

#include "bench.hpp"
#include "peers.hpp"
#include "weft/weft.hpp"

namespace weft::benchmark {
namespace {

constexpr int elements = 30'000'000;
constexpr double share_of_cub = 0.8;

/// Both sides turn `from` into `to`, which must then be `expected`.
template <class Peer>
void measure_against_cub(Bench& bench, const std::string& name, Array<double>& from,
                         Array<double>& to, const std::vector<double>& expected, const Work& weft,
                         Peer call_cub) {
  std::size_t bytes = 0;
  const auto cub = [&](void* workspace) {
    require(call_cub(bench.native, workspace, bytes, elements,
                     static_cast<const double*>(from.native_handle()),
                     static_cast<double*>(to.native_handle())));
  };
  cub(nullptr);
  const auto workspace = peer_copy(std::vector<char>(bytes + 1));
  const Work peer = [&] { cub(workspace.get()); };
  const auto is_right = [&](const Work& work) {
    fill(to, 0.0);
    work();
    return agree(to_host(to), expected, 1e-10);
  };
  bench.report.add(name, "CUB", bench.compare_on_device(weft, peer), share_of_cub,
                   is_right(weft) && is_right(peer));
}

}  // namespace

void run_algorithm_cases(Bench& bench) {
  std::vector<double> host = random_values(elements, 1);
  auto from = to_device(host);
  auto to = zeros<double>(elements);

  std::vector<double> sums(elements);
  std::inclusive_scan(host.begin(), host.end(), sums.begin());
  measure_against_cub(
      bench, "scan, 3e7", from, to, sums, [&] { inclusive_scan(from, to, plus); }, peers::scan);

  // Weft sorts in place, so its side has a copy more.
  const Work sort_copy = [&] {
    weft::copy(from, to);
    weft::sort(to);
  };
  std::ranges::sort(host);
  measure_against_cub(bench, "sort, 3e7 doubles", from, to, host, sort_copy, peers::sort);
}

}  // namespace weft::benchmark
