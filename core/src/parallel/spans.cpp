#include "parallel/spans.hpp"

#include <algorithm>
#include <bit>

#include "kernel/grid.hpp"
#include "runtime/environment.hpp"
#include "runtime/stream_state.hpp"

namespace weft::detail {

bool works_in_tiles(const DeviceState& device) {
  const std::string& wanted = made_once([] { return normalised(setting("WEFT_ALGORITHMS")); });
  if (wanted.empty()) return device.info.kind != WEFT_KIND_CPU;
  if (wanted == "cpu" || wanted == "gpu") return wanted == "gpu";
  throw Error(ErrorCode::invalid_argument,
              "WEFT_ALGORITHMS is '" + wanted + "': set it to cpu or gpu, or unset it");
}

bool has_few_threads(Place place) { return !works_in_tiles(place.weft_state()->device); }

std::int64_t group_items(const DeviceState& device, std::int64_t most) {
  return static_cast<std::int64_t>(std::bit_floor(
      std::min<std::uint64_t>({static_cast<std::uint64_t>(most), device.info.max_group_size,
                               device.info.max_group_extent[0]})));
}

Spans tiled_spans(const DeviceState& device, std::int64_t size, int max_items, int run,
                  std::int64_t max_count) {
  // Few enough that all groups are resident at once, and so end together.
  constexpr std::int64_t resident_groups = 4;
  const weft_device_info& info = device.info;
  const std::int64_t items = group_items(device, max_items);
  const std::int64_t tile = items * run;
  const std::int64_t groups = std::min({resident_groups * info.compute_units, max_count, tile});
  const std::int64_t length = divide_up(divide_up(size, tile), groups) * tile;
  return {true, items, length, divide_up(size, length)};
}

}  // namespace weft::detail
