#include "thread_pool.hpp"

#ifndef _WIN32
#include <pthread.h>
#include <sys/mman.h>
#endif

#include <algorithm>
#include <atomic>
#include <memory>

#include "affinity.hpp"
#include "machine.hpp"
#include "team.hpp"

namespace weft::cpu {
namespace {

// The child of a fork starts with a new one. It has none of the team's threads, and maybe not the
// one that held it. It may set an affinity mask of its own.
struct Pool {
  // Held by the one caller whose task the team is running. It also guards `team`.
  std::atomic<bool> team_taken = false;
  Team* team = nullptr;
  bool was_sized_here = false;
};
Pool* pool = nullptr;
// Those for which the pool's size was chosen. OpenMP may narrow the mask before the team starts.
const Processors* sized_for = nullptr;

// A fork may be waiting for this plugin to load. pthread_atfork would then come too late for it, or
// before glibc 2.36 wait for it in turn. So the kernel clears the pool, where it can.
Pool* make_pool() {
#ifdef MADV_WIPEONFORK
  void* mapped =
      mmap(nullptr, sizeof(Pool), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  constexpr int no_advice = -1;  // An emulator may accept every advice, and follow none.
  if (mapped != MAP_FAILED && madvise(mapped, sizeof(Pool), no_advice) != 0 &&
      madvise(mapped, sizeof(Pool), MADV_WIPEONFORK) == 0) {
    return std::construct_at(static_cast<Pool*>(mapped));
  }
#endif
  static constinit Pool plain;
#ifndef _WIN32
  pthread_atfork(nullptr, nullptr, [] { std::construct_at(&plain); });
#endif
  return &plain;
}

bool try_on_team(const weft_task& task, std::int64_t begin) {
  if (pool->team_taken.load(std::memory_order_relaxed)) return false;
  if (pool->team_taken.exchange(true, std::memory_order_acquire)) return false;
  struct Return {
    ~Return() { pool->team_taken.store(false, std::memory_order_release); }
  } const on_exit;
  if (pool->team == nullptr) {
    pool->team = Team::start(pool_size(), pool->was_sized_here ? *sized_for : usable_processors());
  }
  pool->team->run(task, begin);
  return true;
}

// The arrays of a task that was shared out lie in several caches. One thread would take longer to
// fetch them than to share the next few tasks in the same way, even if those are small.
std::int64_t grain_for(const weft_task& task) {
  constexpr int most_followers = 16;
  constexpr std::int64_t most_times_smaller = 16;  // Than a grain.
  thread_local struct {
    std::int64_t count = 0;
    std::int64_t grain = 0;
    int followers = 0;
  } shared;
  const std::int64_t grain = std::max<std::int64_t>(task.grain, 1);
  if (task.count > grain) {
    shared = {task.count, grain, 0};
  } else if (task.count == shared.count && shared.followers < most_followers &&
             task.count > grain / most_times_smaller) {
    ++shared.followers;
    return shared.grain;
  }
  return grain;
}

}  // namespace

int pool_size() {
  static const int size = [] {
    const int threads = configured_threads();
    pool = make_pool();
    sized_for = new Processors(usable_processors());
    pool->was_sized_here = true;
    return threads;
  }();
  return size;
}

void run_on_pool(const weft_task& task) {
  if (task.count <= 0) return;
  weft_task shared = task;
  const std::int64_t grain = grain_for(task);
  shared.grain = grain;
  std::int64_t begin = 0;
  if (task.count > grain && pool_size() > 1) {
    // A caller that finds the team taken works alone, and asks again now and then.
    const std::int64_t step = std::max(grain, task.count / 16);
    for (; task.count - begin > step; begin += step) {
      if (try_on_team(shared, begin)) return;
      task.run(task.data, begin, begin + step);
    }
  }
  task.run(task.data, begin, task.count);
}

}  // namespace weft::cpu
