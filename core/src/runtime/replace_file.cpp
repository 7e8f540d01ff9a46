#include "runtime/replace_file.hpp"

#include <fmt/format.h>

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <linux/limits.h>
#include <sys/xattr.h>
#endif

#include <array>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <random>
#include <utility>

#include "backend/text.hpp"
#include "weft/error.hpp"

namespace weft::detail {
namespace {

namespace fs = std::filesystem;

/// Such as /proc/7 for /proc/7/fd/1, or /dev where /dev/fd is no link. Empty for an ordinary path.
fs::path descriptor_owner(const fs::path& path) {
  std::error_code error;
  const fs::path folder = fs::canonical(fs::absolute(path, error).parent_path(), error);
  const bool lists_descriptors =
      folder == "/dev/fd" || (folder.filename() == "fd" && folder.string().starts_with("/proc/"));
  return lists_descriptors ? folder.parent_path() : fs::path();
}

#ifdef _WIN32

bool flush_to_disk(std::FILE* file) { return _commit(_fileno(file)) == 0; }
int shared_descriptor(const fs::path& /*path*/) { return -1; }
std::FILE* open_duplicate(int /*descriptor*/) { return nullptr; }
void take_on_access(std::FILE* /*file*/, const std::string& /*old*/) {}
int reserve_room(const std::string& /*path*/, std::uintmax_t /*bytes*/) { return 0; }

#else

bool flush_to_disk(std::FILE* file) { return fsync(fileno(file)) == 0; }

/// The descriptor of this process whose position a write to `path` must share, or -1.
int shared_descriptor(const fs::path& path) {
  struct stat named{};
  // A pipe or a device has no position, and opened anew it blocks even where its descriptor does
  // not. A socket cannot be opened anew.
  if (stat(path.c_str(), &named) != 0 || !(S_ISREG(named.st_mode) || S_ISSOCK(named.st_mode))) {
    return -1;
  }
  const fs::path end = follow_links(path);
  const int numbered =
      descriptor_owner(end).empty() ? -1 : parse_number<int>(end.filename().string()).value_or(-1);
  for (const int descriptor : {numbered, STDOUT_FILENO, STDERR_FILENO}) {
    struct stat held{};
    if (fstat(descriptor, &held) == 0 && held.st_dev == named.st_dev &&
        held.st_ino == named.st_ino) {
      return descriptor;
    }
  }
  return -1;
}

std::FILE* open_duplicate(int descriptor) {
  const int duplicate = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (duplicate < 0) return nullptr;
  std::FILE* file = fdopen(duplicate, "wb");
  if (file == nullptr) {
    close(duplicate);
    errno = EBADF;  // It is open for reading only.
  }
  return file;
}

/// False where `old` has an access list that `file` did not get.
bool copy_access_list([[maybe_unused]] int file, [[maybe_unused]] const std::string& old) {
#ifdef __linux__
  constexpr const char* name = "system.posix_acl_access";
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t bytes = getxattr(old.c_str(), name, list.data(), list.size());
  if (bytes > 0) return fsetxattr(file, name, list.data(), bytes, 0) == 0;
  fremovexattr(file, name);  // The folder may have given it one.
#endif
  return true;
}

/// Lets the users of `old` use `file`, as far as this process may.
void take_on_access(std::FILE* file, const std::string& old) {
  struct stat status{};
  if (stat(old.c_str(), &status) != 0) return;
  const int descriptor = fileno(file);
  // Only root can give a file away, but each member of a group can give it to that group.
  for (const uid_t owner : {status.st_uid, geteuid()}) {
    if (fchown(descriptor, owner, status.st_gid) == 0) break;
  }
  // With a list, the group's bits are the most that anyone on it may do, not the group's rights.
  const mode_t withheld = copy_access_list(descriptor, old) ? 0 : S_IRWXG;
  fchmod(descriptor, status.st_mode & ~withheld);
}

/// Returns an error number where the file cannot grow to `bytes`, and then leaves it as it was.
int reserve_room([[maybe_unused]] const std::string& path, [[maybe_unused]] std::uintmax_t bytes) {
#ifdef __linux__
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return errno;
  const bool has_room =
      fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes)) == 0 ||
      (errno != ENOSPC && errno != EDQUOT);
  close(descriptor);
  if (!has_room) return ENOSPC;
#endif
  return 0;
}

#endif

}  // namespace

fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;  // As in Linux.
  std::error_code error;
  for (int depth = 0;
       depth < most_links && fs::is_symlink(path, error) && descriptor_owner(path).empty();
       ++depth) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

bool names_stream(const fs::path& path) {
  std::error_code error;
  return fs::is_other(path, error) || !descriptor_owner(follow_links(path)).empty();
}

FileReplacement::FileReplacement(std::string path) : path_(std::move(path)) {
  const int descriptor = shared_descriptor(path_);
  if (descriptor < 0 && !names_stream(path_)) {
    open_neighbour();
    return;
  }
  // What the program has printed so far comes first.
  std::cout.flush();
  std::clog.flush();
  std::fflush(stdout);
  std::fflush(stderr);
  std::error_code error;
  const char* mode = fs::is_regular_file(path_, error) ? "ab" : "wb";
  file_ = descriptor >= 0 ? open_duplicate(descriptor) : std::fopen(path_.c_str(), mode);
  if (file_ == nullptr) fail(errno);
}

void FileReplacement::open_neighbour() {
  std::error_code error;
  const fs::file_status old = fs::status(path_, error);
  if (fs::exists(old)) {
    // A rename would replace a file that its owner has write-protected.
    std::FILE* writable = std::fopen(path_.c_str(), "ab");
    if (writable == nullptr) fail(errno);
    std::fclose(writable);
  }
  const fs::path target = follow_links(path_);
  target_ = target.string();
  std::random_device entropy;
  const std::string name = fmt::format(".weft-{}{}.tmp", entropy(), entropy());
  temporary_ = (target.parent_path() / name).string();
  file_ = std::fopen(temporary_.c_str(), "wbx");
  if (file_ == nullptr) fail(errno);
  if (fs::exists(old)) take_on_access(file_, target_);
}

FileReplacement::~FileReplacement() {
  if (file_ != nullptr) std::fclose(file_);
  if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void FileReplacement::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail(errno);
}

void FileReplacement::commit() {
  if (std::fflush(file_) != 0 || (!temporary_.empty() && !flush_to_disk(file_))) fail(errno);
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail(errno);
  if (temporary_.empty()) return;
  std::error_code error;
  fs::rename(temporary_, target_, error);
  // A file that is mounted by itself, as into a container, cannot be renamed over.
  if (error == std::errc::device_or_resource_busy) return copy_into_target();
  if (error) fail(error.default_error_condition().value());
  temporary_.clear();
}

void FileReplacement::copy_into_target() {
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(temporary_, error);
  if (error) fail(error.default_error_condition().value());
  if (const int cause = reserve_room(target_, bytes); cause != 0) fail(cause);
  std::ifstream from(temporary_, std::ios::binary);
  if (!from) fail(errno);
  // Truncating it would give the reserved room back.
  file_ = std::fopen(target_.c_str(), "r+b");
  if (file_ == nullptr) fail(errno);

  // Until the copy is on the disk, the neighbour is the only whole file.
  const std::string whole = std::exchange(temporary_, {});
  const std::string cure = " (it may be damaged: the whole new file is " + whole + ')';
  std::array<char, BUFSIZ> block{};
  while (from.read(block.data(), block.size()).gcount() > 0) {
    const auto count = static_cast<std::size_t>(from.gcount());
    if (std::fwrite(block.data(), 1, count, file_) != count) fail(errno, cure);
  }
  if (from.bad() || std::fflush(file_) != 0) fail(errno, cure);
  fs::resize_file(target_, bytes, error);
  if (error) fail(error.default_error_condition().value(), cure);
  if (!flush_to_disk(file_)) fail(errno, cure);
  temporary_ = whole;
}

void FileReplacement::fail(int cause, const std::string& cure) const {
  throw Error(ErrorCode::system_failed,
              path_ + ": cannot write: " + std::generic_category().message(cause) + cure);
}

}  // namespace weft::detail
