// Fits whose answers are known by construction. The Python tests compare with a dense SVD.

#include "solvers/problems.hpp"

namespace weft::test {
namespace {

/// Rows `first` to `last` of the differences along the edges of a ring with chords.
template <class T>
Csr<T> ring_differences(int nodes, int first, int last) {
  std::vector<int> rows, cols;
  std::vector<T> values;
  for (int edge = first; edge < last; ++edge) {
    const int from = edge % nodes;
    // The edges at node 0 are long, so that the columns are scaled one by one.
    const int to = (from + 1 + 2 * (edge / nodes)) % nodes;
    const T weight = from == 0 ? 30 : 1;
    rows.insert(rows.end(), 2, edge - first);
    cols.insert(cols.end(), {from, to});
    values.insert(values.end(), {weight, -weight});
  }
  return Csr<T>::from_triplets(last - first, nodes, rows, cols, values);
}

/// Heights with a mean of 0, which is the shortest fit, and their differences. A constant around
/// the ring of chords is added, which no heights can explain.
template <class T>
std::pair<std::vector<T>, std::vector<T>> ring_data(int nodes) {
  std::vector<T> heights;
  for (int i = 0; i < nodes; ++i) heights.push_back(T(float(i % 4) - 1.5F));
  auto b = zeros<T>(2 * nodes);
  multiply(1, ring_differences<T>(nodes, 0, 2 * nodes), to_device(heights), 0, b);
  std::vector<T> noisy = to_host(b);
  for (int edge = nodes; edge < 2 * nodes; ++edge) noisy[edge] += T(3) / T(edge == nodes ? 30 : 1);
  return {heights, noisy};
}

}  // namespace

TEST_SUITE("least_squares") {
  TEST_CASE_TEMPLATE("a deficient fit is the shortest", T, double, float, Complex) {
    const auto [heights, b] = ring_data<T>(100);
    const Csr<T> a = ring_differences<T>(100, 0, 200);
    const LinearOperator<T> function(
        200, 100, [&](View<const T> x, View<T> y) { multiply(1, a, x, 0, y); },
        [&](View<const T> y, View<T> x) {
          multiply(1, a, y, 0, x, {Operation::conjugate_transpose});
        });
    auto x = zeros<T>(100);
    const auto check = [&, &expected = heights](const SolveResult& result) {
      CHECK_MESSAGE(result.converged, result.reason);
      CHECK(largest_error(to_host(x), expected) < (is_single<T> ? 1e-2 : 1e-7));
    };
    for (const char* method : {"auto", "lsmr", "cholesky"}) {
      INFO(std::string(method));
      check(least_squares(a, to_device(b), x, {.method = method}));
    }
    check(least_squares(function, to_device(b), x));
  }

  TEST_CASE("a wide system, with and without damping") {
    const auto a = Csr<double>::from_triplets(1, 3, {0, 0}, {0, 2}, {3, 40});
    auto x = full(3, double{NAN});
    for (const double damping : {0.0, 10.0}) {
      CHECK(least_squares(a, to_device(Vector{1}), x, {.damping = damping}).converged);
      const double square = 1609 + damping * damping;
      CHECK(is_near(to_host(x), {3 / square, 0, 40 / square}, 1e-14));
    }
    CHECK(least_squares(a, zeros<double>(1), x).converged);
    CHECK(to_host(x) == Vector(3, 0));
  }

  TEST_CASE("ranks share the rows, or a partitioned matrix") {
    const auto data = ring_data<double>(60);
    auto damped = zeros<double>(60);
    least_squares(ring_differences<double>(60, 0, 120), to_device(data.second), damped,
                  {.damping = 2});
    run_in_process(2, [&](const Communicator& ranks) {
      const int first = ranks.rank() * 45, last = ranks.rank() == 0 ? 45 : 120;
      const auto a = ring_differences<double>(60, first, last);
      const auto b = to_device(Vector(data.second.begin() + first, data.second.begin() + last));
      auto x = zeros<double>(60);
      CHECK(least_squares(a, b, x, {.ranks = ranks}).converged);
      CHECK(is_near(to_host(x), data.first, 1e-7));
      CHECK(least_squares(a, b, x, {.damping = 2, .ranks = ranks}).converged);
      CHECK(is_near(to_host(x), to_host(damped), 1e-7));

      // A free grid takes away the mean, both of b and of x.
      const auto free = PartitionedMatrix<double>::distribute(Partition::uniform(ranks, 4),
                                                              to_host(neumann(2).matrix()));
      auto own = zeros<double>(2);
      CHECK(least_squares(free, full(2, 4.0 * ranks.rank()), own).converged);
      CHECK(is_near(to_host(own), Vector(2, 2.0 * ranks.rank() - 1)));
    });
  }

  TEST_CASE("a fit that is refused, or stops short") {
    const auto a = ring_differences<double>(100, 0, 200);
    const auto b = to_device(ring_data<double>(100).second);
    auto x = zeros<double>(100);
    CHECK_CONTAINS(error_of([&] { least_squares(a, x, x); }), "200 x 100, but b has 100 elements");
    CHECK_CONTAINS(error_of([&] { least_squares(a, b, x, {.damping = -1}); }), "damping");
    CHECK(least_squares(a, b, x, {.method = "lsmr", .max_iterations = 1}).status ==
          SolveStatus::iteration_limit);
    CHECK(least_squares(a, full(200, double{NAN}), x).status == SolveStatus::breakdown);
  }
}

}  // namespace weft::test
