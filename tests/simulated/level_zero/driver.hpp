#pragma once

// What the parts of the test driver share. An object is in use while anything but its handle
// points to it.

#include <level_zero/ze_ddi.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "simulated/engine/handles.hpp"

namespace weft::simulated::level_zero {

/// Ends a call with this result.
struct Refusal {
  ze_result_t result;
};

/// Reports a broken rule, and ends the call.
void require(bool holds, const std::string& rule,
             ze_result_t result = ZE_RESULT_ERROR_INVALID_ARGUMENT);

/// The validation layer does not look at `stype`.
template <class Struct>
void require_tag(const Struct* tagged, ze_structure_type_t tag) {
  require(tagged->stype == tag, "a struct has the wrong stype");
  require(tagged->pNext == nullptr, "a struct has a pNext that this driver does not know");
}

/// Aborts once the process is exiting, when a real driver's globals are gone.
void require_not_exited();

/// Makes a table's entry of a function that returns nothing or a result, and may throw a Refusal.
template <auto function>
constexpr auto entry = [](auto... arguments) -> ze_result_t {
  require_not_exited();
  const auto guard = lock();
  try {
    if constexpr (std::is_void_v<decltype(function(arguments...))>) {
      function(arguments...);
      return ZE_RESULT_SUCCESS;
    } else {
      return function(arguments...);
    }
  } catch (const Refusal& refusal) {
    return refusal.result;
  }
};

struct Card {
  const char* name;
  int number;
  int driver;
  ze_device_type_t type;
  ze_device_module_flags_t flags;
  std::vector<std::uint32_t> subgroup_sizes;
  std::uint64_t memory_bytes;
  std::uint64_t max_allocation_bytes;
  std::uint64_t used_bytes = 0;
  bool is_lost = false;

  /// Throws where the device is lost.
  void require_alive() const;
  /// Also offers the chance to run out of memory.
  void require_room() const;
};

inline constexpr std::uint32_t compute_queue_group = 1;
inline constexpr std::uint32_t most_items = 1024;
inline constexpr std::uint32_t most_shared_bytes = 64 << 10;

Card& card_of(ze_device_handle_t device);
bool relaxes_limits(const Card& card);
/// The version of Level Zero, which the fault `new_card` raises to 1.13.
std::uint32_t api_level();
std::uint64_t read_clock();

struct Context {
  int driver;
  const Card* card;
};

template <class Handle, class Object>
class Objects {
 public:
  explicit Objects(const char* kind) : kind_(kind), handles_(kind) {}

  Handle add(Object object) { return handles_.add(std::make_shared<Object>(std::move(object))); }

  const std::shared_ptr<Object>& operator[](Handle handle) {
    const auto* const found = handles_.find(handle);
    require(found != nullptr, "no such " + kind_, ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
    return *found;
  }

  void destroy(Handle handle) {
    require((*this)[handle].use_count() == 1, "the " + kind_ + " is destroyed while it is in use",
            ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
    handles_.remove(handle);
  }

 private:
  std::string kind_;
  Handles<Handle, std::shared_ptr<Object>> handles_;
};

std::shared_ptr<Context> context_of(ze_context_handle_t handle);

struct List;
struct Event;

/// Runs only when the host waits for something that needs it.
struct Command {
  std::shared_ptr<List> list;  ///< Null once it has run.
  std::function<void()> work;
  std::vector<std::shared_ptr<Command>> follows;
  std::vector<std::shared_ptr<Event>> awaits;
  std::shared_ptr<Event> signals;
};

struct List {
  std::shared_ptr<Context> context;
  Card* card;
  bool is_in_order;
  std::vector<std::weak_ptr<Command>> since_barrier;
  std::vector<std::weak_ptr<Command>> blocking;  ///< Those that every later command follows.
};

struct EventPool {
  std::shared_ptr<Context> context;
  Card* card;
  bool is_host_visible;
  std::vector<std::weak_ptr<Event>> slots;
};

struct Event {
  std::shared_ptr<EventPool> pool;
  bool reaches_host;
  bool is_signalled = false;
  std::weak_ptr<Command> signaller;
  bool holds_output = false;  ///< A launch signals it, and the host has not yet waited for it.
  ze_kernel_handle_t launched = nullptr;
};

std::shared_ptr<Event> event_of(ze_event_handle_t handle);

/// Runs the command and what it must follow, and nothing else.
void complete(const std::shared_ptr<Command>& command);

/// Bytes of an allocation, which is in use while this lives.
using Bytes = std::shared_ptr<std::byte>;

/// The size of the whole allocation; 0 outside any.
std::size_t allocation_bytes(const Context& context, const void* pointer);

/// To the end of the allocation; 0 outside any.
std::size_t bytes_after(const Context& context, const void* pointer);

/// The real memory behind a range that work on this card may use.
Bytes resolve(const Context& context, const Card& card, const void* pointer, std::size_t bytes);

/// A launch with the kernel's present arguments.
std::function<void()> prepare_launch(ze_kernel_handle_t handle, const List& list,
                                     const ze_group_count_t& count);

}  // namespace weft::simulated::level_zero
