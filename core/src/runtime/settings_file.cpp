#include "runtime/settings_file.hpp"

#include <toml++/toml.h>
#include <sstream>

#include "runtime/environment.hpp"
#include "runtime/replace_file.hpp"
#include "weft/error.hpp"
#include "weft/runtime/backends.hpp"

namespace weft {
namespace detail {
namespace {

[[noreturn]] void refuse_settings(const std::filesystem::path& file,
                                  const toml::source_region& where, std::string_view cause) {
  const std::string line = where.begin.line > 0 ? ':' + std::to_string(where.begin.line) : "";
  throw Error(
      ErrorCode::bad_input,
      file.string() + line + ": " + std::string(cause) +
          " (the file should hold a line such as backend = \"cuda\": correct or delete it)");
}

toml::table read_settings(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored)) return {};
  try {
    return toml::parse_file(file.string());
  } catch (const toml::parse_error& error) {
    refuse_settings(file, error.source(), error.description());
  }
}

}  // namespace

std::string backend_in(const std::filesystem::path& file) {
  const toml::table settings = read_settings(file);
  if (const toml::node* backend = settings.get("backend")) {
    if (!backend->is_string()) refuse_settings(file, backend->source(), "backend is not a string");
    return backend->as_string()->get();
  }
  // Beside a choice, other keys may be those of a later release. Alone, one is likely a misspelling
  // that would otherwise send the work to another device in silence.
  if (settings.empty()) return {};
  const toml::key& key = settings.cbegin()->first;
  refuse_settings(file, key.source(), "unknown key '" + std::string(key.str()) + '\'');
}

}  // namespace detail

std::string preference_file() {
  const std::filesystem::path folder = detail::config_folder();
  return folder.empty() ? "" : (folder / "weft.toml").string();
}

void store_preferred_device(std::string_view id) {
  using namespace detail;
  const std::filesystem::path file = preference_file();
  if (file.empty()) {
    throw Error(ErrorCode::system_failed,
                "there is no folder for the preference (set HOME or XDG_CONFIG_HOME)");
  }
  toml::table settings = read_settings(file);
  if (id.empty() && !settings.contains("backend")) {
    backend_in(file);  // Throws where programs would still refuse the file.
    return;
  }
  if (id.empty() && settings.size() == 1) {
    std::error_code error;
    if (std::filesystem::remove(file, error)) return;
    throw Error(ErrorCode::system_failed, file.string() + ": cannot remove: " + error.message());
  }
  settings.insert_or_assign("backend", normalised(id));
  std::ostringstream text;
  text << settings << '\n';
  std::error_code reported_below;
  std::filesystem::create_directories(file.parent_path(), reported_below);
  FileReplacement replacement(file.string());
  replacement.write(text.str());
  replacement.commit();
}

}  // namespace weft
