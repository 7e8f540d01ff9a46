#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include <cstdint>

#include "parallel/sort_module.hpp"

namespace {

void sort_integers(void* keys, std::size_t count, int bytes, bool is_signed) {
  const hwy::Sorter sorter;
  const auto sort_as = [&]<class Key>(Key) {
    sorter(static_cast<Key*>(keys), count, hwy::SortAscending());
  };
  if (bytes == 4) return is_signed ? sort_as(std::int32_t{}) : sort_as(std::uint32_t{});
  is_signed ? sort_as(std::int64_t{}) : sort_as(std::uint64_t{});
}

}  // namespace

weft::detail::SortIntegers* weft_vqsort() {
  return (hwy::SupportedTargets() & HWY_AVX2) != 0 ? sort_integers : nullptr;
}
