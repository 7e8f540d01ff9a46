// Allocating, writing, reading, copying and filling. None of these checks needs a kernel.

#include <algorithm>
#include <span>

#include "areas.hpp"
#include "weft/backend/abi.h"
#include "weft/parallel/transfer.hpp"
#include "weft/runtime/backends.hpp"

namespace weft::conformance {
namespace {

using Byte = std::uint8_t;
using Bytes = std::vector<Byte>;

constexpr std::int64_t usual_size = 4099;
// Long enough to pass through a staging buffer in several pieces, of which the last is odd.
constexpr std::int64_t large_size = (std::int64_t{21} << 20) + 13;

struct Part {
  std::int64_t begin;
  std::int64_t size;

  [[nodiscard]] View<Byte> of(Array<Byte>& array) const { return array.slice(begin, begin + size); }
  [[nodiscard]] Bytes of(const Bytes& bytes) const {
    return {bytes.begin() + begin, bytes.begin() + begin + size};
  }
  [[nodiscard]] std::string text() const {
    return std::to_string(size) + " bytes at " + std::to_string(begin);
  }
};

// With every alignment up to 16, and at both ends of an array.
std::vector<Part> parts_of(std::int64_t size) {
  if (size == large_size) return {{0, size}, {5, size - 12}, {size / 2, size / 4}};
  return {{0, size}, {0, 1},   {size - 1, 1}, {7, 0},    {1, 2},           {2, 6},
          {3, 1001}, {4, 252}, {8, size - 8}, {16, 512}, {257, size - 300}};
}

void check_sizes(Trial& trial) {
  for (const std::int64_t size : {0, 1, 2, 3, 17, 255, 4097, 65537}) {
    const Bytes bytes = noise<Byte>(size, size);
    const std::string what = std::to_string(size) + " bytes";
    const auto array = to_device(bytes);
    trial.expect_equal(what + " written and read", to_host(array), bytes);
    trial.expect_equal(what + " cloned", to_host(array.clone()), bytes);
    trial.expect_equal(what + " of zeros", to_host(zeros<Byte>(size)), Bytes(size));
  }
}

// `change` alters that part of the array, and returns what the part must then hold.
void expect_only_parts_change(Trial& trial, std::int64_t size,
                              const std::function<Bytes(View<Byte>)>& change) {
  const Bytes before = noise<Byte>(size);
  for (const Part& part : parts_of(size)) {
    auto array = to_device(before);
    Bytes expected = before;
    std::ranges::copy(change(part.of(array)), expected.begin() + part.begin);
    trial.expect_equal(part.text(), to_host(array), expected);
  }
}

template <std::int64_t size>
void check_write(Trial& trial) {
  expect_only_parts_change(trial, size, [](View<Byte> part) {
    Bytes bytes = noise<Byte>(part.size(), 1);
    weft::copy(bytes, part);
    return bytes;
  });
}

template <std::int64_t size>
void check_fill(Trial& trial) {
  expect_only_parts_change(trial, size, [](View<Byte> part) {
    detail::fill_bytes({}, part.weft_address(), 0xA5, part.size());
    return Bytes(part.size(), 0xA5);
  });
}

template <std::int64_t size>
void check_copy(Trial& trial) {
  const Bytes bytes = noise<Byte>(size + 16, 1);
  auto source = to_device(bytes);
  for (const std::int64_t begin : {0, 13}) {
    expect_only_parts_change(trial, size, [&](View<Byte> part) {
      const Part from{begin, part.size()};
      weft::copy(from.of(source), part);
      return from.of(bytes);
    });
  }
  trial.expect_equal("the source", to_host(source), bytes);
}

template <std::int64_t size>
void check_read(Trial& trial) {
  constexpr std::int64_t margin = 3;
  const Bytes bytes = noise<Byte>(size);
  auto array = to_device(bytes);
  for (const Part& part : parts_of(size)) {
    Bytes got(part.size + 2 * margin, 0x5A);
    Bytes expected = got;
    weft::copy(part.of(array), std::span(got).subspan(margin, part.size));
    std::ranges::copy(part.of(bytes), expected.begin() + margin);
    trial.expect_equal(part.text(), got, expected);
  }
}

void check_copy_within(Trial& trial) {
  Bytes expected = noise<Byte>(usual_size);
  auto array = to_device(expected);
  // Upwards, downwards, and between parts that touch.
  for (const auto& [from, to] : {std::pair(3, 2048), std::pair(3001, 16), std::pair(500, 1500)}) {
    weft::copy(Part{from, 1000}.of(array), Part{to, 1000}.of(array));
    std::copy_n(expected.begin() + from, 1000, expected.begin() + to);
    trial.expect_equal("from " + std::to_string(from) + " to " + std::to_string(to), to_host(array),
                       expected);
  }
}

void check_reuse_after_free(Trial& trial) {
  std::vector<Array<Byte>> kept(8);
  std::vector<Bytes> expected(kept.size());
  for (std::uint64_t round = 0; round < 64; ++round) {
    const std::size_t slot = scrambled(round) % kept.size();
    trial.expect_equal("an array among others that came and went", to_host(kept[slot]),
                       expected[slot]);
    kept[slot] = {};
    const auto size = static_cast<std::int64_t>(1000 * (1 + round % 3));
    trial.expect_equal("zeros after a free", to_host(zeros<Byte>(size)), Bytes(size));
    expected[slot] = noise<Byte>(size, round);
    kept[slot] = to_device(expected[slot]);
  }
}

void check_impossible_allocation(Trial& trial) {
  const Bytes bytes = noise<Byte>(usual_size);
  const auto earlier = to_device(bytes);
  trial.expect_error("2^60 bytes", ErrorCode::out_of_memory, "",
                     [] { uninitialized<Byte>(std::int64_t{1} << 60); });
  // Core refuses that one itself where the device states a limit. This one reaches the plugin,
  // which may grant it or not.
  try {
    uninitialized<Byte>(trial.limits().max_allocation_bytes);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
  }
  trial.expect_equal("an earlier array, copied afterwards", to_host(earlier.clone()), bytes);
}

void check_between_devices(Trial& trial) {
  const std::vector<Device> all = backend_status(trial.device().backend()).devices;
  const auto other = std::ranges::find_if(all, [&](Device d) { return d != trial.device(); });
  if (other == all.end()) throw Unsupported("the backend has one device");
  const Bytes bytes = noise<Byte>(usual_size + 5, 1);
  for (const auto& [from, to] :
       {std::pair(trial.device(), *other), std::pair(*other, trial.device())}) {
    auto source = to_device(from, bytes);
    const DeviceScope scope(to);
    expect_only_parts_change(trial, usual_size, [&](View<Byte> part) {
      const Part origin{5, part.size()};
      weft::copy(origin.of(source), part);
      return origin.of(bytes);
    });
  }
}

}  // namespace

Checks memory_checks() {
  return {{"memory.sizes", check_sizes},
          {"memory.write", check_write<usual_size>},
          {"memory.read", check_read<usual_size>},
          {"memory.copy", check_copy<usual_size>},
          {"memory.fill", check_fill<usual_size>},
          {"memory.within_one_array", check_copy_within},
          {"memory.large_write", check_write<large_size>, large},
          {"memory.large_read", check_read<large_size>, large},
          {"memory.large_copy", check_copy<large_size>, large},
          {"memory.large_fill", check_fill<large_size>, large},
          {"memory.reuse_after_free", check_reuse_after_free},
          {"memory.impossible_allocation", check_impossible_allocation, large},
          {"memory.between_devices", check_between_devices}};
}

}  // namespace weft::conformance
