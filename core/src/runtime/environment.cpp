#include "runtime/environment.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include <sstream>

#include "weft/version.hpp"

namespace weft {

const char* version() noexcept { return WEFT_VERSION; }

namespace detail {
namespace {

// The XDG specification has relative paths ignored.
std::filesystem::path user_folder(const char* xdg, [[maybe_unused]] const char* in_home,
                                  [[maybe_unused]] const char* on_windows) {
  if (const std::filesystem::path given = setting(xdg); given.is_absolute()) return given / "weft";
#ifdef _WIN32
  const std::filesystem::path base = setting(on_windows);
  return base.empty() ? base : base / "weft";
#else
  const std::filesystem::path home = setting("HOME");
  return home.empty() ? home : home / in_home / "weft";
#endif
}

std::filesystem::path library_file() {
  static const char inside_this_library = 0;
#ifdef _WIN32
  HMODULE module = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      reinterpret_cast<LPCWSTR>(&inside_this_library), &module);
  std::wstring name(32768, L'\0');
  name.resize(GetModuleFileNameW(module, name.data(), static_cast<DWORD>(name.size())));
  return name;
#else
  Dl_info library{};
  return dladdr(&inside_this_library, &library) != 0 ? library.dli_fname : "";
#endif
}

// The loader's path may be relative, so it is resolved before the program can change directory.
[[maybe_unused]] const std::filesystem::path& resolved_at_load = library_folder();

}  // namespace

std::string normalised(std::string_view word) {
  constexpr std::string_view space = " \t\r\n";
  const std::size_t first = word.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return lower_case(word.substr(first, word.find_last_not_of(space) + 1 - first));
}

std::vector<std::string> split_path(const std::string& list) {
#ifdef _WIN32
  constexpr char separator = ';';
#else
  constexpr char separator = ':';
#endif
  std::vector<std::string> entries;
  std::istringstream text(list);
  for (std::string entry; std::getline(text, entry, separator);) {
    if (!entry.empty()) entries.push_back(entry);
  }
  return entries;
}

std::filesystem::path config_folder() {
  return user_folder("XDG_CONFIG_HOME", ".config", "APPDATA");
}

std::filesystem::path cache_folder() {
  const std::string given = setting("WEFT_CACHE_DIR");
  return given.empty() ? user_folder("XDG_CACHE_HOME", ".cache", "LOCALAPPDATA")
                       : std::filesystem::path(given);
}

const std::filesystem::path& library_folder() {
  static const auto* const folder = [] {
    std::error_code ignored;
    return new std::filesystem::path(
        std::filesystem::canonical(library_file(), ignored).parent_path());
  }();
  return *folder;
}

}  // namespace detail
}  // namespace weft
