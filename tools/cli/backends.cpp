#include "weft/runtime/backends.hpp"

#include <fmt/format.h>

#include <memory>
#include <optional>

#include "command.hpp"
#include "json.hpp"
#include "output.hpp"
#include "table.hpp"
#include "weft/error.hpp"

namespace weft::cli {
namespace {

struct BackendsArguments {
  std::optional<double> timeout;
  bool json = false;
};

struct Listing {
  std::vector<BackendStatus> backends;
  std::optional<Device> chosen;
  std::string reason;  // why it was chosen, or why none could be
};

// The list comes last, since starting the default device's driver can correct it.
Listing list_backends() {
  Listing listing;
  try {
    listing.chosen = default_device();
    listing.reason = default_device_reason();
  } catch (const Error& error) {
    listing.reason = error.what();
  }
  listing.backends = backends();
  return listing;
}

Json as_json(const CompilerStatus& compiler) {
  return Json::object({{"available", compiler.available}, {"text", compiler.text}});
}

Json as_json(const BackendStatus& backend) {
  std::vector<Json> devices;
  devices.reserve(backend.devices.size());
  for (const Device& device : backend.devices) {
    const std::optional<Device> same = same_device_as(device);
    const std::optional<CompilerStatus> compiler = compiler_status(device);
    devices.push_back(Json::object({{"id", device.id()},
                                    {"name", device.name()},
                                    {"kind", to_string(device.kind())},
                                    {"fp64", device.fp64()},
                                    {"memory_bytes", device.memory_bytes()},
                                    {"same_as", same ? Json(same->id()) : Json(nullptr)},
                                    {"compiler", compiler ? as_json(*compiler) : Json(nullptr)}}));
  }
  return Json::object({{"name", backend.name},
                       {"path", backend.path},
                       {"available", backend.available},
                       {"reason", backend.reason},
                       {"devices", Json::array(devices)}});
}

Json as_json(const Listing& listing) {
  std::vector<Json> backends;
  backends.reserve(listing.backends.size());
  for (const BackendStatus& backend : listing.backends) backends.push_back(as_json(backend));
  return Json::object({{"default", listing.chosen ? Json(listing.chosen->id()) : Json(nullptr)},
                       {"default_reason", listing.reason},
                       {"backends", Json::array(backends)}});
}

std::string as_text(const Listing& listing) {
  Table plugins = {{"BACKEND", "STATE", "FILE"}};
  Table devices = {{"  DEVICE", "KIND", "FP64", "MEMORY", "NAME"}};
  std::string compilers;
  for (const BackendStatus& backend : listing.backends) {
    plugins.push_back(
        {backend.name, backend.available ? "available" : "unavailable", backend.path});
    if (!backend.available) plugins.push_back({"", backend.reason});
    for (const Device& device : backend.devices) {
      const double gibibytes = static_cast<double>(device.memory_bytes()) / (1 << 30);
      const std::optional<Device> same = same_device_as(device);
      devices.push_back({(device == listing.chosen ? "* " : "  ") + device.id(),
                         to_string(device.kind()), device.fp64() ? "yes" : "no",
                         fmt::format("{:.1f} GiB", gibibytes),
                         device.name() + (same ? " (the same device as " + same->id() + ')' : "")});
      if (const std::optional<CompilerStatus> compiler = compiler_status(device)) {
        compilers += printable(fmt::format("Compiler for {}: {}{}", device.id(),
                                           compiler->available ? "" : "none; ", compiler->text)) +
                     '\n';
      }
    }
  }
  std::string text;
  if (plugins.size() > 1) text += render(plugins) + '\n';
  if (devices.size() > 1) text += render(devices) + '\n';
  text += compilers;
  if (!listing.chosen) return text;
  return text + printable("Default: " + listing.chosen->id() + ", " + listing.reason) + '\n';
}

Exit run_backends(const BackendsArguments& arguments) {
  try {
    probe_afresh(arguments.timeout);
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("--timeout: {}", error.what()));
  }
  const Listing listing = list_backends();
  print(arguments.json ? as_json(listing).text() : as_text(listing));
  if (listing.chosen) return Exit::done;
  complain("there is no default device: " + listing.reason);
  return Exit::bad_input;
}

}  // namespace

Command backends_command() {
  const auto arguments = std::make_shared<BackendsArguments>();
  return {.name = "backends",
          .summary = "List the plugins, their devices, and the default device",
          .options = {{"--timeout", "SECONDS",
                       "How long a plugin may take to start its driver (WEFT_PROBE_TIMEOUT, or 20)",
                       &arguments->timeout},
                      json_option(arguments->json)},
          .examples =
              "  weft backends\n"
              "  WEFT_PLUGIN_PATH=/opt/plugins weft backends --json",
          .run = [arguments] { return run_backends(*arguments); }};
}

}  // namespace weft::cli
