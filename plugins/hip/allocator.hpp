#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "common/block_pool.hpp"
#include "device.hpp"

namespace weft::hip {

/// What tells when the last owner of a block is done with it.
struct LastUse {
  hipEvent_t event = nullptr;
  std::uint64_t serial = 0;  ///< Of the free.
  bool is_settled = false;
  /// An event costs a fence for the whole system, so it waits until another stream asks.
  mutable bool is_recorded = false;
};

/// hipFree waits for the whole device, and HIP's own pools lose or refuse memory in several
/// releases up to 7.2, so this pool is made of hipMalloc and events.
///
/// All but the constructor and the destructor need the device to be current.
class Allocator final : public gpu::BlockPool<hipStream_t, LastUse> {
 public:
  explicit Allocator(const Device& device)
      : BlockPool(device.info.memory_bytes, device.info.memory_bytes),
        device_(device),
        driver_(device.driver) {}
  ~Allocator() override;

  /// Stands for the frees so far.
  [[nodiscard]] std::uint64_t mark() const { return serial_; }
  /// Says that the stream's work before a mark is done. Those blocks' events are not asked again.
  void settle(hipStream_t stream, std::uint64_t mark);

  /// Throws unless kernels of this device can use these bytes of someone else's allocation.
  void require_usable(std::uint64_t address, std::uint64_t bytes) const;

 private:
  void make(Block& block, const std::string& action) override;
  void retire(Block& block) noexcept override;
  [[nodiscard]] bool is_usable(const Block& block, const hipStream_t& stream) const override;
  void release(const Blocks& blocks) override;
  void destroy(const Block& block) const noexcept;

  const Device& device_;
  const Driver& driver_;
  std::atomic<std::uint64_t> serial_ = 0;
};

}  // namespace weft::hip
