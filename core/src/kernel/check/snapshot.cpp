#include "kernel/check/snapshot.hpp"

#include <algorithm>

#include "ir/bits.hpp"
#include "runtime/allocation.hpp"

namespace weft::detail::check {
namespace {

// A copy keeps its position within this, so that native code finds every array aligned.
constexpr std::int64_t alignment = alignof(std::max_align_t);

// An address space and a position in it. Host memory is one space, whoever borrowed it.
std::pair<std::intptr_t, std::int64_t> place_of(const Slot& slot) {
  if (slot.host != nullptr) return {0, reinterpret_cast<std::intptr_t>(slot.host)};
  return {reinterpret_cast<std::intptr_t>(slot.address.allocation), slot.address.offset};
}

std::int64_t end_of(const Slot& slot) {
  return place_of(slot).second + slot.elements * slot.element_bytes;
}

std::string ordinal(int n) {
  constexpr const char* endings[] = {"th", "st", "nd", "rd"};
  return std::to_string(n) + endings[n % 10 > 3 || n % 100 / 10 == 1 ? 0 : n % 10];
}

}  // namespace

Snapshot::Snapshot(std::span<const Slot> slots, std::size_t first_argument, StreamState& stream)
    : slots_(slots), native_slots_(slots.begin(), slots.end()) {
  std::vector<std::size_t> order;
  int arguments = 0;
  for (std::size_t at = 0; at < slots.size(); ++at) {
    const Slot& slot = slots[at];
    if (!slot.is_array()) continue;
    ArrayView& view = views_[at] = {&nothing_, 0, slot.elements, 1, {slot.elements}, "the result"};
    if (slot.elements > 0) order.push_back(at);
    if (at < first_argument) continue;
    view.name = "the " + ordinal(++arguments) + " array argument";
    view.rank = slot.rank();
    for (int d = 0; view.rank > 1 && d < view.rank; ++d) {
      view.extents[d] = static_cast<std::int64_t>(read_bits(slots[at + 1 + d].scalar, 8));
    }
  }

  stream.synchronize();
  std::ranges::sort(order, {}, [&](std::size_t at) { return place_of(slots[at]); });
  for (auto first = order.begin(), next = first; first != order.end(); first = next) {
    const std::intptr_t space = place_of(slots[*first]).first;
    std::int64_t end = end_of(slots[*first]);
    for (; next != order.end() && place_of(slots[*next]) < std::pair(space, end); ++next) {
      end = std::max(end, end_of(slots[*next]));
    }
    copy_region({first, next}, end, stream);
  }
}

void Snapshot::copy_region(std::span<const std::size_t> members, std::int64_t end,
                           StreamState& stream) {
  const Slot& first = slots_[members[0]];
  const std::int64_t begin = place_of(first).second;
  const std::int64_t origin = begin - begin % alignment;
  Region& region = regions_.emplace_back(end - origin);
  std::byte* const to = &region.interpreted[begin - origin];
  if (first.host != nullptr) {
    std::memcpy(to, first.host, end - begin);
  } else {
    stream.context.read(stream.handle, to, to_abi(first.address), end - begin);
  }
  if (std::ranges::any_of(members, [&](std::size_t at) { return slots_[at].writable; })) {
    region.native = region.interpreted;
  }
  std::vector<std::byte>& native = region.native.empty() ? region.interpreted : region.native;
  for (const std::size_t at : members) {
    ArrayView& view = views_[at];
    view.memory = &region.memory;
    view.start = place_of(slots_[at]).second - origin;
    native_slots_[at].host = &native[view.start];
  }
}

}  // namespace weft::detail::check
