#include "partitioned/blocks.hpp"

#include <algorithm>
#include <numeric>

namespace weft::detail {

Blocks::Blocks(const Communicator& communicator, std::int64_t size) {
  std::vector<std::int64_t> starts(communicator.size() + 1, size);
  if (auto* state = communicator.weft_state()) state->all_to_all(std::span(starts).subspan(1));
  starts[0] = 0;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  *this = from_starts(communicator, std::move(starts));
}

Blocks Blocks::even(const Communicator& communicator, std::int64_t total, std::int64_t unit) {
  const std::int64_t ranks = communicator.size();
  const std::int64_t units = total / unit;
  std::vector<std::int64_t> starts(ranks + 1);
  for (std::int64_t rank = 0; rank <= ranks; ++rank) {
    starts[rank] = unit * (units / ranks * rank + std::min(rank, units % ranks));
  }
  return from_starts(communicator, std::move(starts));
}

Blocks Blocks::from_starts(const Communicator& communicator, std::vector<std::int64_t> starts) {
  Blocks blocks(starts.back());
  if (communicator.size() == 1) return blocks;
  blocks.first_ = starts[communicator.rank()];
  blocks.size_ = starts[communicator.rank() + 1] - blocks.first_;
  blocks.communicator_ = communicator;
  blocks.starts_ = std::make_shared<const std::vector<std::int64_t>>(std::move(starts));
  return blocks;
}

int Blocks::owner(std::int64_t number) const {
  if (!starts_) return 0;
  return static_cast<int>(std::ranges::upper_bound(*starts_, number) - starts_->begin()) - 1;
}

Blocks Blocks::scaled(std::int64_t times, std::int64_t per) const {
  if (!starts_) return Blocks(size_ / per * times);
  std::vector<std::int64_t> starts = *starts_;
  for (std::int64_t& start : starts) start = start / per * times;
  return from_starts(communicator_, std::move(starts));
}

Blocks Blocks::gathered(std::int64_t least) const {
  if (!starts_) return *this;
  std::vector<std::int64_t> starts = *starts_;
  for (auto taker = starts.begin(); taker + 1 != starts.end();) {
    const auto next = std::lower_bound(taker + 1, starts.end() - 1, *taker + least);
    std::fill(taker + 1, next, *next);
    taker = next;
  }
  return from_starts(communicator_, std::move(starts));
}

bool operator==(const Blocks& a, const Blocks& b) {
  return a.communicator_ == b.communicator_ && a.total_ == b.total_ &&
         (a.starts_ == b.starts_ || *a.starts_ == *b.starts_);
}

}  // namespace weft::detail
