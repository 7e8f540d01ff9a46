#include "allocator.hpp"

#include "common/borrowing.hpp"

namespace weft::hip {
namespace {

hipMemoryType type_of(const hipPointerAttribute_t& memory) {
#if HIP_VERSION_MAJOR == 5
  return memory.memoryType;
#else
  return memory.type;
#endif
}

}  // namespace

Allocator::~Allocator() {
  const Current current(device_, std::nothrow);
  if (current.may_release()) try_to_trim();
}

void Allocator::settle(hipStream_t stream, std::uint64_t mark) {
  for_kept_blocks([&](Block& block) {
    if (block.stream == stream && block.memory.serial <= mark) block.memory.is_settled = true;
  });
}

void Allocator::make(Block& block, const std::string& action) {
  hipEvent_t& event = block.memory.event;
  const hipError_t created = driver_.hipEventCreateWithFlags(&event, hipEventDisableTiming);
  if (created != hipSuccess) driver_.fail(created, action);
  void* start = nullptr;
  const hipError_t allocated = driver_.hipMalloc(&start, block.bytes);
  if (allocated != hipSuccess) {
    driver_.forgive(driver_.hipEventDestroy(event));
    driver_.fail(allocated, action);
  }
  block.address = reinterpret_cast<std::uint64_t>(start);
}

void Allocator::retire(Block& block) noexcept {
  block.memory.serial = ++serial_;
  block.memory.is_settled = false;
  block.memory.is_recorded = false;
}

// Never makes a stream wait for another, which may itself be waiting for this one.
bool Allocator::is_usable(const Block& block, const hipStream_t& stream) const {
  if (block.stream == stream || block.memory.is_settled) return true;
  if (!block.memory.is_recorded) {
    driver_.check(driver_.hipEventRecord(block.memory.event, block.stream), "reuse memory");
    block.memory.is_recorded = true;
  }
  const hipError_t result = driver_.hipEventQuery(block.memory.event);
  if (result != hipErrorNotReady) driver_.check(result, "reuse memory");
  return result == hipSuccess;
}

void Allocator::release(const Blocks& blocks) {
  for (const auto& [bytes, block] : blocks) destroy(block);
}

void Allocator::destroy(const Block& block) const noexcept {
  driver_.forgive(driver_.hipFree(pointer_at(block.address)));
  driver_.forgive(driver_.hipEventDestroy(block.memory.event));
}

void Allocator::require_usable(std::uint64_t address, std::uint64_t bytes) const {
  hipPointerAttribute_t memory{};
  const hipError_t known = driver_.hipPointerGetAttributes(&memory, pointer_at(address));
  // ROCm 5 refuses plain host memory, and later releases give it a type of its own.
  if (known != hipErrorInvalidValue) driver_.check(known, "look up the pointer");
  driver_.forgive(known);
  if (memory.isManaged == 0) {
    gpu::require_own_memory(known == hipSuccess && type_of(memory) == hipMemoryTypeDevice, "hip",
                            memory.device, device_.ordinal);
  }

  void* start = nullptr;
  std::size_t size = 0;
  const hipError_t ranged = driver_.hipMemGetAddressRange(&start, &size, pointer_at(address));
  driver_.forgive(ranged);
  if (ranged != hipSuccess || start == nullptr) return;  // Not all memory has a known range.
  gpu::require_room(reinterpret_cast<std::uint64_t>(start) + size - address, bytes);
}

}  // namespace weft::hip
