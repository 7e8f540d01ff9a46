#include <fmt/format.h>

#include <memory>

#include "command.hpp"
#include "output.hpp"
#include "weft/error.hpp"
#include "weft/runtime/backends.hpp"

namespace weft::cli {
namespace {

struct UseArguments {
  std::string backend;
  bool unset = false;
};

// Asks the library what it would now choose, so that the order of precedence is written once.
void warn_if_overridden() {
  try {
    if (default_device_origin() == DeviceOrigin::preference) return;
    complain(fmt::format("the preference is overridden here: the default is {}, {}",
                         default_device().id(), default_device_reason()));
  } catch (const Error& error) {
    complain(std::string("the preference is overridden here: ") + error.what());
  }
}

Exit run_use(const UseArguments& arguments) {
  if (arguments.unset != arguments.backend.empty()) {
    throw Error(ErrorCode::invalid_argument,
                "give either BACKEND or --unset (see 'weft use --help')");
  }
  const std::string file = printable(preference_file());
  if (arguments.unset) {
    store_preferred_device("");
    print("No preference is stored in " + file + '\n');
    return Exit::done;
  }
  const Device chosen = device(arguments.backend);
  store_preferred_device(arguments.backend);
  print(fmt::format("Preferring {} ({}), stored in {}\n", printable(chosen.id()),
                    printable(chosen.name()), file));
  warn_if_overridden();
  return Exit::done;
}

}  // namespace

Command use_command() {
  const auto arguments = std::make_shared<UseArguments>();
  return {.name = "use",
          .summary = "Store the device that your programs use by default",
          .options = {{"BACKEND", "", "A backend or a device, such as cuda or cuda:1",
                       &arguments->backend},
                      {"--unset", "", "Remove the preference", &arguments->unset}},
          .examples =
              "  weft use opencl\n"
              "  weft use cuda:1\n"
              "  weft use --unset",
          .run = [arguments] { return run_use(*arguments); }};
}

}  // namespace weft::cli
