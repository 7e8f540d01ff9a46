#include "io/entry_source.hpp"

#include <fmt/format.h>

#include "io/host_memory.hpp"
#include "io/matrix_market_parser.hpp"
#include "io/npy_array.hpp"
#include "io/npz.hpp"
#include "io/petsc.hpp"
#include "io/text_columns.hpp"
#include "weft/runtime/huge_pages.hpp"

namespace weft::detail {
namespace {

class ListedEntries final : public EntrySource {
 public:
  ListedEntries(std::string name, const Listing& listing,
                std::function<void(std::int64_t, std::span<MatrixEntry>)> fill, FindCsr find_csr)
      : name_(std::move(name)), fill_(std::move(fill)), find_csr_(std::move(find_csr)) {
    using Header = MatrixMarketHeader;
    header_ = {.format = listing.is_dense ? Header::Format::array : Header::Format::coordinate,
               .field = listing.is_complex ? Header::Field::complex : Header::Field::real,
               .rows = listing.rows,
               .cols = listing.cols,
               .entries_declared = listing.count};
    if (listing.rows < 0 || listing.cols < 0) fail(0, "a size is negative");
  }

  [[nodiscard]] const MatrixMarketHeader& header() const override { return header_; }
  [[nodiscard]] std::string name() const override { return name_; }

  [[nodiscard]] std::optional<StoredCsr> stored_csr(NpyType value, NpyType index) const override {
    return find_csr_ ? find_csr_(value, index) : std::nullopt;
  }

  std::span<const MatrixEntry> next() override {
    constexpr std::int64_t longest_run = 512;
    run_.resize(std::min(header_.entries_declared - given_, longest_run));
    fill_(std::exchange(given_, given_ + std::ssize(run_)), run_);
    for (const MatrixEntry& entry : run_) check(entry);
    return run_;
  }

 private:
  void check(const MatrixEntry& entry) const {
    if (entry.row < 0 || entry.row >= header_.rows || entry.col < 0 || entry.col >= header_.cols) {
      fail(0, fmt::format("an entry lies at [{}, {}], counting from 0, but the matrix is {} x {}",
                          entry.row, entry.col, header_.rows, header_.cols));
    }
    if (!is_finite_value(std::complex(entry.real, entry.imaginary))) {
      fail(0, fmt::format("the value at [{}, {}], counting from 0, is not finite", entry.row,
                          entry.col));
    }
  }

  std::string name_;
  std::function<void(std::int64_t, std::span<MatrixEntry>)> fill_;
  FindCsr find_csr_;
  MatrixMarketHeader header_;
  std::int64_t given_ = 0;
  std::vector<MatrixEntry> run_;
};

/// Gives again the first bytes, which have been looked at.
class PeekedSource final : public ByteSource {
 public:
  explicit PeekedSource(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {
    const std::size_t size = read_fully(*source_, start);
    has_ended_ = size < start.size();
    start.resize(size);
  }

  [[nodiscard]] std::string name() const override { return source_->name(); }
  [[nodiscard]] std::int64_t size_bound() const override { return source_->size_bound(); }

  std::size_t read(std::span<char> to) override {
    if (given_ == start.size()) return has_ended_ ? 0 : source_->read(to);
    const std::size_t count = start.copy(to.data(), to.size(), given_);
    given_ += count;
    return count;
  }

  std::string start = std::string(4096, 0);

 private:
  std::unique_ptr<ByteSource> source_;
  std::size_t given_ = 0;
  bool has_ended_ = false;
};

}  // namespace

std::string EntrySource::location(std::int64_t at) const {
  return at > 0 ? fmt::format("{}:{}", name(), at) : name();
}

void EntrySource::fail(std::int64_t at, const std::string& cause, ErrorCode code) const {
  throw Error(code, location(at) + ": " + cause);
}

void refuse_file(const std::string& name, const std::string& cause) {
  throw Error(ErrorCode::bad_input, name + ": " + cause);
}

std::string file_position(std::int64_t row, std::int64_t col) {
  return fmt::format("({},{})", row + 1, col + 1);
}

std::unique_ptr<EntrySource> listed_runs(
    std::string name, const Listing& listing,
    std::function<void(std::int64_t, std::span<MatrixEntry>)> fill, FindCsr find_csr) {
  return std::make_unique<ListedEntries>(std::move(name), listing, std::move(fill),
                                         std::move(find_csr));
}

std::size_t read_fully(ByteSource& source, std::span<char> to) {
  std::size_t size = 0;
  for (std::size_t count = 1; count > 0 && size < to.size(); size += count) {
    count = source.read(to.subspan(size));
  }
  return size;
}

std::string read_to_end(ByteSource& source, std::string bytes) {
  constexpr std::size_t step = 1 << 17;
  // A bound that is far too high costs only addresses.
  if (memory_shortfall(4.0 * static_cast<double>(source.size_bound())).empty()) {
    reserve_large(bytes, static_cast<std::size_t>(source.size_bound()) + 1);
  }
  for (std::size_t count = 1; count > 0;) {
    const std::size_t size = bytes.size();
    if (size == bytes.capacity()) {
      const std::string shortfall = memory_shortfall(2.0 * static_cast<double>(size));
      if (!shortfall.empty()) refuse_file(source.name(), "reading it " + shortfall);
      reserve_large(bytes, 2 * size + step);
    }
    bytes.resize(std::min(size + step, bytes.capacity()));
    count = source.read(std::span(bytes).subspan(size));
    bytes.resize(size + count);
  }
  return bytes;
}

std::unique_ptr<EntrySource> open_entries(std::unique_ptr<ByteSource> source, bool wants_vector) {
  auto file = std::make_unique<PeekedSource>(std::move(source));
  const std::string_view start = file->start;
  const std::string name = file->name();
  if (start.starts_with(npy_mark))
    return npy_entries(name, NpyArray(name, SharedBytes(read_to_end(*file))));
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6"))
    return npz_entries(name, read_to_end(*file));
  if (is_petsc(start)) return petsc_entries(name, read_to_end(*file), wants_vector);
  if (start.starts_with("MATLAB ") || start.starts_with("\x89HDF")) {
    refuse_file(name,
                "this is a MATLAB or HDF5 file: in Python, convert its variable A with "
                "scipy.io.mmwrite('A.mtx', scipy.io.loadmat(FILE)['A']), after save -v7 in MATLAB");
  }
  if (is_text_columns(name, start)) return text_entries(std::move(file));
  return std::make_unique<MatrixMarketParser>(std::move(file));
}

}  // namespace weft::detail
