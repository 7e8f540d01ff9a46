#include "runtime/understudy.hpp"

#include <cstring>
#include <map>

namespace weft::detail {
namespace {

// All is done at once, so streams and events are nothing.
class HostContext final : public backend::Context {
 public:
  weft_buffer* allocate(weft_stream* /*stream*/, std::uint64_t bytes) override {
    return static_cast<weft_buffer*>(::operator new(bytes));
  }
  void free(weft_stream* /*stream*/, weft_buffer* buffer) noexcept override {
    ::operator delete(buffer);
  }
  void write(weft_stream* /*stream*/, weft_address to, const void* from,
             std::uint64_t bytes) override {
    std::memcpy(pointer(to), from, bytes);
  }
  void read(weft_stream* /*stream*/, void* to, weft_address from, std::uint64_t bytes) override {
    std::memcpy(to, pointer(from), bytes);
  }
  void copy(weft_stream* stream, weft_address to, weft_address from, std::uint64_t bytes) override {
    write(stream, to, pointer(from), bytes);
  }
  void fill(weft_stream* /*stream*/, weft_address to, std::uint8_t byte,
            std::uint64_t bytes) override {
    std::memset(pointer(to), byte, bytes);
  }

  weft_stream* create_stream() override { return nullptr; }
  void destroy_stream(weft_stream* /*stream*/) noexcept override {}
  void synchronize_stream(weft_stream* /*stream*/) override {}
  weft_event* record_event(weft_stream* /*stream*/) override { return nullptr; }
  void destroy_event(weft_event* /*event*/) noexcept override {}
  void wait_event(weft_stream* /*stream*/, weft_event* /*event*/) override {}
  void synchronize_event(weft_event* /*event*/) override {}
  double elapsed_seconds(weft_event* /*from*/, weft_event* /*to*/) override { return 0; }

  void* host_pointer(weft_buffer* buffer) override { return buffer; }
  void run_native(weft_stream* /*stream*/, const weft_task& task) override {
    task.run(task.data, 0, task.count);
  }

 private:
  static std::byte* pointer(weft_address address) {
    return reinterpret_cast<std::byte*>(address.buffer) + address.offset;
  }
};

}  // namespace

DeviceState& understudy_of(DeviceState& device) {
  const ForkDelay delay;
  static auto* const mutex = new std::mutex;
  static auto* const all = new std::map<const DeviceState*, DeviceState>;
  const std::lock_guard lock(*mutex);
  return all->try_emplace(&device, device, std::make_unique<HostContext>()).first->second;
}

}  // namespace weft::detail
