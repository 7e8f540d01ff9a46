#include "dense/private_libraries.hpp"

#include <utility>

#include "weft/error.hpp"

// Before 2.34 the threads library was apart, and a second copy of it upset the first.
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34)
#include <dlfcn.h>
#include <gnu/lib-names.h>

namespace weft::cpu {
namespace {

void* open_in_namespace(Lmid_t space, const char* file) {
  void* const library = dlmopen(space, file, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Error(ErrorCode::unavailable, dlerror());
  return library;
}

}  // namespace

// The C library comes first, so that the others find their environment as they start.
PrivateLibraries::PrivateLibraries(std::vector<std::string> environment)
    : environment_(std::move(environment)), library_(open_in_namespace(LM_ID_NEWLM, LIBC_SO)) {
  for (std::string& setting : environment_) environ_.push_back(setting.data());
  environ_.push_back(nullptr);
  *require<char**>("environ") = environ_.data();
}

void PrivateLibraries::load(const std::string& file) {
  Lmid_t space = 0;
  if (dlinfo(library_, RTLD_DI_LMID, &space) != 0) throw Error(ErrorCode::unavailable, dlerror());
  library_ = open_in_namespace(space, file.c_str());
}

void* PrivateLibraries::address_of(const std::string& name) const {
  void* const address = dlsym(library_, name.c_str());
  if (address == nullptr) throw Error(ErrorCode::unavailable, "the library has no " + name);
  return address;
}

}  // namespace weft::cpu

#else

namespace weft::cpu {

PrivateLibraries::PrivateLibraries(std::vector<std::string> environment)
    : environment_(std::move(environment)) {
  throw Error(ErrorCode::unavailable, "a private copy of a library needs glibc 2.34 or later");
}

void PrivateLibraries::load(const std::string& /*file*/) {}

void* PrivateLibraries::address_of(const std::string& /*name*/) const { return library_; }

}  // namespace weft::cpu

#endif
