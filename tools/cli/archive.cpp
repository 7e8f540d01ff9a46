#include "archive.hpp"

#ifndef WEFT_HAVE_LIBARCHIVE

// The parser then refuses an archive, and says to extract it.
std::unique_ptr<weft::ByteSource> weft::cli::open_file_or_member(const std::string& path,
                                                                 const std::string& /*ending*/) {
  return ByteSource::open(path);
}

#else

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <exception>
#include <filesystem>
#include <optional>
#include <vector>

#include "weft/error.hpp"

namespace weft::cli {
namespace {

// Reads the member at which it stands. The bytes come through zlib, which unlike libarchive
// verifies gzip's checksum.
class TarReader final : public ByteSource {
 public:
  explicit TarReader(const std::string& path)
      : file_(ByteSource::open(path)), archive_(archive_read_new(), archive_read_free) {
    if (!archive_) throw std::bad_alloc();
    archive_read_support_format_tar(archive_.get());
    is_tar_ = archive_read_open(archive_.get(), this, nullptr, supply, nullptr) == ARCHIVE_OK;
  }

  [[nodiscard]] bool is_tar() const { return is_tar_; }

  /// Moves to the next regular file, and gives its name.
  std::optional<std::filesystem::path> next_member() {
    for (archive_entry* entry = nullptr;;) {
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF) return std::nullopt;
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
      const char* name = archive_entry_pathname(entry);
      if (name == nullptr || archive_entry_filetype(entry) != AE_IFREG) continue;
      member_ = name;
      member_bytes_ = archive_entry_size(entry);
      return member_;
    }
  }

  [[nodiscard]] std::string name() const override { return file_->name() + '(' + member_ + ')'; }
  [[nodiscard]] std::int64_t size_bound() const override { return member_bytes_; }

  std::size_t read(std::span<char> to) override {
    const la_ssize_t count = archive_read_data(archive_.get(), to.data(), to.size());
    if (count < 0) fail();
    // The checksum is at the very end.
    while (count == 0 && file_->read(block_) > 0) continue;
    return static_cast<std::size_t>(count);
  }

 private:
  static la_ssize_t supply(archive* /*archive*/, void* self, const void** block) noexcept {
    auto& reader = *static_cast<TarReader*>(self);
    try {
      *block = reader.block_.data();
      return static_cast<la_ssize_t>(reader.file_->read(reader.block_));
    } catch (...) {
      reader.failure_ = std::current_exception();
      return -1;
    }
  }

  [[noreturn]] void fail() const {
    if (failure_) std::rethrow_exception(failure_);
    const char* cause = archive_error_string(archive_.get());
    throw Error(ErrorCode::bad_input,
                fmt::format("{}: the tar archive is damaged: {}", file_->name(),
                            cause != nullptr ? cause : "cause unknown"));
  }

  std::unique_ptr<ByteSource> file_;
  std::vector<char> block_ = std::vector<char>(1 << 16);
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool is_tar_ = false;
  std::string member_;
  std::int64_t member_bytes_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> open_file_or_member(const std::string& path,
                                                const std::string& ending) {
  // Looking into a pipe would use up its first bytes.
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return ByteSource::open(path);
  auto tar = std::make_unique<TarReader>(path);
  if (!tar->is_tar()) return ByteSource::open(path);

  std::string example;
  while (const auto member = tar->next_member()) {
    if (member->filename() == member->parent_path().filename().string() + ending) return tar;
    if (example.empty() && member->extension() == ".mtx") example = member->string();
  }
  if (example.empty())
    throw Error(ErrorCode::bad_input, path + ": tar archive without a .mtx member");
  throw Error(ErrorCode::bad_input, fmt::format("{}: tar archive without a member NAME/NAME{} "
                                                "(extract the file that you mean; it holds {})",
                                                path, ending, example));
}

}  // namespace weft::cli

#endif
