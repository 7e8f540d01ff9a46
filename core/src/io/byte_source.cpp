#include "weft/io/byte_source.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "io/entry_source.hpp"

namespace weft {
namespace {

// zlib passes a file that is not gzip through unchanged.
class GzipFile final : public ByteSource {
 public:
  explicit GzipFile(const std::string& path)
      : path_(path), file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_) fail("cannot open: " + std::generic_category().message(errno));
    gzbuffer(file_.get(), 1U << 16);
  }

  [[nodiscard]] std::string name() const override { return path_; }

  [[nodiscard]] std::int64_t size_bound() const override {
    std::error_code unknown;
    const auto bytes = static_cast<std::int64_t>(std::filesystem::file_size(path_, unknown));
    if (unknown) return ByteSource::size_bound();
    return gzdirect(file_.get()) != 0 ? bytes : bytes * detail::best_deflate_ratio;
  }

  std::size_t read(std::span<char> to) override {
    const auto wanted = static_cast<unsigned>(std::min<std::size_t>(to.size(), 1U << 30));
    const int count = gzread(file_.get(), to.data(), wanted);
    const int cause = errno;
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) fail("cannot read: " + std::generic_category().message(cause));
    if (status == Z_BUF_ERROR) fail("gzip data ends early (download or copy the file again)");
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (count < 0) fail("gzip data is damaged (download or copy the file again)");
    return static_cast<std::size_t>(count);
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(ErrorCode::bad_input, path_ + ": " + cause);
  }

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

}  // namespace

std::unique_ptr<ByteSource> ByteSource::open(const std::string& path) {
  return std::make_unique<GzipFile>(path);
}

}  // namespace weft
