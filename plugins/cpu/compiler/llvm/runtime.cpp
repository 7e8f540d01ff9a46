#include "compiler/llvm/runtime.hpp"

#include <llvm/ExecutionEngine/RTDyldMemoryManager.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Memory.h>

#include <cstdio>

#include "ir/printed_text.hpp"
#include "weft/error.hpp"
#include "weft/sdk/compile.hpp"

namespace weft::cpu::spmd {
namespace {

using llvm::sys::Memory;

std::string* print_part(std::string* line, const char* text, std::uint64_t bits,
                        std::uint32_t type) noexcept {
  if (line == nullptr) line = new std::string;  // NOLINT(bugprone-unhandled-exception-at-new)
  (*line += text) += detail::printed_text(bits, static_cast<ir::Type>(type));
  return line;
}

void print_line(std::string* line, const char* text) noexcept {
  const std::unique_ptr<std::string> owned(line);
  std::puts(line != nullptr ? (*line += text).c_str() : text);
}

llvm::sys::OwningMemoryBlock map_pages(std::size_t bytes) {
  std::error_code error;
  const llvm::sys::MemoryBlock block =
      Memory::allocateMappedMemory(bytes, nullptr, Memory::MF_READ | Memory::MF_WRITE, error);
  if (error)
    throw Error(ErrorCode::out_of_memory, "no memory for compiled code: " + error.message());
  return llvm::sys::OwningMemoryBlock(block);
}

void make_executable(const llvm::sys::OwningMemoryBlock& pages) {
  if (const std::error_code error =
          Memory::protectMappedMemory(pages.getMemoryBlock(), Memory::MF_READ | Memory::MF_EXEC)) {
    throw Error(ErrorCode::unavailable, "the system forbids executable memory: " + error.message());
  }
}

// A kernel has no data that it changes. Its sections lie in one mapping, within reach of each
// other's 32-bit offsets.
class Sections final : public llvm::RTDyldMemoryManager {
 public:
  // The linker adds a stub and an address for each relocation at most, and those take more room in
  // the file.
  Sections(const Loader& loader, std::size_t object_bytes)
      : loader_(loader), pages_(map_pages(2 * object_bytes + 4096)) {}

  std::uint8_t* allocateCodeSection(std::uintptr_t size, unsigned alignment, unsigned /*id*/,
                                    llvm::StringRef /*name*/) override {
    void* section = std::align(std::max(alignment, 64U), size, next_, room_);
    if (section == nullptr) return nullptr;
    next_ = static_cast<std::uint8_t*>(section) + size;
    room_ -= size;
    return static_cast<std::uint8_t*>(section);
  }
  std::uint8_t* allocateDataSection(std::uintptr_t size, unsigned alignment, unsigned id,
                                    llvm::StringRef name, bool /*is_read_only*/) override {
    return allocateCodeSection(size, alignment, id, name);
  }
  bool finalizeMemory(std::string* /*error*/) override { return false; }
  std::uint64_t getSymbolAddress(const std::string& name) override {
    return reinterpret_cast<std::uintptr_t>(loader_.find(name));
  }

  void keep_for_running() {
    make_executable(pages_);
    // NOLINTNEXTLINE(bugprone-unused-return-value): the pages stay until the process ends.
    std::construct_at(&pages_);
  }

 private:
  const Loader& loader_;
  llvm::sys::OwningMemoryBlock pages_;
  void* next_ = pages_.base();
  std::size_t room_ = pages_.allocatedSize();
};

backend::SharedLibrary open_sleef() try {
  return backend::SharedLibrary("libsleef.so.3");
} catch (const Error& error) {
  throw Error(ErrorCode::unavailable,
              std::string("the compiler needs SLEEF (install libsleef3): ") + error.what());
}

[[noreturn]] void refuse_object(const std::string& cause) {
  throw Error(ErrorCode::compile_failed, "compiled code cannot be loaded: " + cause);
}

}  // namespace

Loader::Loader() : sleef_(open_sleef()), c_library_("libm.so.6") { make_executable(map_pages(1)); }

void* Loader::find(const std::string& symbol) const {
  if (symbol == print_part_name) return reinterpret_cast<void*>(&print_part);
  if (symbol == print_name) return reinterpret_cast<void*>(&print_line);
  return (symbol.starts_with("Sleef_") ? sleef_ : c_library_).find(symbol.c_str());
}

CompiledEntry Loader::load(std::string_view object) const {
  auto file = llvm::object::ObjectFile::createObjectFile({object, "kernel"});
  if (!file) refuse_object(llvm::toString(file.takeError()));
  // The linker would end the process for a symbol that it cannot find.
  for (const llvm::object::SymbolRef& symbol : (*file)->symbols()) {
    const std::uint32_t flags = llvm::expectedToOptional(symbol.getFlags()).value_or(0);
    const std::string name = llvm::expectedToOptional(symbol.getName()).value_or("").str();
    if ((flags & llvm::object::SymbolRef::SF_Undefined) != 0 && find(name) == nullptr) {
      refuse_object("it needs " + name + ", which was not found");
    }
  }
  Sections sections(*this, object.size());
  llvm::RuntimeDyld linker(sections, sections);
  linker.loadObject(**file);
  if (!linker.hasError()) linker.resolveRelocations();
  if (linker.hasError()) refuse_object(linker.getErrorString().str());
  void* entry = linker.getSymbolLocalAddress(sdk::entry_name);
  if (entry == nullptr) refuse_object("it has no entry");
  sections.keep_for_running();
  return reinterpret_cast<CompiledEntry>(entry);
}

}  // namespace weft::cpu::spmd
