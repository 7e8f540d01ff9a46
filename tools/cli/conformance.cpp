#include "weft/conformance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "command.hpp"
#include "json.hpp"
#include "output.hpp"
#include "progress_line.hpp"

namespace weft::cli {
namespace {

using conformance::Outcome;

struct ConformanceArguments {
  std::string device;
  std::string only;
  bool quick = false;
  bool json = false;
};

std::string result_text(const std::string& name, const conformance::Result& result) {
  std::string text = fmt::format("{:12} {}\n", to_string(result.outcome), name);
  for (const std::string& detail : result.details) text += "    " + printable(detail) + '\n';
  return text;
}

Json result_json(const std::string& name, const conformance::Result& result) {
  return Json::object({{"name", name},
                       {"outcome", to_string(result.outcome)},
                       {"details", Json::array({result.details.begin(), result.details.end()})}});
}

std::vector<std::string> chosen_checks(const ConformanceArguments& arguments) {
  const std::string& only = arguments.only;
  std::vector<std::string> names = conformance::check_names(only, arguments.quick);
  if (!names.empty()) return names;
  throw Error(
      ErrorCode::invalid_argument,
      conformance::check_names(only).empty()
          ? fmt::format("no check has '{}' in its name (try an area, such as 'memory')", only)
          : fmt::format("only large checks have '{}' in their name (leave out --quick)", only));
}

Exit run_conformance(const ConformanceArguments& arguments) {
  const std::vector<std::string> checks = chosen_checks(arguments);
  const Device where = chosen_device(arguments.device);
  if (!arguments.json) print(printable(where.id() + ", " + where.name()) + "\n\n");

  std::vector<Outcome> outcomes;
  std::vector<Json> results;
  for (const std::string& check : checks) {
    conformance::Result result;
    {
      ProgressLine line;
      const double done = static_cast<double>(outcomes.size()) / static_cast<double>(checks.size());
      if (line.on_terminal()) line.show("checking", done, check);
      result = conformance::run(check, where);
    }
    outcomes.push_back(result.outcome);
    results.push_back(result_json(check, result));
    // At once, so that a plugin that crashes leaves the place where it did.
    if (!arguments.json) print(result_text(check, result));
  }

  const std::int64_t passed = std::ranges::count(outcomes, Outcome::passed);
  const std::int64_t failed = std::ranges::count(outcomes, Outcome::failed);
  const std::int64_t unsupported = std::ranges::count(outcomes, Outcome::unsupported);
  print(arguments.json ? Json::object({{"device", where.id()},
                                       {"passed", passed},
                                       {"failed", failed},
                                       {"unsupported", unsupported},
                                       {"checks", Json::array(results)}})
                             .text()
                       : fmt::format("\n{}: {} passed, {} failed, {} unsupported\n", where.id(),
                                     passed, failed, unsupported));
  return failed == 0 ? Exit::done : Exit::not_met;
}

}  // namespace

Command conformance_command() {
  const auto arguments = std::make_shared<ConformanceArguments>();
  return {
      .name = "conformance",
      .summary = "Check that a device computes what it should",
      .options = {device_option(arguments->device),
                  {"--only", "TEXT", "Run the checks whose name contains this", &arguments->only},
                  {"--quick", "", "Leave out the few large checks, as for a sanitizer",
                   &arguments->quick},
                  json_option(arguments->json)},
      .examples =
          "  weft conformance --device opencl\n"
          "  weft conformance --only memory. --json",
      .run = [arguments] { return run_conformance(*arguments); }};
}

}  // namespace weft::cli
