#include "weft/parallel/view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "weft/error.hpp"
#include "weft/parallel/box.hpp"

namespace weft::detail {

void require_dimension(const char* call, int dimension, int rank) {
  if (dimension >= 0 && dimension < rank) return;
  throw Error(ErrorCode::invalid_argument,
              std::string(call) + ": a view of " + std::to_string(rank) +
                  " dimension(s) has no dimension " + std::to_string(dimension));
}

void require_slice(int dimension, int rank, std::int64_t begin, std::int64_t end,
                   const std::int64_t* extents) {
  require_dimension("slice", dimension, rank);
  if (begin > end || end > extents[dimension]) {
    throw Error(ErrorCode::invalid_argument,
                "slice: " + std::to_string(begin) + " up to " + std::to_string(end) +
                    " is not a part of 0 up to " + std::to_string(extents[dimension]));
  }
}

void require_same_shape(const char* call, std::span<const std::int64_t> a,
                        std::span<const std::int64_t> b) {
  if (std::ranges::equal(a, b)) return;
  throw Error(ErrorCode::invalid_argument, fmt::format("{}: the {} {} and {} must be equal", call,
                                                       a.size() == 1 ? "sizes" : "shapes",
                                                       fmt::join(a, " x "), fmt::join(b, " x ")));
}

void refuse_gaps() {
  throw Error(ErrorCode::invalid_argument,
              "a slice has left gaps between these elements, so they have no other shape: copy "
              "them with weft::evaluate");
}

std::int64_t size_of_shape(std::span<const std::int64_t> extents) {
  // An empty view has strides too, which must not overflow.
  std::int64_t size = 1;
  for (const std::int64_t extent : extents) {
    if (__builtin_mul_overflow(size, std::max<std::int64_t>(extent, 1), &size)) {
      throw Error(ErrorCode::overflow, fmt::format("a shape of {} has more than 2^63 - 1 elements",
                                                   fmt::join(extents, " x ")));
    }
  }
  return std::ranges::count(extents, 0) > 0 ? 0 : size;
}

void require_unit_step(std::int64_t step) {
  if (step == 1) return;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("the range of a launch has a step of 1, not {}: multiply the index in "
                          "the kernel",
                          step));
}

}  // namespace weft::detail
