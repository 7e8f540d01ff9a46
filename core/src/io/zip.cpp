#include "io/zip.hpp"

#include "io/entry_source.hpp"
#include "weft/runtime/huge_pages.hpp"

#ifdef WEFT_HAVE_MINIZIP

#include <minizip/unzip.h>
#include <minizip/zip.h>

#include <cstdint>

namespace weft::detail {
namespace {

/// A file for minizip.
struct MemoryFile {
  static MemoryFile& of(void* self) { return *static_cast<MemoryFile*>(self); }

  zlib_filefunc64_def functions() {
    return {[](void* self, const void*, int) { return self; },
            [](void* self, void*, void* to, uLong size) noexcept -> uLong {
              auto& [bytes, at] = of(self);
              const std::size_t count = bytes.copy(static_cast<char*>(to), size, at);
              at += count;
              return count;
            },
            [](void* self, void*, const void* from, uLong size) noexcept -> uLong {
              auto& [bytes, at] = of(self);
              try {
                bytes.replace(at, size, static_cast<const char*>(from), size);
              } catch (const std::exception&) {
                return 0;
              }
              at += size;
              return size;
            },
            [](void* self, void*) -> ZPOS64_T { return of(self).position; },
            [](void* self, void*, ZPOS64_T offset, int origin) -> long {
              auto& [bytes, at] = of(self);
              offset += origin == ZLIB_FILEFUNC_SEEK_CUR   ? at
                        : origin == ZLIB_FILEFUNC_SEEK_END ? bytes.size()
                                                           : 0;
              if (offset > bytes.size()) return -1;
              at = offset;
              return 0;
            },
            [](void*, void*) { return 0; },
            [](void*, void*) { return 0; },
            this};
  }

  std::string content{};
  std::size_t position = 0;
};

class ZipMember final : public ByteSource {
 public:
  ZipMember(std::string name, unzFile archive, std::size_t archive_bytes)
      : name_(std::move(name)),
        archive_(archive),
        most_bytes_(archive_bytes * best_deflate_ratio) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] std::int64_t size_bound() const override {
    unz_file_info64 info{};
    require(unzGetCurrentFileInfo64(archive_, &info, nullptr, 0, nullptr, 0, nullptr, 0) == UNZ_OK);
    return static_cast<std::int64_t>(std::min<ZPOS64_T>(info.uncompressed_size, most_bytes_));
  }
  std::size_t read(std::span<char> to) override {
    const int count = unzReadCurrentFile(archive_, to.data(), static_cast<unsigned>(to.size()));
    require(count >= 0);
    return static_cast<std::size_t>(count);
  }

  void require(bool holds) const {
    if (!holds) refuse_file(name_, "the zip archive is damaged (download or copy the file again)");
  }

 private:
  std::string name_;
  unzFile archive_;
  std::size_t most_bytes_;
};

}  // namespace

ZipMembers unzip(const std::string& name, std::string archive) {
  constexpr std::size_t most_members = 16;  // Several times what a sparse matrix has.
  MemoryFile file{std::move(archive)};
  zlib_filefunc64_def functions = file.functions();
  const std::unique_ptr<void, int (*)(unzFile)> opened(unzOpen2_64("", &functions), unzClose);
  ZipMember member(name, opened.get(), file.content.size());
  member.require(opened != nullptr);
  ZipMembers members;
  std::size_t count = 0;
  for (int status = unzGoToFirstFile(opened.get()); status != UNZ_END_OF_LIST_OF_FILE;
       status = unzGoToNextFile(opened.get())) {
    char member_name[256]{};
    member.require(status == UNZ_OK &&
                   unzGetCurrentFileInfo64(opened.get(), nullptr, member_name,
                                           sizeof(member_name) - 1, nullptr, 0, nullptr,
                                           0) == UNZ_OK &&
                   unzOpenCurrentFile(opened.get()) == UNZ_OK);
    if (++count > most_members) refuse_file(name, "the archive holds more than one matrix");
    members[member_name] = read_to_end(member);
    member.require(unzCloseCurrentFile(opened.get()) == UNZ_OK);  // Which checks the CRC.
  }
  return members;
}

// In memory, only the lack of that can make it fail.
std::string zip(const std::string& /*name*/, const ZipMembers& members) {
  constexpr std::size_t piece = 1 << 30;
  constexpr int stored = 0;  // Deflating takes fifteen times as long, and gains little on values.
  MemoryFile file;
  std::size_t total = 4096;
  for (const auto& [member, bytes] : members) total += bytes.size();
  reserve_large(file.content, total);
  zlib_filefunc64_def functions = file.functions();
  zipFile archive = zipOpen2_64("", APPEND_STATUS_CREATE, nullptr, &functions);
  bool is_sound = archive != nullptr;
  zip_fileinfo dated{};
  dated.tmz_date.tm_mday = 1;
  for (const auto& [member, bytes] : members) {
    is_sound =
        is_sound && zipOpenNewFileInZip64(archive, member.c_str(), &dated, nullptr, 0, nullptr, 0,
                                          nullptr, stored, 0, bytes.size() > INT32_MAX) == ZIP_OK;
    for (std::size_t at = 0; is_sound && at < bytes.size(); at += piece) {
      const auto count = static_cast<unsigned>(std::min(piece, bytes.size() - at));
      is_sound = zipWriteInFileInZip(archive, &bytes[at], count) == ZIP_OK;
    }
    is_sound = is_sound && zipCloseFileInZip(archive) == ZIP_OK;
  }
  if (zipClose(archive, nullptr) != ZIP_OK || !is_sound) throw std::bad_alloc();
  return std::move(file.content);
}

}  // namespace weft::detail

#else

namespace weft::detail {
namespace {

[[noreturn]] void refuse_zip(const std::string& name) {
  throw Error(ErrorCode::unsupported,
              name + ": .npz files need a Weft that was built with minizip");
}

}  // namespace

ZipMembers unzip(const std::string& name, std::string /*archive*/) { refuse_zip(name); }
std::string zip(const std::string& name, const ZipMembers& /*members*/) { refuse_zip(name); }

}  // namespace weft::detail

#endif
