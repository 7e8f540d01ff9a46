#include "partitioned/submatrix.hpp"

#include "sparse/pattern_tools.hpp"
#include "weft/parallel/compact.hpp"

namespace weft::detail {
namespace {

constexpr auto is_set = [](auto i, auto flags) { return flags[i]; };

constexpr auto number_member = [](auto place, auto members, auto first, auto numbers) {
  numbers[members[place]] = first + place;
};

constexpr auto mark_numbered = [](auto i, auto numbers, auto marks) { marks[i] = numbers[i] >= 0; };

constexpr auto is_kept(auto places, auto column) { return places[column + 1] != places[column]; }

constexpr auto count_kept = [](auto i, auto rows, auto pattern, auto places, auto counts) {
  auto count = var(i, 0);
  for (auto k : pattern.row(rows[i])) count += is_kept(places, pattern.columns()[k]);
  counts[i] = count;
};

constexpr auto copy_kept = [](auto i, auto rows, auto a, auto places, auto offsets, auto columns,
                              auto values) {
  auto next = var(offsets[i]);
  for (auto k : a.row(rows[i])) {
    when(is_kept(places, a.columns()[k]), [&] {
      columns[next] = places[a.columns()[k]];
      values[next] = a.values()[k];
      next += 1;
    });
  }
};

}  // namespace

Subset::Subset(View<const bool> is_member, const Ghosts& all)
    : members(compact_indices<std::int32_t>(is_member.size(), is_set, is_member)),
      places(uninitialized<std::int32_t>(is_member.device(), all.local_size() + 1)) {
  const Device device = is_member.device();
  const Blocks owners(all.owners.communicator(), members.size());
  auto numbers = full<std::int64_t>(device, all.local_size(), -1);
  parallel_for(members.size(), number_member, read_only(members), owners.first(), numbers);
  all.update(region_of(numbers));
  parallel_for(numbers.size(), mark_numbered, read_only(numbers), places);
  counts_to_offsets(device, places.view());
  std::vector<std::int64_t> ghosts = to_host(numbers.slice(is_member.size(), numbers.size()));
  std::erase(ghosts, -1);
  columns = make_ghosts(owners, std::move(ghosts));
}

template <class T>
RowBlock<T> submatrix(const RowBlock<T>& matrix, const Subset& rows, const Subset& columns) {
  const Device device = matrix.local.device();
  const std::int64_t n = rows.members.size();
  auto offsets = uninitialized<std::int32_t>(device, n + 1);
  parallel_for(n, count_kept, rows.members, *matrix.local.weft_pattern(), columns.places, offsets);
  auto indices = uninitialized<std::int32_t>(device, counts_to_offsets(device, offsets.view()));
  auto values = uninitialized<T>(device, indices.size());
  parallel_for(n, copy_kept, rows.members, matrix.local, columns.places, read_only(offsets),
               indices, values);
  return {{make_pattern(n, columns.columns->local_size(), std::move(offsets), std::move(indices)),
           std::move(values)},
          rows.columns->owners,
          columns.columns};
}

#define INSTANTIATE(T) \
  template RowBlock<T> submatrix(const RowBlock<T>&, const Subset&, const Subset&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
