#include "kernel/check/memory.hpp"

#include <algorithm>
#include <cstring>

#include "kernel/check/arithmetic.hpp"

namespace weft::detail::check {
namespace {

constexpr int barrier_bits = 24;
constexpr std::uint64_t barrier_mask = (std::uint64_t{1} << barrier_bits) - 1;

std::int64_t item_in(std::uint64_t stamp) {
  return static_cast<std::int64_t>(stamp >> barrier_bits) - 1;
}

bool is_unordered(std::uint64_t stamp, const Moment& now) {
  if (stamp == 0 || item_in(stamp) == now.item) return false;
  return item_in(stamp) < now.first_of_group || ((stamp ^ now.barriers) & barrier_mask) == 0;
}

// Copies of a fixed size are single instructions.
void copy_value(void* to, const void* from, std::uint32_t bytes) {
  switch (bytes) {
    case 8: std::memcpy(to, from, 8); break;
    case 4: std::memcpy(to, from, 4); break;
    default: std::memcpy(to, from, bytes);
  }
}

}  // namespace

void Memory::expect(Access access, std::uint64_t unit) {
  expected_[static_cast<int>(access)] = true;
  unit_shift_ = std::min(unit_shift_, std::countr_zero(unit));
}

void Memory::reset(bool is_private) {
  const auto [read, written, updated] = expected_;
  unsettled_ = false;
  if (!written && !updated) return;
  const std::size_t units = (bytes_.size() >> unit_shift_) + 1;
  slack_.assign(units, 0);
  if (is_private) return;
  writes_.assign(units, 0);
  reads_.assign(read ? units : 0, {});
  atomics_.assign(updated ? units : 0, {});
  terms_.assign(updated ? units : 0, {});
}

Cell Memory::load(std::int64_t at, ir::Type type) const {
  Cell value;
  copy_value(&value.bits, &bytes_[at], ir::size_of(type));
  if (type == ir::Type::boolean) value.bits = value.bits != 0;
  if (!slack_.empty()) value.slack = unsettled_ ? unknown : slack_[at >> unit_shift_];
  return value;
}

bool Memory::store(std::int64_t at, ir::Type type, const Cell& value) {
  const std::uint64_t old = load(at, type).bits;
  copy_value(&bytes_[at], &value.bits, ir::size_of(type));
  slack_[at >> unit_shift_] = value.slack;
  return old != value.bits;
}

bool Memory::update(ir::Op atomic, std::int64_t at, ir::Type type, const Cell& value,
                    const Cell& desired) {
  const Cell old = load(at, type);
  if (atomic == ir::Op::atomic_cas) {
    return store(at, type, {old.bits == value.bits ? desired.bits : old.bits, unknown});
  }
  return store(at, type, with_type(type, [&]<class T>(T) {
                 const T x = number_in<T>(old);
                 const T y = number_in<T>(value);
                 if (atomic == ir::Op::atomic_min || atomic == ir::Op::atomic_max) {
                   const bool better = atomic == ir::Op::atomic_min ? y < x : x < y;
                   return Cell{better ? value.bits : old.bits, std::max(old.slack, value.slack)};
                 }
                 if (atomic != ir::Op::atomic_add) ir::refuse_operation(atomic, "the checker");
                 if constexpr (std::is_integral_v<T>) {
                   return cell_of(static_cast<T>(old.bits + value.bits), old.slack + value.slack);
                 } else {
                   // In any order, each of n additions rounds at most the sum of all magnitudes.
                   Terms& terms = terms_[at >> unit_shift_];
                   const double before = terms.count * terms.magnitude;
                   terms.magnitude = std::max<double>(terms.magnitude, std::fabs(x)) + std::fabs(y);
                   const double growth = ++terms.count * terms.magnitude - before;
                   return cell_of(x + y, old.slack + value.slack + rounding<T>(growth));
                 }
               }));
}

std::optional<Conflict> Memory::record(Access access, std::int64_t at, ir::Type type,
                                       const Moment& now) {
  if (writes_.empty()) return {};
  const Stamp stamp =
      static_cast<Stamp>(now.item + 1) << barrier_bits | (now.barriers & barrier_mask);
  const auto conflict = [&](Stamp earlier, Access how) { return Conflict{item_in(earlier), how}; };
  const std::int64_t last = (at + ir::size_of(type) - 1) >> unit_shift_;
  for (std::int64_t unit = at >> unit_shift_; unit <= last; ++unit) {
    if (is_unordered(writes_[unit], now)) return conflict(writes_[unit], Access::write);
    if (access == Access::write) writes_[unit] = stamp;
    for (const Access kind : {Access::read, Access::atomic}) {
      std::vector<Witnesses>& all = kind == Access::read ? reads_ : atomics_;
      if (all.empty()) continue;
      Witnesses& known = all[unit];
      if (kind == access) {
        known[is_unordered(known[0], now) ? 1 : 0] = stamp;
        continue;
      }
      for (const Stamp earlier : known) {
        if (is_unordered(earlier, now)) return conflict(earlier, kind);
      }
    }
  }
  return {};
}

std::optional<std::int64_t> Memory::last_writer(std::int64_t at) const {
  if (writes_.empty() || writes_[at >> unit_shift_] == 0) return {};
  return item_in(writes_[at >> unit_shift_]);
}

}  // namespace weft::detail::check
