#pragma once

// One open card of CUDA or HIP. Each entry makes the card current and hands the work to the part
// that does it. A plugin derives from this, and adds peer copies, the borrowing of streams, and
// whatever only its vendor has.

#include <memory>
#include <new>
#include <string>
#include <utility>

#include "common/binary.hpp"
#include "common/handles.hpp"
#include "common/staging.hpp"
#include "common/staging_calls.hpp"
#include "weft/backend/backend.hpp"

namespace weft::gpu {

/// `Vendor` names a plugin's parts, and the members of its Driver that mean the same to both
/// vendors. plugins/cuda/vendor.hpp shows them all.
template <class Vendor>
class Context : public backend::Context {
 public:
  Context(const typename Vendor::Driver& driver, typename Vendor::Compiler compiler, int ordinal)
      : driver_(driver),
        compiler_(std::move(compiler)),
        device_(driver, ordinal),
        allocator_(device_),
        staging_(StagingCalls<Vendor>(device_)),
        spmv_(device_, allocator_) {}

  weft_buffer* allocate(weft_stream* stream, std::uint64_t bytes) final {
    const Current current(device_);
    return new weft_buffer{allocator_.allocate(native(stream), bytes), true};
  }

  void free(weft_stream* stream, weft_buffer* buffer) noexcept final {
    if (buffer->owned) release([&] { allocator_.free(native(stream), buffer->address); });
    delete buffer;
  }

  void write(weft_stream* stream, weft_address to, const void* from, std::uint64_t bytes) final {
    const Current current(device_);
    require_no_capture(stream);
    staging_.write(native(stream), address_of(to), from, bytes);
  }

  void read(weft_stream* stream, void* to, weft_address from, std::uint64_t bytes) final {
    const Current current(device_);
    require_no_capture(stream);
    staging_.read(native(stream), to, address_of(from), bytes);
  }

  void copy(weft_stream* stream, weft_address to, weft_address from, std::uint64_t bytes) final {
    call("copy an array", Vendor::copy, pointer(to), pointer(from), bytes, native(stream));
  }

  void fill(weft_stream* stream, weft_address to, std::uint8_t byte, std::uint64_t bytes) final {
    call("fill an array", Vendor::fill, pointer(to), byte, bytes, native(stream));
  }

  weft_stream* create_stream() override {
    auto stream = std::make_unique<weft_stream>(weft_stream{.owned = true});
    Stream made = nullptr;
    call("create a stream", Vendor::create_stream, &made, Vendor::non_blocking);
    stream->native = made;
    return stream.release();
  }

  void destroy_stream(weft_stream* stream) noexcept override {
    if (stream->owned) release([&] { attempt(Vendor::destroy_stream, native(stream)); });
    delete stream;
  }

  void synchronize_stream(weft_stream* stream) override {
    call("wait for a stream", Vendor::synchronize_stream, native(stream));
  }

  weft_event* record_event(weft_stream* stream) override {
    const Current current(device_);
    Event event = nullptr;
    driver_.check((driver_.*Vendor::create_event)(&event, 0U), "create an event");
    const auto result = (driver_.*Vendor::record_event)(event, native(stream));
    if (result != Vendor::success) attempt(Vendor::destroy_event, event);
    driver_.check(result, "record an event");
    return reinterpret_cast<weft_event*>(event);
  }

  void destroy_event(weft_event* event) noexcept override {
    release([&] { attempt(Vendor::destroy_event, native(event)); });
  }

  void wait_event(weft_stream* stream, weft_event* event) override {
    call("order a stream after an event", Vendor::wait_event, native(stream), native(event), 0U);
  }

  void synchronize_event(weft_event* event) override {
    call("wait for an event", Vendor::synchronize_event, native(event));
  }

  double elapsed_seconds(weft_event* from, weft_event* to) final {
    float milliseconds = 0;
    call("time two events", Vendor::elapsed_time, &milliseconds, native(from), native(to));
    return 1e-3 * milliseconds;
  }

  backend::BuiltKernel build_kernel(const weft_source& source) final {
    return load(source, compiler_.compile(source));
  }

  void destroy_kernel(weft_kernel* kernel) noexcept final {
    release([&] { delete as_kernel(kernel); });
  }

  void launch(weft_stream* stream, weft_kernel* kernel, const weft_launch& launch) final {
    const Current current(device_);
    as_kernel(kernel)->launch(native(stream), launch);
  }

  std::optional<std::string> compiler_identity() final { return compiler_.identity(); }

  // The saved form is the symbol, a 0 byte, and the image.
  std::optional<std::string> save_kernel(weft_kernel* kernel) final {
    const Binary& binary = as_kernel(kernel)->binary();
    return binary.symbol + '\0' + binary.image;
  }

  backend::BuiltKernel load_kernel(const weft_source& source, std::string_view binary) final {
    const std::size_t end = binary.find('\0');
    if (end == std::string_view::npos) return {};
    try {
      return load(source,
                  {std::string(binary.substr(0, end)), std::string(binary.substr(end + 1))});
    } catch (const Error& error) {
      if (error.code() == ErrorCode::out_of_memory || error.code() == ErrorCode::device_failed)
        throw;
      return {};  // Core then builds it anew.
    }
  }

  std::optional<std::string> generated_source(const weft_source& source) final {
    if (!is_language(source, WEFT_LANGUAGE_IR)) return {};
    return Vendor::Compiler::text_of(source);
  }

  weft_buffer* import_buffer(void* memory, std::uint64_t bytes) final {
    const Current current(device_);
    const auto address = reinterpret_cast<std::uint64_t>(memory);
    allocator_.require_usable(address, bytes);
    return new weft_buffer{address, false};
  }

  std::optional<void*> export_buffer(weft_buffer* buffer) final {
    return reinterpret_cast<void*>(buffer->address);
  }

  std::optional<void*> export_stream(weft_stream* stream) final { return stream->native; }

  weft_spmv_plan* create_spmv_plan(weft_stream* /*stream*/, const weft_csr& matrix) final {
    const Current current(device_);
    return spmv_.create_plan(matrix);
  }

  void destroy_spmv_plan(weft_stream* stream, weft_spmv_plan* plan) noexcept final {
    release([&] { spmv_.destroy_plan(native(stream), plan); });
  }

  bool spmv(weft_stream* stream, weft_spmv_plan* plan, const weft_spmv& product) final {
    const Current current(device_);
    return spmv_.multiply(native(stream), *plan, product);
  }

 protected:
  using Current = typename Vendor::Current;
  using Event = typename Vendor::Event;
  using Kernel = typename Vendor::Kernel;
  using Stream = typename Vendor::Stream;

  static Stream native(weft_stream* stream) { return static_cast<Stream>(stream->native); }
  static Event native(weft_event* event) { return reinterpret_cast<Event>(event); }
  static Kernel* as_kernel(weft_kernel* kernel) { return reinterpret_cast<Kernel*>(kernel); }
  static auto pointer(weft_address place) { return Vendor::pointer(address_of(place)); }

  /// An entry that is one call of the driver.
  void call(const char* action, auto function, auto... arguments) const {
    const Current current(device_);
    driver_.check((driver_.*function)(arguments...), action);
  }

  void attempt(auto function, auto object) const { driver_.forgive((driver_.*function)(object)); }

  void release(auto work) const noexcept {
    const Current current(device_, std::nothrow);
    if (current.may_release()) work();
  }

  const typename Vendor::Driver& driver_;
  typename Vendor::Compiler compiler_;
  typename Vendor::Device device_;
  typename Vendor::Allocator allocator_;
  Staging<StagingCalls<Vendor>> staging_;

 private:
  // A graph would copy from a staging buffer that has long been reused, and an event that is
  // recorded under capture cannot be queried.
  void require_no_capture(weft_stream* stream) const {
    if (stream->owned || stream->native == nullptr) return;
    auto status = Vendor::not_capturing;
    driver_.check((driver_.*Vendor::is_capturing)(native(stream), &status), "look at a stream");
    if (status == Vendor::not_capturing) return;
    throw Error(ErrorCode::invalid_argument,
                "cannot copy to or from the host on a stream that is being captured into a graph "
                "(copy before the capture begins, or on another stream)");
  }

  backend::BuiltKernel load(const weft_source& source, Binary binary) const {
    const Current current(device_);
    auto* kernel = new Kernel(driver_, compiler_, source, std::move(binary));
    return {reinterpret_cast<weft_kernel*>(kernel), kernel->max_group_size()};
  }

  typename Vendor::Spmv spmv_;
};

}  // namespace weft::gpu
