#include "weft/parallel/compact.hpp"

#include "kernel/grid.hpp"
#include "weft/parallel/reduce_elements.hpp"
#include "weft/parallel/scan.hpp"

namespace weft::detail {

Marks count_marks(Place place, Array<bool> flags) {
  if (!has_few_threads(place)) {
    const std::int64_t kept = sum(place, flags);
    return {place, std::move(flags), kept, {}};
  }
  constexpr auto count_kept = [](auto block, auto marks, auto counts) {
    const auto first = block * compacted_block;
    auto count = var(block, 0);
    for (auto i : range(first, weft::min(first + compacted_block, marks.size()))) count += marks[i];
    counts[block] = count;
  };
  auto starts = uninitialized<std::int64_t>(place, divide_up(flags.size(), compacted_block) + 1);
  parallel_for(place, starts.size(), count_kept, read_only(flags), starts);
  exclusive_scan(place, starts, starts, plus, 0);
  std::int64_t kept = 0;
  read_bytes(place, &kept, starts.slice(starts.size() - 1, starts.size()).weft_address(),
             sizeof(kept));
  return {place, std::move(flags), kept, std::move(starts)};
}

}  // namespace weft::detail
