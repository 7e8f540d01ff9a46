// With a GPU's algorithms, the rows of hubs and of bands are shared out like any others. The suite
// runs under WEFT_CHECK, whose log gives the most that one work item loads and stores in each
// launch.

#include <regex>

#include "../../sdk/conformance/captured_output.hpp"
#include "problems.hpp"

namespace weft::test {
namespace {

/// Node k is joined to about n / 2 (k + 1) others, and every node to the next.
Problem<> power_law_graph(int n) {
  Problem<> graph{n};
  for (int i = 0; i < n; ++i) {
    graph.add(i, i, 1e-3);
    if (i > 0) graph.join(i - 1, i, 1 + i % 3);
  }
  for (int hub = 0; hub < 12; ++hub) {
    for (int i = 20 + hub; i < n; i += 2 * (hub + 1)) graph.join(hub, i, i % 7 == 0 ? 0.001 : 1);
  }
  return graph;
}

void check_busiest_item(std::int64_t most, const std::function<void()>& work) {
  const std::vector<std::string> lines = [&] {
    const conformance::CapturedOutput log(stderr);
    work();
    return log.lines();
  }();
  const std::regex report(R"(debug: (\S+): \d+ accesses to memory, at most (\d+))");
  std::map<std::string, std::int64_t> by_kernel;
  for (const std::string& line : lines) {
    if (std::smatch found; std::regex_search(line, found, report)) {
      by_kernel[found[1]] = std::max<std::int64_t>(by_kernel[found[1]], std::stoll(found[2]));
    }
  }
  CHECK(by_kernel.size() >= 3);
  for (const auto& [kernel, accesses] : by_kernel) CHECK_MESSAGE(accesses <= most, kernel);
}

// The largest hub has 10,000 neighbours, and to walk its row takes two loads for each.
constexpr int nodes = 20000;
constexpr std::int64_t most_accesses = 8000;

}  // namespace

TEST_SUITE("shares") {
  TEST_CASE("no item of a sparse product walks a hub's row") {
    const Problem<> graph = power_law_graph(nodes);
    Problem<> pairs{nodes};
    for (int i = 0; i < nodes; ++i) pairs.add(i, i % 3 == 0 ? 0 : i / 2, 1 + i % 4);
    const Csr<double> a = graph.matrix();
    const Csr<double> p = pairs.matrix();
    Csr<double> coarse;
    check_busiest_item(most_accesses, [&] { coarse = multiply(transpose(p), multiply(a, p)); });

    const Vector x = graph.rough_vector();
    std::swap(pairs.rows, pairs.cols);
    const Problem<> restriction = pairs;
    std::swap(pairs.rows, pairs.cols);
    auto y = zeros<double>(nodes);
    multiply(1, coarse, to_device(x), 0, y);
    CHECK(is_near(to_host(y), restriction.times(graph.times(pairs.times(x))), 1e-7));
  }

  TEST_CASE("no item of multigrid's set-up walks a hub's row") {
    const Csr<double> a = power_law_graph(nodes).matrix();
    check_busiest_item(most_accesses, [&] {
      const Preconditioner multigrid(a, {.method = "cg", .preconditioner = "amg"});
    });
  }

  TEST_CASE("no item of a band's substitution takes many rows") {
    const Problem<> chain = band(nodes, 3);
    const Preconditioner factors(chain.matrix(), {.preconditioner = "ilu0"});
    const Vector x = chain.rough_vector();
    const auto b = to_device(chain.times(x));
    auto found = zeros<double>(nodes);
    check_busiest_item(most_accesses, [&] { factors.apply(b, found); });
    CHECK(is_near(to_host(found), x, 1e-7));
  }
}

}  // namespace weft::test
