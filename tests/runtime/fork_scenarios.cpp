// Forks while other threads use the CPU, and has each child do the same work. It prints how many
// children hung, crashed or were wrong.

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <string_view>
#include <thread>
#include <weft/weft.hpp>

namespace {

constexpr int side = 100;
constexpr int size = side * side;

struct SharedData {
  weft::Csr<double> matrix = weft::poisson2d<double>(side);
  weft::Array<double> ones = weft::full(size, 1.0);
};

bool scans(const SharedData& data) {
  auto sums = weft::zeros<double>(size);
  weft::inclusive_scan(data.ones, sums, weft::plus);
  return weft::to_host(sums).back() == size;
}

bool sorts(const SharedData& /*data*/) {
  auto keys = weft::zeros<int>(size);
  weft::parallel_for(size, [](auto i, auto to) { to[i] = weft::cast<int>(size - i); }, keys);
  weft::sort(keys);
  return weft::to_host(keys).front() == 1;
}

bool reduces_on_new_stream(const SharedData& data) {
  const weft::Stream stream;
  const auto element = [](auto i, auto from) { return from[i]; };
  return weft::parallel_reduce(stream, size, weft::plus, 0.0, element, data.ones) == size;
}

// A corner of the grid has 4 on the diagonal and two neighbours.
bool multiplies(const SharedData& data) {
  auto y = weft::zeros<double>(size);
  weft::multiply(1.0, data.matrix, data.ones, 0.0, y);
  weft::multiply(1.0, data.matrix, data.ones, 1.0, y, {.operation = weft::Operation::transpose});
  return weft::to_host(y).front() == 4;
}

bool factors(const SharedData& /*data*/) {
  weft::Solver solver(weft::poisson2d<double>(8), {"direct"});
  auto x = weft::zeros<double>(64);
  return solver.solve(weft::full(64, 1.0), x).converged;
}

constexpr std::array jobs = {scans, sorts, reduces_on_new_stream, multiplies, factors};

bool does_every_job(const SharedData& data) {
  return std::ranges::all_of(jobs, [&](auto job) { return job(data); });
}

template <class Work>
void start_child(Work work) {
  const pid_t child = fork();
  if (child < 0) std::abort();
  if (child > 0) return;
  alarm(60);
  _exit(work() ? 0 : 1);
}

int failed_children() {
  int failed = 0;
  for (int status = 0; wait(&status) > 0;) failed += status != 0 ? 1 : 0;
  return failed;
}

int fork_during_work() {
  const SharedData data;
  std::vector<std::jthread> threads;
  for (const auto job : jobs) {
    threads.emplace_back([&, job](const std::stop_token& stop) {
      while (!stop.stop_requested()) job(data);
    });
  }
  for (int child = 0; child < 12; ++child) {
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    start_child([&] { return does_every_job(data); });
  }
  threads.clear();
  return failed_children();
}

// While the other thread finds the plugins, loads one, and chooses and opens a device.
int fork_during_first_use() {
  std::atomic<bool> has_begun = false;
  const std::jthread first([&] {
    has_begun = true;
    does_every_job(SharedData());
  });
  while (!has_begun) std::this_thread::yield();
  for (int child = 0; child < 12; ++child) start_child([] { return does_every_job(SharedData()); });
  return failed_children();
}

}  // namespace

int main(int argc, char** argv) {
  const bool at_first_use = argc > 1 && std::string_view(argv[1]) == "first-use";
  std::printf("%d failed", at_first_use ? fork_during_first_use() : fork_during_work());
}
