// An entry is a file named by its key's hash. It holds a header line, the key and the binary:
//
//   weft-kernel 1 KEY_BYTES BINARY_BYTES CRC32_OF_BINARY
//
// Since the whole key is compared, two keys with one hash only displace each other.

#include "runtime/disk_cache.hpp"

#include <fmt/format.h>

#include <zlib.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <sstream>
#include <vector>

#include "runtime/environment.hpp"
#include "runtime/log.hpp"
#include "runtime/replace_file.hpp"

namespace weft::detail {
namespace {

std::filesystem::path entry_file(std::string_view key) {
  const std::filesystem::path folder = cache_folder();
  if (folder.empty()) return {};
  return folder / (std::to_string(std::hash<std::string_view>()(key)) + ".kernel");
}

std::string entry_header(std::string_view key, std::string_view binary) {
  const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(binary.data()), binary.size());
  return fmt::format("weft-kernel 1 {} {} {}\n", key.size(), binary.size(), checksum);
}

constexpr std::uintmax_t max_cache_bytes = std::uintmax_t{1} << 30;

// WEFT_CACHE_DIR may name a folder that holds other things too.
bool is_entry_file(const std::filesystem::path& path) {
  return path.extension() == ".kernel" &&
         path.stem().string().find_first_not_of("0123456789") == std::string::npos;
}

// Throws where another process does the same, which then finishes the job.
void remove_oldest_entries(const std::filesystem::path& folder) {
  std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> entries;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (is_entry_file(file)) entries.emplace_back(file.last_write_time(), file);
  }
  std::ranges::sort(entries, std::greater());
  std::uintmax_t bytes = 0;
  for (const auto& [time, path] : entries) {
    bytes += std::filesystem::file_size(path);
    if (bytes > max_cache_bytes) std::filesystem::remove(path);
  }
}

}  // namespace

std::optional<std::string> read_cache_entry(std::string_view key) {
  const std::filesystem::path path = entry_file(key);
  const std::ifstream file(path, std::ios::binary);
  if (!file) return {};
  std::ostringstream stream;
  stream << file.rdbuf();
  const std::string_view content = stream.view();

  const std::string_view header = content.substr(0, content.find('\n') + 1);
  const std::string_view body = content.substr(header.size());
  if (body.starts_with(key) && header == entry_header(key, body.substr(key.size()))) {
    return std::string(body.substr(key.size()));
  }
  log(WEFT_LOG_WARNING, path.string() + ": ignoring a damaged cache entry");
  return {};
}

void write_cache_entry(std::string_view key, std::string_view binary) {
  const std::filesystem::path path = entry_file(key);
  if (path.empty()) return;
  try {
    std::error_code reported_below;
    std::filesystem::create_directories(path.parent_path(), reported_below);
    FileReplacement entry(path.string());
    entry.write(entry_header(key, binary));
    entry.write(key);
    entry.write(binary);
    entry.commit();
    static std::atomic_flag is_trimmed;
    if (!is_trimmed.test_and_set()) remove_oldest_entries(path.parent_path());
  } catch (const std::runtime_error& error) {
    log(WEFT_LOG_WARNING, std::string("the kernel cache is not kept: ") + error.what());
  }
}

}  // namespace weft::detail
