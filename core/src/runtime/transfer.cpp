#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "runtime/allocation.hpp"
#include "runtime/counters.hpp"
#include "runtime/profile.hpp"
#include "runtime/recording.hpp"

namespace weft::detail {
namespace {

Address advanced(Address address, std::int64_t bytes) {
  return {address.allocation, address.offset + bytes};
}

void copy_through_host(StreamState& stream, Address to, Address from, std::int64_t bytes) {
  constexpr std::int64_t block = std::int64_t{32} << 20;
  const auto staging = std::make_unique_for_overwrite<std::byte[]>(std::min(bytes, block));
  for (std::int64_t done = 0; done < bytes; done += block) {
    const std::int64_t part = std::min(block, bytes - done);
    read_bytes({}, staging.get(), advanced(from, done), part);
    write_bytes(Place(stream), advanced(to, done), staging.get(), part);
  }
}

void copy_between_devices(Place place, Address to, Address from, std::int64_t bytes) {
  StreamState& stream = use_together(place, {to.allocation});
  Allocation& source = *from.allocation;
  source.users.synchronize_except(nullptr);
  if (source.host != nullptr) {
    return write_bytes(Place(stream), to, source.host + from.offset, bytes);
  }
  if (&source.device.plugin == &stream.device.plugin) {
    Profiled profiled(stream, "copy between devices", bytes);
    if (stream.context.copy_peer(stream.handle, to_abi(to), source.device.context(), to_abi(from),
                                 bytes)) {
      to.allocation->mark_written();
      // The source's own streams know nothing of this one, so it must not be left in use.
      return stream.synchronize();
    }
    profiled.discard();
  }
  copy_through_host(stream, to, from, bytes);
}

}  // namespace

void write_bytes(Place place, Address to, const void* from, std::int64_t bytes) {
  if (bytes == 0) return;
  StreamState& stream = use_together(place, {to.allocation});
  const Profiled profiled(stream, "copy to device", bytes);
  to.allocation->mark_written();
  stream.context.write(stream.handle, to_abi(to), from, bytes);
  count(&Counters::bytes_to_device, bytes);
}

void read_bytes(Place place, void* to, Address from, std::int64_t bytes) {
  if (bytes == 0) return;
  StreamChoice choice(place);
  choice.include(from.allocation);
  StreamState& stream = choice.stream();
  from.allocation->users.synchronize_except(&stream);
  const Profiled profiled(stream, "copy to host", bytes);
  stream.context.read(stream.handle, to, to_abi(from), bytes);
  count(&Counters::bytes_to_host, bytes);
}

void fill_bytes(Place place, Address to, std::uint8_t byte, std::int64_t bytes) {
  if (bytes == 0) return;
  StreamState& stream = use_together(place, {to.allocation});
  const Profiled profiled(stream, "fill", bytes);
  to.allocation->mark_written();
  Recording::call(stream,
                  [=, &stream] { stream.context.fill(stream.handle, to_abi(to), byte, bytes); });
}

void copy_bytes(Place place, Address to, Address from, std::int64_t bytes) {
  if (bytes == 0) return;
  if (bytes == from.allocation->bytes && bytes == to.allocation->bytes) {
    to.allocation->note_of_source = from.allocation->note;
    to.allocation->writes_before_copy = to.allocation->known_writes();
  }
  if (&to.allocation->device != &from.allocation->device) {
    return copy_between_devices(place, to, from, bytes);
  }
  if (overlap(to, bytes, from, bytes)) {
    throw Error(ErrorCode::invalid_argument,
                "copy: the source and the destination overlap (clone the source first)");
  }
  StreamState& stream = use_together(place, {to.allocation, from.allocation});
  const Profiled profiled(stream, "copy on device", bytes);
  to.allocation->mark_written();
  Recording::call(stream, [=, &stream] {
    stream.context.copy(stream.handle, to_abi(to), to_abi(from), bytes);
  });
}

void require_same_size(const char* call, std::int64_t from, std::int64_t to) {
  if (from == to) return;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("{}: the sizes {} and {} must be equal", call, from, to));
}

}  // namespace weft::detail
