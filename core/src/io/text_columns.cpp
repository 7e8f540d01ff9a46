#include "io/text_columns.hpp"

#include <fmt/format.h>

#include <vector>

#include "io/host_memory.hpp"
#include "io/line_reader.hpp"
#include "io/numbers.hpp"

namespace weft::detail {

bool is_text_columns(const std::string& name, std::string_view start) {
  const bool claims_more = name.ends_with(".mtx") || name.ends_with(".mtx.gz") ||
                           lower_case(start).find("%matrixmarket") != std::string::npos;
  if (claims_more || start.find('\0') != std::string_view::npos) return false;
  const std::size_t first = start.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  if (first == std::string_view::npos) return false;
  const std::string_view word = start.substr(first, start.find_first_of(", \t\r\n", first) - first);
  double number = 0;
  return word.starts_with('#') || word.starts_with('%') ||
         parse_real(word, number) != NumberStatus::malformed;
}

std::unique_ptr<EntrySource> text_entries(std::unique_ptr<ByteSource> source) {
  LineReader lines(std::move(source));
  std::vector<double> values;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  bool has_indices = true;
  while (lines.next_data_line()) {
    std::int64_t count = 0;
    for (; !lines.rest().empty() && !lines.rest().starts_with('#'); ++count) {
      std::int64_t index = 0;
      const std::string_view word = lines.rest().substr(0, lines.rest().find_first_of(" \t"));
      if (count < 2) has_indices &= parse_number(word, index) == NumberStatus::ok && index >= 0;
      values.push_back(lines.finite_number("value"));
    }
    if (count == 0) continue;
    if (rows++ > 0 && count != cols) {
      lines.fail(
          fmt::format("this line has {} numbers, but the first has {} (a sparse matrix needs "
                      "a %%MatrixMarket banner)",
                      count, cols));
    }
    cols = count;
    if (rows % (1 << 20) != 0) continue;
    const std::string shortfall =
        memory_shortfall(4.0 * sizeof(double) * static_cast<double>(values.size()));
    if (!shortfall.empty()) lines.fail("reading the file " + shortfall);
  }
  if (rows == 0) lines.fail(0, "the file has only comments");
  if (cols == 3 && rows > 1 && has_indices)
    lines.fail(0, std::string("these look like triplets: ") + banner_for_triplets);
  return listed_entries(lines.source().name(), {rows, cols, rows * cols, true, false},
                        [cols, all = std::move(values)](std::int64_t k) {
                          return MatrixEntry{k / cols, k % cols, all[k]};
                        });
}

}  // namespace weft::detail
