#include "parallel/vector_sort.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <vector>

#include "parallel/host_threads.hpp"
#include "parallel/sort_module.hpp"
#include "runtime/environment.hpp"
#include "runtime/fork.hpp"
#include "runtime/log.hpp"
#include "weft/backend/shared_library.hpp"

namespace weft::detail {
namespace {

/// Null until the process has sorted enough keys to be worth the loading.
SortIntegers* vqsort_for(std::size_t keys) {
  constexpr std::size_t worth_loading = 500'000;
  static constinit std::atomic<std::size_t> sorted = 0;
  if (sorted.fetch_add(keys, std::memory_order_relaxed) + keys < worth_loading) return nullptr;
  return made_once([]() -> SortIntegers* {
    try {
      const backend::SharedLibrary library(
          (library_folder() / "weft" / "libweft-sort.so").string());
      const auto find = reinterpret_cast<decltype(&weft_vqsort)>(library.find("weft_vqsort"));
      return find != nullptr ? find() : nullptr;
    } catch (const Error& error) {
      log(WEFT_LOG_DEBUG, std::string("sort does without VQSort: ") + error.what());
      return nullptr;
    }
  });
}

/// Partitions integers as quicksort does until each thread has a part, which it sorts alone.
template <class Key>
class VectorSort {
 public:
  VectorSort(StreamState& stream, SortIntegers* vqsort, Key* spare)
      : stream_(stream), vqsort_(vqsort), spare_(spare) {}

  void sort(std::span<Key> keys) {
    split(keys, sharers(keys));
    for_each_on_host(stream_, std::ssize(parts_), [&](std::int64_t k) { sort_alone(parts_[k]); });
  }

  /// As integers, the negative numbers are in reverse.
  bool sort_as_floats(std::span<Key> keys, Key infinity) {
    if (has_ties(keys, infinity)) return false;
    sort(keys);
    const auto negative = std::ranges::lower_bound(keys, 0) - keys.begin();
    for_pieces(keys.first(negative / 2), [&](std::int64_t, std::span<Key> piece) {
      const auto mirror = keys.begin() + negative - (piece.data() - keys.data());
      std::swap_ranges(piece.begin(), piece.end(), std::make_reverse_iterator(mirror));
    });
    return true;
  }

 private:
  static constexpr std::int64_t least_part = 8192;

  void sort_alone(std::span<Key> keys) const {
    vqsort_(keys.data(), keys.size(), sizeof(Key), std::is_signed_v<Key>);
  }

  [[nodiscard]] std::int64_t sharers(std::span<Key> keys) const {
    return std::clamp<std::int64_t>(std::ssize(keys) / least_part, 1,
                                    stream_.device.info.compute_units);
  }

  void for_pieces(std::span<Key> keys, const auto& code) const {
    const std::int64_t count = sharers(keys);
    const auto start = [&](std::int64_t k) { return std::ssize(keys) * k / count; };
    for_each_on_host(stream_, count, [&](std::int64_t k) {
      code(k, keys.subspan(start(k), start(k + 1) - start(k)));
    });
  }

  /// Whether one is -0.0 or a NaN, which equal keys with other bits.
  [[nodiscard]] bool has_ties(std::span<Key> keys, Key infinity) const {
    std::atomic<bool> is_found = false;
    for_pieces(keys, [&](std::int64_t, std::span<Key> piece) {
      Key signs = 0;  // SSE2 cannot compare 64-bit integers.
      for (const Key bound = infinity; const Key key : piece) {
        const Key magnitude = key & std::numeric_limits<Key>::max();
        signs |= (bound - magnitude) | (key & (magnitude - 1));
      }
      if (signs < 0) is_found = true;
    });
    return is_found;
  }

  void split(std::span<Key> keys, std::int64_t parts) {
    if (parts == 1 || sharers(keys) == 1) return parts_.push_back(keys);
    const std::int64_t lower = parts / 2;
    // Steps by the golden ratio fall in with no period of the keys.
    std::vector<Key> sample(std::min<std::size_t>(keys.size() / 64, 2048));
    for (std::size_t k = 0; k < sample.size(); ++k) {
      const double place =
          static_cast<double>(static_cast<std::uint32_t>(k * 0x9e3779b9)) * 0x1p-32;
      sample[k] = keys[static_cast<std::size_t>(place * static_cast<double>(keys.size()))];
    }
    sort_alone(sample);
    const std::int64_t below = partition(keys, sample[std::ssize(sample) * lower / parts]);
    split(keys.first(below), lower);
    split(keys.subspan(below), parts - lower);
  }

  /// Puts those below the pivot first, and gives their count.
  [[nodiscard]] std::int64_t partition(std::span<Key> keys, Key pivot) const {
    std::vector<std::int64_t> below(sharers(keys) + 1);
    for_pieces(keys, [&](std::int64_t k, std::span<Key> piece) {
      Key* const own = spare_ + (piece.data() - keys.data());
      Key* back = own + piece.size();
      std::int64_t count = 0;
      // Writing each key to both ends saves a branch.
      for (const Key bound = pivot; const Key key : piece) {
        own[count] = (--back)[count] = key;
        count += key < bound;
      }
      below[k + 1] = count;
    });
    std::partial_sum(below.begin(), below.end(), below.begin());
    for_pieces(keys, [&](std::int64_t k, std::span<Key> piece) {
      const std::int64_t start = piece.data() - keys.data();
      Key* const middle = spare_ + start + below[k + 1] - below[k];
      std::copy(spare_ + start, middle, keys.begin() + below[k]);
      std::copy(middle, spare_ + start + piece.size(),
                keys.begin() + below.back() + start - below[k]);
    });
    return below.back();
  }

  StreamState& stream_;
  SortIntegers* vqsort_;
  Key* spare_;
  std::vector<std::span<Key>> parts_;
};

}  // namespace

template <class Word>
bool vector_sort(StreamState& stream, std::span<Word> keys, Word* spare,
                 const radix::KeyFormat<Word>& format) {
  SortIntegers* const vqsort = vqsort_for(keys.size());
  if (vqsort == nullptr) return false;
  using Signed = std::make_signed_t<Word>;
  const std::span signed_keys(reinterpret_cast<Signed*>(keys.data()), keys.size());
  VectorSort signed_sort(stream, vqsort, reinterpret_cast<Signed*>(spare));
  if (format.infinity != 0)
    return signed_sort.sort_as_floats(signed_keys, static_cast<Signed>(format.infinity));
  format.sign != 0 ? signed_sort.sort(signed_keys) : VectorSort(stream, vqsort, spare).sort(keys);
  return true;
}

template bool vector_sort(StreamState&, std::span<std::uint32_t>, std::uint32_t*,
                          const radix::KeyFormat<std::uint32_t>&);
template bool vector_sort(StreamState&, std::span<std::uint64_t>, std::uint64_t*,
                          const radix::KeyFormat<std::uint64_t>&);

}  // namespace weft::detail
