#pragma once

// Untyped device memory, on which Array and View are built.

#include <cstdint>
#include <memory>

#include "weft/api.hpp"
#include "weft/runtime/stream.hpp"

namespace weft::detail {

struct Allocation;

/// A position in an allocation, which it does not keep alive. An array that was never given memory
/// has no allocation.
struct Address {
  Allocation* allocation = nullptr;
  std::int64_t offset = 0;  ///< In bytes.
};

/// The offset of an array that was moved from, which has no allocation.
inline constexpr std::int64_t moved_from_offset = -1;

/// Uninitialised. An empty allocation still knows its device.
WEFT_API std::shared_ptr<Allocation> allocate(Place place, std::int64_t count,
                                              std::int64_t element_bytes);
WEFT_API std::shared_ptr<Allocation> borrow_allocation(Device device, void* native,
                                                       std::int64_t count,
                                                       std::int64_t element_bytes,
                                                       std::shared_ptr<const void> owner);

/// The default device where there is no allocation.
WEFT_API Device device_of(const Allocation* allocation);

/// From then on the memory counts as changing unannounced.
WEFT_API void* expose_native_handle(Allocation* allocation);

WEFT_API void write_bytes(Place place, Address to, const void* from, std::int64_t bytes);
WEFT_API void read_bytes(Place place, void* to, Address from, std::int64_t bytes);
WEFT_API void fill_bytes(Place place, Address to, std::uint8_t byte, std::int64_t bytes);
/// Also between devices; a place must then be one of `to`'s device.
WEFT_API void copy_bytes(Place place, Address to, Address from, std::int64_t bytes);

/// Throws Error(invalid_argument), naming both sizes, unless they agree.
WEFT_API void require_same_size(const char* call, std::int64_t from, std::int64_t to);

}  // namespace weft::detail
