// Eigenvalues against closed forms. The Python tests compare with LAPACK.

#include <numbers>

#include "solvers/problems.hpp"

namespace weft::test {
namespace {

/// All eigenvalues of a grid's Laplacian, ascending, with held or with free edges.
Vector grid_spectrum(int dimensions, int side, bool is_free = false) {
  Vector values{0};
  for (int d = 0; d < dimensions; ++d) {
    for (const double earlier : std::exchange(values, {})) {
      for (int k = 0; k < side; ++k) {
        const double angle =
            std::numbers::pi * (is_free ? k / double(side) : (k + 1.0) / (side + 1));
        values.push_back(earlier + 2 - 2 * std::cos(angle));
      }
    }
  }
  std::ranges::sort(values);
  return values;
}

Vector part_of(const Vector& all, std::int64_t first, std::int64_t count) {
  return {all.begin() + first, all.begin() + first + count};
}

template <class T>
void check_pairs(const Eigenpairs<T>& pairs, const Vector& expected, const Problem<T>& k,
                 const Problem<T>* m = nullptr) {
  INFO(pairs.method, ": ", pairs.reason);
  CHECK(pairs.converged);
  REQUIRE(pairs.values.size() == expected.size());
  const double tolerance = is_single<T> ? 1e-4 : 1e-10;
  std::vector<std::vector<T>> weighted;
  for (std::size_t j = 0; j < expected.size(); ++j) {
    CHECK(std::abs(pairs.values[j] - expected[j]) <= tolerance * (1 + std::abs(expected[j])));
    const std::vector<T> x = to_host(pairs.vectors.column(j));
    const std::vector<T> kx = k.times(x);
    weighted.push_back(m != nullptr ? m->times(x) : x);
    double residual = 0;
    double skew = 0;
    for (int i = 0; i < k.n; ++i) {
      residual =
          std::hypot(residual, std::abs(Complex(kx[i]) - expected[j] * Complex(weighted[j][i])));
    }
    for (std::size_t other = 0; other <= j; ++other) {
      Complex product = other == j ? -1 : 0;
      for (int i = 0; i < k.n; ++i)
        product += std::conj(Complex(x[i])) * Complex(weighted[other][i]);
      skew = std::max(skew, std::abs(product));
    }
    CHECK(residual <= (is_single<T> ? 1e-3 : 1e-7) * (1 + std::abs(expected[j])));
    CHECK(skew <= tolerance);
  }
}

}  // namespace

TEST_SUITE("eigen") {
  TEST_CASE("each method finds every copy of a repeated eigenvalue") {
    const Problem<> cube = laplacian(3, 9);
    const Vector all = grid_spectrum(3, 9);
    for (const char* method : {"auto", "lobpcg", "lanczos", "shift_invert"}) {
      // Values 12 to 17 are six copies of one.
      check_pairs(eigenpairs(cube.matrix(), {.count = 18, .method = method}), part_of(all, 0, 18),
                  cube);
      check_pairs(
          eigenpairs(cube.matrix(), {.count = 4, .which = Which::largest, .method = method}),
          part_of(all, cube.n - 4, 4), cube);
    }
  }

  TEST_CASE("none lies below those that were found, by the inertia") {
    const Problem<> chain = band(900, 4);
    const auto pairs = eigenpairs(chain.matrix(), {.count = 12, .method = "lobpcg"});
    const double between = (pairs.values[10] + pairs.values[11]) / 2;
    const auto shifted = add(1, chain.matrix(), -between, diagonal_matrix(full(chain.n, 1.0)));
    CHECK(Factorization(shifted).inertia().negative == 11);
  }

  TEST_CASE("nearest a shift, which may be an eigenvalue itself") {
    const Problem<> square = laplacian(2, 15);
    const Vector all = grid_spectrum(2, 15);
    // 4 is the middle eigenvalue, 15 times.
    check_pairs(eigenpairs(square.matrix(), {.count = 19, .which = Which::nearest, .shift = 4}),
                part_of(all, 103, 19), square);
    check_pairs(eigenpairs(square.matrix(), {.count = 3, .which = Which::nearest, .shift = -1}),
                part_of(all, 0, 3), square);
  }

  TEST_CASE("a singular K, an indefinite one, and constraints") {
    const Problem<> free = neumann(24);
    const Vector all = grid_spectrum(2, 24, true);
    const auto ones = full(free.n, 1.0);
    Problem<> lowered = free;
    for (int i = 0; i < free.n; ++i) lowered.add(i, i, -3);
    Vector negative = part_of(all, 0, 6);
    for (double& value : negative) value -= 3;
    for (const char* method : {"lobpcg", "lanczos", "shift_invert"}) {
      check_pairs(eigenpairs(free.matrix(), {.method = method}), part_of(all, 0, 6), free);
      check_pairs(eigenpairs(lowered.matrix(), {.method = method}), negative, lowered);
      check_pairs(
          eigenpairs(free.matrix(), {.method = method, .constraints = DenseView(ones.view())}),
          part_of(all, 1, 6), free);
    }
  }

  TEST_CASE("a graph of many parts has a zero for each") {
    Problem<> pairs{60};
    for (int i = 0; i < 24; i += 2) pairs.join(i, i + 1, 1 + i);
    Vector expected(48, 0);  // Twelve pairs, and 36 nodes without an edge.
    expected.insert(expected.end(), {2, 6});
    check_pairs(eigenpairs(pairs.matrix(), {.count = 50}), expected, pairs);
    check_pairs(eigenpairs(pairs.matrix(), {.count = 9}), Vector(9, 0), pairs);
  }

  TEST_CASE("any count up to the size") {
    for (const auto& [side, count] : {std::pair(1, 1), {2, 4}, {3, 8}, {7, 49}, {9, 70}}) {
      const Problem<> square = laplacian(2, side);
      for (const char* method : {"auto", "lobpcg"}) {
        check_pairs(eigenpairs(square.matrix(), {.count = count, .method = method}),
                    part_of(grid_spectrum(2, side), 0, count), square);
      }
    }
  }

  TEST_CASE_TEMPLATE("a string of linear elements, with a phase", T, double, float, Complex,
                     ComplexFloat) {
    constexpr int n = 80;
    T turn = 1;
    if constexpr (detail::is_complex<T>) turn = T(std::polar(1.0, 0.7));
    const Problem<T> k = stencil<T>(1, n, 2, -turn, -conj(turn));
    const Problem<T> m = stencil<T>(1, n, 4, turn, conj(turn));
    Vector expected = part_of(grid_spectrum(1, n), 0, 5);
    for (double& value : expected) value /= 6 - value;
    for (const char* method : {"lobpcg", "lanczos", "shift_invert"}) {
      check_pairs(eigenpairs(k.matrix(), m.matrix(), {.count = 5, .method = method}), expected, k,
                  &m);
    }
  }

  TEST_CASE("operators without matrices, a preconditioner and a start") {
    const Problem<> square = laplacian(2, 20);
    const Vector all = grid_spectrum(2, 20);
    const Csr<double> a = square.matrix();
    const LinearOperator<double> function(
        square.n, [&](View<const double> x, View<double> y) { multiply(1, a, x, 0, y); });
    check_pairs(eigenpairs(function), part_of(all, 0, 6), square);
    check_pairs(
        eigenpairs(function, {.count = 1, .which = Which::nearest, .shift = all[3] + 0.001}),
        part_of(all, 3, 1), square);
    EigenOptions<double> options{.preconditioner = Preconditioner(a, {.preconditioner = "amg"})};
    const auto cold = eigenpairs(function, options);
    check_pairs(cold, part_of(all, 0, 6), square);
    options.start = cold.vectors;
    CHECK(eigenpairs(function, options).iterations < cold.iterations / 2);
  }

  TEST_CASE("the largest limit on iterations also serves the method that follows a slow one") {
    const Problem<> line = laplacian(1, 400);
    const LinearOperator<double> useless(line.n,
                                         [](View<const double> x, View<double> y) { copy(x, y); });
    const auto pairs = eigenpairs(
        line.matrix(), {.count = 3, .max_iterations = INT64_MAX, .preconditioner = useless});
    CHECK(pairs.method == "shift_invert");
    check_pairs(pairs, part_of(grid_spectrum(1, 400), 0, 3), line);
  }

  TEST_CASE("across ranks") {
    const Problem<> k = stencil<double>(1, 120, 2, -1, -1), m = stencil<double>(1, 120, 4, 1, 1);
    const Vector all = grid_spectrum(1, 120);
    run_in_process(3, [&](const Communicator& ranks) {
      const auto partition = Partition::uniform(ranks, k.n);
      const auto dealt = [&](const Problem<>& problem) {
        return PartitionedMatrix<double>::distribute(partition, to_host(problem.matrix()));
      };
      for (const char* method : {"lobpcg", "lanczos", "shift_invert"}) {
        const auto pairs = eigenpairs(dealt(k), dealt(m), {.count = 3, .method = method});
        CHECK((pairs.converged && pairs.vectors.rows() == 40));
        for (int j = 0; j < 3; ++j)
          CHECK(std::abs(pairs.values.at(j) - all[j] / (6 - all[j])) < 1e-12);
      }
    });
  }

  TEST_CASE("what is refused, and what is only a result") {
    const Csr<double> a = laplacian(1, 200).matrix();
    const auto refusal = [](const auto& k, const auto& m) {
      return error_of([&] { eigenpairs(k, m); });
    };
    CHECK_CONTAINS(refusal(stencil<double>(1, 200, 2, -1, -2).matrix(), a), "K is not symmetric");
    CHECK_CONTAINS(refusal(a, stencil<double>(1, 200, 1, 1, 1).matrix()),
                   "M is not positive definite");
    CHECK_CONTAINS(refusal(a, neumann(2).matrix()), "K is 200 x 200, but M is 4 x 4");
    CHECK_CONTAINS(error_of([&] { eigenpairs(a, {.count = 201}); }), "from 1 to 200");
    const auto stopped = eigenpairs(a, {.method = "lanczos", .max_iterations = 4});
    CHECK((!stopped.converged && stopped.residuals.at(0) > 1e-3));
    CHECK_CONTAINS(stopped.reason, "iteration limit");
    CHECK(eigenpairs(a, {.monitor = [](const SolveProgress&) { return false; }}).reason ==
          "cancelled");
  }
}

}  // namespace weft::test
