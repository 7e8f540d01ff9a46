#include "runtime/registry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <mutex>

#include "runtime/environment.hpp"
#include "runtime/exit.hpp"
#include "runtime/log.hpp"
#include "runtime/probe_cache.hpp"
#include "runtime/signal_guard.hpp"
#include "weft/ir/kernel.hpp"

namespace weft {
namespace detail {
namespace {

#ifdef _WIN32
constexpr std::string_view plugin_prefix = "weft_";
constexpr std::string_view plugin_suffix = ".dll";
#else
constexpr std::string_view plugin_prefix = "libweft_";
constexpr std::string_view plugin_suffix = ".so";
#endif

// No exception may reach a plugin, which does without where these fail.
const char* cache_folder_for_plugins() {
  try {
    return made_once([] { return cache_folder().string(); }).c_str();
  } catch (const std::exception&) {
    return "";
  }
}

std::uint32_t threads_for_plugins() {
  try {
    return device("cpu").weft_state().info.compute_units;
  } catch (const std::exception&) {
    return 1;
  }
}

constexpr weft_host this_host{
    .size = sizeof(weft_host),
    .abi_version = WEFT_ABI_VERSION,
    .ir_version = ir::version,
    .log = [](std::int32_t level, const char* message) { log(level, message); },
    .cache_folder = cache_folder_for_plugins,
    .thread_count = threads_for_plugins};

std::filesystem::path own_plugin_folder() { return library_folder() / "weft" / "plugins"; }

// In the order of the search.
std::vector<std::string> plugin_folders() {
  std::vector<std::string> folders;
  for (const std::string& folder : split_path(setting("WEFT_PLUGIN_PATH"))) {
    std::error_code ignored;
    folders.push_back(std::filesystem::absolute(folder, ignored).string());
  }
  if (!library_folder().empty()) folders.push_back(own_plugin_folder().string());
  return folders;
}

// Empty for a file that is not named like a plugin.
std::string plugin_name_of(const std::filesystem::path& file) {
  const std::string stem = file.stem().string();
  if (file.extension() != plugin_suffix || !stem.starts_with(plugin_prefix)) return {};
  const std::string name = normalised(stem.substr(plugin_prefix.size()));
  return name == "core" || name == "mpi" ? "" : name;
}

std::vector<Plugin*> find_plugins() {
  std::map<std::string, std::string> files;
  for (const std::string& folder : plugin_folders()) {
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
      const std::string name = plugin_name_of(entry.path());
      if (!name.empty() && !files.emplace(name, entry.path().string()).second) {
        log(WEFT_LOG_INFO, entry.path().string() + " is hidden by " + files[name]);
      }
    }
  }
  std::vector<Plugin*> found;
  found.reserve(files.size());
  for (const auto& [name, path] : files) found.push_back(new Plugin(name, path));
  return found;
}

struct Drivers {
  DataMutex mutex;  // Held to list or load any plugin, since one driver can rule out another.
  std::vector<const Plugin*> loaded;
  ProbeOptions probing;
};

Drivers& drivers() {
  return *made_once([] { return std::make_unique<Drivers>(); });
}

std::string names_of_plugins(std::span<const Plugin* const> listed) {
  std::vector<std::string> names;
  for (const Plugin* const plugin : listed) names.push_back(plugin->name());
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

bool is_fatal(const ProbeJob& probe) {
  return probe.report && probe.report->end != ProbeEnd::answered;
}

std::string fault_and_cure(const ProbeReport& report) {
  if (report.end == ProbeEnd::not_started) {
    return report.reason + " (allow the program more processes, memory or open files)";
  }
  return report.reason + (report.end == ProbeEnd::hung
                              ? " (mend its driver, or raise WEFT_PROBE_TIMEOUT)"
                              : " (mend its driver, or remove the plugin file)");
}

}  // namespace

// The plugin that comes with the library has no driver, and describes this very process: its
// threads and its memory.
bool Plugin::is_part_of_core() const {
  return name_ == "cpu" && std::filesystem::path(path_).parent_path() == own_plugin_folder();
}

void Plugin::list(std::span<Plugin* const> wanted) {
  const auto is_listed = [](const Plugin* plugin) { return plugin->status_ != nullptr; };
  if (std::ranges::all_of(wanted, is_listed)) return;
  const std::lock_guard lock(drivers().mutex);
  std::vector<Plugin*> unknown;
  std::vector<ProbeJob> probes;
  for (Plugin* const plugin : wanted) {
    if (is_listed(plugin)) continue;
    if (plugin->is_part_of_core()) {
      plugin->load();
    } else {
      unknown.push_back(plugin);
      probes.push_back({.files = {plugin->path_}});
    }
  }
  run_probes(probes, drivers().probing);
  for (std::size_t k = 0; k < probes.size(); ++k) {
    const std::optional<ProbeReport>& report = probes[k].report;
    Plugin& plugin = *unknown[k];
    plugin.cache_key_ = probes[k].cache_key;
    if (!report) {
      plugin.load();
    } else if (is_fatal(probes[k])) {
      plugin.refuse("its probe " + fault_and_cure(*report));
    } else {
      for (const auto& [level, message] : report->log) log(level, message);
      plugin.publish(*report);
    }
  }
}

const BackendStatus& Plugin::status() {
  list(std::array{this});
  return *status_;
}

// Drivers that work apart may not share a process, as when each brings its own copy of clang.
ProbeJob Plugin::probe_after_loaded(int device) const {
  ProbeJob probe{.device = device};
  for (const Plugin* const earlier : drivers().loaded) probe.files.push_back(earlier->path_);
  probe.files.push_back(path_);
  run_probes({&probe, 1}, drivers().probing);
  return probe;
}

// A plugin that found no device in the probe's process gets its chance here too.
void Plugin::load_if_safe() {
  const std::lock_guard lock(drivers().mutex);
  if (is_final_) return;
  const ProbeJob together = drivers().loaded.empty() ? ProbeJob() : probe_after_loaded(-1);
  if (together.report && together.report->end == ProbeEnd::not_started) {
    refuse("its probe " + fault_and_cure(*together.report));
  } else if (together.report && is_fatal(together)) {
    refuse(
        fmt::format("it works alone, but beside {} its probe {} (use one of them in each program)",
                    names_of_plugins(drivers().loaded), together.report->reason));
  } else {
    load();
  }
}

void Plugin::try_opening(const DeviceState& device) {
  if (is_final_) return;
  const std::lock_guard lock(drivers().mutex);
  const ProbeJob probe = probe_after_loaded(static_cast<int>(device.index));
  if (probe.report && is_fatal(probe)) {
    const char* step =
        probe.report->end == ProbeEnd::not_started ? ": its probe " : ": opening it ";
    throw Error(ErrorCode::device_failed, device.id + step + fault_and_cure(*probe.report));
  }
}

const BackendStatus& Plugin::start() {
  status();
  if (!is_final_) load_if_safe();
  const BackendStatus& now = *status_;
  if (now.available) return now;
  throw Error(ErrorCode::unavailable, name_ + " is unavailable: " + now.reason);
}

std::uint32_t Plugin::ir_version() {
  start();
  return backend_->ir_version();
}

std::unique_ptr<backend::Context> Plugin::open(DeviceState& device) {
  if (std::ranges::count(start().devices, Device(device)) == 0) {
    throw Error(ErrorCode::unavailable, device.id + " is no longer " + device.info.name +
                                            " (call weft::devices() again for the present list)");
  }
  std::optional<SignalGuard> guard;
  if (!is_part_of_core()) guard.emplace(device.info);
  return backend_->open(device.index);
}

void Plugin::load() {
  if (!is_part_of_core()) drivers().loaded.push_back(this);
  const ProbeReport report = start_driver();
  const BackendStatus* const listed = status_;
  publish(report);
  if (listed != nullptr && listed->devices != statuses_.back().devices) {
    remove_probe_entry(cache_key_);
  }
  is_final_ = true;
}

ProbeReport Plugin::start_driver() {
  std::optional<SignalGuard> guard;
  if (!is_part_of_core()) guard.emplace();
  try {
    backend_ = backend::load_plugin(name_, path_, this_host);
    ProbeReport report{.devices = backend_->probe()};
    for (const weft_device_info& device : report.devices) {
      if (guard) guard->allow_for(device);
    }
    return report;
  } catch (const Error& error) {
    return {.reason = error.what(), .code = error.code()};
  }
}

void Plugin::refuse(const std::string& reason) {
  publish({.reason = reason});
  is_final_ = true;
}

// A device that was listed before keeps its state, so that the program's handles stay good.
void Plugin::publish(const ProbeReport& report) {
  const BackendStatus* const before = status_;
  BackendStatus& status = statuses_.emplace_back(BackendStatus{name_, path_});
  for (std::uint32_t index = 0; index < report.devices.size(); ++index) {
    const weft_device_info& info = report.devices[index];
    const bool was_listed = before != nullptr && index < before->devices.size();
    if (was_listed && before->devices[index].weft_state().update(info)) {
      status.devices.push_back(before->devices[index]);
    } else {
      status.devices.emplace_back(devices_.emplace_back(*this, name_, index, info));
      finish_at_exit(devices_.back());
    }
  }
  status.available = !status.devices.empty();
  if (!status.available) status.reason = report.reason.empty() ? "no device found" : report.reason;
  misconfigured_ = report.code == ErrorCode::invalid_argument;
  status_ = &status;
  if (before != nullptr && before->devices == status.devices) return;
  log(WEFT_LOG_INFO, status.available
                         ? fmt::format("{}: {} device(s)", path_, status.devices.size())
                         : fmt::format("{}: unavailable: {}", path_, status.reason));
}

const std::vector<Plugin*>& plugins() {
  return made_once([] { return find_plugins(); });
}

Plugin& require_plugin(const std::string& name) {
  for (const auto& plugin : plugins()) {
    if (plugin->name() == name) return *plugin;
  }
  throw Error(ErrorCode::unavailable,
              fmt::format("there is no plugin named '{}' (found: {}; {})", name,
                          names_of_plugins(plugins()), searched_folders()));
}

std::string searched_folders() {
  return fmt::format("searched: {}", fmt::join(plugin_folders(), ", "));
}

}  // namespace detail

BackendStatus backend_status(std::string_view name) {
  return detail::require_plugin(detail::normalised(name)).status();
}

void probe_afresh(std::optional<double> timeout_seconds) {
  if (timeout_seconds) {
    detail::require_probe_seconds(*timeout_seconds, "a probe's timeout",
                                  fmt::format("{}", *timeout_seconds));
  }
  const std::lock_guard lock(detail::drivers().mutex);
  detail::drivers().probing = {.reads_cache = false, .limit_seconds = timeout_seconds};
}

std::vector<BackendStatus> backends() {
  detail::Plugin::list(detail::plugins());
  std::vector<BackendStatus> all;
  for (const auto& plugin : detail::plugins()) all.push_back(plugin->status());
  return all;
}

}  // namespace weft
