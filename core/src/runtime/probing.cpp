#include "runtime/probing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <system_error>

#include "runtime/child_process.hpp"
#include "runtime/environment.hpp"
#include "runtime/libraries.hpp"
#include "runtime/log.hpp"
#include "runtime/probe_cache.hpp"
#include "runtime/probe_conditions.hpp"

namespace weft::detail {
namespace {

// A driver that has to wake several cards can take ten seconds to start.
constexpr double default_probe_seconds = 20;
constexpr double most_probe_seconds = 3600;

std::filesystem::path probe_program() {
#ifdef _WIN32
  return library_folder() / "weft-probe.exe";
#else
  return library_folder() / "weft" / "weft-probe";
#endif
}

double configured_probe_seconds() {
  const std::string text = setting("WEFT_PROBE_TIMEOUT");
  if (text.empty()) return default_probe_seconds;
  const double seconds = parse_number<double>(normalised(text)).value_or(0);
  require_probe_seconds(seconds, "WEFT_PROBE_TIMEOUT", text);
  return seconds;
}

std::chrono::steady_clock::time_point deadline_in(double seconds) {
  return std::chrono::steady_clock::now() +
         std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

std::vector<std::string> probe_arguments(const ProbeJob& probe) {
  std::vector<std::string> arguments = probe.files;
  arguments.insert(arguments.begin(), std::to_string(probe.device));
  return arguments;
}

std::size_t cache_key_of(const ProbeJob& probe, std::size_t conditions) {
  std::string key = fmt::format("{} {} {}", conditions, probe.device, file_stamp(probe_program()));
  for (const std::string& file : probe.files) key += file + '\0' + file_stamp(file);
  return std::hash<std::string>()(key);
}

// Says whether every probe now has its report.
bool fill_from_cache(std::span<ProbeJob> probes) {
  for (ProbeJob& probe : probes) {
    if (!probe.report) probe.report = read_probe_entry(probe.cache_key);
  }
  return std::ranges::all_of(probes,
                             [](const ProbeJob& probe) { return probe.report.has_value(); });
}

void warn_of_no_probe_program(const std::string& cause) {
  log(WEFT_LOG_WARNING, "probing in this process: " + cause + " (install Weft whole)");
}

std::optional<ProbeReport> await_report(ChildProcess& child, double seconds,
                                        std::chrono::steady_clock::time_point deadline) {
  const std::optional<std::string>& end = child.wait(deadline);
  const std::string_view output = child.output();
  if (const std::size_t at = output.find(probe_greeting); at != std::string_view::npos) {
    if (auto report = decode_report(output.substr(at + probe_greeting.size()))) return report;
  } else if (end) {
    // Not the plugin's fault. An emulator, for one, may be unable to start a second program.
    warn_of_no_probe_program(probe_program().string() + ' ' + *end);
    return {};
  }
  if (end) return ProbeReport{.end = ProbeEnd::died, .reason = *end};
  return ProbeReport{.end = ProbeEnd::hung,
                     .reason = fmt::format("hung: no answer in {:g} s", seconds)};
}

// As opposed to a shortage of processes, memory or descriptors, which may pass.
bool rules_out_probe_program(const std::error_code& cause) {
  using enum std::errc;
  return cause == no_such_file_or_directory || cause == permission_denied ||
         cause == executable_format_error || cause == operation_not_permitted ||
         cause == function_not_supported;
}

void run_side_by_side(std::span<ProbeJob> probes, const std::vector<std::string>& environment,
                      double seconds, const ProbeOptions& options) {
  std::list<ChildProcess> children;
  std::vector<ProbeJob*> running;
  for (ProbeJob& probe : probes) {
    if (probe.report) continue;
    try {
      children.emplace_back(probe_program(), probe_arguments(probe), environment);
      running.push_back(&probe);
    } catch (const std::system_error& error) {
      if (rules_out_probe_program(error.code())) {
        warn_of_no_probe_program(error.what());
      } else {
        probe.report = ProbeReport{.end = ProbeEnd::not_started,
                                   .reason = "could not start: " + error.code().message()};
      }
    }
  }
  const auto deadline = deadline_in(seconds);
  for (ProbeJob* const probe : running) {
    probe->report = await_report(children.front(), seconds, deadline);
    children.pop_front();
    if (!probe->report) continue;
    // Other programs might have waited for longer.
    const bool was_hurried = probe->report->end == ProbeEnd::hung && options.limit_seconds;
    if (!was_hurried) write_probe_entry(probe->cache_key, *probe->report);
  }
}

}  // namespace

void require_probe_seconds(double seconds, const char* name, const std::string& written) {
  if (seconds > 0 && seconds <= most_probe_seconds) return;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("{} must be above 0, and at most {:g} seconds, but is '{}'", name,
                          most_probe_seconds, written));
}

void run_probes(std::span<ProbeJob> probes, const ProbeOptions& options) {
  if (probes.empty()) return;
  const double seconds = options.limit_seconds.value_or(configured_probe_seconds());
  const std::vector<std::string> environment = probe_environment();
  const std::size_t conditions = probe_conditions(environment);
  for (ProbeJob& probe : probes) probe.cache_key = cache_key_of(probe, conditions);

  std::optional<ProbeLock> lock;
  if (options.reads_cache) {
    if (fill_from_cache(probes)) return;
    // The lock's holder may need all its time, and then a moment to write.
    lock.emplace(probes.front().cache_key, deadline_in(seconds + 1));
    if (fill_from_cache(probes)) return;
  }

  run_side_by_side(probes, environment, seconds, options);
  // What was too short for all of them may be enough for one.
  for (ProbeJob& probe : probes) {
    if (!probe.report || probe.report->end != ProbeEnd::not_started) continue;
    probe.report.reset();
    run_side_by_side({&probe, 1}, environment, seconds, options);
  }
}

}  // namespace weft::detail
