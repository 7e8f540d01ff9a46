#include "dense/shape.hpp"
#include "kernel/grid.hpp"
#include "weft/dense/dense_view.hpp"

namespace weft {

std::int64_t detail::dense_span(std::int64_t rows, std::int64_t cols,
                                std::int64_t leading_dimension) {
  if (leading_dimension < rows) {
    refuse_call("Dense", "the leading dimension, " + std::to_string(leading_dimension) +
                             ", is below the " + std::to_string(rows) + " rows");
  }
  if (rows == 0 || cols == 0) return 0;
  return product({cols, leading_dimension, 1}) - (leading_dimension - rows);
}

void detail::require_dense_values(std::int64_t rows, std::int64_t cols,
                                  std::int64_t leading_dimension, std::int64_t values) {
  const std::int64_t needed = dense_span(rows, cols, leading_dimension);
  // The last column's padding may be absent. More than that is likely a wrong shape.
  if (values >= needed && values <= product({cols, leading_dimension, 1})) return;
  refuse_call("Dense", "a " + shape_text(rows, cols) + " matrix with a leading dimension of " +
                           std::to_string(leading_dimension) + " needs " + std::to_string(needed) +
                           " values, not " + std::to_string(values));
}

void detail::require_column(std::int64_t column, std::int64_t cols) {
  if (column < cols) return;
  refuse_call("Dense", "there is no column " + std::to_string(column) + " among " +
                           std::to_string(cols) + ", counted from 0");
}

void detail::require_lines(const char* lines, std::int64_t begin, std::int64_t end,
                           std::int64_t count) {
  if (begin <= end && end <= count) return;
  refuse_call("Dense", lines + (" from " + std::to_string(begin)) + " up to " +
                           std::to_string(end) + " are not among the " + std::to_string(count) +
                           ", counted from 0");
}

}  // namespace weft
