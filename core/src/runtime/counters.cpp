#include "runtime/counters.hpp"

#include <atomic>

#include "runtime/understudy.hpp"

namespace weft {
namespace {

constinit Counters so_far;

std::atomic_ref<std::int64_t> total(std::int64_t Counters::* counter) {
  return std::atomic_ref(so_far.*counter);
}

}  // namespace

void detail::count(std::int64_t Counters::* counter, std::int64_t amount) {
  if (!is_rehearsing()) total(counter).fetch_add(amount, std::memory_order_relaxed);
}

Counters counters() {
  Counters now;
  for (const auto counter :
       {&Counters::kernels_traced, &Counters::kernels_compiled, &Counters::kernels_loaded,
        &Counters::allocations, &Counters::live_allocations, &Counters::bytes_to_device,
        &Counters::bytes_to_host, &Counters::plugin_products, &Counters::bytes_allocated,
        &Counters::graph_launches}) {
    now.*counter = total(counter).load(std::memory_order_relaxed);
  }
  return now;
}

}  // namespace weft
