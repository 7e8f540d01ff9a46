// Single inputs with known results, and what must be refused.

#include <weft/weft.hpp>

#include "sparse/dense_reference.hpp"

namespace weft::test {
namespace {

using Real = Csr<double>;
using Reals = std::vector<double>;

Real ones(int rows, int cols) { return to_csr(Dense(rows, cols, full(rows * cols, 1.0))); }

struct System {
  Real matrix;
  Reals scale;
  WEFT_FIELDS(matrix, scale)
};

}  // namespace

TEST_CASE("unstored zeros count in a reduction") {
  const Real a = diagonal_matrix(to_device(Reals{-1, -2}));
  CHECK(weft::reduce(a, plus, 0.0, [](auto x) { return x + 1; }) == 1);
  CHECK(weft::reduce(a, maximum, -9.0) == 0);
  CHECK(weft::reduce(Real::from_triplets(1, 2, {0, 0}, {0, 1}, {-1, -2}), maximum, -9.0) == -1);
  // 2^64 elements.
  const auto wide = Csr<double, std::int64_t>::from_triplets(4, 1LL << 62, {3}, {1LL << 61}, {0});
  CHECK(weft::reduce(wide, plus, 0.0, [](auto x) { return x + 1; }) == 0x1p64);
}

TEST_CASE("a function that changes zeros is refused wherever a zero is not stored") {
  constexpr auto sum = [](auto x, auto y) { return x + y; };
  const Real a = Real::from_triplets(2, 2, {0, 0, 1}, {0, 1, 0}, {1, 2, 3});
  CHECK_CONTAINS(error_of([&] { broadcast(sum, a, 1.0); }), "use broadcast_stored");
  CHECK_CONTAINS(error_of([&] { broadcast(sum, a, double{NAN}); }), "does not give 0");
  CHECK(to_host(broadcast(sum, ones(2, 1), 1.0).values()) == Reals{2, 2});

  // Row 0 and column 0 are full.
  const auto first = to_device(Reals{10, 0});
  const auto second = to_device(Reals{0, 10});
  CHECK(to_host(broadcast(sum, a, per_row(first)).values()) == Reals{11, 12, 3});
  CHECK(to_host(broadcast(sum, a, per_column(first)).values()) == Reals{11, 2, 13});
  CHECK_CONTAINS(error_of([&] { broadcast(sum, a, per_row(second)); }), "in row 1");
  CHECK_CONTAINS(error_of([&] { broadcast(sum, a, per_column(second)); }), "in column 1");
}

TEST_CASE("the conjugate transpose of [[i, 2], [0, 3]] times (1, 1)") {
  const auto a = Csr<Number>::from_triplets(2, 2, {0, 0, 1}, {0, 1, 1}, {{0, 1}, 2, 3});
  auto y = uninitialized<Number>(2);
  multiply(1, a, full(2, Number(1)), 0, y, {.operation = Operation::conjugate_transpose});
  CHECK(to_host(y) == Numbers{{0, -1}, 5});
}

TEST_CASE("a transposed product sees new values, and a reported write to borrowed ones") {
  const Device cpu = device("cpu");
  Reals values{1, 2};
  Real a(1, 2, to_device(cpu, std::vector{0, 2}), to_device(cpu, std::vector{0, 1}),
         borrow<double>(cpu, values.data(), 2));
  const auto product = [&] {
    auto y = uninitialized<double>(cpu, 2);
    multiply(1, a, full(cpu, 1, 1.0), 0, y, {.operation = Operation::transpose});
    return to_host(y);
  };
  CHECK(a.native_handles().values == values.data());
  CHECK(product() == values);
  values[0] = 3;
  CHECK(product() == values);
  a.values_changed();
  CHECK(product() == values);
  values[0] = 4;
  CHECK(product() == Reals{3, 2});
  a.values_changed();
  CHECK(product() == values);
  scale(a, 2);
  CHECK(product() == Reals{8, 4});

  Coo triplets(std::move(a));
  values[1] = 9;
  triplets.values_changed();
  auto y = uninitialized<double>(cpu, 2);
  multiply(1, triplets, full(cpu, 1, 1.0), 0, y, {.operation = Operation::transpose});
  CHECK(to_host(y) == values);
}

TEST_CASE("a product with too many entries is refused before it is allocated") {
  const Real column = ones(50000, 1);
  const Real row = transpose(column);
  const std::int64_t before = counters().bytes_allocated;
  CHECK_CONTAINS(error_of([&] { multiply(column, row); }), "overflows its 32-bit indices");
  CHECK(counters().bytes_allocated - before < 1 << 20);
}

TEST_CASE("a product's memory follows its result, and not its products or its columns") {
  // 1e6 products give 1e4 entries.
  const Real a = ones(100, 100);
  const std::int64_t before = counters().bytes_allocated;
  CHECK(to_host(multiply(a, a).values()) == Reals(10000, 100));
  CHECK(counters().bytes_allocated - before < 1'000'000);

  const Real wide = Real::from_triplets(2, INT32_MAX, {0, 1, 1}, {INT32_MAX - 1, 7, 9}, {2, 3, 4});
  const Real product = multiply(ones(1, 2), wide);
  CHECK(to_host(product.columns()) == std::vector{7, 9, INT32_MAX - 1});
  CHECK(to_host(product.values()) == Reals{3, 4, 2});
}

TEST_CASE("a shape mismatch names both shapes") {
  Real a = ones(2, 3);
  const Real b = ones(4, 5);
  auto y = Dense<double>::zeros(2, 6);
  const auto v = zeros<double>(7);
  CHECK_CONTAINS(error_of([&] { multiply(a, b); }), "a 2 x 3 matrix times a 4 x 5 one");
  CHECK_CONTAINS(error_of([&] { add(1, a, 1, b); }), "the shapes 2 x 3 and 4 x 5");
  CHECK_CONTAINS(error_of([&] { multiply(1, a, to_dense(b), 0, y); }),
                 "a 2 x 3 matrix does not fit X of 4 x 5 and Y of 2 x 6");
  CHECK_CONTAINS(
      error_of([&] { multiply(1, to_csc(a), v, 0, y.column(0), {Operation::transpose}); }),
      "the transpose of a 2 x 3 matrix does not fit x of 7 and y of 2");
  CHECK_CONTAINS(error_of([&] { scale_columns(a, v); }),
                 "7 elements does not have one for each column of a 2 x 3");
  CHECK_CONTAINS(error_of([&] { Dense(2, 3, v.clone()); }), "needs 6 values, not 7");
  CHECK_CONTAINS(error_of([&] { Dense(2, 3, v.clone(), 1); }), "is below the 2 rows");
  CHECK_CONTAINS(error_of([&] { (void)y.column(6); }), "no column 6 among 6");
  CHECK_CONTAINS(error_of([&] {
                   Csc(2, 1, to_device(std::vector{0, 1}), to_device(std::vector{2}), full(1, 1.0));
                 }),
                 "column 0 has a row outside the 2");
}

TEST_CASE("what was analysed for one pattern refuses another, and changes nothing") {
  const Assembly<> assembly(2, 2, {0, 1}, {0, 1});
  const auto values = full(2, 5.0);
  Real other = Real::from_triplets(2, 2, {0, 1}, {1, 0}, {1, 2});
  Real alike = Real::from_triplets(2, 2, {0, 1}, {0, 1}, {1, 2});
  auto b = zeros<double>(2);
  CHECK_CONTAINS(error_of([&] { assembly.refill(other, values); }), "does not have the pattern");
  CHECK_CONTAINS(error_of([&] { assembly.refill(alike, full(3, 1.0)); }), "2 triplets but 3");
  CHECK_CONTAINS(error_of([&] { SparseProduct(alike, alike).refill(other, alike, alike); }),
                 "the result (2 x 2 with 2 entries) does not have the pattern");
  CHECK_CONTAINS(error_of([&] { SparseProduct(alike, alike).refill(alike, alike, alike); }),
                 "is one of the factors");
  CHECK_CONTAINS(error_of([&] { Dirichlet(alike, {0, 1}).apply(other, values, b); }),
                 "does not have the pattern");
  CHECK_CONTAINS(error_of([&] { Dirichlet(other, {1}); }), "row 1 stores no diagonal entry");
  CHECK_CONTAINS(error_of([&] { Dirichlet(alike, {2}); }), "entry 0 has row 2");
  CHECK(to_host(other.values()) == Reals{1, 2});
  assembly.refill(alike, values);
  CHECK(to_host(alike.values()) == Reals{5, 5});
}

TEST_CASE("matrices pass into kernels, alone and in a struct") {
  auto system =
      to_device(System{Real::from_triplets(2, 3, {0, 0, 1}, {0, 2, 1}, {1, 2, 3}), {10, 100}});
  parallel_for(
      2,
      [](auto i, auto s) {
        for (auto k : s.matrix.row(i)) s.matrix.values()[k] *= s.scale[i];
      },
      system);
  CHECK(to_host(system.matrix.values()) == Reals{10, 20, 300});

  auto dense = Dense<double>::zeros(2, 3);
  parallel_for(
      {2, 3},
      [](auto i, auto j, auto csc, auto coo, auto out) {
        const auto k = csc.find(i, j);
        when(k >= 0, [&] { out(i, j) = csc.values()[k] + coo.row_indices()[coo.find(i, j)]; });
      },
      to_csc(system.matrix), to_coo(system.matrix), dense);
  CHECK(to_host(dense.values()) == Reals{10, 0, 0, 301, 20, 0});
}

TEST_CASE("the arrays of a temporary matrix outlive it") {
  const auto values = transpose(ones(2, 3)).values();
  const auto rows = to_coo(ones(2, 1)).row_indices();
  const auto factors = per_row(full(2, 3.0));
  const auto overwriting = zeros<double>(6);
  CHECK(to_host(values) == Reals(6, 1));
  CHECK(to_host(rows) == std::vector{0, 1});
  CHECK(to_host(broadcast_stored(multiplies, ones(2, 1), factors).values()) == Reals{3, 3});
}

TEST_CASE("a dimension that is not compressed costs no memory") {
  constexpr std::int64_t huge = std::int64_t{1} << 50;
  const auto tall =
      Csc<double, std::int64_t>::from_triplets(huge, 2, {huge - 1, 0}, {1, 1}, {3, -4});
  CHECK(to_host(tall.row_indices()) == std::vector<std::int64_t>{0, huge - 1});
  CHECK(one_norm(tall) == 7);
  CHECK_CONTAINS(error_of([] { Csc<double>::from_triplets(2, 3, {2}, {0}, {1}); }), "has row 2");
}

TEST_CASE("a NaN reaches every norm, and is never dropped") {
  const Real a = Real::from_triplets(2, 2, {0, 1}, {0, 1}, {NAN, 5});
  for (const double norm : {frobenius_norm(a), max_norm(a), one_norm(a), infinity_norm(a)}) {
    CHECK(std::isnan(norm));
  }
  CHECK(drop_small(a, 9).nnz() == 1);
}

TEST_CASE("a pattern whose handles are out is still known without a look") {
  Real a = ones(2, 2);
  CHECK(a.native_handles().columns != nullptr);
  const Dirichlet boundary(a, {0});
  const auto value = full(1, 1.0);
  auto b = zeros<double>(2);
  const std::int64_t before = counters().bytes_to_host;
  boundary.apply(a, value, b);
  CHECK(counters().bytes_to_host == before);
}

TEST_CASE("work on a stream of its own gives the same") {
  const Stream stream;
  const Real a = Real::from_triplets(stream, 2, 2, {1, 0, 0}, {0, 1, 0}, {3, 2, 1});
  const Real square = add(stream, 1, multiply(stream, a, a), 1, transpose(stream, a));
  auto y = uninitialized<double>(stream, 2);
  multiply(stream, 1, square, full(stream, 2, 1.0), 0, y, {Operation::transpose});
  CHECK(to_host(y) == Reals{13, 11});
  CHECK(max_norm(square) == 8);
}

TEST_CASE("a default or moved-from matrix is 0 x 0") {
  const Real none;
  CHECK(multiply(transpose(none), add(1, none, 1, none.clone())).rows() == 0);
  CHECK(to_dense(to_coo(lower_triangle(none))).cols() == 0);
  CHECK(diagonal(none).empty());

  Real source = ones(2, 2);
  const Real taken = std::move(source);
  CHECK(taken.nnz() == 4);
  // NOLINTBEGIN(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  CHECK(source.rows() == 0);
  CHECK(source.cols() == 0);
  CHECK(to_device(source).nnz() == 0);
  // NOLINTEND(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
}

// A reduction brings back one partial result for each group, and a few totals come with them.
TEST_CASE("no matrix data comes to the host" * doctest::test_suite("large")) {
  const Real a = poisson2d<double>(300);
  const auto x = full(a.rows(), 1.0);
  auto y = x.clone();
  const auto stays = [&](const char* name, auto work) {
    const std::int64_t before = counters().bytes_to_host;
    work();
    INFO(std::string(name));
    CHECK(counters().bytes_to_host - before < a.rows() / 8);
  };
  const auto coo = to_coo(a);
  stays("conversions", [&] { to_csr(to_coo(to_csc(a))); });
  stays("triplets", [&] {
    Real::from_triplets(a.rows(), a.cols(), coo.columns(), coo.row_indices(), coo.values());
  });
  stays("Dirichlet", [&] {
    Real fixed = a.clone();
    Dirichlet(a, {0}).apply(fixed, x.slice(0, 1), y);
  });
  stays("SpMV", [&] { multiply(1, a, x, 0, y, {.operation = Operation::transpose}); });
  stays("SpMM", [&] {
    auto out = Dense<double>::zeros(a.rows(), 4);
    multiply(1, a, out.clone(), 0, out);
  });
  stays("SpGEMM", [&] { multiply(a, a); });
  stays("add", [&] { add(1, lower_triangle(a), 1, drop_small(upper_triangle(a))); });
  stays("broadcast", [&] { broadcast([](auto u, auto v) { return u + v; }, a, 0.0); });
  stays("dense", [&] {
    const Dense column(a.rows(), 1, x.clone());
    multiply(1, column, x.slice(0, 1), 0, y);
    to_dense(to_csr(transpose(column)));
  });
  stays("diagonal", [&] { diagonal_matrix(diagonal(a)); });
  stays("norms", [&] { one_norm(a); });
  stays("reductions", [&] { reduce_columns(inclusive_scan_rows(a, plus), plus, 0.0); });
}

}  // namespace weft::test
