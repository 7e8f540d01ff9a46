#include "destination.hpp"

#include <csignal>
#include <filesystem>

#include "output.hpp"
#include "weft/error.hpp"
#include "weft/io/output.hpp"

namespace weft::cli {
namespace {

namespace fs = std::filesystem;

volatile std::sig_atomic_t held_signal = 0;

/// Puts off a signal that would end the program. A second one is not put off.
class HeldSignal {
 public:
  explicit HeldSignal(int number) : number_(number), before_(std::signal(number, hold)) {
    if (before_ == SIG_IGN) std::signal(number, SIG_IGN);
  }
  HeldSignal(const HeldSignal&) = delete;
  HeldSignal& operator=(const HeldSignal&) = delete;

  ~HeldSignal() {
    std::signal(number_, before_);
    if (held_signal == number_) std::raise(number_);
  }

 private:
  static void hold(int number) {
    held_signal = number;
    std::signal(number, SIG_DFL);
  }

  int number_;
  void (*before_)(int);
};

[[noreturn]] void refuse_to_replace(const std::string& output, const char* what) {
  throw Error(ErrorCode::invalid_argument,
              output + ": the output would replace " + what + " (name another file)");
}

// Devices and pipes take one output after another, and a file need not exist yet.
bool same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  if (b.empty()) return false;
  if (fs::exists(a, ignored))
    return fs::is_regular_file(a, ignored) && fs::equivalent(a, b, ignored);
  const std::string target = output_target(a).path;
  return !target.empty() && target == output_target(b).path;
}

void require_writable(const std::string& output) {
  try {
    check_writable(output);
  } catch (const Error& error) {
    throw Error(ErrorCode::invalid_argument, error.what());
  }
}

}  // namespace

void require_destinations(const std::vector<std::string>& outputs,
                          const std::vector<std::string>& kept) {
  write_files([&] {
    for (auto output = outputs.begin(); output != outputs.end(); ++output) {
      if (output->empty()) continue;
      const bool is_stream = output_target(*output).is_stream;
      for (const std::string& input : kept) {
        if (same_file(*output, input)) refuse_to_replace(*output, "an input");
      }
      for (auto other = outputs.begin(); other != output; ++other) {
        if (same_file(*output, *other) && !(is_stream && output_target(*other).is_stream)) {
          refuse_to_replace(*output, "another output");
        }
      }
      if (!is_stream && same_file(*output, "/dev/stdout")) {
        refuse_to_replace(*output, "the file that takes stdout");
      }
      require_writable(*output);
    }
  });
}

void write_files(const std::function<void()>& work) {
  const HeldSignal interruption(SIGINT);
  const HeldSignal termination(SIGTERM);
  with_real_stdout(work);
}

void save(const std::string& path, std::string_view bytes) {
  write_files([&] { replace_file(path, bytes); });
}

}  // namespace weft::cli
