#include "runtime/kernel_cache.hpp"

#include <unordered_map>

#include "runtime/counters.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/exit.hpp"
#include "runtime/log.hpp"
#include "runtime/signal_guard.hpp"

namespace weft::detail {
namespace {

// With a lock of its own, so that different kernels compile at the same time.
struct CacheSlot {
  WorkMutex mutex;
  backend::BuiltKernel built;
};

CacheSlot& memory_slot(const std::string& key) {
  const ForkDelay delay;
  static auto* const mutex = new std::mutex;
  static auto* const slots = new std::unordered_map<std::string, CacheSlot>;
  const std::lock_guard lock(*mutex);
  return (*slots)[key];
}

// Empty where the kernel cannot be kept on disk.
std::string disk_key(DeviceState& device, const KernelSource& source, const std::string& key) {
  // What a source includes could change without changing the key.
  if (source.language != WEFT_LANGUAGE_IR && source.code.find("include") != std::string::npos) {
    return {};
  }
  const std::optional<std::string> identity = device.context().compiler_identity();
  return identity ? device.backend_name + '\0' + *identity + '\0' + key : "";
}

// The disk is an optimisation: where the plugin fails at it, the kernel is compiled as if new.
template <class Work>
void try_with_disk(const KernelSource& source, Work work) {
  try {
    work();
  } catch (const Error& error) {
    log(WEFT_LOG_WARNING, source.label + ": the kernel cache was not used: " + error.what());
  }
}

backend::BuiltKernel load_or_build(DeviceState& device, const KernelSource& source,
                                   const std::string& key) {
  backend::Context& context = device.context();
  const SignalGuard guard(device.info);
  backend::BuiltKernel built;
  std::string on_disk;
  try_with_disk(source, [&] {
    on_disk = disk_key(device, source, key);
    if (on_disk.empty()) return;
    if (const auto binary = read_cache_entry(on_disk)) {
      built = context.load_kernel(source.to_abi(), *binary);
    }
  });
  if (built.kernel != nullptr) {
    count(&Counters::kernels_loaded);
    log(WEFT_LOG_DEBUG, source.label + ": loaded from the cache for " + device.id);
    return built;
  }

  if (before_compiling()) before_compiling()(device);
  built = context.build_kernel(source.to_abi());
  count(&Counters::kernels_compiled);
  log(WEFT_LOG_INFO,
      source.label + (source.is_ahead ? ": compiled ahead for " : ": compiled for ") + device.id);
  if (on_disk.empty()) return built;
  try_with_disk(source, [&] {
    if (const auto binary = context.save_kernel(built.kernel)) write_cache_entry(on_disk, *binary);
  });
  return built;
}

}  // namespace

std::function<void(const DeviceState&)>& before_compiling() {
  thread_local std::function<void(const DeviceState&)> call;
  return call;
}

weft_source KernelSource::to_abi() const {
  return {.size = sizeof(weft_source),
          .language = language.c_str(),
          .code = code.c_str(),
          .code_bytes = code.size(),
          .entry = entry.c_str(),
          .label = label.c_str()};
}

backend::BuiltKernel cached_kernel(DeviceState& device, const KernelSource& source) {
  const std::string key = source.language + '\0' + source.entry + '\0' + source.code;
  CacheSlot& slot = memory_slot(device.id + '\0' + key);
  slot.mutex.recover([&] { slot.built = {}; });
  const std::lock_guard lock(slot.mutex);
  if (slot.built.kernel == nullptr) {
    slot.built = load_or_build(device, source, key);
    renew_exit_handler();
  }
  return slot.built;
}

}  // namespace weft::detail
