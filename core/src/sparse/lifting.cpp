#include "sparse/lifting.hpp"

#include <map>
#include <variant>

namespace weft::detail {
namespace {

constexpr auto is_same_number(auto x, auto y) { return (x == y) | ((x != x) & (y != y)); }

// b is still the lifted one where all the rows that lifting changed are as they were left, and so
// are most others. A new b may match the first by chance: the lifting of zeros by ones is ones.
constexpr auto weigh_evidence = [](auto i, auto b, auto load, auto lifted) {
  const auto is_as_left = is_same_number(var(b[i]), var(lifted[i]));
  return select(is_same_number(var(load[i]), var(lifted[i])), select(is_as_left, -1, 1),
                select(is_as_left, 0, b.size()));
};

constexpr auto recover_load = [](auto i, auto b, auto slots, auto values, auto cleared,
                                 auto evidence, auto lifted, auto load, auto moved) {
  const auto is_lifted = evidence[0] < 0;
  const auto keeps_load =
      is_lifted && [&] { return !is_same_number(var(load[i]), var(lifted[i])); };
  when(!keeps_load, [&] { load[i] = b[i]; });
  when(slots[i] >= 0, [&] { moved[i] = values[slots[i]]; }).otherwise([&] {
    // Otherwise the value that another Dirichlet gave still counts.
    when((!is_lifted) | (cleared[i] == int{cleared_nothing}), [&] { moved[i] = 0; });
  });
};

constexpr auto lift_row = [](auto row, auto pattern, auto original, auto diagonals, auto cleared,
                             auto slots, auto load, auto moved, auto lifted, auto b) {
  auto result = var(b[row]);
  when(slots[row] >= 0, [&] { result = diagonals[row] * moved[row]; });
  when(cleared[row] == int{cleared_nothing}, [&] {
    result = load[row];
    for (auto k : pattern.row(row)) {
      const auto column = pattern.columns()[k];
      when(cleared[column] == int{cleared_row_and_column},
           [&] { result -= original[k] * moved[column]; });
    }
  });
  b[row] = result;
  lifted[row] = result;
};

template <class T>
using SharedLifting = std::shared_ptr<Lifting<T>>;

/// The liftings of the right-hand sides in one allocation, by their offsets.
using Liftings = std::map<std::int64_t, OfEachValue<std::variant, SharedLifting>>;

// Threads may lift the columns of one array. A fork waits for it, so no device is used under it.
DataMutex& liftings_mutex() {
  return *made_once([] { return std::make_unique<DataMutex>(); });
}

/// Null where no b of this size and place was lifted.
template <class T>
std::shared_ptr<Lifting<T>> find_lifting(const std::shared_ptr<void>& note, View<T> b) {
  const std::lock_guard lock(liftings_mutex());
  const auto* all = static_cast<const Liftings*>(note.get());
  if (all == nullptr) return {};
  const auto found = all->find(b.weft_address().offset);
  if (found == all->end()) return {};
  const auto* lifting = std::get_if<std::shared_ptr<Lifting<T>>>(&found->second);
  return lifting != nullptr && (*lifting)->load.size() == b.size() ? *lifting : nullptr;
}

/// The record of b, and whether it holds an earlier lifting: b's own, or that of b's source.
template <class T>
std::pair<std::shared_ptr<Lifting<T>>, bool> lifting_of(Place place, View<T> b,
                                                        std::shared_ptr<Lifting<T>>& spare) {
  Allocation& memory = *b.weft_address().allocation;
  std::shared_ptr<Lifting<T>> own = find_lifting(memory.note, b);
  const bool is_known = own != nullptr;
  if (!is_known) {
    own = spare ? std::move(spare) : std::make_shared<Lifting<T>>(place, b.size());
    Liftings::mapped_type entry = own;  // The one that it replaces is freed after the lock.
    const std::lock_guard lock(liftings_mutex());
    if (!memory.note) memory.note = std::make_shared<Liftings>();
    (*static_cast<Liftings*>(memory.note.get()))[b.weft_address().offset].swap(entry);
  }
  const auto source = find_lifting(memory.note_of_source, b);
  if (!source || own->writes > memory.writes_before_copy) return {own, is_known};
  copy(place, source->load, own->load);
  copy(place, source->lifted, own->lifted);
  copy(place, source->moved, own->moved);
  return {own, true};
}

}  // namespace

template <class T, class Index>
void lift(Place place, const Pattern<Index>& pattern, const ClearedEntries<T>& matrix,
          View<const std::int32_t> slots, View<const T> values, View<T> b,
          std::shared_ptr<Lifting<T>>& spare) {
  const Allocation& memory = *b.weft_address().allocation;
  const auto [record, has_earlier] = lifting_of(place, b, spare);
  Lifting<T>& last = *record;
  if (!has_earlier || (memory.version() != 0 && memory.version() == last.writes)) {
    fill_bytes(place, last.evidence.weft_address(), has_earlier ? 0xff : 0, sizeof(std::int64_t));
  } else {
    // A tie goes to a new b, unless b is the user's memory, which nothing shows to be written.
    parallel_reduce_into(place, last.evidence, b.size(), plus, memory.version() == 0 ? -1 : 0,
                         weigh_evidence, read_only(b), read_only(last.load),
                         read_only(last.lifted));
  }
  parallel_for(place, b.size(), recover_load, read_only(b), slots, values, matrix.cleared,
               read_only(last.evidence), read_only(last.lifted), last.load, last.moved);
  parallel_for(place, b.size(), lift_row, pattern, matrix.original, matrix.diagonal, matrix.cleared,
               slots, read_only(last.load), read_only(last.moved), last.lifted, b);
  last.writes = memory.known_writes();
}

#define INSTANTIATE(T, Index)                                                \
  template void lift(Place, const Pattern<Index>&, const ClearedEntries<T>&, \
                     View<const std::int32_t>, View<const T>, View<T>,       \
                     std::shared_ptr<Lifting<T>>&);
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
