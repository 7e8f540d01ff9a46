#include "io/npz.hpp"

#include "io/line_reader.hpp"
#include "io/npy_array.hpp"
#include "io/zip.hpp"

namespace weft::detail {
namespace {

MatrixEntry entry_of(std::int64_t row, std::int64_t col, std::complex<double> value) {
  return {row, col, value.real(), value.imag()};
}

class SparseArchive {
 public:
  SparseArchive(std::string name, ZipMembers members)
      : name_(std::move(name)), members_(std::move(members)) {}

  std::unique_ptr<EntrySource> entries() {
    std::string format(take("format").elements());
    std::erase(format, '\0');
    const NpyArray shape = take("shape");
    require(shape.size == 2, "the array is no matrix");
    NpyArray data = take("data");
    listing_ = {shape.integer(0), shape.integer(1), data.size, false, data.type.kind == 'c'};
    require(listing_.rows >= 0 && listing_.cols >= 0, "a size is negative");
    if (format == "csr" || format == "csc" || format == "bsr")
      return compressed(format, std::move(data));
    if (format == "coo") return coordinates(std::move(data));
    if (format == "dia") return diagonals(std::move(data));
    refuse_file(name_,
                "the sparse format " + quote(format) + " is not known (save it after tocsr())");
  }

 private:
  void require(bool holds, const char* otherwise) const {
    if (!holds) refuse_file(name_, otherwise);
  }

  NpyArray take(const std::string& member) {
    const auto found = members_.find(member + ".npy");
    if (found == members_.end()) {
      refuse_file(name_, "the archive has no " + member +
                             ".npy (write it with scipy.sparse.save_npz, or with one array alone)");
    }
    return {name_ + '(' + found->first + ')', found->second};
  }

  // An element of CSR or CSC is a block of one row and one column.
  std::unique_ptr<EntrySource> compressed(const std::string& format, NpyArray data) {
    require(data.shape.size() == (format == "bsr" ? 3 : 1), "the data have the wrong shape");
    const std::int64_t height = format == "bsr" ? data.shape[1] : 1;
    const std::int64_t width = format == "bsr" ? data.shape[2] : 1;
    const bool by_columns = format == "csc";
    NpyArray offsets = take("indptr");
    NpyArray indices = take("indices");
    require(height > 0 && width > 0 &&
                offsets.size - 1 == (by_columns ? listing_.cols : listing_.rows) / height &&
                indices.size == data.shape[0],
            "the arrays do not fit each other");
    bool ascends = offsets.integer(0) == 0 && offsets.integer(offsets.size - 1) <= indices.size;
    for (std::int64_t k = 1; k < offsets.size; ++k)
      ascends &= offsets.integer(k - 1) <= offsets.integer(k);
    require(ascends, "indptr must rise from 0 to the number of entries");
    listing_.count = offsets.integer(offsets.size - 1) * height * width;
    const auto arrays = std::make_shared<const std::array<NpyArray, 3>>(
        std::array{std::move(offsets), std::move(indices), std::move(data)});
    const auto find_csr = [=](NpyType value, NpyType index) -> std::optional<StoredCsr> {
      const auto& [starts, others, values] = *arrays;
      if (format != "csr" || !starts.is_stored_as(index) || !others.is_stored_as(index) ||
          !values.is_stored_as(value) || starts.integer(starts.size - 1) != values.size) {
        return {};
      }
      return StoredCsr{starts.elements(), others.elements(), values.elements()};
    };
    return listed_entries(
        name_, listing_,
        [=, line = std::int64_t{0}](std::int64_t k) mutable {
          const auto& [starts, others, values] = *arrays;
          const bool has_blocks = height * width > 1;
          const std::int64_t block = has_blocks ? k / (height * width) : k;
          while (starts.integer(line + 1) <= block) ++line;
          std::int64_t major = line;
          std::int64_t minor = others.integer(block);
          if (has_blocks) {
            major = line * height + k / width % height;
            if (minor >= 0 && minor < INT64_MAX / width) minor = minor * width + k % width;
          }
          if (by_columns) std::swap(major, minor);
          return entry_of(major, minor, values.number(values.place_of(k)));
        },
        find_csr);
  }

  std::unique_ptr<EntrySource> coordinates(NpyArray data) {
    NpyArray row_list = take("row");
    NpyArray col_list = take("col");
    require(row_list.size == data.size && col_list.size == data.size,
            "the arrays do not fit each other");
    return listed_entries(name_, listing_,
                          [values = std::move(data), rows = std::move(row_list),
                           cols = std::move(col_list)](std::int64_t k) {
                            return entry_of(rows.integer(k), cols.integer(k), values.number(k));
                          });
  }

  // Zeros only pad a diagonal, and SciPy drops them too.
  std::unique_ptr<EntrySource> diagonals(NpyArray data) {
    const NpyArray offsets = take("offsets");
    require(data.shape.size() == 2 && data.shape[0] == offsets.size,
            "the arrays do not fit each other");
    const auto at = [offsets, bounds = listing_](const NpyArray& values, std::int64_t k) {
      const std::int64_t col = k % values.shape[1];
      const std::int64_t offset = offsets.integer(k / values.shape[1]);
      const bool is_inside = col < bounds.cols && offset <= col && offset > col - bounds.rows;
      return is_inside ? entry_of(col - offset, col, values.number(values.place_of(k)))
                       : MatrixEntry();
    };
    const auto counts = [](const MatrixEntry& entry) {
      return entry.real != 0 || entry.imaginary != 0;
    };
    listing_.count = 0;
    for (std::int64_t k = 0; k < data.size; ++k) listing_.count += counts(at(data, k));
    return listed_entries(
        name_, listing_,
        [=, values = std::move(data), next = std::int64_t{0}](std::int64_t) mutable {
          while (!counts(at(values, next))) ++next;
          return at(values, next++);
        });
  }

  std::string name_;
  ZipMembers members_;
  Listing listing_{};
};

}  // namespace

std::unique_ptr<EntrySource> npz_entries(const std::string& name, std::string archive) {
  ZipMembers members = unzip(name, SharedBytes(std::move(archive)));
  if (members.size() == 1) return npy_entries(name, NpyArray(name, members.begin()->second));
  return SparseArchive(name, std::move(members)).entries();
}

}  // namespace weft::detail
