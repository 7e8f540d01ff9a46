#pragma once

// The plugins, and what chooses the default device among theirs.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weft/api.hpp"
#include "weft/runtime/device.hpp"

namespace weft {

/// A plugin file that was found, and what came of probing it. New fields go at the end.
struct BackendStatus {
  std::string name;
  std::string path;
  bool available = false;
  std::string reason;  ///< Why it is not available; empty where it is.
  std::vector<Device> devices;
};

/// Probes every plugin found, each in a process of its own. One that fails, crashes or hangs is
/// reported here, and stops neither the others nor the program.
WEFT_API std::vector<BackendStatus> backends();

/// The same for one plugin alone. Throws Error(unavailable) where there is none of that name.
WEFT_API BackendStatus backend_status(std::string_view name);

/// Makes this process probe whatever the cache holds, and renew the cache. A timeout takes the
/// place of WEFT_PROBE_TIMEOUT. A process probes each plugin once, so call it before all else.
WEFT_API void probe_afresh(std::optional<double> timeout_seconds = {});

/// Where several drivers see one physical device, the most preferred Device for it. No value for
/// that one itself, nor where the drivers do not say.
WEFT_API std::optional<Device> same_device_as(Device device);

/// The optional compiler of a device that can also run a kernel's own machine code.
struct CompilerStatus {
  bool available = false;
  std::string text;  ///< What it is, or else why it cannot be used.
};

/// Opens that compiler. No value for a device of another kind.
WEFT_API std::optional<CompilerStatus> compiler_status(Device device);

/// What can choose the default device, in the order of precedence.
enum class DeviceOrigin {
  scope,         ///< This thread's DeviceScope.
  environment,   ///< WEFT_BACKEND.
  project_file,  ///< weft.toml in the working directory.
  preference,    ///< The user's stored preference.
  probing
};

/// Which of those chose it. Throws where default_device does.
WEFT_API DeviceOrigin default_device_origin();

/// The file that holds the user's preference; empty where the user has no home.
WEFT_API std::string preference_file();

/// Stores an id such as "cuda" or "cuda:1" there for the programs that start later, without
/// checking that the device exists. An empty one removes the preference.
WEFT_API void store_preferred_device(std::string_view id);

}  // namespace weft
