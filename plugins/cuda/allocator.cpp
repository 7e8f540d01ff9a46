#include "allocator.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <string>

#include "common/borrowing.hpp"
#include "common/pool_limit.hpp"
#include "weft/sdk/export.hpp"

namespace weft::cuda {
namespace {

CUmemLocation location_of(const Device& device) {
  CUmemLocation location{};
  location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  location.id = device.ordinal;
  return location;
}

}  // namespace

Allocator::Allocator(const Device& device)
    : device_(device), driver_(device.driver), pool_(nullptr, driver_.cuMemPoolDestroy) {
  const Current current(device);
  driver_.check(driver_.cuDeviceTotalMem(&capacity_, device.handle), "describe the device");
  if (driver_.attribute(device.handle, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) == 0) return;

  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = location_of(device);
  CUmemoryPool pool = nullptr;
  driver_.check(driver_.cuMemPoolCreate(&pool, &properties), "create a memory pool");
  pool_.reset(pool);

  // By default a pool gives its free memory back at every synchronisation. The threshold counts
  // live arrays too, so any other would do the same to a large problem. `free` trims the pool
  // instead.
  cuuint64_t keep = std::numeric_limits<cuuint64_t>::max();
  driver_.check(driver_.cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep),
                "set up the memory pool");
}

CUdeviceptr Allocator::allocate(CUstream stream, std::uint64_t bytes, bool may_use_pool) {
  const bool uses_pool = pool_ && may_use_pool;
  CUdeviceptr pointer = 0;
  CUresult result = CUDA_ERROR_OUT_OF_MEMORY;
  if (bytes <= capacity_) {
    result = allocate_or_trim([&] {
      return uses_pool ? driver_.cuMemAllocFromPoolAsync(&pointer, bytes, pool_.get(), stream)
                       : driver_.cuMemAlloc(&pointer, bytes);
    });
  }
  if (result != CUDA_SUCCESS) {
    driver_.fail(result, "allocate " + std::to_string(bytes) + " of the device's " +
                             std::to_string(capacity_) + " bytes");
  }
  if (uses_pool) count_allocation(pointer, bytes);
  return pointer;
}

void Allocator::count_allocation(CUdeviceptr pointer, std::uint64_t bytes) {
  const std::lock_guard lock(sizes_mutex_);
  sizes_[pointer] = bytes;
  kept_bytes_ -= std::min(kept_bytes_, bytes);
}

bool Allocator::count_free(CUdeviceptr pointer) noexcept {
  const std::lock_guard lock(sizes_mutex_);
  if (const auto array = sizes_.extract(pointer)) kept_bytes_ += array.mapped();
  if (kept_bytes_ <= gpu::most_kept_bytes(capacity_)) return false;
  kept_bytes_ = 0;
  return true;
}

bool Allocator::is_in_pool(CUdeviceptr pointer) noexcept {
  const std::lock_guard lock(sizes_mutex_);
  return sizes_.contains(pointer);
}

CUresult Allocator::allocate_or_trim(const std::function<CUresult()>& attempt) {
  CUresult result = attempt();
  if (result != CUDA_ERROR_OUT_OF_MEMORY || !pool_) return result;

  // Frees may still be queued on other streams, and what the pool keeps may be in pieces.
  driver_.check(driver_.cuCtxSynchronize(), "wait for memory to be freed");
  driver_.cuMemPoolTrimTo(pool_.get(), 0);
  result = attempt();
  // The pool would keep whatever it gathered before it failed.
  if (result != CUDA_SUCCESS) driver_.cuMemPoolTrimTo(pool_.get(), 0);
  return result;
}

void Allocator::free(CUstream stream, CUdeviceptr pointer) noexcept {
  if (is_in_pool(pointer)) {
    const bool keeps_too_much = count_free(pointer);  // Before another thread can get the address.
    driver_.cuMemFreeAsync(pointer, stream);
    if (!keeps_too_much) return;
    driver_.cuStreamSynchronize(stream);  // The pool releases only what the host knows to be free.
    driver_.cuMemPoolTrimTo(pool_.get(), 0);
  } else {
    driver_.cuStreamSynchronize(stream);  // cuMemFree does not promise to wait.
    driver_.cuMemFree(pointer);
  }
}

void Allocator::share_with(const Device& peer) {
  const std::lock_guard lock(peers_mutex_);
  if (!pool_ || peer.ordinal == device_.ordinal || !peers_.insert(peer.ordinal).second) return;
  int linked = 0;
  driver_.check(driver_.cuDeviceCanAccessPeer(&linked, peer.handle, device_.handle),
                "look for a link between the devices");
  if (linked == 0) return;
  const CUmemAccessDesc access{location_of(peer), CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  const CUresult result = driver_.cuMemPoolSetAccess(pool_.get(), &access, 1);
  if (result != CUDA_SUCCESS) {
    sdk::log(WEFT_LOG_INFO, "cuda: peer copies go through the host: " + driver_.describe(result));
  }
}

void Allocator::require_usable(CUdeviceptr pointer, std::uint64_t bytes) const {
  unsigned type = 0;  // It stays 0 for memory that CUDA does not know.
  unsigned managed = 0;
  int ordinal = 0;
  CUcontext context = nullptr;
  CUdeviceptr start = 0;
  std::size_t size = 0;
  CUpointer_attribute which[] = {
      CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   CU_POINTER_ATTRIBUTE_CONTEXT,
      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  void* values[] = {&type, &managed, &ordinal, static_cast<void*>(&context), &start, &size};
  driver_.check(driver_.cuPointerGetAttributes(std::size(which), which, values, pointer),
                "look up the pointer");

  if (managed == 0) {
    gpu::require_own_memory(type == CU_MEMORYTYPE_DEVICE, "cuda", ordinal, device_.ordinal);
    // Memory from a pool or a mapping belongs to no context.
    if (context != nullptr && context != device_.context) {
      gpu::refuse_pointer("it is memory of another context (allocate it in the primary context)");
    }
  }
  if (size != 0) gpu::require_room(start + size - pointer, bytes);
}

}  // namespace weft::cuda
