// Any file, in each format, is refused with a cause, or gives a valid matrix, however its bytes
// arrive.

#include <algorithm>
#include <complex>

#include "io/host_matrix.hpp"
#include "io/npy_array.hpp"
#include "io/zip.hpp"
#include "target.hpp"

namespace weft::fuzz {
namespace {

class TextSource final : public ByteSource {
 public:
  TextSource(std::string_view text, std::size_t piece)
      : rest_(text), bound_(std::ssize(text)), piece_(piece) {}

  [[nodiscard]] std::string name() const override { return "input"; }
  [[nodiscard]] std::int64_t size_bound() const override { return bound_; }

  std::size_t read(std::span<char> to) override {
    const std::size_t count = rest_.copy(to.data(), std::min(to.size(), piece_));
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view rest_;
  std::int64_t bound_;
  std::size_t piece_;
};

std::unique_ptr<detail::EntrySource> parser_of(std::string_view text,
                                               std::size_t piece = SIZE_MAX) {
  return detail::open_entries(std::make_unique<TextSource>(text, piece), text.size() % 2 == 0);
}

template <class T, class Index>
void check_structure(const HostCsr<T, Index>& matrix) {
  const auto& offsets = matrix.row_offsets;
  require(std::ssize(offsets) == matrix.rows + 1 && offsets.front() == 0 &&
              offsets.back() == std::ssize(matrix.columns) && std::ranges::is_sorted(offsets) &&
              matrix.values.size() == matrix.columns.size(),
          "the offsets span the entries");
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    Index last = -1;
    for (Index k = offsets[row]; k < offsets[row + 1]; last = matrix.columns[k++]) {
      require(matrix.columns[k] > last && matrix.columns[k] < matrix.cols, "columns ascend");
      require(
          std::isfinite(std::real(matrix.values[k])) && std::isfinite(std::imag(matrix.values[k])),
          "values are finite");
    }
  }
}

template <class T, class Index>
void check_matrix(std::string_view text) {
  const auto whole = parser_of(text);
  const auto matrix = detail::read_host_csr<T, Index>(*whole);
  check_structure(matrix);
  try {
    const auto in_pieces = parser_of(text, 1 + text.size() % 7);
    std::vector<T> expected(matrix.rows * matrix.cols);
    for (std::int64_t row = 0; row < matrix.rows; ++row) {
      for (Index k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
        expected[matrix.columns[k] * matrix.rows + row] = matrix.values[k];
      }
    }
    require(detail::read_host_dense<T>(*in_pieces).values == expected, "the dense reader agrees");
  } catch (const Error& error) {
    require(false, error.what());
  }
}

// A large shape is valid, and only slow.
void check_entries(detail::EntrySource& parser) {
  const MatrixMarketHeader& header = parser.header();
  std::int64_t count = 0;
  for (std::span<const detail::MatrixEntry> run; !(run = parser.next()).empty();) {
    for (const detail::MatrixEntry& entry : run) {
      require(
          entry.row >= 0 && entry.row < header.rows && entry.col >= 0 && entry.col < header.cols,
          "an entry is inside the matrix");
    }
    count += std::ssize(run);
  }
  require(count == header.entries_declared, "the header counts the entries");
}

}  // namespace

void try_input(std::string_view input) try {
  // Checksums would turn nearly every change to an archive away, so its members may come bare.
  if (input.starts_with("members")) {
    detail::ZipPieces members;
    for (std::size_t at = input.find('@'), next = 0; at != std::string_view::npos; at = next) {
      next = input.find('@', at + 1);
      const std::string_view member = input.substr(at + 1, next - at - 1);
      const std::size_t end = std::min(member.find('='), member.size());
      members[std::string(member.substr(0, end))] = {
          member.substr(std::min(end + 1, member.size()))};
    }
    return try_input(detail::zip("input", members));
  }
  if (input.starts_with(detail::npy_mark)) {
    const detail::NpyArray array("input", detail::SharedBytes(std::string(input)));
    require(std::ssize(array.converted({'c', 16})) == 16 * array.size, "each element is converted");
  }
  const auto source = parser_of(input);
  detail::EntrySource& parser = *source;
  if (std::max(parser.header().rows, parser.header().cols) > 100) return check_entries(parser);
  check_matrix<std::complex<double>, std::int64_t>(input);
  check_matrix<float, std::int32_t>(input);
} catch (const Error& error) {
  const std::string_view message = error.what();
  require(message.starts_with("input"), "an error names the file");
  require(std::ranges::none_of(message, [](unsigned char c) { return c < ' ' || c == 127; }),
          "an error is one line of text");
}

}  // namespace weft::fuzz
