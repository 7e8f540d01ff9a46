#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "common/pool_limit.hpp"
#include "weft/error.hpp"
#include "weft/sdk/export.hpp"

namespace weft::gpu {

/// Device memory in stream order, for a driver that only allocates and frees at once. A freed block
/// is kept for later arrays. The driver gets the kept blocks back when they hold too much, and when
/// it runs out. `Memory` is what a plugin holds for one block.
template <class Stream, class Memory>
class BlockPool {
 public:
  BlockPool(const BlockPool&) = delete;
  BlockPool& operator=(const BlockPool&) = delete;
  virtual ~BlockPool() = default;

  /// The size of the block for an array. Similar sizes share a class, so that their arrays can take
  /// each other's place: there are eight classes to each doubling, 256 bytes to 2 MiB apart.
  [[nodiscard]] std::uint64_t block_bytes(std::uint64_t bytes) const {
    const auto step = std::clamp<std::uint64_t>(std::bit_floor(bytes) / 8, 256, 2 << 20);
    return std::min((bytes + step - 1) / step * step, largest_block_);
  }

  /// Gives the block's address.
  std::uint64_t allocate(const Stream& stream, std::uint64_t bytes) {
    if (bytes > largest_block_) {
      throw Error(ErrorCode::out_of_memory,
                  "cannot " + action_of(bytes) + ": out of memory (make the array smaller)");
    }
    Node node = reuse(stream, block_bytes(bytes));
    if (node.empty()) node = new_block(bytes);
    node.mapped().stream = Stream();
    node.key() = node.mapped().address;
    const std::lock_guard lock(mutex_);
    return live_.insert(std::move(node))->first;
  }

  void free(const Stream& stream, std::uint64_t address) noexcept {
    std::unique_lock lock(mutex_);
    Node node = live_.extract(address);
    lock.unlock();
    Block& block = node.mapped();
    block.stream = stream;
    retire(block);
    node.key() = block.bytes;
    lock.lock();
    idle_bytes_ += block.bytes;
    idle_.insert(std::move(node));
    const bool keeps_too_much = idle_bytes_ > most_kept_bytes(device_bytes_);
    lock.unlock();
    if (keeps_too_much) try_to_trim();
  }

  /// Gives back the kept blocks of one stream, or with null of all. It waits for the work that uses
  /// them. Where that fails, they stay.
  void try_to_trim(const Stream* only = nullptr) noexcept {
    try {
      trim(only);
    } catch (const std::exception& error) {
      sdk::log(WEFT_LOG_INFO, std::string("freed device memory stays in use: ") + error.what());
    }
  }

 protected:
  struct Block {
    std::uint64_t bytes = 0;
    std::uint64_t address = 0;
    Stream stream{};  ///< On which it was freed; empty while an array has it.
    Memory memory{};
  };
  using Blocks = std::multimap<std::uint64_t, Block>;  // Moving a node between two cannot fail.

  BlockPool(std::uint64_t device_bytes, std::uint64_t largest_block)
      : device_bytes_(device_bytes), largest_block_(largest_block) {}

  template <class Visit>
  void for_kept_blocks(Visit visit) {
    const std::lock_guard lock(mutex_);
    for (auto& [bytes, block] : idle_) visit(block);
  }

 private:
  using Node = typename Blocks::node_type;

  /// Gets the memory and the address for a block, or throws an error that says "cannot <action>".
  virtual void make(Block& block, const std::string& action) = 0;
  /// Notes that a block was freed on its stream.
  virtual void retire(Block& block) noexcept = 0;
  /// Whether later work on `stream` may use a kept block. It must not wait.
  [[nodiscard]] virtual bool is_usable(const Block& block, const Stream& stream) const = 0;
  /// Waits for the work that uses the blocks, which are then destroyed unless it throws.
  virtual void release(const Blocks& blocks) = 0;

  [[nodiscard]] std::string action_of(std::uint64_t bytes) const {
    return "allocate " + std::to_string(bytes) + " of the device's " +
           std::to_string(device_bytes_) + " bytes";
  }

  // The stream's own blocks come first, which leaves the others to their streams.
  Node reuse(const Stream& stream, std::uint64_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto [first, last] = idle_.equal_range(bytes);
    for (const bool is_own : {true, false}) {
      const auto found = std::find_if(first, last, [&](const auto& idle) {
        return (idle.second.stream == stream) == is_own && is_usable(idle.second, stream);
      });
      if (found == last) continue;
      idle_bytes_ -= bytes;
      return idle_.extract(found);
    }
    return {};
  }

  Node new_block(std::uint64_t bytes) {
    Blocks fresh;
    Node node = fresh.extract(fresh.emplace(0, Block{.bytes = block_bytes(bytes)}));
    try {
      make(node.mapped(), action_of(bytes));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory) {
        try_to_trim();  // A device that has failed will not reuse its blocks.
        throw;
      }
      trim(nullptr);
      make(node.mapped(), action_of(bytes));
    }
    return node;
  }

  void trim(const Stream* only) {
    const std::lock_guard alone(trimming_);
    Blocks taken;
    std::unique_lock lock(mutex_);
    for (auto next = idle_.begin(); next != idle_.end();) {
      const auto idle = next++;
      if (only != nullptr && idle->second.stream != *only) continue;
      idle_bytes_ -= idle->first;
      taken.insert(idle_.extract(idle));
    }
    lock.unlock();
    try {
      release(taken);
    } catch (...) {
      lock.lock();
      for (const auto& [bytes, block] : taken) idle_bytes_ += bytes;
      idle_.merge(taken);
      throw;
    }
  }

  std::uint64_t device_bytes_;
  std::uint64_t largest_block_;
  /// A thread that has run out of memory waits for what another is giving back.
  std::mutex trimming_;
  std::mutex mutex_;  ///< Of what follows. It is never held while waiting.
  Blocks live_;       ///< By address.
  Blocks idle_;       ///< By size.
  std::uint64_t idle_bytes_ = 0;
};

}  // namespace weft::gpu
