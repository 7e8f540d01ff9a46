#include <cmath>
#include <cstdlib>
#include <limits>

#include "io/host_reading.hpp"
#include "weft/io/matrix_market.hpp"
#include "weft/io/poisson.hpp"

namespace weft::test {
namespace {

// From the distance between every two points of the grid.
template <class T, class Index>
void check_laplacian(const Csr<T, Index>& matrix, int dimensions, int n) {
  const int points = dimensions == 2 ? n * n : n * n * n;
  std::vector<Index> offsets = {0};
  std::vector<Index> columns;
  std::vector<T> values;
  for (int p = 0; p < points; ++p) {
    for (int q = 0; q < points; ++q) {
      const int distance = std::abs(p % n - q % n) + std::abs(p / n % n - q / n % n) +
                           std::abs(p / n / n - q / n / n);
      if (distance > 1) continue;
      columns.push_back(q);
      values.push_back(static_cast<T>(distance == 0 ? 2 * dimensions : -1));
    }
    offsets.push_back(static_cast<Index>(columns.size()));
  }
  CHECK(matrix.rows() == points);
  CHECK(matrix.cols() == points);
  CHECK(to_host(matrix.row_offsets()) == offsets);
  CHECK(to_host(matrix.columns()) == columns);
  CHECK(to_host(matrix.values()) == values);
}

template <class T, class Index>
void check_round_trip(const std::string& path) {
  using Limits = std::numeric_limits<T>;
  const std::vector<Index> offsets = {0, 3, 3, 4};
  const std::vector<Index> columns = {0, 2, 4, 1};
  const std::vector<T> values = {T{1} / 3, Limits::lowest(), Limits::denorm_min(), 0};
  write_matrix_market(
      path, Csr<T, Index>(3, 5, to_device(offsets), to_device(columns), to_device(values)));
  const auto matrix = read_matrix_market<T, Index>(default_device(), path);
  CHECK(matrix.cols() == 5);
  CHECK(to_host(matrix.row_offsets()) == offsets);
  CHECK(to_host(matrix.columns()) == columns);
  CHECK(to_host(matrix.values()) == values);
}

}  // namespace

TEST_SUITE_BEGIN("device");

TEST_CASE("the Poisson matrices are their stencils") {
  for (const int n : {0, 1, 2, 5}) {
    check_laplacian(poisson2d(n), 2, n);
    check_laplacian(poisson3d(n), 3, n);
  }
  check_laplacian(poisson2d<float, std::int64_t>(default_device(), 3), 2, 3);
  check_laplacian(poisson3d<float>(default_stream(), 3), 3, 3);
}

TEST_CASE("a Poisson problem that cannot fit is refused") {
  // 7 n^3 - 6 n^2 first passes 2^31 at 675, and 5 n^2 - 4 n at 20725.
  CHECK_CONTAINS(error_of([] { poisson3d(675); }), "too many entries for 32-bit indices");
  CHECK_CONTAINS(error_of([] { poisson2d(20725); }), "too many entries for 32-bit indices");
  CHECK_CONTAINS(error_of([] { poisson3d<double, std::int64_t>(1LL << 32); }), "64-bit indices");
  CHECK_CONTAINS(error_of([] { poisson3d<double, std::int64_t>(100000); }),
                 "iB of memory, but this process may use");
  CHECK_CONTAINS(error_of([] { poisson2d(-1); }), "poisson2d:-1: the size is negative");
}

TEST_CASE("a matrix comes back from a file bit for bit") {
  const ScratchFolder folder;
  check_round_trip<double, std::int32_t>(folder.path() / "a.mtx");
  check_round_trip<double, std::int64_t>(folder.path() / "a.mtx");
  check_round_trip<float, std::int32_t>(folder.path() / "a.mtx.gz");
  check_round_trip<float, std::int64_t>(folder.path() / "a.mtx.gz");
}

TEST_CASE("complex floats come back bit for bit, and each part must fit a float") {
  using T = std::complex<float>;
  using Limits = std::numeric_limits<float>;
  const ScratchFolder folder;
  const std::string path = folder.path() / "x.mtx";
  const std::vector<T> values = {{1.0F / 3, Limits::lowest()}, {Limits::denorm_min(), 0.1F}};
  write_matrix_market(path, to_device(values));
  CHECK(to_host(read_matrix_market_vector<T>(path)) == values);

  const auto read = [&](const std::string& entry) {
    const std::string text = banner("coordinate complex hermitian") + "2 2 1\n2 1 " + entry + '\n';
    return to_host(read_matrix_market<T>(folder.write("a.mtx", text)).values());
  };
  CHECK(read("3 -4") == std::vector<T>{{3, 4}, {3, -4}});
  for (const char* entry : {"1e39 0", "0 -1e39"}) {
    CHECK_CONTAINS(
        error_of([&] { read(entry); }),
        "a.mtx:3: value is out of range for float (read the file as std::complex<double>)");
  }
}

TEST_CASE("a vector is written with 17 digits") {
  const ScratchFolder folder;
  const std::string path = folder.path() / "x.mtx";
  write_matrix_market(path, to_device(std::vector{0.1, -0.0}));
  CHECK(read_file(path) ==
        banner("array real general") + "2 1\n1.0000000000000001e-01\n-0.0000000000000000e+00\n");
  CHECK(std::signbit(to_host(read_matrix_market_vector<double>(path)).at(1)));
}

TEST_CASE("gzip unpacks a long .gz file to the plain one") {
  const ScratchFolder folder;
  std::vector<double> values(30000);
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = std::sin(static_cast<double>(k));
  write_matrix_market(folder.path() / "x.mtx", to_device(values));
  write_matrix_market(folder.path() / "x.mtx.gz", to_device(values));
  const Outcome unpacked = run({"gzip", "-dc", folder.path() / "x.mtx.gz"});
  CHECK(unpacked.status == 0);
  CHECK((unpacked.out == read_file(folder.path() / "x.mtx")));
  CHECK(to_host(read_matrix_market_vector<double>(folder.path() / "x.mtx.gz")) == values);
}

TEST_CASE("a vector may be a column, a row or sparse, but not a matrix") {
  const ScratchFolder folder;
  const auto read = [&](const std::string& text) {
    return to_host(read_matrix_market_vector<float>(folder.write("b.mtx", text)));
  };
  const std::vector<float> expected = {1, 0, 5};
  CHECK(read(banner("array real general") + "1 3\n1\n0\n5\n") == expected);
  CHECK(read(banner() + "3 1 3\n3 1 2\n1 1 1\n3 1 3\n") == expected);
  CHECK(read("%%MatrixMarket vector coordinate real general\n3 2\n1 1\n3 5\n") == expected);
  CHECK_CONTAINS(error_of([&] { read(banner() + "3 2 0\n"); }), "b.mtx:2: a vector has one column");
}

TEST_CASE("a dense matrix is written without its padding, and comes back") {
  using Complex = std::complex<double>;
  const ScratchFolder folder;
  const std::string path = folder.path() / "x.mtx";
  const Complex padding = std::numeric_limits<double>::quiet_NaN();
  write_matrix_market(
      path, Dense<Complex>(1, 2, to_device(std::vector<Complex>{{1, -2}, padding, 0.5}), 2));
  CHECK(read_file(path) == banner("array complex general") +
                               "1 2\n1.0000000000000000e+00 -2.0000000000000000e+00\n"
                               "5.0000000000000000e-01 0.0000000000000000e+00\n");
  const auto matrix = read_matrix_market_dense<Complex>(path);
  CHECK(matrix.rows() == 1);
  CHECK(matrix.cols() == 2);
  CHECK(to_host(matrix.values()) == std::vector<Complex>{{1, -2}, 0.5});

  write_matrix_market(path, Dense<float>::zeros(0, 3));
  CHECK(read_matrix_market_dense<float>(path).cols() == 3);
}

TEST_CASE("a dense matrix is read from any form") {
  const ScratchFolder folder;
  const auto read = [&](const std::string& text) {
    return to_host(read_matrix_market_dense<float>(folder.write("b.mtx", text)).values());
  };
  CHECK(read(banner("array real symmetric") + "2 2\n1\n2\n3\n") == std::vector<float>{1, 2, 2, 3});
  CHECK(read(banner("array real skew-symmetric") + "2 2\n7\n") == std::vector<float>{0, 7, -7, 0});
  CHECK(read(banner() + "2 3 3\n1 3 2\n2 1 1\n1 3 3\n") == std::vector<float>{0, 1, 0, 0, 5, 0});
  CHECK_CONTAINS(error_of([&] { read(banner() + "4294967296 4294967296 0\n"); }),
                 "b.mtx:2: a matrix of this size needs");
}

TEST_CASE("a write that fails late leaves the old file, and nothing else") {
  const ScratchFolder folder;
  const std::string path = folder.write("x.mtx", "old");
  std::vector<double> values(30000, 1.0);
  values.back() = std::numeric_limits<double>::quiet_NaN();
  CHECK_CONTAINS(error_of([&] { write_matrix_market(path, to_device(values)); }),
                 "x.mtx: not written: the value at (30000,1)");
  CHECK(read_file(path) == "old");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_SUITE_END();

}  // namespace weft::test
