#pragma once

// Probing plugins in the program weft-probe, where a driver can do no harm.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/probe_report.hpp"

namespace weft::detail {

struct ProbeJob {
  /// Plugin files, which are started in this order in one process. The report is of the last.
  std::vector<std::string> files;
  /// A device of that plugin to open as well, or -1.
  int device = -1;

  std::optional<ProbeReport> report;  ///< No value where no weft-probe works here.
  std::size_t cache_key = 0;
};

struct ProbeOptions {
  bool reads_cache = true;
  std::optional<double> limit_seconds;  ///< By default, WEFT_PROBE_TIMEOUT.
};

/// Throws Error(invalid_argument) unless the seconds can be a probe's limit. It names the setting,
/// and quotes the value as it was `written`.
void require_probe_seconds(double seconds, const char* name, const std::string& written);

/// Fills in the reports from the cache, or else by running the probes side by side.
void run_probes(std::span<ProbeJob> probes, const ProbeOptions& options);

}  // namespace weft::detail
