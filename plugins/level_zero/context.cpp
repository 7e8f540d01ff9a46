#include "context.hpp"

#include <atomic>
#include <chrono>
#include <map>

#include "allocator.hpp"
#include "clock.hpp"
#include "kernel.hpp"
#include "transfer.hpp"
#include "weft/sdk/export.hpp"
#include "weft/sdk/spirv_emitter.hpp"

namespace weft::level_zero {
namespace {

// What a weft_event is.
struct Record {
  SharedEvent event;
  const Stream* stream;  ///< Only for comparing.
  std::weak_ptr<Stream> live_stream;
  std::uint64_t serial;
  std::chrono::duration<double> queued = std::chrono::steady_clock::now().time_since_epoch();

  [[nodiscard]] Reading reading() const { return {*event->ticks, queued.count()}; }
};

// Handles that the user borrows onto one list are one Stream, and so have one lock.
using StreamHandle = std::shared_ptr<Stream>;

StreamHandle& unwrap(weft_stream* stream) { return *reinterpret_cast<StreamHandle*>(stream); }
Buffer* unwrap(weft_buffer* buffer) { return reinterpret_cast<Buffer*>(buffer); }
Record* unwrap(weft_event* event) { return reinterpret_cast<Record*>(event); }
Kernel* unwrap(weft_kernel* kernel) { return reinterpret_cast<Kernel*>(kernel); }

weft_buffer* wrap(std::unique_ptr<Buffer> buffer) {
  return reinterpret_cast<weft_buffer*>(buffer.release());
}

backend::BuiltKernel wrap(std::unique_ptr<Kernel> kernel) {
  const std::uint32_t most = kernel->max_group_size();
  return {reinterpret_cast<weft_kernel*>(kernel.release()), most};
}

Owned<ze_context_handle_t> create_context(const Device& device) {
  const ze_context_desc_t description{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  // A context of all the driver's cards would make host memory resident on each.
  ze_device_handle_t only = device.handle;
  return create<ze_context_handle_t>("open the device", api().zeContextCreateEx, device.driver,
                                     &description, 1U, &only);
}

class Context final : public backend::Context {
 public:
  explicit Context(const Device& device) : device_(device) {
    gpu::ExitWatch<Api>::start();  // The driver has made its globals by now.
  }

  weft_buffer* allocate(weft_stream* stream, std::uint64_t bytes) override {
    return wrap(allocator_.allocate(unwrap(stream), bytes));
  }
  void free(weft_stream* stream, weft_buffer* buffer) noexcept override {
    allocator_.free(unwrap(stream), std::unique_ptr<Buffer>(unwrap(buffer)));
  }
  void write(weft_stream* stream, weft_address to, const void* from, std::uint64_t bytes) override {
    transfer_.write(*unwrap(stream), location_of(to), from, bytes);
  }
  void read(weft_stream* stream, void* to, weft_address from, std::uint64_t bytes) override {
    transfer_.read(*unwrap(stream), to, location_of(from), bytes);
  }
  void copy(weft_stream* stream, weft_address to, weft_address from, std::uint64_t bytes) override {
    mover_.copy(*unwrap(stream), location_of(to), location_of(from), bytes);
  }
  void fill(weft_stream* stream, weft_address to, std::uint8_t byte, std::uint64_t bytes) override {
    mover_.fill(*unwrap(stream), location_of(to), byte, bytes);
  }

  weft_stream* create_stream() override {
    const auto stream = std::make_shared<Stream>(context_.get(), device_, events_);
    const std::scoped_lock lock(streams_mutex_);
    return enrol(stream);
  }
  void destroy_stream(weft_stream* stream) noexcept override {
    const std::unique_ptr<StreamHandle> handle(&unwrap(stream));
    allocator_.try_to_trim(handle.get());
  }
  void synchronize_stream(weft_stream* stream) override {
    try {
      unwrap(stream)->synchronize();
    } catch (const Error&) {
      allocator_.distrust(unwrap(stream));
      throw;
    }
  }

  weft_event* record_event(weft_stream* stream) override {
    const StreamHandle& handle = unwrap(stream);
    return reinterpret_cast<weft_event*>(
        new Record{handle->append_timestamp(), handle.get(), handle, ++records_});
  }
  void destroy_event(weft_event* event) noexcept override { delete unwrap(event); }
  void wait_event(weft_stream* stream, weft_event* event) override {
    const SharedEvent& awaited = unwrap(event)->event;
    const auto wait = [&](ze_command_list_handle_t list) {
      ze_event_handle_t handle = awaited->handle.get();
      check(api().zeCommandListAppendWaitOnEvents(list, 1, &handle), "make a stream wait");
    };
    unwrap(stream)->append(wait, {.event = awaited});
  }
  void synchronize_event(weft_event* event) override {
    unwrap(event)->event->wait();
    if (const StreamHandle stream = unwrap(event)->live_stream.lock()) stream->retire();
  }

  double elapsed_seconds(weft_event* from, weft_event* to) override {
    const Record& first = *unwrap(from);
    const Record& second = *unwrap(to);
    const bool have_order = first.stream == second.stream;
    const WrappingClock clock{device_.properties.timestampValidBits,
                              static_cast<double>(device_.properties.timerResolution)};
    return have_order && second.serial < first.serial
               ? -clock.seconds_between(second.reading(), first.reading(), true)
               : clock.seconds_between(first.reading(), second.reading(), have_order);
  }

  backend::BuiltKernel build_kernel(const weft_source& source) override {
    return wrap(std::make_unique<Kernel>(context_.get(), device_, source));
  }
  void destroy_kernel(weft_kernel* kernel) noexcept override { delete unwrap(kernel); }
  void launch(weft_stream* stream, weft_kernel* kernel, const weft_launch& launch) override {
    unwrap(kernel)->launch(*unwrap(stream), events_, launch);
  }

  std::optional<std::string> compiler_identity() override {
    return device_.identity + '\n' + device_.build_flags + '\n' +
           std::string(sdk::spirv_emitter_identity());
  }
  std::optional<std::string> save_kernel(weft_kernel* kernel) override {
    return unwrap(kernel)->native_binary();
  }
  backend::BuiltKernel load_kernel(const weft_source& source, std::string_view binary) override {
    return wrap(std::make_unique<Kernel>(context_.get(), device_, source, binary));
  }
  // As `xxd -p` would give it.
  std::optional<std::string> generated_source(const weft_source& source) override {
    const std::vector<std::uint32_t> words = to_spirv(device_, source);
    std::string text;
    for (const std::byte byte : std::as_bytes(std::span(words))) {
      for (const int shift : {4, 0})
        text += "0123456789abcdef"[static_cast<int>(byte) >> shift & 15];
      if (text.size() % 65 == 64) text += '\n';
    }
    return text.ends_with('\n') ? text : text + '\n';
  }

  weft_buffer* import_buffer(void* native, std::uint64_t bytes) override {
    return wrap(allocator_.borrow(native, bytes));
  }
  std::optional<void*> export_buffer(weft_buffer* buffer) override { return unwrap(buffer)->start; }
  weft_stream* import_stream(void* native) override {
    auto* const list = static_cast<ze_command_list_handle_t>(native);
    if (list == nullptr) {
      throw Error(ErrorCode::invalid_argument,
                  "a borrowed stream must be an immediate command list");
    }
    const std::scoped_lock lock(streams_mutex_);
    StreamHandle stream = streams_[list].lock();
    if (!stream) stream = std::make_shared<Stream>(list, events_);
    stream->share();
    return enrol(stream);
  }
  std::optional<void*> export_stream(weft_stream* stream) override {
    unwrap(stream)->share();
    return unwrap(stream)->list();
  }
  std::optional<void*> export_context() override { return context_.get(); }

 private:
  weft_stream* enrol(const StreamHandle& stream) {
    std::erase_if(streams_, [](const auto& entry) { return entry.second.expired(); });
    streams_[stream->list()] = stream;
    return reinterpret_cast<weft_stream*>(new StreamHandle(stream));
  }

  const Device& device_;
  Owned<ze_context_handle_t> context_ = create_context(device_);
  EventSupply events_{context_.get(), device_};
  Mover mover_{context_.get(), device_};
  Transfer transfer_{context_.get(), mover_};
  Allocator allocator_{context_.get(), device_};
  std::mutex streams_mutex_;
  std::map<ze_command_list_handle_t, std::weak_ptr<Stream>> streams_;
  std::atomic<std::uint64_t> records_ = 0;
};

}  // namespace

std::unique_ptr<backend::Context> open_device(const Device& device) {
  return std::make_unique<Context>(device);
}

}  // namespace weft::level_zero
