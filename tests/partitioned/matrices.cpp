#include "partitioned/ranks.hpp"

namespace weft::test {
namespace {

/// Small whole numbers, so that every order of summing gives the same bits. Positions repeat, the
/// pattern is unsymmetric, and some rows are empty.
template <class T>
Problem<T> ragged(int n, int seed = 0) {
  Problem<T> problem{n};
  for (int k = 0; k < 9 * n; ++k) {
    T value = static_cast<detail::RealOf<T>>((k + seed) % 11 - 5);
    if constexpr (detail::is_complex<T>) value.imag(static_cast<detail::RealOf<T>>(k % 3));
    if (k * k % n % 5 != 4) problem.add(k * k % n, (7 * k + k / n) % n, value);
  }
  return problem;
}

template <class T>
void check_product(const PartitionedMatrix<T>& a, const Problem<T>& problem) {
  using R = detail::RealOf<T>;
  std::vector<T> x(problem.n);
  std::vector<T> expected(problem.n);
  for (int i = 0; i < problem.n; ++i) {
    x[i] = static_cast<R>(i % 13 - 4);
    expected[i] = R(3) * x[i];
  }
  for (std::size_t k = 0; k < problem.values.size(); ++k) {
    expected[problem.rows[k]] -= R(2) * problem.values[k] * x[problem.cols[k]];
  }
  const Array<T> own_x = to_device(owned_part(a.partition(), x));
  Array<T> y = own_x.clone();
  multiply(-2, a, own_x, 3, y);
  CHECK(to_host(y) == owned_part(a.partition(), expected));
}

}  // namespace

TEST_CASE_TEMPLATE("triplets of any rank assemble, refill and multiply" *
                       doctest::test_suite("device"),
                   T, float, double, Complex) {
  on_ranks({1, 4}, [](const Communicator& ranks) {
    const Problem<T> problem = ragged<T>(53);
    const Problem<T> share = dealt_triplets(ranks, problem);
    for (const Partition& partition : {Partition::uniform(ranks, 53), scattered(ranks, 53)}) {
      const PartitionedAssembly assembly(partition, share.rows, to_device(share.cols));
      auto a = assembly.matrix(to_device(share.values));
      check_product(a, problem);
      CHECK(a.global_nnz() == problem.matrix().nnz());

      const auto earlier = a.clone();
      const Problem<T> later = ragged<T>(53, 4);
      assembly.refill(a, to_device(dealt_triplets(ranks, later).values));
      check_product(a, later);
      check_product(earlier, problem);
      check_product(PartitionedMatrix<T>::distribute(
                        partition, ranks.rank() == 0 ? problem.matrix() : Csr<T>()),
                    problem);
    }
  });
}

TEST_CASE("a host matrix is checked, sorted and dealt out") {
  on_ranks({1, 3}, [](const Communicator& ranks) {
    // [[1, 0, 5], [0, 0, 0], [0, 4, 0]], with the 5 in two parts.
    HostCsr<double> whole{3, 3, {0, 3, 3, 4}, {2, 0, 2, 1}, {2, 1, 3, 4}};
    Problem<double> same{3};
    same.add(0, 0, 1);
    same.add(0, 2, 5);
    same.add(2, 1, 4);
    const auto partition =
        Partition::has_metis() ? Partition::metis(ranks, whole) : Partition::uniform(ranks, 3);
    const auto a = ranks.rank() == 0 ? PartitionedMatrix<double>::distribute(partition, whole)
                                     : PartitionedMatrix<double>::distribute(partition, {});
    CHECK(a.global_nnz() == 3);
    check_product(a, same);

    whole.columns.back() = 3;
    CHECK_CONTAINS(error_of([&] { PartitionedMatrix<double>::distribute(partition, whole); }),
                   "row 2 has column 3");
    CHECK_CONTAINS(error_of([&] { Partition::metis(ranks, whole); }), "row 2 has column 3");
  });
}

// A pair of floats has the size of a double, for which it must not be taken.
TEST_CASE("complex floats are assembled, multiplied and summed over ranks") {
  using T = std::complex<float>;
  on_ranks({3}, [](const Communicator& ranks) {
    const Partition partition = scattered(ranks, 53);
    const Problem<T> problem = ragged<T>(53);
    check_product(matrix_of(partition, problem), problem);

    PartitionedVector<T> x(partition);
    PartitionedVector<T> y(partition);
    fill(x.owned(), T(1, 2));
    fill(y.owned(), T(3, -1));
    CHECK(dot(x, y) == T(53, -7 * 53));
  });
}

TEST_CASE("tridiag(-1, 2, -1) of size 3 times ones, also with more ranks than rows") {
  on_ranks({1, 8}, [](const Communicator& ranks) {
    const auto partition = Partition::uniform(ranks, 3);
    PartitionedVector<double> ones(partition);
    PartitionedVector<double> y(partition);
    fill(ones.owned(), 1.0);
    fill(y.owned(), std::nan(""));
    multiply(1, matrix_of(partition, laplacian(1, 3)), ones, 0, y);
    CHECK(y.collect() == (ranks.rank() == 0 ? Vector{1, 0, 1} : Vector()));
  });
}

TEST_CASE("a triplet with an index of -1 is left out") {
  on_ranks({1, 3}, [](const Communicator& ranks) {
    const Problem<> problem = ragged<double>(20);
    Problem<> more = problem;
    for (int k = -1; k < 20; ++k) {
      more.add(k, -1, NAN);
      more.add(-1, k, NAN);
    }
    check_product(matrix_of(scattered(ranks, 20), more), problem);
    check_product(matrix_of(Partition::uniform(ranks, 20), more), problem);
  });
}

TEST_CASE("a generated problem is the same on any partition") {
  on_ranks({1, 3}, [](const Communicator& ranks) {
    check_product(poisson2d(Partition::uniform(ranks, 49), 7), laplacian(2, 7));
    check_product(poisson3d(scattered(ranks, 125), 5), laplacian(3, 5));
    CHECK_CONTAINS(error_of([&] { poisson3d(Partition::uniform(ranks, 49), 7); }),
                   "does not have the partition's 49 rows");
  });
}

TEST_CASE("a product sends one plane to each neighbour, and nothing else") {
  on_ranks({4}, [](const Communicator& ranks) {
    const int side = 2 * ranks.size();
    const auto partition = Partition::uniform(ranks, std::int64_t{side} * side * side);
    const auto a = poisson3d(partition, side);
    const PartitionedVector<double> x(partition);
    PartitionedVector<double> y(partition);
    const Traffic before = ranks.traffic();
    multiply(1, a, x, 0, y);
    const Traffic after = ranks.traffic();
    const int neighbours = (ranks.rank() > 0) + (ranks.rank() + 1 < ranks.size());
    CHECK(after.messages - before.messages == neighbours);
    CHECK(after.bytes - before.bytes == neighbours * side * side * 8);
    CHECK(after.reductions == before.reductions);
  });
}

TEST_CASE("wrong operands on one rank are refused on all") {
  on_ranks({3}, [](const Communicator& ranks) {
    const auto partition = Partition::from_count(ranks, 2);
    const bool errs = ranks.rank() == 1;
    const auto refusal = [&](const std::function<void()>& work) {
      return error_of([&] { ranks.together(work); });
    };
    CHECK_CONTAINS(
        refusal([&] { PartitionedAssembly(partition, Indices{errs ? 99 : 0}, Indices{0}); }),
        "rank 1: PartitionedAssembly: the row 99 is outside");
    CHECK_CONTAINS(
        refusal([&] { PartitionedAssembly(partition, Indices(1), Indices(errs ? 2 : 1)); }),
        "the sizes 1 and 2");
    const PartitionedAssembly assembly(partition, Indices{0}, Indices{3});
    auto a = assembly.matrix(zeros<double>(1));
    CHECK_CONTAINS(refusal([&] { assembly.refill(a, zeros<double>(errs ? 2 : 1)); }),
                   "rank 1: PartitionedAssembly: this rank has 1 triplets but 2 values");
    const Indices first{partition.global_index(0)};
    const PartitionedAssembly diagonal(partition, first, first);
    auto d = diagonal.matrix(zeros<double>(1));
    CHECK_CONTAINS(refusal([&] { diagonal.refill(d, d.own_block().values()); }), "overlap");
    auto other = PartitionedAssembly(partition, Indices{0}, Indices{2}).matrix(zeros<double>(1));
    CHECK_CONTAINS(refusal([&] { assembly.refill(other, zeros<double>(1)); }), "another assembly");
    auto y = zeros<double>(2);
    CHECK_CONTAINS(refusal([&] { multiply(1, a, zeros<double>(errs ? 5 : 2), 0, y); }),
                   "rank 1: multiply: this rank owns 2 rows, but x has 5");
    CHECK_CONTAINS(refusal([&] { multiply(1, a, y, 0, y); }), "overlaps");
    CHECK_CONTAINS(
        refusal([&] { PartitionedMatrix<double>::distribute(partition, Csr<double>()); }),
        "rank 0: distribute: the matrix is 0 x 0");
    multiply(1, a, zeros<double>(2), 0, y);
  });
}

}  // namespace weft::test
