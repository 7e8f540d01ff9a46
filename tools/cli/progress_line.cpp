#include "progress_line.hpp"

#include <fmt/format.h>

#ifdef _WIN32
#include <io.h>
#else
#include <sys/ioctl.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <cstdio>

namespace weft::cli {
namespace {

constexpr std::chrono::milliseconds first_delay(400);
constexpr std::chrono::milliseconds refresh_delay(100);

std::size_t terminal_columns() {
#ifndef _WIN32
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) return size.ws_col;
#endif
  return 80;
}

}  // namespace

ProgressLine::ProgressLine()
    : on_terminal_(isatty(fileno(stderr)) != 0), next_(Clock::now() + first_delay) {}

ProgressLine::~ProgressLine() {
  if (shown_ == 0) return;
  overwrite("");
  std::fputc('\r', stderr);
}

void ProgressLine::show(const std::string& task, double fraction, const std::string& detail) {
  constexpr std::size_t length = 20;
  // Written so that NaN gives an empty bar.
  const double done = fraction > 0 ? std::min(fraction, 1.0) : 0.0;
  const std::string bar(static_cast<std::size_t>(done * length), '#');
  overwrite(fmt::format("{} [{:.<{}}] {}", task, bar, length, detail));
  next_ = Clock::now() + refresh_delay;
}

ReadOptions ProgressLine::reading() {
  return {.progress = [this](const ReadProgress& read) {
    if (!due() || read.entries_declared == 0) return;
    const double fraction =
        static_cast<double>(read.entries_read) / static_cast<double>(read.entries_declared);
    show("reading", fraction,
         fmt::format("{:.0f}% of {} entries", 100 * fraction, read.entries_declared));
  }};
}

// Spaces erase on any terminal. A line that wrapped could not be rewritten.
void ProgressLine::overwrite(const std::string& text) {
  std::string line = text;
  line.resize(std::min(std::max(text.size(), shown_), terminal_columns() - 1), ' ');
  shown_ = text.size();
  std::fprintf(stderr, "\r%s", line.c_str());
}

}  // namespace weft::cli
