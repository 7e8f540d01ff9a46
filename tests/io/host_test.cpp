// The reader in two steps, and matrices on the host.

#include "io/host_reading.hpp"
#include "weft/io/output.hpp"
#include "weft/io/poisson.hpp"
#include "weft/runtime/counters.hpp"

namespace weft::test {
namespace {

// [[1, 0, 5], [0, 0, 0], [0, 4, 0]], with the 5 given in two parts around the 1.
HostCsr<double> with_unsorted_row() { return {3, 3, {0, 3, 3, 4}, {2, 0, 2, 1}, {2, 1, 3, 4}}; }

void check_sorted_form(const HostCsr<double>& matrix) {
  CHECK(matrix.rows == 3);
  CHECK(matrix.cols == 3);
  CHECK(matrix.row_offsets == std::vector{0, 2, 2, 3});
  CHECK(matrix.columns == std::vector{0, 2, 1});
  CHECK(matrix.values == std::vector<double>{1, 5, 4});
}

class FailingSource final : public ByteSource {
 public:
  [[nodiscard]] std::string name() const override { return "link"; }
  std::size_t read(std::span<char> /*to*/) override {
    throw std::runtime_error("the link is down");
  }
};

}  // namespace

TEST_SUITE_BEGIN("host");

TEST_CASE("the header comes before the entries, which are read once") {
  using Header = MatrixMarketHeader;
  const ScratchFolder folder;
  const std::string path =
      folder.write("a.mtx", banner("coordinate integer skew-symmetric") + "% why\n3 3 1\n2 1 7\n");
  MatrixReader reader(path);
  CHECK(reader.header().object == Header::Object::matrix);
  CHECK(reader.header().format == Header::Format::coordinate);
  CHECK(reader.header().field == Header::Field::integer);
  CHECK(reader.header().symmetry == Header::Symmetry::skew_symmetric);
  CHECK(reader.header().entries_declared == 1);
  CHECK(reader.read_csr<float, std::int64_t>().values == std::vector<float>{-7, 7});
  CHECK(reader.header().rows == 3);
  CHECK(reader.size_line() == path + ":3");
  CHECK_CONTAINS(error_of([&] { reader.read_dense<float>(); }), "has read its entries already");

  // The fault in its entries is not met until they are read.
  MatrixReader vector(folder.write("b.mtx", "%%MatrixMarket vector array real general\n2\n1\nx\n"));
  CHECK(vector.header().object == Header::Object::vector);
  CHECK(vector.header().format == Header::Format::array);
  CHECK(vector.header().cols == 1);
  CHECK(vector.header().entries_declared == 2);
  CHECK_CONTAINS(error_of([&] { vector.read_dense<double>(); }), "b.mtx:4: 'x' is not a number");
}

TEST_CASE("a source's own error reaches the caller") {
  CHECK(error_of([] { const MatrixReader reader(std::make_unique<FailingSource>()); }) ==
        "the link is down");
  CHECK_CONTAINS(error_of([] { const MatrixReader reader{std::unique_ptr<ByteSource>()}; }),
                 "the source is null");
}

TEST_CASE("host matrices are generated, written and read with no device memory") {
  const ScratchFolder folder;
  const std::string path = folder.path() / "a.mtx";
  const std::int64_t before = counters().allocations;
  write_matrix_market(path, with_unsorted_row());
  check_sorted_form(read_on_host(path));

  write_matrix_market(path, HostDense<float>{1, 2, {0.5, -2}});
  CHECK(read_file(path) ==
        banner("array real general") + "1 2\n5.0000000000000000e-01\n-2.0000000000000000e+00\n");
  const HostDense<float> row = MatrixReader(path).read_dense<float>();
  CHECK(row.rows == 1);
  CHECK(row.cols == 2);
  CHECK(row.values == std::vector<float>{0.5, -2});

  CHECK(host_poisson2d(2).values ==
        std::vector<double>{4, -1, -1, -1, 4, -1, -1, 4, -1, -1, -1, 4});
  CHECK(host_poisson3d<float>(1).values == std::vector<float>{6});
  CHECK(counters().allocations == before);
}

TEST_CASE("a host matrix that is not valid is refused before it is used") {
  const ScratchFolder folder;
  const std::string path = folder.write("a.mtx", "old");
  const std::pair<HostCsr<double>, const char*> faults[] = {
      {{-1, 2, {}}, "a matrix cannot be -1 x 2"},
      {{1, 1LL << 31, {0, 0}}, "overflows its 32-bit indices"},
      {{2, 2, {0, 1}, {0}, {1}}, "2 rows need 3 row offsets, not 2"},
      {{1, 2, {0, 1}, {0, 1}, {1}}, "2 column indices but 1 values"},
      {{1, 2, {1, 1}, {0}, {1}}, "must rise from 0 to the number of entries, 1"},
      {{1, 2, {0, 2}, {0}, {1}}, "must rise from 0"},
      {{2, 2, {0, 9, 1}, {0}, {1}}, "must rise from 0"},
      {{2, 2, {0, 0, 1}, {2}, {1}}, "row 1 has column 2, but the matrix has 2 columns"},
      {{1, 2, {0, 1}, {-1}, {1}}, "row 0 has column -1"}};
  for (const auto& fault : faults) {
    CHECK_CONTAINS(error_of([&] { write_matrix_market(path, fault.first); }), fault.second);
    CHECK_CONTAINS(error_of([&] { to_device(fault.first); }), fault.second);
    CHECK_CONTAINS(error_of([&] { to_device(HostCsr<double>(fault.first)); }), fault.second);
  }
  CHECK_CONTAINS(error_of([&] { write_matrix_market(path, HostDense<double>{2, 2, {1}}); }),
                 "needs 4 values, not 1");
  CHECK_CONTAINS(error_of([&] { write_matrix_market(path, HostDense<double>{-1, -1, {1}}); }),
                 "cannot be negative");
  CHECK(read_file(path) == "old");
}

TEST_CASE("an output is checked without a trace, and found through a link") {
  const ScratchFolder folder;
  const std::filesystem::path real = std::filesystem::canonical(folder.path());
  const std::string link = folder.path() / "link";
  std::filesystem::create_symlink("new", link);
  check_writable(link);
  CHECK(std::distance(std::filesystem::directory_iterator(real), {}) == 1);
  CHECK_CONTAINS(error_of([&] { check_writable(real / "no/x"); }), "no/x: cannot write");
  CHECK(output_target(link).path == real / "new");
  CHECK(!output_target(link).is_stream);
  CHECK(output_target("/dev/stdout").is_stream);
  replace_file(link, "bytes");
  CHECK(read_file(real / "new") == "bytes");
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("device");

TEST_CASE("a sparse host matrix goes to a device and back") {
  const HostCsr<double> unsorted = with_unsorted_row();
  HostCsr<double> sorted = to_host(to_device(unsorted));
  check_sorted_form(sorted);
  check_sorted_form(to_host(to_device(with_unsorted_row())));
  check_sorted_form(to_host(to_device(default_device(), sorted)));
  check_sorted_form(to_host(to_device(default_stream(), std::move(sorted))));
  CHECK(sorted.values.capacity() == 0);  // NOLINT(bugprone-use-after-move): it is promised.

  CHECK(to_host(Csr<float>()).row_offsets == std::vector{0});
  CHECK(to_host(to_device(HostCsr<float>{.cols = 5})).cols == 5);
}

TEST_CASE("a dense host matrix goes to a device, and comes back without padding") {
  const std::vector<float> values = {1, 2, 3, 4};
  const Dense<float> matrix = to_device(HostDense<float>{2, 2, values});
  CHECK(to_host(matrix.column(1)) == std::vector<float>{3, 4});
  CHECK(to_host(matrix).values == values);
  const auto padded = to_host(Dense<float>(2, 2, to_device(std::vector<float>{1, 2, 9, 3, 4}), 3));
  CHECK(padded.rows == 2);
  CHECK(padded.values == values);
  CHECK_CONTAINS(error_of([&] { to_device(HostDense<float>{3, 2, values}); }), "needs 6 values");
}

TEST_SUITE_END();

}  // namespace weft::test
