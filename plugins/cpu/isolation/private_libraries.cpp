#include "isolation/private_libraries.hpp"

#include <utility>

#include "machine.hpp"
#include "weft/error.hpp"

// Before 2.34 the threads library was apart, and a second copy of it upset the first.
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34)
#include <dlfcn.h>
#include <gnu/lib-names.h>

namespace weft::cpu {
namespace {

void* open_in_namespace(Lmid_t space, const char* file) {
  void* const library = dlmopen(space, file, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) throw Error(ErrorCode::unavailable, dlerror());
  return library;
}

// Not `malloc` itself: a leak checker in its place could not see the libraries' pointers.
void lend_heap(weft_shim_table& shim) {
  const PrivateLibrary libc(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD));
  shim.allocate = libc.require<void*(std::size_t)>("__libc_malloc");
  shim.allocate_zeros = libc.require<void*(std::size_t, std::size_t)>("__libc_calloc");
  shim.allocate_aligned = libc.require<void*(std::size_t, std::size_t)>("__libc_memalign");
  shim.reallocate = libc.require<void*(void*, std::size_t)>("__libc_realloc");
  shim.release = libc.require<void(void*)>("__libc_free");
}

}  // namespace

// The C library comes before the others, so that they find their environment as they start.
PrivateLibraries::PrivateLibraries(std::vector<std::string> environment)
    : environment_(std::move(environment)) {
  const std::string shim_file = file_beside_plugins("libweft-shim.so");
  const bool has_shim = !shim_file.empty();
  void* const handle = open_in_namespace(LM_ID_NEWLM, has_shim ? shim_file.c_str() : LIBC_SO);
  if (dlinfo(handle, RTLD_DI_LMID, &space_) != 0) throw Error(ErrorCode::unavailable, dlerror());
  const PrivateLibrary first(handle);
  if (has_shim) {
    shim_ = first.require<weft_shim_table>("weft_shim");
    lend_heap(*shim_);
  }
  for (std::string& setting : environment_) entries_.push_back(setting.data());
  entries_.push_back(nullptr);
  environ_ = first.require<char**>("environ");
  *environ_ = entries_.data();
}

PrivateLibrary PrivateLibraries::load(const std::string& file) const {
  return PrivateLibrary(open_in_namespace(space_, file.c_str()));
}

void* PrivateLibrary::address_of(const std::string& name) const {
  void* const address = dlsym(handle_, name.c_str());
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

PrivateLibrary PrivateLibraries::load(const std::string& /*file*/) const {
  return PrivateLibrary();
}

void* PrivateLibrary::address_of(const std::string& /*name*/) const { return handle_; }

}  // namespace weft::cpu

#endif

weft::cpu::PrivateLibraries::~PrivateLibraries() { *environ_ = nullptr; }
