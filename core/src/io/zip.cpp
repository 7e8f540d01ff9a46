#include "io/zip.hpp"

#include "io/entry_source.hpp"
#include "io/numbers.hpp"
#include "weft/runtime/huge_pages.hpp"

#ifdef WEFT_HAVE_MINIZIP

#include <minizip/unzip.h>
#include <minizip/zip.h>

#include <cstdint>

namespace weft::detail {
namespace {

constexpr int stored = 0;                 // The method that does not compress.
constexpr std::int64_t entry_bytes = 12;  // A double and its 32-bit column.

/// A file for minizip, to be read from `given` or written to `content`.
struct MemoryFile {
  static MemoryFile& of(void* self) { return *static_cast<MemoryFile*>(self); }

  zlib_filefunc64_def functions() {
    return {[](void* self, const void*, int) { return self; },
            [](void* self, void*, void* to, uLong size) noexcept -> uLong {
              auto& [source, target, at] = of(self);
              const std::size_t count = source.copy(static_cast<char*>(to), size, at);
              at += count;
              return count;
            },
            [](void* self, void*, const void* from, uLong size) noexcept -> uLong {
              auto& [source, target, at] = of(self);
              try {
                target.replace(at, size, static_cast<const char*>(from), size);
              } catch (const std::exception&) {
                return 0;
              }
              at += size;
              return size;
            },
            [](void* self, void*) -> ZPOS64_T { return of(self).position; },
            [](void* self, void*, ZPOS64_T offset, int origin) -> long {
              auto& [source, target, at] = of(self);
              const std::size_t size = source.size() + target.size();
              offset += origin == ZLIB_FILEFUNC_SEEK_CUR   ? at
                        : origin == ZLIB_FILEFUNC_SEEK_END ? size
                                                           : 0;
              if (offset > size) return -1;
              at = offset;
              return 0;
            },
            [](void*, void*) { return 0; },
            [](void*, void*) { return 0; },
            this};
  }

  std::string_view given{};
  std::string content{};
  std::size_t position = 0;
};

/// One position in an archive. As a source it gives the member that is open.
class ZipReader final : public ByteSource {
 public:
  ZipReader(std::string name, SharedBytes archive)
      : name_(std::move(name)), archive_(std::move(archive)) {
    require(zip_ != nullptr);
  }

  /// Where each member is listed, by its name.
  std::map<std::string, unz64_file_pos> directory() {
    constexpr std::size_t most_members = 16;  // Several times what a sparse matrix has.
    std::map<std::string, unz64_file_pos> places;
    std::size_t count = 0;
    for (int status = unzGoToFirstFile(zip_.get()); status != UNZ_END_OF_LIST_OF_FILE;
         status = unzGoToNextFile(zip_.get())) {
      char member[256]{};
      require(status == UNZ_OK &&
              unzGetCurrentFileInfo64(zip_.get(), nullptr, member, sizeof(member) - 1, nullptr, 0,
                                      nullptr, 0) == UNZ_OK &&
              unzGetFilePos64(zip_.get(), &places[member]) == UNZ_OK);
      if (++count > most_members) refuse_file(name_, "the archive holds more than one matrix");
    }
    return places;
  }

  SharedBytes member_at(const unz64_file_pos& place) {
    require(unzGoToFilePos64(zip_.get(), &place) == UNZ_OK &&
            unzGetCurrentFileInfo64(zip_.get(), &member_, nullptr, 0, nullptr, 0, nullptr, 0) ==
                UNZ_OK &&
            unzOpenCurrentFile(zip_.get()) == UNZ_OK);
    if (member_.compression_method != stored) {
      SharedBytes bytes(read_to_end(*this));
      require(unzCloseCurrentFile(zip_.get()) == UNZ_OK);  // Which checks the CRC.
      return bytes;
    }
    SharedBytes bytes =
        archive_.part(unzGetCurrentFileZStreamPos64(zip_.get()), member_.uncompressed_size);
    require(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.view().data()), bytes.view().size()) ==
            member_.crc);
    return bytes;
  }

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] std::int64_t size_bound() const override {
    return static_cast<std::int64_t>(
        std::min<ZPOS64_T>(member_.uncompressed_size, archive_.view().size() * best_deflate_ratio));
  }
  std::size_t read(std::span<char> to) override {
    const int count = unzReadCurrentFile(zip_.get(), to.data(), static_cast<unsigned>(to.size()));
    require(count >= 0);
    return static_cast<std::size_t>(count);
  }

 private:
  void require(bool holds) const {
    if (!holds) refuse_file(name_, "the zip archive is damaged (download or copy the file again)");
  }

  std::string name_;
  SharedBytes archive_;
  MemoryFile file_{.given = archive_.view()};
  zlib_filefunc64_def functions_ = file_.functions();
  std::unique_ptr<void, int (*)(unzFile)> zip_{unzOpen2_64("", &functions_), unzClose};
  unz_file_info64 member_{};
};

}  // namespace

ZipMembers unzip(const std::string& name, const SharedBytes& archive) {
  const std::launch policy = launch_policy(text_threads(std::ssize(archive.view()) / entry_bytes));
  std::map<std::string, std::future<SharedBytes>> pending;
  for (const auto& listed : ZipReader(name, archive).directory()) {
    pending[listed.first] = std::async(
        policy, [&, place = listed.second] { return ZipReader(name, archive).member_at(place); });
  }
  ZipMembers members;
  for (auto& [member, bytes] : pending) members[member] = bytes.get();
  return members;
}

// Deflating would take fifteen times as long, and gain little on values. In memory, only the lack
// of that can make it fail.
std::string zip(const std::string& /*name*/, const ZipPieces& members) {
  constexpr std::size_t step = 1 << 30;
  MemoryFile file;
  std::size_t total = 4096;
  for (const auto& [member, pieces] : members) {
    for (const std::string_view piece : pieces) total += piece.size();
  }
  reserve_large(file.content, total);
  zlib_filefunc64_def functions = file.functions();
  zipFile archive = zipOpen2_64("", APPEND_STATUS_CREATE, nullptr, &functions);
  bool is_sound = archive != nullptr;
  zip_fileinfo dated{};
  dated.tmz_date.tm_mday = 1;
  for (const auto& [member, pieces] : members) {
    is_sound =
        is_sound && zipOpenNewFileInZip64(archive, member.c_str(), &dated, nullptr, 0, nullptr, 0,
                                          nullptr, stored, 0, total > INT32_MAX) == ZIP_OK;
    for (const std::string_view piece : pieces) {
      for (std::size_t at = 0; is_sound && at < piece.size(); at += step) {
        const auto count = static_cast<unsigned>(std::min(step, piece.size() - at));
        is_sound = zipWriteInFileInZip(archive, &piece[at], count) == ZIP_OK;
      }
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

ZipMembers unzip(const std::string& name, const SharedBytes& /*archive*/) { refuse_zip(name); }
std::string zip(const std::string& name, const ZipPieces& /*members*/) { refuse_zip(name); }

}  // namespace weft::detail

#endif
