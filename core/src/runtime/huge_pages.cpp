#include "weft/runtime/huge_pages.hpp"

#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace weft::detail {

void ask_for_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, memory, bytes) == nullptr) return;
  madvise(memory, bytes - bytes % huge_page, MADV_HUGEPAGE);  // A refusal only costs time.
#endif
}

}  // namespace weft::detail
