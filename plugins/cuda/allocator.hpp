#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>

#include "device.hpp"

namespace weft::cuda {

/// Device memory in stream order, from a pool that keeps some of what is freed. It is the plugin's
/// own, so the settings of the program's default pool stay as they are. A device without pools
/// gets plain allocations.
///
/// All but the constructor need the device's context to be current.
class Allocator {
 public:
  explicit Allocator(const Device& device);

  /// Memory for another process to map must not use the pool: CUDA's IPC, which MPI uses between
  /// the ranks of a node, refuses it.
  CUdeviceptr allocate(CUstream stream, std::uint64_t bytes, bool may_use_pool = true);
  void free(CUstream stream, CUdeviceptr pointer) noexcept;

  /// Lets copies to another card go over the link between the two, where they have one.
  void share_with(const Device& peer);

  /// Throws unless kernels of this device can use these bytes of someone else's allocation.
  void require_usable(CUdeviceptr pointer, std::uint64_t bytes) const;

 private:
  CUresult allocate_or_trim(const std::function<CUresult()>& attempt);
  bool is_in_pool(CUdeviceptr pointer) noexcept;
  void count_allocation(CUdeviceptr pointer, std::uint64_t bytes);
  /// Says whether the pool now keeps too much, and then counts it as trimmed.
  bool count_free(CUdeviceptr pointer) noexcept;

  const Device& device_;
  const Driver& driver_;
  std::size_t capacity_ = 0;
  std::unique_ptr<CUmemPoolHandle_st, decltype(Driver::cuMemPoolDestroy)> pool_;
  std::mutex sizes_mutex_;
  std::unordered_map<CUdeviceptr, std::uint64_t> sizes_;  ///< Of the live arrays in the pool.
  std::uint64_t kept_bytes_ = 0;
  std::mutex peers_mutex_;
  std::set<int> peers_;
};

}  // namespace weft::cuda
