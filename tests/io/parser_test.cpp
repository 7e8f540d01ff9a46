#ifdef __linux__
#include <pthread.h>
#endif

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <map>
#include <random>

#include "io/host_reading.hpp"

namespace weft::test {
namespace {

using Complex = std::complex<double>;

// Row after row.
template <class T, class Index>
std::vector<T> dense_of(const HostCsr<T, Index>& matrix) {
  std::vector<T> dense(matrix.rows * matrix.cols);
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (Index k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
      dense[row * matrix.cols + matrix.columns[k]] = matrix.values[k];
    }
  }
  return dense;
}

double value_read_from(const std::string& word) {
  return read_text(banner() + "1 1 1\n1 1 " + word + '\n').values.at(0);
}

}  // namespace

TEST_SUITE_BEGIN("host");

TEST_CASE("triplets are sorted, repeats summed and zeros kept") {
  const auto matrix = read_text(banner() + "3 2 5\n2 1 5\n1 2 2\n2 1 -1\n1 1 1\n2 2 0\n");
  CHECK(matrix.row_offsets == std::vector{0, 2, 4, 4});
  CHECK(matrix.columns == std::vector{0, 1, 0, 1});
  CHECK(matrix.values == std::vector{1.0, 2.0, 4.0, 0.0});
}

TEST_CASE("each way to write one matrix gives that matrix") {
  const std::string symmetric = banner("coordinate real symmetric");
  for (const std::string& text : {
           symmetric + "3 3 4\n1 1 4\n2 1 -1\n3 2 2\n3 3 5\n",
           symmetric + "3 3 4\n1 1 4\n1 2 -1\n2 3 2\n3 3 5",
           symmetric + "3 3 5\n2 3 1\n1 1 4\n2 1 -1\n3 3 5\n2 3 1\n",
           symmetric + "% a\r\n\r\n3 3 4\r\n1 1 4\r\n2 1 -1\r\n % b\r\n3 2 2\r\n3 3 5\r\n\r\n",
           symmetric + "3 3 4\r1 1 4\r2 1 -1\r3 2 2\r3 3 5\r",
           "\xEF\xBB\xBF\n " + symmetric + "\t3\t3  4 \n+1 01 4.\n2 1 -1\n3 2 2\n3 3 5\n% end",
           banner("COORDINATE Integer Hermitian") + "3 3 4\n1 1 4\n2 1 -1\n3 2 2e0\n3 3 5\n",
           banner("array real symmetric") + "3 3\n4\n-1\n0\n0\n2\n5\n",
       }) {
    CAPTURE(text);
    CHECK(dense_of(read_text(text)) == std::vector<double>{4, -1, 0, -1, 0, 2, 0, 2, 5});
  }
}

TEST_CASE("arrays run down the columns, and each symmetry has its mirror image") {
  CHECK(dense_of(read_text(banner("array real general") + "2 3\n1\n2\n3\n4\n5\n6\n")) ==
        std::vector<double>{1, 3, 5, 2, 4, 6});
  CHECK(dense_of(read_text(banner("array real skew-symmetric") + "3 3\n1\n2\n3\n")) ==
        std::vector<double>{0, -1, -2, 1, 0, -3, 2, 3, 0});
  CHECK(dense_of(read_text(banner("coordinate pattern symmetric") + "2 2 1\n2 1\n")) ==
        std::vector<double>{0, 1, 1, 0});
  CHECK(dense_of(read_text<Complex, std::int64_t>(banner("coordinate complex hermitian") +
                                                  "2 2 1\n1 2 3 4\n")) ==
        std::vector<Complex>{0, {3, 4}, {3, -4}, 0});
  CHECK(read_text(banner("array real general") + "3 0\n").row_offsets == std::vector{0, 0, 0, 0});
}

TEST_CASE("numbers are read in every spelling") {
  const std::vector<std::pair<std::string, double>> spellings = {
      {"+1.5", 1.5},
      {"-.25E1", -2.5},
      {"1.5D+02", 150},
      {"+1d-1", 0.1},
      {"0.25-100", 2.5e-101},
      {"1e-400", 0},
      {"1000D-400", 0},
      {"1e-99999999999999999999", 0},
      {"0." + std::string(400, '0') + "1e5", 0},
      {"4.9406564584124654e-324", std::numeric_limits<double>::denorm_min()},
      {"1.7976931348623157e308", std::numeric_limits<double>::max()}};
  for (const auto& spelling : spellings) {
    CAPTURE(spelling.first);
    CHECK(value_read_from(spelling.first) == spelling.second);
  }
  CHECK(std::signbit(value_read_from("-1e-400")));
  for (const char* word : {"+-1", "++1", "+", "1e", "0x10", "1.5f", "1-100", "1.2.3", "1/2"}) {
    CHECK_CONTAINS(error_of([&] { value_read_from(word); }), "is not a number");
  }
  for (const std::string& word :
       {std::string("1e309"), std::string("0.001D+400"), '1' + std::string(400, '0') + "e-5"}) {
    CHECK_CONTAINS(error_of([&] { value_read_from(word); }), "a.mtx:3: value is out of range");
  }
  for (const char* word : {"nan", "NaN", "-inf", "+Infinity"}) {
    CHECK_CONTAINS(error_of([&] { value_read_from(word); }), "a.mtx:3: value is not finite");
  }
}

TEST_CASE("a bad file is refused with its line and cause") {
  const std::string general = banner();
  const std::string symmetric = banner("coordinate real symmetric");
  const std::string complex = banner("coordinate complex hermitian");
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"", ":1: file is empty"},
      {"1 1 1\n", ":1: no %%MatrixMarket banner"},
      {"%%MatrixMarket\u00A0matrix\n",
       R"(:1: no %%MatrixMarket banner: found '%%MatrixMarket\xc2)"},
      {banner("coordinate real general x"), ":1: extra word 'x'"},
      {general + "-1 1 0\n", ":2: size is out of range"},
      {general + "2 2 1\r\n\r\n1 3 1\r\n", ":4: column index 3 is outside 1..2"},
      {general + "2 2 1\r\r0 1 1\r", ":4: row index 0; indices start at 1"},
      {general + "2 2 1\n1\n", ":3: column index is missing"},
      {general + "2 2 2\n1 1 1\n", ":3: file ends after 1 of 2 entries"},
      {general + "2 2 0\n1 1 1\n", ":3: more entries than the 0 declared"},
      {general + "2 2 1\n1 1 \x1b[2J\xff\n", R"(:3: '\x1b[2J\xff' is not a number)"},
      {general + "2 2 1\n1 1 " + std::string(99, 'x'), ":3: '" + std::string(40, 'x') + "...' is"},
      {general + std::string(1 << 21, '%'), ":2: line is longer than 1 MiB"},
      {general + "2 2 2\n2 1 1e308\n2 1 1e308\n", ": the sum of the repeated entries at (2,1)"},
      {symmetric + "3 3 5\n3 1 1\n1 2 1\n\n1 1 1\n1 3 1\n2 1 1\n", ":7: both (3,1) and (1,3)"},
      {complex + "1 1 1\n1 1 1\n", ":3: imaginary part is missing"},
      {complex + "1 1 1\n1 1 1 1\n", ":3: diagonal entry with an imaginary part"},
      {complex + "1 1 1\n1 1 1 0\n", ": the values are complex"}};
  for (const auto& fault : faults) {
    CHECK_CONTAINS(error_of([&] { read_text(fault.first); }), "a.mtx" + fault.second);
  }
  CHECK_CONTAINS(error_of([&] { read_text<float>(general + "1 1 1\n1 1 1e39\n"); }),
                 "a.mtx:3: value is out of range for float");
  const ScratchFolder folder;
  CHECK_CONTAINS(error_of([&] { read_on_host(folder.path() / "b.mtx"); }), "b.mtx: cannot open");
  CHECK_CONTAINS(error_of([&] { read_on_host(folder.path()); }), "cannot read: Is a directory");
}

TEST_CASE("a header that claims too much is refused at the size line") {
  const auto wide = [](const std::string& text) {
    return error_of([&] { read_text<double, std::int64_t>(text); });
  };
  CHECK_CONTAINS(wide(banner() + "4 4 2000000000\n1 1 1\n"),
                 ":2: size line declares 2000000000 entries, more than the file can hold");
  CHECK_CONTAINS(wide(banner() + "9223372036854775807 1 0\n"), ":2: a matrix of this size needs");
  CHECK_CONTAINS(wide(banner("array real general") + "4294967296 4294967296\n"),
                 ":2: size is out of range");
  CHECK_CONTAINS(error_of([] { read_text(banner() + "1 2147483648 0\n"); }),
                 ":2: 2147483648 columns are too many for 32-bit indices");
}

TEST_CASE("a CR LF that is split between two blocks is one line end") {
  for (std::size_t shift = 0; shift < 3; ++shift) {
    std::string text = banner() + "1 1 1" + std::string(shift, ' ') + "\r\n";
    for (int line = 0; line < 400000; ++line) text += "%\r\n";
    CHECK_CONTAINS(error_of([&] { read_text(text + "2 1 1\r\n"); }), "a.mtx:400003: row index 2");
  }
}

TEST_CASE("a line of up to 1 MiB is read wherever it lies") {
  for (const int lines_before : {0, 40'000, 170'000}) {
    std::string text = banner() + "1 2 " + std::to_string(lines_before + 2) + '\n';
    for (int line = 0; line < lines_before; ++line) text += "1 1 1\n";
    const auto with_blanks = [&](int count) {
      return read_text(text + "1 2" + std::string(count, ' ') + "5\n1 1 1");
    };
    for (const int blanks : {300'000, (1 << 20) - 5}) {
      CHECK(with_blanks(blanks).values == std::vector{lines_before + 1.0, 5.0});
    }
    CHECK_CONTAINS(error_of([&] { with_blanks(1 << 20); }),
                   ':' + std::to_string(lines_before + 3) + ": line is longer than 1 MiB");
  }
}

TEST_CASE("entries in the order of their rows may leave rows out, and be unsorted or repeated") {
  const auto check = [](const std::string& fourth_row, const std::vector<int>& columns,
                        const std::vector<double>& values) {
    const auto matrix = read_text(banner() + "6 3 4\n2 2 1\n2 3 2\n" + fourth_row);
    const auto entries = static_cast<int>(values.size());
    CHECK(matrix.row_offsets == std::vector{0, 0, 2, 2, entries, entries, entries});
    CHECK(matrix.columns == columns);
    CHECK(matrix.values == values);
  };
  check("4 1 3\n4 2 4\n", {1, 2, 0, 1}, {1, 2, 3, 4});
  check("4 2 3\n4 1 4\n", {1, 2, 0, 1}, {1, 2, 4, 3});
  check("4 1 3\n4 1 4\n", {1, 2, 0}, {1, 2, 7});
}

TEST_CASE("a fault far into a large file is found at its line") {
  const auto error_at_end = [](const std::string& symmetry, const std::string& last_lines) {
    std::string text = "%%MatrixMarket matrix coordinate real " + symmetry + "\n9 9 300002\n";
    for (int line = 0; line < 300000; ++line) text += line == 1000 ? "%\n2 1 1D0\n" : "2 1 1\n";
    return error_of([&] { read_text(text + last_lines); });
  };
  CHECK_CONTAINS(error_at_end("general", "1 1 x\n1 1 1\n"), "a.mtx:300004: 'x' is not a number");
  CHECK_CONTAINS(error_at_end("general", "1 1 1\n"), "file ends after 300001 of 300002");
  CHECK_CONTAINS(error_at_end("general", "1 1 1\n1 1 1\n1 1 1\n"), "a.mtx:300006: more entries");
  CHECK_CONTAINS(error_at_end("symmetric", "1 2 1\n1 1 1\n"), "a.mtx:300004: both (2,1) and (1,2)");
  CHECK_CONTAINS(error_at_end("skew-symmetric", "3 3 1\n3 1 1\n"), "a.mtx:300004: nonzero diag");
}

#ifdef __GLIBC__
TEST_CASE("a large file is read where no thread can be started") {
  std::string text = banner() + "1 1 300000\n";
  for (int line = 0; line < 300000; ++line) text += "1 1 1\n";
  struct StacksTooLarge {
    StacksTooLarge() {
      pthread_getattr_default_np(&usual);
      pthread_attr_t huge;
      pthread_attr_init(&huge);
      pthread_attr_setstacksize(&huge, std::size_t{1} << 60);
      pthread_setattr_default_np(&huge);
      pthread_attr_destroy(&huge);
    }
    ~StacksTooLarge() {
      pthread_setattr_default_np(&usual);
      pthread_attr_destroy(&usual);
    }
    pthread_attr_t usual{};
  };
  const StacksTooLarge no_threads;
  CHECK(read_text(text).values.at(0) == 300000);
}
#endif

TEST_CASE("a large shuffled file agrees with a map, and reports its progress") {
  constexpr int count = 200000;
  std::mt19937 random(7);
  std::map<std::pair<int, int>, double> expected;
  std::string text = banner() + "500 300 " + std::to_string(count) + '\n';
  for (int k = 0; k < count; ++k) {
    const auto row = static_cast<int>(random() % 500);
    const auto col = static_cast<int>(random() % 300);
    const auto sevenths = std::to_string(static_cast<double>(random() % 1000) / 7);
    expected[{row, col}] += std::stod(sevenths);
    text += std::to_string(row + 1) + ' ' + std::to_string(col + 1) + ' ' + sevenths + '\n';
  }
  std::vector<std::int64_t> seen;
  const auto matrix = read_text(text, {.progress = [&](const ReadProgress& progress) {
                                  CHECK(progress.entries_declared == count);
                                  seen.push_back(progress.entries_read);
                                }});
  std::vector<std::pair<const std::pair<int, int>, double>> actual;
  for (int row = 0; row < 500; ++row) {
    for (int k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
      actual.push_back({{row, matrix.columns[k]}, matrix.values[k]});
    }
  }
  CHECK(std::ranges::equal(actual, expected));
  REQUIRE(seen.size() > 2);
  CHECK(std::ranges::is_sorted(seen));
  CHECK(seen.back() == count);
}

TEST_CASE("gzip is known by content, and damage is noticed") {
  const ScratchFolder folder;
  const std::string packed =
      run({"gzip", "-nc", folder.write("a", banner() + "1 1 1\n1 1 7\n")}).out;
  CHECK(read_text(packed).values == std::vector{7.0});
  CHECK_CONTAINS(error_of([&] { read_text(packed.substr(0, packed.size() - 4)); }),
                 "a.mtx: gzip data ends early");
  std::string wrong_checksum = packed;
  wrong_checksum[packed.size() - 6] ^= 1;
  CHECK_CONTAINS(error_of([&] { read_text(wrong_checksum); }), "a.mtx: gzip data is damaged");
}

TEST_SUITE_END();

}  // namespace weft::test
