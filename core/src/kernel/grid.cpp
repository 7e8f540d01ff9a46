#include "kernel/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "kernel/variant.hpp"

namespace weft::detail {
namespace {

constexpr std::int64_t usual_group_items = 256;
// Wide enough for whole cache lines, and narrow enough that a stencil reuses rows within a group.
constexpr std::int64_t usual_group_width = 64;

std::int64_t checked_product(std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  if (!__builtin_mul_overflow(a, b, &result)) return result;
  throw Error(ErrorCode::overflow, "a launch cannot have more than 2^63 - 1 items");
}

[[noreturn]] void refuse_config(const std::source_location& site, const std::string& cause) {
  throw Error(ErrorCode::invalid_argument, describe(site) + ": " + cause);
}

void require_within_limits(const Grid& grid, const DeviceState& device,
                           const std::source_location& site) {
  if (product(grid.group_size) > device.info.max_group_size) {
    refuse_config(site,
                  fmt::format("a group of {} items is above the limit of {} on {}",
                              product(grid.group_size), device.info.max_group_size, device.id));
  }
  for (int d = 0; d < grid.rank; ++d) {
    const std::int64_t limit = device.info.max_group_extent[grid.rank - 1 - d];
    if (grid.group_size[d] <= limit) continue;
    refuse_config(site,
                  fmt::format("a group size of {} in dimension {} is above the limit of {} on {}",
                              grid.group_size[d], d, limit, device.id));
  }
}

}  // namespace

void refuse_size(std::int64_t wrapped, bool is_signed) {
  if (is_signed) {
    throw Error(ErrorCode::invalid_argument,
                "a size or position cannot be negative, but one is " + std::to_string(wrapped));
  }
  throw Error(ErrorCode::overflow,
              fmt::format("the size {} is above 2^63 - 1; did an unsigned subtraction wrap?",
                          static_cast<std::uint64_t>(wrapped)));
}

std::int64_t product(const Extents& extents) {
  if (extents[2] == 0) return 0;
  return checked_product(checked_product(extents[0], extents[1]), extents[2]);
}

Grid fit_grid(int rank, const Extents& extents, const DeviceState& device, std::int64_t max_items) {
  Grid grid{rank, extents};
  const auto most =
      std::min({usual_group_items, max_items, std::int64_t{device.info.max_group_size}});
  std::uint64_t room = std::bit_floor(static_cast<std::uint64_t>(most));
  const auto widen = [&](int d, std::int64_t wanted) {
    const std::uint64_t limit = std::bit_floor(device.info.max_group_extent[rank - 1 - d]);
    const std::uint64_t size = grid.group_size[d];
    const std::uint64_t wider =
        std::min({std::bit_ceil(static_cast<std::uint64_t>(wanted)), limit, size * room});
    room /= wider / size;
    grid.group_size[d] = static_cast<std::int64_t>(wider);
  };
  // One dimension always gets the same size, since some compilers specialise for each.
  const int last = rank - 1;
  if (rank > 1) widen(last, std::min(extents[last], usual_group_width));
  for (int d = last - 1; d >= 0; --d) widen(d, extents[d]);
  widen(last, rank == 1 ? most : extents[last]);
  for (int d = 0; d < rank; ++d) grid.group_count[d] = divide_up(extents[d], grid.group_size[d]);
  return grid;
}

Grid resolve_grid(const GridRequest& request, const DeviceState& device, std::int64_t max_items) {
  const auto& [size, group_size, group_count, rank, site] = request;
  if (!size && !(group_size && group_count)) {
    refuse_config(site,
                  "a launch_config needs its size, or both its group size and its group count");
  }
  if (size && !group_size && !group_count) return fit_grid(rank, *size, device, max_items);

  Grid grid{rank};
  for (int d = 0; d < rank; ++d) {
    std::int64_t& items = grid.group_size[d];
    if (group_size) {
      items = (*group_size)[d];
    } else if (size && group_count && (*group_count)[d] > 0) {
      items = std::max<std::int64_t>(1, divide_up((*size)[d], (*group_count)[d]));
    }
    if (items == 0) refuse_config(site, "a group needs at least one item");
    if (group_count) grid.group_count[d] = (*group_count)[d];
    grid.extents[d] = size ? (*size)[d] : checked_product(grid.group_count[d], items);
    const std::int64_t needed = divide_up(grid.extents[d], items);
    if (!group_count) grid.group_count[d] = needed;
    if (grid.group_count[d] < needed) {
      refuse_config(site, fmt::format("{} groups of {} do not cover a size of {}",
                                      grid.group_count[d], items, grid.extents[d]));
    }
  }
  require_within_limits(grid, device, site);
  return grid;
}

void require_kernel_fits(const Grid& grid, std::int64_t max_items, const DeviceState& device,
                         const std::source_location& site) {
  if (product(grid.group_size) <= max_items) return;
  refuse_config(site,
                fmt::format("a group of {} items is above the limit of {} that this kernel has on "
                            "{}, for its registers and local arrays: use smaller groups",
                            product(grid.group_size), max_items, device.id));
}

}  // namespace weft::detail
