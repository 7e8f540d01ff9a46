// An entry is a file in the cache's folder `probes`, named by its key:
//
//   EXPIRY_IN_SECONDS_SINCE_1970 HASH_OF_THE_REPORT
//   the encoded report
//
// The key is only a hash, since it comes from an environment that may hold secrets.

#include "runtime/probe_cache.hpp"

#include <fmt/format.h>

#ifndef _WIN32
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#endif

#include <cerrno>
#include <fstream>
#include <sstream>
#include <thread>

#include "runtime/environment.hpp"
#include "runtime/fork.hpp"
#include "runtime/libraries.hpp"
#include "runtime/log.hpp"
#include "runtime/replace_file.hpp"

namespace weft::detail {
namespace {

// A driver can fail, or miss one of its cards, for a passing cause that no key shows. So every
// entry expires: the sooner the more a wrong one costs, and the later the more a new one does.
constexpr std::chrono::seconds lifetime_of_devices = std::chrono::hours(1);
constexpr std::chrono::seconds lifetime_of_hang = std::chrono::minutes(10);
constexpr std::chrono::seconds lifetime_of_absence = std::chrono::minutes(1);

std::chrono::seconds lifetime_of(const ProbeReport& report) {
  if (report.end == ProbeEnd::hung) return lifetime_of_hang;
  if (report.end == ProbeEnd::died || report.code != ErrorCode::unavailable) return {};
  return report.devices.empty() ? lifetime_of_absence : lifetime_of_devices;
}

std::int64_t seconds_since_1970() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::seconds>(now).count();
}

// Empty where the user has no cache.
std::filesystem::path probe_entry_file(std::size_t key, const char* extension = ".probe") {
  const std::filesystem::path cache = cache_folder();
  return cache.empty() ? cache : cache / "probes" / (std::to_string(key) + extension);
}

// Throws where another process does the same, which then finishes the job.
void remove_expired_probes(const std::filesystem::path& folder) {
  // Every node that shares a home folder writes here, so a sweep at each write would be quadratic.
  const auto now = std::filesystem::file_time_type::clock::now();
  const std::filesystem::path marker = folder / "last-sweep";
  std::error_code missing;
  const auto last_sweep = std::filesystem::last_write_time(marker, missing);
  if (!missing && std::chrono::abs(now - last_sweep) < lifetime_of_devices) return;
  std::ofstream(marker) << '\n';

  const auto oldest = now - 2 * lifetime_of_devices;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    const std::filesystem::path kind = file.path().extension();
    if ((kind == ".probe" || kind == ".probe-lock") && file.last_write_time() < oldest) {
      std::filesystem::remove(file);
    }
  }
}

}  // namespace

std::optional<ProbeReport> read_probe_entry(std::size_t key) {
  std::ifstream file(probe_entry_file(key), std::ios::binary);
  file.imbue(std::locale::classic());
  std::int64_t expiry = 0;
  std::size_t hash = 0;
  std::ostringstream text;
  if (!(file >> expiry >> hash >> std::ws >> text.rdbuf())) return {};
  if (hash != std::hash<std::string_view>()(text.view())) return {};
  std::optional<ProbeReport> report = decode_report(text.view());
  if (!report) return {};
  // The clock may also have been set back.
  const std::int64_t now = seconds_since_1970();
  if (expiry <= now || expiry > now + lifetime_of(*report).count()) return {};
  for (const auto& [library, stamp] : report->libraries) {
    if (file_stamp(library) != stamp) return {};
  }
  return report;
}

void write_probe_entry(std::size_t key, const ProbeReport& report) {
  const std::filesystem::path path = probe_entry_file(key);
  const std::int64_t lifetime = lifetime_of(report).count();
  if (path.empty() || lifetime == 0) return remove_probe_entry(key);
  try {
    std::filesystem::create_directories(path.parent_path());
    const std::string text = encode_report(report);
    FileReplacement entry(path.string());
    entry.write(fmt::format("{} {}\n{}", seconds_since_1970() + lifetime,
                            std::hash<std::string>()(text), text));
    entry.commit();
    remove_expired_probes(path.parent_path());
  } catch (const std::runtime_error& error) {
    log(WEFT_LOG_INFO, std::string("a probe's answer is not kept: ") + error.what());
  }
}

void remove_probe_entry(std::size_t key) {
  std::error_code ignored;
  std::filesystem::remove(probe_entry_file(key), ignored);
}

#ifdef _WIN32

ProbeLock::ProbeLock(std::size_t /*key*/, std::chrono::steady_clock::time_point /*deadline*/) {}
ProbeLock::~ProbeLock() = default;

#else

ProbeLock::ProbeLock(std::size_t key, std::chrono::steady_clock::time_point deadline) {
  const std::filesystem::path path = probe_entry_file(key, ".probe-lock");
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  file_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  // Without a cache, or on a file system without locks, each process probes for itself.
  const auto is_taken = [&](int kind) {
    return flock(file_, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  };
  if (!is_taken(LOCK_EX)) return;
  constexpr std::chrono::milliseconds between_tries{5};
  while (is_taken(LOCK_SH) && std::chrono::steady_clock::now() < deadline) {
    ForkDelay::prolong();
    std::this_thread::sleep_for(between_tries);
  }
  flock(file_, LOCK_UN);
}

ProbeLock::~ProbeLock() {
  if (file_ < 0) return;
  flock(file_, LOCK_UN);  // Closing is not enough if another thread has forked.
  close(file_);
}

#endif

}  // namespace weft::detail
