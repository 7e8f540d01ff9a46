#include "weft/parallel/compact.hpp"

#include "kernel/grid.hpp"
#include "weft/parallel/scan.hpp"

namespace weft::detail {

Array<std::int64_t> starts_of_blocks(Place place, View<const bool> flags) {
  constexpr auto count_kept = [](auto block, auto marks, auto counts) {
    const auto first = block * compacted_block;
    auto count = var(block, 0);
    for (auto i : range(first, weft::min(first + compacted_block, marks.size()))) count += marks[i];
    counts[block] = count;
  };
  auto starts = uninitialized<std::int64_t>(place, divide_up(flags.size(), compacted_block) + 1);
  parallel_for(place, starts.size(), count_kept, flags, starts);
  exclusive_scan(place, starts, starts, plus, 0);
  return starts;
}

}  // namespace weft::detail
