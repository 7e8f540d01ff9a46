#ifdef __linux__
#include <unistd.h>
#endif

#include <numeric>
#include <weft/weft.hpp>

#include "support/support.hpp"

namespace weft::test {
namespace {

/// A file of version 1, whose elements start at byte 128.
std::string npy_file(std::string header, const std::string& elements) {
  header.resize(117, ' ');
  return std::string("\x93NUMPY\1\0\x76\0", 10) + header + '\n' + elements;
}

}  // namespace

TEST_CASE("arrays of any rank go through .npy files" * doctest::test_suite("device")) {
  const ScratchFolder folder;
  // What NumPy writes for [[[1, 2], [3, 4]]] as big-endian int16 in Fortran's order.
  const std::string header = "{'descr': '>i2', 'fortran_order': True, 'shape': (1, 2, 2), }";
  const std::string elements{0, 1, 0, 3, 0, 2, 0, 4};
  const std::string path = folder.write("a.npy", npy_file(header, elements));
  const auto cube = read_npy<float, 3>(path);
  CHECK(to_host(cube) == std::vector<float>{1, 2, 3, 4});
  CHECK_CONTAINS(error_of([&] { read_npy<float, 2>(path); }), "3 dimension(s), not 2");
  CHECK_CONTAINS(error_of([&] { read_npy<bool, 3>(path); }), "the value 2 does not fit");

  write_npy(path, cube.slice(1, 2, 2));
  const std::string written = read_file(path);
  CHECK_CONTAINS(written.substr(10, 100),
                 "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2, 1), }");
  CHECK(written.size() == 128 + 8);
  CHECK(to_host(read_npy<int, 3>(path)) == std::vector{2, 4});
}

TEST_CASE("a long .npy file is read whole, and its length is checked" *
          doctest::test_suite("device")) {
  const ScratchFolder folder;
  std::vector<double> numbers(50'000);
  std::iota(numbers.begin(), numbers.end(), 0.5);
  const std::string header = "{'descr': '<f8', 'fortran_order': False, 'shape': (50000,), }";
  const std::string file =
      npy_file(header, std::string(reinterpret_cast<const char*>(numbers.data()), 400'000));
  const std::string path = folder.write("a.npy", file);
  CHECK(to_host(read_npy<double>(path)) == numbers);
  CHECK(std::ranges::equal(to_host(read_npy<float>(path)), numbers));
  write_npy(path + ".gz", to_device(numbers));
  CHECK(to_host(read_npy<double>(path + ".gz")) == numbers);
  for (const std::size_t bytes : {20'000, 399'999, 400'001, 500'000}) {
    std::string changed = file;
    changed.resize(128 + bytes);
    CHECK_CONTAINS(error_of([&] { read_npy<double>(folder.write("b.npy", changed)); }),
                   "400000 bytes of values, but " + std::to_string(bytes) + " follow");
  }
  const std::string padded =
      std::string("\x93NUMPY\1\0\0\x50", 10) + header + std::string(30'000, ' ');
  CHECK_CONTAINS(error_of([&] { read_npy<double>(folder.write("c.npy", padded)); }),
                 "the header is longer than 16 KiB");
}

#ifdef __linux__
TEST_CASE("a pipe that ends early is not given the memory that it declares" *
          doctest::test_suite("device")) {
  const std::string header =
      "{'descr': '<f8', 'fortran_order': False, 'shape': (1000000000000000,), }";
  const std::string file = npy_file(header, "12345678");
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  REQUIRE(write(ends[1], file.data(), file.size()) == std::ssize(file));
  close(ends[1]);
  CHECK_CONTAINS(error_of([&] { read_npy<double>("/dev/fd/" + std::to_string(ends[0])); }),
                 "but 8 follow");
  close(ends[0]);
}
#endif

}  // namespace weft::test
