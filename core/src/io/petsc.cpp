// A file does not say which types its PETSc was built with. The width of the first number tells
// that of the indices, and the values have the width at which each object ends where the next
// begins.

#include "io/petsc.hpp"

#include <optional>
#include <vector>

#include "io/stored_numbers.hpp"

namespace weft::detail {
namespace {

struct PetscObject {
  Listing listing;
  bool is_vector;
  std::int64_t lengths = 0;  // Where each part begins.
  std::int64_t columns = 0;
  std::int64_t values = 0;
};

struct PetscLayout {
  [[nodiscard]] std::int64_t integer(std::string_view file, std::int64_t at,
                                     std::int64_t k = 0) const {
    const char* const place = &file[at + k * index_bytes];
    return index_bytes == 4 ? stored_number<std::int32_t>(place, std::endian::big)
                            : stored_number<std::int64_t>(place, std::endian::big);
  }

  [[nodiscard]] double real(std::string_view file, std::int64_t at) const {
    return value_bytes == 4 ? stored_number<float>(&file[at], std::endian::big)
                            : stored_number<double>(&file[at], std::endian::big);
  }

  /// All of them, or none where the file is not laid out so.
  [[nodiscard]] std::vector<PetscObject> objects_in(std::string_view file) const {
    std::vector<PetscObject> objects;
    std::int64_t at = 0;
    const auto take = [&](std::int64_t count, std::int64_t each) {
      if (count < 0 || count > (std::ssize(file) - at) / each) return false;
      at += count * each;
      return true;
    };
    while (at < std::ssize(file)) {
      const std::int64_t start = at;
      if (!take(2, index_bytes)) return {};
      const std::int64_t rows = integer(file, start, 1);
      PetscObject object{{rows, 1, rows, true, value_bytes == 16},
                         integer(file, start) == petsc_vector_class};
      Listing& listing = object.listing;
      if (!object.is_vector) {
        if (integer(file, start) != petsc_matrix_class || !take(2, index_bytes)) return {};
        listing.cols = integer(file, start, 2);
        listing.count = integer(file, start, 3);
        listing.is_dense = listing.count == petsc_dense;
        if (listing.is_dense && __builtin_mul_overflow(rows, listing.cols, &listing.count))
          return {};
      }
      object.lengths = at;
      if (!listing.is_dense && !take(rows, index_bytes)) return {};
      object.columns = at;
      if (!listing.is_dense && !take(listing.count, index_bytes)) return {};
      object.values = at;
      if (!take(listing.count, value_bytes)) return {};
      objects.push_back(object);
    }
    return objects;
  }

  std::int64_t index_bytes;
  std::int64_t value_bytes;
};

std::optional<std::int64_t> petsc_index_bytes(std::string_view start) {
  for (const std::int64_t bytes : {4, 8}) {
    if (std::ssize(start) < bytes) break;
    const std::int64_t first = PetscLayout{bytes, 0}.integer(start, 0);
    if (first == petsc_matrix_class || first == petsc_vector_class) return bytes;
  }
  return {};
}

}  // namespace

bool is_petsc(std::string_view start) { return petsc_index_bytes(start).has_value(); }

std::unique_ptr<EntrySource> petsc_entries(const std::string& name, std::string file,
                                           bool wants_vector) {
  PetscLayout layout{petsc_index_bytes(file).value_or(4), 0};
  std::vector<PetscObject> objects;
  for (const std::int64_t bytes : {8, 16, 4}) {
    if (!objects.empty()) break;
    layout.value_bytes = bytes;
    objects = layout.objects_in(file);
  }
  if (objects.empty()) {
    refuse_file(name,
                "the sizes in this PETSc file do not fit its length (is it cut short, or does "
                "it hold more than matrices and vectors?)");
  }
  const auto vector = std::ranges::find_if(objects, &PetscObject::is_vector);
  const PetscObject object = wants_vector && vector != objects.end() ? *vector : objects.front();
  std::int64_t left = object.listing.is_dense ? 0 : object.listing.count;
  for (std::int64_t row = 0; !object.listing.is_dense && left >= 0 && row < object.listing.rows;
       ++row) {
    const std::int64_t length = layout.integer(file, object.lengths, row);
    left = length < 0 ? -1 : left - length;
  }
  if (left != 0)
    refuse_file(name, "the lengths of the rows do not add up to the number of entries");

  return listed_entries(
      name, object.listing,
      [=, all = std::move(file), row = std::int64_t{-1},
       row_end = std::int64_t{0}](std::int64_t k) mutable {
        const std::int64_t at = object.values + k * layout.value_bytes;
        const double imaginary = object.listing.is_complex ? layout.real(all, at + 8) : 0;
        if (const std::int64_t cols = object.listing.cols; object.listing.is_dense) {
          return MatrixEntry{k / cols, k % cols, layout.real(all, at), imaginary};
        }
        while (row_end <= k) row_end += layout.integer(all, object.lengths, ++row);
        return MatrixEntry{row, layout.integer(all, object.columns, k), layout.real(all, at),
                           imaginary};
      });
}

}  // namespace weft::detail
