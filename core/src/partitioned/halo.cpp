#include "partitioned/halo.hpp"

#include "runtime/allocation.hpp"
#include "runtime/counters.hpp"
#include "weft/parallel/parallel_for.hpp"
#include "weft/parallel/transfer.hpp"

namespace weft::detail {
namespace {

using Word = std::uint32_t;

constexpr auto gather_element = [](auto k, auto words, auto from, auto indices, auto to) {
  for (auto word : range(0, words)) to[k * words + word] = from[indices[k] * words + word];
};

Array<Word> new_words(Device device, std::int64_t bytes, bool is_exported) {
  return {is_exported ? allocate_exportable(device, bytes) : allocate(device, bytes, 1),
          bytes / std::int64_t{sizeof(Word)}};
}

/// One of a halo's two buffers.
struct Side {
  Side(Device device, const Legs& legs, std::int64_t element_bytes, bool takes_device_memory)
      : words(new_words(device, total_count(legs) * element_bytes, takes_device_memory)) {
    if (words.empty()) return;
    void* data = words.weft_address().allocation->host;
    const bool is_on_device = data == nullptr && takes_device_memory;
    if (is_on_device) data = words.native_handle();
    if (data == nullptr) {
      staged.resize(words.size());
      data = staged.data();
    }
    messages = messages_of(legs, data, element_bytes, is_on_device);
  }

  Array<Word> words;
  /// For memory that the transport cannot reach. The plugins copy through their pinned buffers.
  std::vector<Word> staged;
  std::vector<Message> messages;
};

}  // namespace

Route route_to(const Blocks& owners, const std::vector<std::int64_t>& numbers) {
  Route route{owners.communicator()};
  auto wanted = by_rank(route.communicator, numbers,
                        [&](std::int64_t number) { return owners.owner(number); });
  route.receives = wanted.legs;
  auto asked = deliver(route.communicator, std::move(wanted));
  route.sends = std::move(asked.legs);
  for (const std::int64_t number : asked.items) {
    route.sources.push_back(static_cast<std::int32_t>(number - owners.first()));
  }
  return route;
}

void gather_words(const Region& from, View<const std::int32_t> indices, const Region& to) {
  const std::int64_t words = to.element_bytes / std::int64_t{sizeof(Word)};
  parallel_for(indices.size(), gather_element, words,
               view_at<const Word>(from.address, from.size * words), indices,
               view_at<Word>(to.address, to.size * words));
}

struct Halo::Buffers {
  std::array<Side, 2> sides;      // The packed elements, and the received ones.
  std::optional<Stream> aside{};  // For a copy that must not wait for the default stream.
};

Halo::Halo(const Route& route, Device device, std::int64_t element_bytes)
    : communicator_(route.communicator),
      element_bytes_(element_bytes),
      sources_(to_device(device, route.sources)) {
  const CommunicatorState* state = communicator_.weft_state();
  const bool direct = state != nullptr && state->transport().takes_memory_of(device);
  buffers_ =
      std::make_shared<Buffers>(Buffers{{Side(device, route.sends, element_bytes, direct),
                                         Side(device, route.receives, element_bytes, direct)}});
}

Region Halo::packed() const {
  return {buffers_->sides[0].words.weft_address(), sources_.size(), element_bytes_};
}

Region Halo::received() const {
  const Array<Word>& words = buffers_->sides[1].words;
  return {words.weft_address(), bytes_of<Word>(words.size()) / element_bytes_, element_bytes_};
}

void Halo::start(const Region& list) {
  start(
      [&](View<const std::int32_t> sources, const Region& to) { gather_words(list, sources, to); });
}

void Halo::start(const std::function<void(View<const std::int32_t>, const Region&)>& pack,
                 const std::function<void()>& meanwhile) {
  finish();
  pack(sources_, packed());
  send(0, meanwhile);
}

void Halo::start_back() { send(1); }

void Halo::send(int from, const std::function<void()>& meanwhile) {
  CommunicatorState* state = communicator_.weft_state();
  if (state == nullptr) return meanwhile ? meanwhile() : void();
  arriving_ = 1 - from;
  Side& outgoing = buffers_->sides[from];
  Side& incoming = buffers_->sides[arriving_];
  DeviceState& device = sources_.device().weft_state();
  // The transport knows no streams: the one buffer must be written, and the other read. A device
  // gets its other work before the host waits for that. A CPU would do it at once.
  if (!device.is_native()) {
    const EventState ready(device.default_stream());
    if (meanwhile) meanwhile();
    backend::Context& context = device.context();
    context.synchronize_event(ready.handle);
    if (!outgoing.staged.empty()) {
      std::optional<Stream>& aside = buffers_->aside;
      if (!aside) aside.emplace(sources_.device());
      const std::int64_t bytes = bytes_of<Word>(outgoing.words.size());
      context.read(aside->weft_state().handle, outgoing.staged.data(),
                   to_abi(outgoing.words.weft_address()), bytes);
      count(&Counters::bytes_to_host, bytes);
    }
    // It calls the driver in this and in any later call, until the exchange is over.
    context.attach_thread();
  }
  exchange_ = state->start(outgoing.messages, incoming.messages, buffers_);
  if (meanwhile && device.is_native()) meanwhile();
}

void Halo::finish() {
  if (exchange_ == 0) return;
  communicator_.weft_state()->finish(std::exchange(exchange_, 0));
  Side& incoming = buffers_->sides[arriving_];
  incoming.words.weft_address().allocation->mark_written();
  if (!incoming.staged.empty()) copy(incoming.staged, incoming.words);
}

}  // namespace weft::detail
