#include "output.hpp"

#include <fmt/format.h>

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "weft/error.hpp"

namespace weft::cli {
namespace {

constexpr int stdout_descriptor = 1;
constexpr int stderr_descriptor = 2;

// Null where the program was started with stdout closed.
std::FILE* result_stream = nullptr;

void point_stdout_at(int descriptor) {
  std::fflush(stdout);
  dup2(descriptor, stdout_descriptor);
}

}  // namespace

void reserve_stdout() {
#ifdef _WIN32
  const int copy = dup(stdout_descriptor);
#else
  const int copy = fcntl(stdout_descriptor, F_DUPFD_CLOEXEC, stderr_descriptor + 1);
#endif
  if (copy >= 0) result_stream = fdopen(copy, "w");
  point_stdout_at(stderr_descriptor);
}

void with_real_stdout(const std::function<void()>& work) {
  struct Restore {
    ~Restore() { point_stdout_at(stderr_descriptor); }
  } const restore;
  if (result_stream != nullptr) point_stdout_at(fileno(result_stream));
  work();
}

void print(std::string_view text) {
  errno = EBADF;
  if (result_stream != nullptr &&
      std::fwrite(text.data(), 1, text.size(), result_stream) == text.size() &&
      std::fflush(result_stream) == 0) {
    return;
  }
  const int cause = errno;
  throw Error(ErrorCode::system_failed,
              "cannot write to stdout: " + std::generic_category().message(cause));
}

void complain(std::string_view message) {
  std::fprintf(stderr, "weft: %s\n", printable(message).c_str());
}

std::string shape_text(std::int64_t rows, std::int64_t cols) {
  return fmt::format("{} x {}", rows, cols);
}

}  // namespace weft::cli
