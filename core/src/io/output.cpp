#include "weft/io/output.hpp"

#include <filesystem>

#include "runtime/replace_file.hpp"

namespace weft {

void replace_file(const std::string& path, std::string_view bytes) {
  detail::FileReplacement file(path);
  file.write(bytes);
  file.commit();
}

void check_writable(const std::string& path) {
  std::error_code ignored;
  // To open and close a pipe would tell its reader that the file has ended.
  if (std::filesystem::is_fifo(path, ignored)) return;
  const detail::FileReplacement abandoned(path);
}

OutputTarget output_target(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::path end = detail::follow_links(std::filesystem::absolute(path, ignored));
  return {std::filesystem::weakly_canonical(end, ignored).string(), detail::names_stream(path)};
}

}  // namespace weft
