#include "weft/parallel/sort.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "kernel/grid.hpp"
#include "parallel/host_sort.hpp"
#include "parallel/radix_kernels.hpp"
#include "parallel/spans.hpp"
#include "parallel/vector_sort.hpp"
#include "runtime/allocation.hpp"
#include "runtime/stream_state.hpp"
#include "weft/parallel/scan.hpp"

namespace weft::detail {
namespace radix {
namespace {

template <class Word>
KeyFormat<Word> format_of(const SortKeys& keys) {
  using Float = std::conditional_t<sizeof(Word) == 4, float, double>;
  return {keys.is_signed ? std::bit_cast<Word>(-Float()) : 0,
          keys.is_floating ? std::bit_cast<Word>(std::numeric_limits<Float>::infinity()) : 0};
}

Spans plan_spans(const DeviceState& device, std::int64_t size) {
  // A span's counts have 32 bits. This is a multiple of any tile.
  constexpr std::int64_t longest = std::int64_t{tile_capacity} << 20;
  constexpr std::int64_t worth_a_thread = 16'384;
  Spans spans{false, 1, divide_up(size, 2 * std::int64_t{device.info.compute_units})};
  spans.length = std::max(spans.length, worth_a_thread);
  if (works_in_tiles(device)) spans = tiled_spans(device, size, tile_items, tile_run, INT32_MAX);
  spans.length = std::min(spans.length, longest);
  spans.count = divide_up(size, spans.length);
  return spans;
}

// Digits of at most `bits` bits that cover those of `wanted`, from the lowest.
template <class Word>
std::vector<Pass<Word>> cover(Word wanted, int bits, Pass<Word> pass) {
  std::vector<Pass<Word>> passes;
  while (wanted != 0) {
    pass.shift = std::countr_zero(wanted);
    const Word digit = (wanted >> pass.shift) & ((Word{1} << bits) - 1);
    pass.digits = 1 << std::bit_width(digit);
    passes.push_back(pass);
    wanted ^= digit << pass.shift;
  }
  return passes;
}

// The fewest passes, and for those the narrowest digits. Bits that all keys share are left out, as
// between two packed indices; or the least key is taken from all, which suits a range around 0.
template <class Word>
std::vector<Pass<Word>> plan_passes(const Survey<Word>& survey, Pass<Word> pass) {
  Pass<Word> from_least = pass;
  from_least.base = survey.least;
  const Word range = ~Word() >> std::countl_zero(Word(survey.greatest - survey.least));
  const Word spread = range & (~Word() << std::countr_zero(survey.differing));
  std::vector<Pass<Word>> best;
  for (int bits = max_digit_bits; bits > 0; --bits) {
    for (const auto& plan :
         {cover(survey.differing, bits, pass), cover(spread, bits, from_least)}) {
      if (best.empty() || plan.size() <= best.size()) best = plan;
    }
  }
  return best;
}

template <class T>
T* elements_to_sort(Place place, View<T> view) {
  if (view.size() == 0) return nullptr;
  return reinterpret_cast<T*>(written_on_host(place, view.weft_address()));
}

template <class Word, class Payload>
void sort_on_host(Place place, const KeyFormat<Word>& format, View<Word> keys,
                  View<Payload> values) {
  const auto run = [&]<class Moved, bool is_floating>() {
    using Sort = HostSort<Word, Moved, is_floating>;
    const Sort sorter(*place.weft_state(), format.sign);
    typename Sort::Job job{
        {elements_to_sort(place, keys), elements_to_sort(place, values)}, {}, keys.size()};
    if (sorter.is_sorted(job)) return;
    auto spare_keys = uninitialized<Word>(place, keys.size());
    auto spare_values = uninitialized<Payload>(place, values.size());
    job.spare = {elements_to_sort(place, spare_keys.view()),
                 elements_to_sort(place, spare_values.view())};
    if (values.size() > 0 || !vector_sort(*place.weft_state(), std::span(job.lists.keys, job.size),
                                          job.spare.keys, format)) {
      sorter.sort(job);
    }
  };
  const auto run_moving = [&]<class Moved>() {
    if (format.infinity != 0) return run.template operator()<Moved, true>();
    run.template operator()<Moved, false>();
  };
  if (values.size() == 0) return run_moving.template operator()<void>();
  run_moving.template operator()<Payload>();
}

template <class Word, class Payload>
void sort_words(const Site& site, Place place, const KeyFormat<Word>& format, View<Word> keys,
                View<Payload> values) {
  const std::int64_t size = keys.size();
  const DeviceState& device = place.weft_state()->device;
  // The host's counters have 32 bits.
  if (device.is_native() && has_few_threads(place) && size <= UINT32_MAX) {
    return sort_on_host(place, format, keys, values);
  }
  const Survey<Word> survey =
      parallel_reduce(place, Dim(size, site), merge_surveys, Survey<Word>{~Word(), 0, 0, 0},
                      survey_key, format, read_only(keys));
  if (survey.descents == 0) return;

  auto spare_keys = uninitialized<Word>(place, size);
  auto spare_values = uninitialized<Payload>(place, values.size());
  View<Word> other_keys = spare_keys;
  View<Payload> other_values = spare_values;
  const Spans spans = plan_spans(device, size);
  const auto passes = plan_passes(survey, {format, 0, 0, 0, spans.length});
  auto all_counts = uninitialized<std::int64_t>(place, spans.count << max_digit_bits);
  const auto config = spans.config(spans.count, site);
  for (const Pass<Word>& pass : passes) {
    const View<std::int64_t> counts = all_counts.slice(0, spans.count * pass.digits);
    launch(place, config, count_digits, pass, read_only(keys), counts);
    exclusive_scan(place, counts, counts, plus, 0, site);
    const auto move = [&](auto kernel) {
      launch(place, config, kernel, pass, read_only(counts), read_only(keys), read_only(values),
             other_keys, other_values);
    };
    spans.tiled ? move(move_in_tiles) : move(move_serially);
    std::swap(keys, other_keys);
    std::swap(values, other_values);
  }
  if (passes.size() % 2 == 0) return;
  copy_bytes(place, other_keys.weft_address(), keys.weft_address(),
             size * std::int64_t{sizeof(Word)});
  copy_bytes(place, other_values.weft_address(), values.weft_address(),
             values.size() * std::int64_t{sizeof(Payload)});
}

template <class Code>
void with_words(const Region& region, Code code) {
  if (region.element_bytes == 8) return code(view_at<std::uint64_t>(region.address, region.size));
  code(view_at<std::uint32_t>(region.address, region.size));
}

}  // namespace
}  // namespace radix

void radix_sort(const Site& site, Place place, const SortKeys& keys, const Region& values) {
  place = place_of(place, {keys.region.address});
  if (keys.region.size < 2) return;
  radix::with_words(keys.region, [&]<class Word>(View<Word> words) {
    radix::with_words(values, [&](auto payload) {
      radix::sort_words(site, place, radix::format_of<Word>(keys), words, payload);
    });
  });
}

Array<std::int64_t> radix_sort_order(const Site& site, Place place, const SortKeys& keys) {
  auto order = uninitialized<std::int64_t>(place, keys.region.size);
  parallel_for(place, Dim(order.size(), site), [](auto i, auto to) { to[i] = i; }, order);
  radix_sort(site, place, keys, region_of(order));
  return order;
}

}  // namespace weft::detail
