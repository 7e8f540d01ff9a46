// A user's program, for the tests that need a process of their own. The argument picks what it
// does.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <locale>
#include <string_view>
#include <thread>
#include <weft/weft.hpp>

namespace {

weft::Array<double> global_array;
bool disk_is_full = false;

constexpr auto add_constant = [](auto i, auto y) { y[i] += 1234.5 * i; };

// Prints the result, and how many kernels were compiled and loaded.
void compute() {
  auto y = weft::zeros<double>(3);
  weft::parallel_for(3, add_constant, y);
  const weft::Counters counters = weft::counters();
  std::printf("%d compiled %d loaded %d\n", static_cast<int>(weft::to_host(y)[2]),
              static_cast<int>(counters.kernels_compiled),
              static_cast<int>(counters.kernels_loaded));
}

// Also names each signal whose handler has changed.
void compute_with_handlers() {
  const auto handlers = [] {
    std::vector<struct sigaction> actions(NSIG);
    for (int number = 1; number < NSIG; ++number) sigaction(number, nullptr, &actions[number]);
    return actions;
  };
  std::signal(SIGTERM, [](int) {});
  std::signal(SIGPIPE, SIG_DFL);
  const auto before = handlers();
  weft::devices();
  compute();
  const auto after = handlers();
  for (int number = 1; number < NSIG; ++number) {
    if (after[number].sa_handler != before[number].sa_handler) std::printf("signal %d\n", number);
  }
}

void list_devices(bool uses_them) {
  for (const weft::Device& device : weft::devices()) {
    try {
      if (uses_them) weft::zeros<int>(device, 1);
      std::printf("%s ", device.id().c_str());
    } catch (const weft::Error& error) {
      std::printf("%s ", error.what());
    }
  }
}

void list_with_free_descriptors(int count) {
  rlimit files{};
  for (int left = count; left > 0; ++files.rlim_cur) {
    if (fcntl(static_cast<int>(files.rlim_cur), F_GETFD) < 0) --left;
  }
  files.rlim_max = files.rlim_cur;
  setrlimit(RLIMIT_NOFILE, &files);
  list_devices(false);
}

void list_as_daemon() {
  const int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(stream);
  std::signal(SIGCHLD, SIG_IGN);
  weft::devices();
  dup2(output, STDOUT_FILENO);
  list_devices(false);
}

void exit_with_work_queued() {
  global_array = weft::zeros<double>(1'000'000);
  weft::parallel_for(global_array.size(), add_constant, global_array);
  const weft::DeviceScope scope(weft::device("cpu"));
  static const auto on_cpu = weft::zeros<double>(10);
}

void compute_in_a_child() {
  auto y = weft::zeros<double>(1'000'000);
  weft::parallel_for(y.size(), add_constant, y);
  weft::synchronize();
  if (fork() == 0) {
    try {
      weft::parallel_for(y.size(), add_constant, y);
      std::printf("child %d\n", static_cast<int>(weft::to_host(y)[2]));
    } catch (const weft::Error& error) {
      std::printf("child: %s\n", error.what());
    }
    std::fflush(stdout);
    _exit(0);
  }
  wait(nullptr);
  std::printf("parent %d\n", static_cast<int>(weft::to_host(y)[2]));
}

// Forks again and again while another thread multiplies, and so mostly holds the matrix's lock.
void multiply_in_children() {
  const auto matrix = weft::poisson2d<double>(300);
  const auto x = weft::full(matrix.rows(), 1.0);
  const auto corner = [&] {
    auto y = weft::zeros<double>(matrix.rows());
    for (int repeat = 0; repeat < 5; ++repeat) weft::multiply(1.0, matrix, x, 0.0, y);
    return static_cast<int>(weft::to_host(y)[0]);
  };
  corner();
  const std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) corner();
  });
  for (int child = 0; child < 5; ++child) {
    std::this_thread::sleep_for(std::chrono::milliseconds(7));
    if (fork() == 0) {
      alarm(30);
      _exit(corner());
    }
    int status = 0;
    wait(&status);
    std::printf("%d", WIFEXITED(status) ? WEXITSTATUS(status) : -1);
  }
}

}  // namespace

// Takes the place of the C library's. A limit on file size would stop the device's compiler too.
extern "C" __attribute__((visibility("default"))) int fsync(int /*descriptor*/) {
  errno = ENOSPC;
  return disk_is_full ? -1 : 0;
}

int main(int argc, char** argv) try {
  const std::string_view scenario = argc > 1 ? argv[1] : "";
  if (scenario == "default") {
    std::printf("%s %s\n", weft::default_device().id().c_str(),
                weft::default_device_reason().c_str());
  } else if (scenario == "origin") {
    std::printf("%d\n", static_cast<int>(weft::default_device_origin()));
  } else if (scenario == "compute") {
    compute();
  } else if (scenario == "compute-with-handlers") {
    compute_with_handlers();
  } else if (scenario == "list" || scenario == "use-all") {
    list_devices(scenario == "use-all");
  } else if (scenario == "list-with-2-descriptors") {
    list_with_free_descriptors(2);
  } else if (scenario == "list-with-3-descriptors") {
    list_with_free_descriptors(3);
  } else if (scenario == "list-as-daemon") {
    list_as_daemon();
  } else if (scenario == "compute-in-german") {
    std::locale::global(std::locale("de_DE.UTF-8"));
    std::printf("%.1f ", 0.5);
    compute();
  } else if (scenario == "compute-without-room") {
    disk_is_full = true;
    compute();
  } else if (scenario == "exit") {
    exit_with_work_queued();
  } else if (scenario == "fork-in-a-product") {
    multiply_in_children();
  } else if (scenario == "fork") {
    compute_in_a_child();
  } else {
    return 2;
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
