#include "machine.hpp"

#ifdef __linux__
#include <dlfcn.h>
#include <sys/sysinfo.h>
#endif
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "processor_share.hpp"
#include "weft/error.hpp"
#include "weft/sdk/export.hpp"

namespace weft::cpu {
namespace {

constexpr int most_threads = 4096;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return trimmed(value != nullptr ? value : "");
}

std::optional<int> thread_count(std::string_view text) {
  int count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const bool whole = error == std::errc() && end == text.data() + text.size();
  return whole && count >= 1 && count <= most_threads ? std::optional(count) : std::nullopt;
}

// Found as the plugin loads, before the program can change its working directory.
const std::filesystem::path* const plugin_file = [] {
  auto* const file = new std::filesystem::path;
#ifdef __linux__
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&trimmed), &own);
  std::error_code ignored;
  *file = std::filesystem::absolute(own.dli_fname, ignored);
#endif
  return file;
}();

}  // namespace

std::string file_beside_plugins(const char* name) {
  const std::filesystem::path file = plugin_file->parent_path() / ".." / name;
  std::error_code unreadable;
  return !plugin_file->empty() && std::filesystem::exists(file, unreadable) ? file.string() : "";
}

std::string processor_name() {
#if defined(__x86_64__)
  std::array<unsigned, 13> brand{};  // 48 characters in three leaves, and a terminator
  for (std::size_t leaf = 0; leaf < 3; ++leaf) {
    unsigned* words = &brand[4 * leaf];
    __get_cpuid(0x80000002 + static_cast<unsigned>(leaf), words, words + 1, words + 2, words + 3);
  }
  const std::string_view name = trimmed(reinterpret_cast<const char*>(brand.data()));
  return std::string(name.empty() ? "x86-64 processor" : name);
#elif defined(__aarch64__)
  return "AArch64 processor";
#else
  return "Host processor";
#endif
}

std::uint64_t swap_bytes() {
#ifdef __linux__
  struct sysinfo system{};
  if (sysinfo(&system) == 0) return std::uint64_t{system.totalswap} * system.mem_unit;
#endif
  return 0;
}

std::optional<int> slurm_processors() { return thread_count(setting("SLURM_CPUS_ON_NODE")); }

int configured_threads() {
  if (const std::string_view ours = setting("WEFT_NUM_THREADS"); !ours.empty()) {
    if (const auto count = thread_count(ours)) return *count;
    throw Error(ErrorCode::invalid_argument, "WEFT_NUM_THREADS is '" + std::string(ours) +
                                                 "' (set it to a whole number from 1 to " +
                                                 std::to_string(most_threads) +
                                                 ", or unset it to use every processor)");
  }
  // The list has one count for each level of nesting. A bad one is OpenMP's to refuse.
  if (const std::string_view list = setting("OMP_NUM_THREADS"); !list.empty()) {
    if (const auto count = thread_count(trimmed(list.substr(0, list.find(','))))) return *count;
    sdk::log(WEFT_LOG_WARNING, "cpu: ignoring OMP_NUM_THREADS='" + std::string(list) + "'");
  }
  return processor_share();
}

}  // namespace weft::cpu
