// A program gets addresses that the host cannot touch, with the real bytes elsewhere.

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "driver.hpp"

namespace weft::simulated::level_zero {
namespace {

constexpr std::size_t page = 4096;

// Ends at a page that faults. Pages that nothing touches cost no memory.
Bytes map_pages(std::size_t bytes, int access) {
  const std::size_t inner = (bytes + page - 1) / page * page;
  void* const start =
      mmap(nullptr, inner + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw Refusal{ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY};
  mprotect(start, inner, access);
  const Bytes whole(static_cast<std::byte*>(start),
                    [inner](std::byte* pages) { munmap(pages, inner + page); });
  return {whole, whole.get() + (inner - bytes) / 256 * 256};
}

struct Block {
  std::shared_ptr<Context> context;
  Card* card;  ///< Null for host memory.
  std::size_t size;
  Bytes real;
  Bytes shown;
};

using Blocks = std::map<const std::byte*, std::shared_ptr<Block>>;

Blocks& blocks() {
  static auto* const all = new Blocks;
  return *all;
}

// Intel's driver answers questions about a pointer for all its contexts.
std::shared_ptr<Block> block_of_driver(const Context& context, const void* pointer) {
  const auto* const byte = static_cast<const std::byte*>(pointer);
  const auto after = blocks().upper_bound(byte);
  if (after == blocks().begin()) return nullptr;
  const auto& [start, block] = *std::prev(after);
  return byte < start + block->size && block->context->driver == context.driver ? block : nullptr;
}

std::shared_ptr<Block> block_at(const Context& context, const void* pointer) {
  const auto block = block_of_driver(context, pointer);
  return block && block->context.get() == &context ? block : nullptr;
}

const char* kind_of(const Card* card) { return card != nullptr ? "allocation" : "host allocation"; }

void* add_block(ze_context_handle_t context, Card* card, std::size_t bytes) {
  const Bytes real = map_pages(bytes, PROT_READ | PROT_WRITE);
  std::memset(real.get(), 0xff, std::min<std::size_t>(bytes, 32 << 20));
  const Bytes shown = card != nullptr ? map_pages(bytes, PROT_NONE) : real;
  blocks()[shown.get()] =
      std::make_shared<Block>(Block{context_of(context), card, bytes, real, shown});
  count_object(kind_of(card), 1);
  return shown.get();
}

void allocate_on_device(ze_context_handle_t context, const ze_device_mem_alloc_desc_t* description,
                        std::size_t bytes, std::size_t /*alignment*/, ze_device_handle_t device,
                        void** pointer) {
  Card& card = card_of(device);
  require(context_of(context)->card == &card, "the context is of another device");
  require(description->stype == ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, "wrong stype");
  const auto* const relaxed =
      static_cast<const ze_relaxed_allocation_limits_exp_desc_t*>(description->pNext);
  if (relaxed != nullptr) {
    require(relaxes_limits(card), "this driver has no relaxed allocation limits");
    require_tag(relaxed, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
  }
  require(
      bytes < card.max_allocation_bytes ||
          (relaxed != nullptr && relaxed->flags == ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE),
      "an allocation is not below maxMemAllocSize", ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  card.require_room();
  if (bytes > card.memory_bytes - card.used_bytes) {
    throw Refusal{ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY};
  }
  *pointer = add_block(context, &card, bytes);
  card.used_bytes += bytes;
}

void allocate_on_host(ze_context_handle_t context, const ze_host_mem_alloc_desc_t* description,
                      std::size_t bytes, std::size_t /*alignment*/, void** pointer) {
  require_tag(description, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  if (strikes(Fault::out_of_memory)) throw Refusal{ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY};
  *pointer = add_block(context, nullptr, bytes);
}

void free_block(ze_context_handle_t context, void* pointer) {
  const auto found = blocks().find(static_cast<std::byte*>(pointer));
  require(found != blocks().end() && found->second->context == context_of(context),
          "what is freed is no allocation of this context");
  require(found->second.use_count() == 1, "memory is freed while queued work uses it",
          ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
  Card* const card = found->second->card;
  if (card != nullptr) card->used_bytes -= found->second->size;
  count_object(kind_of(card), -1);
  blocks().erase(found);
}

void describe_pointer(ze_context_handle_t context, const void* pointer,
                      ze_memory_allocation_properties_t* properties, ze_device_handle_t* device) {
  require_tag(properties, ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
  const auto block = block_of_driver(*context_of(context), pointer);
  properties->type = !block                   ? ZE_MEMORY_TYPE_UNKNOWN
                     : block->card != nullptr ? ZE_MEMORY_TYPE_DEVICE
                                              : ZE_MEMORY_TYPE_HOST;
  if (block && device != nullptr) *device = reinterpret_cast<ze_device_handle_t>(block->card);
}

void find_range(ze_context_handle_t context, const void* pointer, void** base, std::size_t* size) {
  const auto block = block_of_driver(*context_of(context), pointer);
  require(block != nullptr, "the pointer is into no allocation of this context");
  if (base != nullptr) *base = block->shown.get();
  if (size != nullptr) *size = block->size;
}

}  // namespace

std::size_t allocation_bytes(const Context& context, const void* pointer) {
  const auto block = block_at(context, pointer);
  return block ? block->size : 0;
}

std::size_t bytes_after(const Context& context, const void* pointer) {
  const auto block = block_at(context, pointer);
  return block ? block->shown.get() + block->size - static_cast<const std::byte*>(pointer) : 0;
}

Bytes resolve(const Context& context, const Card& card, const void* pointer, std::size_t bytes) {
  const auto block = block_at(context, pointer);
  require(block != nullptr, "work uses memory that is no allocation of its context");
  require(block->card == nullptr || block->card == &card, "work uses another device's memory");
  const std::size_t offset = static_cast<const std::byte*>(pointer) - block->shown.get();
  require(bytes <= block->size - offset, "work runs past the end of an allocation");
  return {block, block->real.get() + offset};
}

extern "C" ze_result_t zeGetMemProcAddrTable(ze_api_version_t, ze_mem_dditable_t* pDdiTable) {
  pDdiTable->pfnAllocDevice = entry<allocate_on_device>;
  pDdiTable->pfnAllocHost = entry<allocate_on_host>;
  pDdiTable->pfnFree = entry<free_block>;
  pDdiTable->pfnGetAllocProperties = entry<describe_pointer>;
  pDdiTable->pfnGetAddressRange = entry<find_range>;
  return ZE_RESULT_SUCCESS;
}

}  // namespace weft::simulated::level_zero
