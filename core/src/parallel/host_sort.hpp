#pragma once

// A stable radix sort for the host's threads, which passes over main memory once. That pass deals
// the keys into buckets that fit the cache. Each bucket is then sorted by as many of its leading
// bits as tell nearly all its keys apart, and the few that are left are compared.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <mutex>
#include <numeric>
#include <vector>

#include "kernel/grid.hpp"
#include "parallel/host_threads.hpp"
#include "parallel/radix_kernels.hpp"

namespace weft::detail::radix {

/// `Payload` is void where the keys are sorted alone.
template <class Word, class Payload, bool is_floating>
class HostSort {
 public:
  struct Lists {
    Lists operator+(std::int64_t k) const {
      if constexpr (std::is_void_v<Payload>) {
        return {keys + k, nullptr};
      } else {
        return {keys + k, values + k};
      }
    }
    void put(std::int64_t at, const Lists& from, std::int64_t k) const {
      keys[at] = from.keys[k];
      if constexpr (!std::is_void_v<Payload>) values[at] = from.values[k];
    }

    Word* keys;
    Payload* values;
  };

  /// Some keys, whose ranks lie from `least` to `greatest`, and as much room again. They are to end
  /// where they are, or with `ends_in_spare` in that room.
  struct Job {
    Lists lists;
    Lists spare;
    std::int64_t size;
    Word least = 0;
    Word greatest = 0;
    bool ends_in_spare = false;
  };

  HostSort(StreamState& stream, Word sign) : stream_(stream), rank_{sign} {}

  [[nodiscard]] bool is_sorted(const Job& job) const {
    std::atomic<bool> descends = false;
    for_pieces(job, [&](const Word* first, const Word* last) {
      last = std::min<const Word*>(last + 1, job.lists.keys + job.size);
      if (!descends && !std::ranges::is_sorted(first, last, {}, rank_)) descends = true;
    });
    return !descends;
  }

  /// It finds the range for itself.
  void sort(Job job) const {
    std::mutex mutex;
    job.least = job.greatest = rank_(job.lists.keys[0]);
    for_pieces(job, [&](const Word* first, const Word* last) {
      const auto [least, greatest] = range_of(first, last);
      const std::lock_guard lock(mutex);
      job.least = std::min(job.least, least);
      job.greatest = std::max(job.greatest, greatest);
    });
    if (job.size <= most_alone || job.least == job.greatest) return sort_alone(job);
    std::vector<Job> buckets = deal(job);
    // An outlier may have left most keys in one bucket.
    const auto is_large = [&](const Job& bucket) {
      return bucket.size > std::max(job.size / (4 * threads()), most_alone);
    };
    for (const Job& bucket : buckets) {
      if (is_large(bucket)) sort(bucket);
    }
    std::erase_if(buckets, is_large);
    for_each_on_host(stream_, std::ssize(buckets), [&](std::int64_t k) { sort_alone(buckets[k]); });
  }

 private:
  // More buckets would be written to more places than the caches follow.
  static constexpr std::int64_t most_buckets = 512;
  static constexpr std::int64_t least_bucket = 4096;
  static constexpr std::int64_t most_alone = 32'768;
  static constexpr int most_bin_bits = 16;
  static constexpr int most_digit_bits = 11;
  // With this many bits beyond the count's, about one key in 30 is left out of order.
  static constexpr int spare_bits = 4;
  static constexpr int position_bits = 5;
  static constexpr int most_by_insertion = 1 << position_bits;
  static constexpr int least_by_counting = 5;

  /// As rank_of, for one kind of key.
  struct Rank {
    Word operator()(Word key) const {
      if constexpr (is_floating) {
        using Float = std::conditional_t<sizeof(Word) == 4, float, double>;
        constexpr Word minus = std::bit_cast<Word>(-Float());
        constexpr Word infinity = std::bit_cast<Word>(std::numeric_limits<Float>::infinity());
        const Word magnitude = key & ~minus;
        if (magnitude > infinity) [[unlikely]] {
          return minus + infinity + 1;
        }
        const Word negative = Word{0} - (key >> (8 * sizeof(Word) - 1));
        return minus + ((magnitude ^ negative) - negative);
      } else {
        return key ^ sign;
      }
    }
    Word sign;
  };

  static int bits_of(std::uint64_t number) { return 64 - std::countl_zero(number); }
  [[nodiscard]] std::int64_t threads() const { return stream_.device.info.compute_units; }

  void for_pieces(const Job& job, const auto& code) const {
    constexpr std::int64_t length = 1 << 15;
    for_each_on_host(stream_, divide_up(job.size, length), [&](std::int64_t k) {
      code(job.lists.keys + k * length, job.lists.keys + std::min(job.size, (k + 1) * length));
    });
  }

  [[nodiscard]] std::pair<Word, Word> range_of(const Word* first, const Word* last) const {
    Word least = ~Word();
    Word greatest = 0;
    for (; first != last; ++first) {
      const Word own = rank_(*first);
      least = std::min(least, own);
      greatest = std::max(greatest, own);
    }
    return {least, greatest};
  }

  /// Counts the keys in fine bins, and joins neighbouring bins into buckets of about one size.
  [[nodiscard]] std::vector<Job> deal(const Job& job) const {
    const int width = bits_of(Word(job.greatest - job.least));
    const int bin_bits = std::min(bits_of(job.size) - 5, most_bin_bits);
    const int shift = std::max(width - bin_bits, 0);
    const auto bins = static_cast<std::int64_t>((job.greatest - job.least) >> shift) + 1;
    const auto bin_of = [rank = rank_, least = job.least, shift](Word key) {
      return (rank(key) - least) >> shift;
    };
    const std::int64_t parts = std::min(threads(), divide_up(job.size, 4 * bins + least_bucket));
    const std::int64_t length = divide_up(job.size, parts);
    const auto for_keys = [&](std::int64_t part, auto code) {
      const std::int64_t end = std::min(job.size, (part + 1) * length);
      for (std::int64_t k = part * length; k < end; ++k) code(k);
    };

    std::vector<std::uint32_t> counts(parts * bins);
    for_each_on_host(stream_, parts, [&](std::int64_t part) {
      for_keys(part, [own = &counts[part * bins], keys = job.lists.keys, bin_of](std::int64_t k) {
        ++own[bin_of(keys[k])];
      });
    });

    // Two neighbours together exceed this size, which bounds the number of buckets.
    const std::int64_t wanted = std::max(divide_up(job.size, most_buckets), least_bucket);
    constexpr std::int64_t room = 2 * most_buckets + 2;
    std::vector<Job> buckets;
    std::vector<std::uint16_t> bucket_of(bins);
    std::vector<std::int64_t> next(parts * room);
    for (std::int64_t bin = 0; bin < bins; ++bin) {
      std::int64_t count = 0;
      for (std::int64_t part = 0; part < parts; ++part) count += counts[part * bins + bin];
      if (count == 0) continue;
      const Word least = job.least + (Word(bin) << shift);
      if (buckets.empty() || buckets.back().size + count > wanted) {
        buckets.push_back({{}, {}, 0, least, least, !job.ends_in_spare});
      }
      buckets.back().size += count;
      buckets.back().greatest =
          least + std::min<Word>((Word{1} << shift) - 1, job.greatest - least);
      bucket_of[bin] = static_cast<std::uint16_t>(buckets.size() - 1);
      for (std::int64_t part = 0; part < parts; ++part) {
        next[part * room + bucket_of[bin]] += counts[part * bins + bin];
      }
    }
    for (std::int64_t k = 0, start = 0; k < std::ssize(buckets); ++k) {
      buckets[k].lists = job.spare + start;
      buckets[k].spare = job.lists + start;
      for (std::int64_t part = 0; part < parts; ++part) {
        start += std::exchange(next[part * room + k], start);
      }
    }

    for_each_on_host(stream_, parts, [&](std::int64_t part) {
      for_keys(part, [own = &next[part * room], table = bucket_of.data(), from = job.lists,
                      to = job.spare, bin_of](std::int64_t k) {
        to.put(own[table[bin_of(from.keys[k])]]++, from, k);
      });
    });
    return buckets;
  }

  void sort_alone(const Job& job) const {
    const Rank rank = rank_;
    const std::int64_t size = job.size;
    const Word least = job.least;
    Lists from = job.lists;
    Lists to = job.spare;
    const int width = size > most_by_insertion ? bits_of(Word(job.greatest - least)) : 0;
    const int bits = std::min(width, bits_of(size) + spare_bits);
    const int passes = static_cast<int>(divide_up(bits, most_digit_bits));
    const int lowest = width - bits;
    // One reading counts the digits of two passes.
    const int digit_bits = passes == 0 ? 0 : static_cast<int>(divide_up(bits, passes));
    const Word mask = (Word{1} << digit_bits) - 1;
    std::uint32_t next[2][1 << most_digit_bits];
    for (int pass = 0; pass < passes; ++pass) {
      const int shift = lowest + pass * digit_bits;
      if (pass % 2 == 0) {
        for (auto& counts : next) std::fill_n(counts, mask + 1, 0);
        const bool has_second = pass + 1 < passes;
        for (std::int64_t k = 0; k < size; ++k) {
          const Word digits = (rank(from.keys[k]) - least) >> shift;
          ++next[0][digits & mask];
          if (has_second) ++next[1][(digits >> digit_bits) & mask];
        }
      }
      std::uint32_t* const places = next[pass % 2];
      std::exclusive_scan(places, places + mask + 1, places, 0U);
      for (std::int64_t k = 0; k < size; ++k) {
        to.put(places[((rank(from.keys[k]) - least) >> shift) & mask]++, from, k);
      }
      std::swap(from, to);
    }
    if ((passes % 2 == 1) != job.ends_in_spare) {
      std::copy_n(from.keys, size, to.keys);
      if constexpr (!std::is_void_v<Payload>) std::copy_n(from.values, size, to.values);
      std::swap(from, to);
    }
    if (size <= most_by_insertion) return sort_by_insertion(from, to, size);
    if (lowest > 0) sort_runs({from, to, size, least, job.greatest}, lowest);
  }

  /// Sorts each run of keys that agree in all but their `lowest` bits, if it needs it.
  void sort_runs(const Job& job, int lowest) const {
    const Rank rank = rank_;
    const Word* const keys = job.lists.keys;
    const auto leading = [&](std::int64_t k) { return (rank(keys[k]) - job.least) >> lowest; };
    Word previous = 0;
    for (std::int64_t k = 0; k < job.size; ++k) {
      if (const Word own = rank(keys[k]); std::exchange(previous, own) <= own) continue;
      const Word shared = leading(k);
      std::int64_t first = k - 1;
      while (first > 0 && leading(first - 1) == shared) --first;
      while (k + 1 < job.size && leading(k + 1) == shared) ++k;
      Job run{job.lists + first, job.spare + first, k + 1 - first};
      if (run.size > most_by_insertion) {
        std::tie(run.least, run.greatest) = range_of(keys + first, keys + k + 1);
        sort_alone(run);
      } else if (run.size < least_by_counting || lowest + position_bits >= 31) {
        sort_by_insertion(run.lists, run.spare, run.size);
      } else {
        run.least = job.least + (shared << lowest);
        run.size <= 16 ? sort_by_counting<16>(run) : sort_by_counting<most_by_insertion>(run);
      }
    }
  }

  /// Each key's place is the count of those below it. Vectors find that without a branch.
  template <int room>
  void sort_by_counting(const Job& run) const {
    std::array<std::int32_t, room> tags;
    tags.fill(INT32_MAX);
    for (int k = 0; k < run.size; ++k) {
      tags[k] =
          static_cast<std::int32_t>((rank_(run.lists.keys[k]) - run.least) << position_bits) + k;
      run.spare.put(k, run.lists, k);
    }
    for (int k = 0; k < run.size; ++k) {
      int below = 0;
      for (const std::int32_t tag : tags) below += tag < tags[k];
      run.lists.put(below, run.spare, k);
    }
  }

  void sort_by_insertion(Lists lists, Lists spare, std::int64_t size) const {
    for (std::int64_t k = 1; k < size; ++k) {
      const Word own = rank_(lists.keys[k]);
      spare.put(0, lists, k);
      std::int64_t at = k;
      for (; at > 0 && rank_(lists.keys[at - 1]) > own; --at) lists.put(at, lists, at - 1);
      lists.put(at, spare, 0);
    }
  }

  StreamState& stream_;
  Rank rank_;
};

}  // namespace weft::detail::radix
