#pragma once

#include <map>
#include <mutex>
#include <string>

#include "common/block_pool.hpp"
#include "stream.hpp"

namespace weft::level_zero {

/// What a weft_buffer is.
struct Buffer {
  std::byte* start;
  std::uint64_t bytes;
  std::uint64_t allocation_bytes = bytes;  ///< The user's memory may be part of something larger.
  bool is_owned = false;                   ///< Otherwise it is the user's.
};

/// Null where no byte is there, since a driver looks each pointer up among its allocations.
void* pointer_to(weft_address address);

/// Device memory in stream order. Level Zero frees at once, so a freed block is kept: later work
/// on the same stream may have it, and the driver gets it back once that stream has been drained.
class Allocator final : private gpu::BlockPool<std::shared_ptr<Stream>, Memory> {
 public:
  Allocator(ze_context_handle_t context, const Device& device)
      : BlockPool(device.info.memory_bytes, device.info.max_allocation_bytes),
        context_(context),
        device_(device) {}

  std::unique_ptr<Buffer> allocate(const std::shared_ptr<Stream>& stream, std::uint64_t bytes);
  /// Calls the driver only when too much is kept.
  void free(const std::shared_ptr<Stream>& stream, std::unique_ptr<Buffer> buffer);

  /// After a failed wait core goes on to free what the stream may still use, on any stream. So
  /// no block is used again until this stream has been drained.
  void distrust(const std::shared_ptr<Stream>& stream);

  using BlockPool::try_to_trim;

  /// Throws unless kernels of this device can use these bytes of someone else's allocation.
  [[nodiscard]] std::unique_ptr<Buffer> borrow(void* pointer, std::uint64_t bytes) const;

 private:
  void make(Block& block, const std::string& action) override;
  void retire(Block& block) noexcept override;
  [[nodiscard]] bool is_usable(const Block& block,
                               const std::shared_ptr<Stream>& stream) const override;
  void release(const Blocks& blocks) override;
  void drain_distrusted();

  ze_context_handle_t context_;
  const Device& device_;
  /// Never held while waiting. It may be taken under the pool's own lock.
  mutable std::mutex distrust_mutex_;
  /// Each with the number of its latest failed wait.
  std::map<std::shared_ptr<Stream>, std::uint64_t> distrusted_;
  std::uint64_t failed_waits_ = 0;
};

}  // namespace weft::level_zero
