// Immediate command lists, which keep no more order than the specification promises.

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <span>

#include "driver.hpp"

namespace weft::simulated::level_zero {
namespace {

auto& lists() {
  static auto* const all = new Objects<ze_command_list_handle_t, List>("command list");
  return *all;
}

std::set<std::shared_ptr<Command>>& queued() {
  static auto* const all = new std::set<std::shared_ptr<Command>>;
  return *all;
}

void follow_all(Command& command, const std::vector<std::weak_ptr<Command>>& earlier) {
  for (const auto& other : earlier) {
    if (!other.expired()) command.follows.push_back(other.lock());
  }
}

std::shared_ptr<Event> usable_event(const List& list, ze_event_handle_t handle) {
  auto event = event_of(handle);
  require(event->pool->context == list.context && event->pool->card == list.card,
          "a command uses an event of another context or device");
  return event;
}

std::shared_ptr<Command> enqueue(ze_command_list_handle_t handle, std::function<void()> work,
                                 ze_event_handle_t signal, std::uint32_t wait_count,
                                 ze_event_handle_t* waits) {
  const auto& list = lists()[handle];
  list->card->require_room();
  auto command = std::make_shared<Command>(Command{list, std::move(work)});
  follow_all(*command, list->blocking);
  for (auto* const wait : std::span(waits, wait_count)) {
    command->awaits.push_back(usable_event(*list, wait));
  }
  if (signal != nullptr) {
    command->signals = usable_event(*list, signal);
    require(!command->signals->is_signalled && command->signals->signaller.expired(),
            "an event is to be signalled again without a reset");
    command->signals->signaller = command;
  }
  if (list->is_in_order) {
    list->blocking = {command};
  } else {
    list->since_barrier.push_back(command);
  }
  queued().insert(command);
  return command;
}

// Of the commands that no barrier parts, the latest runs first.
std::shared_ptr<Command> next_needed_by(Command& command) {
  for (; !command.follows.empty(); command.follows.pop_back()) {
    if (command.follows.back()->list) return command.follows.back();
  }
  for (const auto& event : command.awaits) {
    if (event->is_signalled) continue;
    require(!event->signaller.expired(), "a command waits for an event that nothing signals");
    return event->signaller.lock();
  }
  return nullptr;
}

void retire(const std::shared_ptr<Command>& command) {
  if (command->signals) command->signals->signaller.reset();
  *command = {};
  queued().erase(command);
}

void run(const std::shared_ptr<Command>& command) {
  Card& card = *command->list->card;
  if (strikes(Fault::lost_device, card.number)) {
    card.is_lost = true;
    for (const auto& other : std::vector(queued().begin(), queued().end())) {
      if (other->list->card == &card) retire(other);
    }
  }
  card.require_alive();
  command->work();
  if (command->signals) command->signals->is_signalled = true;
  retire(command);
}

void create_list(ze_context_handle_t context, ze_device_handle_t device,
                 const ze_command_queue_desc_t* description, ze_command_list_handle_t* list) {
  require_tag(description, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  require(description->ordinal == compute_queue_group && description->index == 0,
          "the list is not for the queue that computes");
  Card& card = card_of(device);
  require(context_of(context)->card == &card, "the context is of another device");
  const bool is_in_order = (description->flags & ZE_BIT(1)) != 0;
  require(!is_in_order || api_level() >= ZE_MAKE_VERSION(1, 7),
          "this version has no lists in order");
  card.require_room();
  *list = lists().add({context_of(context), &card, is_in_order});
}

void destroy_list(ze_command_list_handle_t list) { lists().destroy(list); }

void append_barrier(ze_command_list_handle_t handle, ze_event_handle_t signal,
                    std::uint32_t wait_count, ze_event_handle_t* waits) {
  List& list = *lists()[handle];
  const auto earlier = list.since_barrier;
  const auto command = enqueue(handle, [] {}, signal, wait_count, waits);
  count_marker();
  list.blocking = {command};
  if (wait_count != 0) return;  // Then it waits for the events alone.
  follow_all(*command, earlier);
  list.since_barrier.clear();
}

void append_wait(ze_command_list_handle_t handle, std::uint32_t count, ze_event_handle_t* waits) {
  lists()[handle]->blocking = {enqueue(handle, [] {}, nullptr, count, waits)};
}

Bytes bytes_for(ze_command_list_handle_t handle, const void* pointer, std::size_t bytes) {
  const List& list = *lists()[handle];
  return resolve(*list.context, *list.card, pointer, bytes);
}

// Intel's driver may silently do only a part of such a command.
Bytes bytes_to_move(ze_command_list_handle_t list, const void* pointer, std::size_t bytes) {
  require(allocation_bytes(*lists()[list]->context, pointer) <= UINT32_MAX,
          "the driver's own copy or fill touches an allocation of 4 GiB or more");
  return bytes_for(list, pointer, bytes);
}

void append_copy(ze_command_list_handle_t list, void* to, const void* from, std::size_t bytes,
                 ze_event_handle_t signal, std::uint32_t wait_count, ze_event_handle_t* waits) {
  const Bytes target = bytes_to_move(list, to, bytes);
  const Bytes source = bytes_to_move(list, from, bytes);
  require(target.get() + bytes <= source.get() || source.get() + bytes <= target.get(),
          "the ranges of a copy overlap", ZE_RESULT_ERROR_OVERLAPPING_REGIONS);
  enqueue(list, [=] { std::memcpy(target.get(), source.get(), bytes); }, signal, wait_count, waits);
}

void append_fill(ze_command_list_handle_t list, void* to, const void* pattern,
                 std::size_t pattern_bytes, std::size_t bytes, ze_event_handle_t signal,
                 std::uint32_t wait_count, ze_event_handle_t* waits) {
  require(pattern_bytes == 1, "the pattern is above maxMemoryFillPatternSize");
  const Bytes target = bytes_to_move(list, to, bytes);
  const auto fill = [=] {
    std::memset(target.get(), *static_cast<const std::uint8_t*>(pattern), bytes);
  };
  enqueue(list, fill, signal, wait_count, waits);
}

void append_timestamp(ze_command_list_handle_t list, std::uint64_t* to, ze_event_handle_t signal,
                      std::uint32_t wait_count, ze_event_handle_t* waits) {
  require(reinterpret_cast<std::uintptr_t>(to) % 8 == 0, "a timestamp is misaligned");
  const auto ticks = std::reinterpret_pointer_cast<std::uint64_t>(bytes_for(list, to, 8));
  enqueue(list, [=] { *ticks = read_clock(); }, signal, wait_count, waits);
}

void append_launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                   const ze_group_count_t* count, ze_event_handle_t signal,
                   std::uint32_t wait_count, ze_event_handle_t* waits) {
  // Older drivers keep one buffer of printed lines for each kernel.
  static auto* const printing = new std::map<ze_kernel_handle_t, std::weak_ptr<Event>>;
  const auto before = (*printing)[kernel].lock();
  require(signal == nullptr || !before || !before->holds_output || before->launched != kernel ||
              before == event_of(signal),
          "a kernel is launched again before its lines were printed");
  enqueue(list, prepare_launch(kernel, *lists()[list], *count), signal, wait_count, waits);
  if (signal != nullptr) {
    (*printing)[kernel] = event_of(signal);
    event_of(signal)->launched = kernel;
  }
  // Intel's driver prints a kernel's output when the host waits for the launch's own event.
  if (signal != nullptr && !std::exchange(event_of(signal)->holds_output, true)) {
    count_object("unprinted launch", 1);
  }
}

}  // namespace

void complete(const std::shared_ptr<Command>& command) {
  std::vector<std::shared_ptr<Command>> path{command};
  while (!path.empty()) {
    if (auto needed = next_needed_by(*path.back())) {
      path.push_back(std::move(needed));
      require(path.size() <= queued().size(), "commands wait for each other");
    } else {
      run(path.back());
      path.pop_back();
    }
  }
}

extern "C" ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t,
                                                     ze_command_list_dditable_t* pDdiTable) {
  pDdiTable->pfnCreateImmediate = entry<create_list>;
  pDdiTable->pfnDestroy = entry<destroy_list>;
  pDdiTable->pfnAppendBarrier = entry<append_barrier>;
  pDdiTable->pfnAppendWaitOnEvents = entry<append_wait>;
  pDdiTable->pfnAppendMemoryCopy = entry<append_copy>;
  pDdiTable->pfnAppendMemoryFill = entry<append_fill>;
  pDdiTable->pfnAppendWriteGlobalTimestamp = entry<append_timestamp>;
  pDdiTable->pfnAppendLaunchKernel = entry<append_launch>;
  return ZE_RESULT_SUCCESS;
}

}  // namespace weft::simulated::level_zero
