#include "allocator.hpp"

#include <set>

#include "common/borrowing.hpp"

namespace weft::level_zero {
namespace {

constexpr std::uint64_t block_alignment = 256;

}  // namespace

void* pointer_to(weft_address address) {
  const auto* buffer = reinterpret_cast<const Buffer*>(address.buffer);
  return buffer != nullptr && address.offset < buffer->bytes ? buffer->start + address.offset
                                                             : nullptr;
}

std::unique_ptr<Buffer> Allocator::allocate(const std::shared_ptr<Stream>& stream,
                                            std::uint64_t bytes) {
  drain_distrusted();
  auto buffer = std::make_unique<Buffer>(Buffer{.bytes = block_bytes(bytes), .is_owned = true});
  buffer->start = reinterpret_cast<std::byte*>(BlockPool::allocate(stream, bytes));
  return buffer;
}

void Allocator::free(const std::shared_ptr<Stream>& stream, std::unique_ptr<Buffer> buffer) {
  if (buffer->is_owned) BlockPool::free(stream, reinterpret_cast<std::uint64_t>(buffer->start));
}

void Allocator::make(Block& block, const std::string& action) {
  const ze_relaxed_allocation_limits_exp_desc_t any_size{
      ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, nullptr,
      ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
  const ze_device_mem_alloc_desc_t description{
      ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
      block.bytes >= device_.properties.maxMemAllocSize ? &any_size : nullptr};
  void* start = nullptr;
  const ze_result_t result = api().zeMemAllocDevice(context_, &description, block.bytes,
                                                    block_alignment, device_.handle, &start);
  check(result == ZE_RESULT_ERROR_UNSUPPORTED_SIZE ? ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY : result,
        action);
  Memory fresh(start, {context_});
  // Otherwise the lack of memory would show only in some later launch.
  check(api().zeContextMakeMemoryResident(context_, device_.handle, start, block.bytes), action);
  block.memory = std::move(fresh);
  block.address = reinterpret_cast<std::uint64_t>(start);
}

void Allocator::retire(Block& block) noexcept { block.stream->expect_foreign_work(); }

bool Allocator::is_usable(const Block& block, const std::shared_ptr<Stream>& stream) const {
  const std::scoped_lock lock(distrust_mutex_);
  return block.stream == stream && distrusted_.empty();
}

void Allocator::release(const Blocks& blocks) {
  drain_distrusted();
  std::set<Stream*> drained;
  for (const auto& [bytes, block] : blocks) {
    if (drained.insert(block.stream.get()).second) block.stream->drain();
  }
}

void Allocator::distrust(const std::shared_ptr<Stream>& stream) {
  const std::scoped_lock lock(distrust_mutex_);
  distrusted_[stream] = ++failed_waits_;
}

void Allocator::drain_distrusted() {
  std::unique_lock lock(distrust_mutex_);
  const auto streams = distrusted_;
  const std::uint64_t known_failures = failed_waits_;
  lock.unlock();
  for (const auto& [stream, failure] : streams) stream->drain();
  lock.lock();
  std::erase_if(distrusted_, [&](const auto& entry) { return entry.second <= known_failures; });
  lock.unlock();  // Before `streams` goes, since the end of a stream waits.
}

std::unique_ptr<Buffer> Allocator::borrow(void* pointer, std::uint64_t bytes) const {
  ze_memory_allocation_properties_t properties{ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
  ze_device_handle_t owner = nullptr;
  check(api().zeMemGetAllocProperties(context_, pointer, &properties, &owner), "look up a pointer");
  if (properties.type == ZE_MEMORY_TYPE_UNKNOWN) {
    gpu::refuse_pointer(
        "it is not memory that this device's driver allocated (allocate it in the context that "
        "native_handle() gives, or copy host data with weft::to_device)");
  }
  if (properties.type == ZE_MEMORY_TYPE_DEVICE && owner != device_.handle) {
    gpu::refuse_pointer("it is memory of another device (allocate it on this one)");
  }
  void* base = nullptr;
  std::size_t size = 0;
  check(api().zeMemGetAddressRange(context_, pointer, &base, &size), "look up a pointer");
  auto* const start = static_cast<std::byte*>(pointer);
  gpu::require_room(static_cast<std::byte*>(base) + size - start, bytes);
  return std::make_unique<Buffer>(Buffer{start, bytes, size});
}

}  // namespace weft::level_zero
