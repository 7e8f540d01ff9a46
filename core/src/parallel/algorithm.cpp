#include "weft/parallel/algorithm.hpp"

#include "kernel/dispatch.hpp"
#include "weft/parallel/compact.hpp"

namespace weft::detail {

bool regions_overlap(const Region& a, const Region& b) {
  return overlap(a.address, a.size * a.element_bytes, b.address, b.size * b.element_bytes);
}

void Caller::refuse(const std::string& cause) const {
  throw Error(ErrorCode::invalid_argument, describe(site) + ": " + name + ": " + cause);
}

void Caller::require_same_size(const Region& a, const Region& b) const {
  if (a.size == b.size) return;
  refuse("the sizes " + std::to_string(a.size) + " and " + std::to_string(b.size) +
         " must be equal");
}

void Caller::require_same_shape(std::span<const std::int64_t> a,
                                std::span<const std::int64_t> b) const {
  if (std::ranges::equal(a, b)) return;
  detail::require_same_shape((describe(site) + ": " + name).c_str(), a, b);
}

void Caller::require_apart(const Region& written, const Region& other) const {
  if (!regions_overlap(written, other)) return;
  refuse("an array that it writes overlaps another of its arrays (pass a copy of that one)");
}

void Caller::require_apart_or_same(const Region& written, const Region& other) const {
  if (!regions_overlap(written, other)) return;
  if (written.element_bytes == other.element_bytes &&
      overlap(written.address, 1, other.address, 1)) {
    return;
  }
  refuse(
      "the output overlaps an input without being the same elements (pass a copy of the input, as "
      "weft::evaluate makes)");
}

std::shared_ptr<Allocation> retain(Address address) {
  return address.allocation != nullptr ? address.allocation->shared_from_this() : nullptr;
}

Place place_of(Place place, std::initializer_list<Address> arrays) {
  StreamChoice choice(place);
  for (const Address& array : arrays) choice.include(array.allocation);
  return Place(choice.stream());
}

Place place_of_slots(Place place, std::span<Slot> slots) {
  return Place(prepare_slots(slots, place));
}

}  // namespace weft::detail
