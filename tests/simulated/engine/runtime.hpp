#pragma once

// The objects and rules that CUDA's driver and HIP's runtime have in common. A face holds one
// Runtime, and its entry points call these methods from within `enter`.

#include <chrono>
#include <source_location>

#include "simulated/engine/image.hpp"
#include "simulated/engine/launch.hpp"
#include "simulated/engine/refusal.hpp"

namespace weft::simulated {

/// A device and its only context.
struct Context {
  Device device;
  int architecture = 0;
  int width = 32;
  bool has_pools = false;
  int retained = 0;
  std::shared_ptr<Queue> null_stream;
};

struct Stream {
  Context* context;
  std::shared_ptr<Queue> queue;
  bool blocking;  ///< Ordered with the null stream.
  bool is_capturing = false;
};

struct Event {
  Context* context;
  bool timed;
  Point point;
  std::shared_ptr<std::chrono::steady_clock::time_point> time;  ///< Null until it is recorded.
  int queries = 0;
  bool is_captured = false;
};

struct Function {
  void* module;
  const Kernel* kernel;
  int max_threads;
};

struct Module {
  Context* context;
  Image image;
  std::map<std::string, void*> functions;
  Point used;
};

/// Converts to whichever type a vendor gives the handle.
struct AnyHandle {
  void* value;

  template <class T>
  operator T*() const {
    return static_cast<T*>(value);
  }
};

class Runtime {
 public:
  /// `current` gives the thread's context, whether or not its device has failed.
  Runtime(Context& (*current)(), int misaligned_result)
      : current_(current), misaligned_result_(misaligned_result) {}

  /// The face must set `phase` in the child of a fork and at exit.
  enum class Phase { fresh, started, forked, exited };

  /// Runs the body of an entry point, if the driver is running.
  int enter(const std::function<void()>& body, std::source_location where) const;

  /// Refuses with the device's sticky error, if it has one.
  Context& healthy(Context& context) const;

  /// The current context, which must be healthy and have memory left for one more object.
  Context& context_for_creating() const;

  /// Drops all that a context holds, and its sticky error.
  void reset(Context& context);

  /// The queue of a stream of the current context, ordered as the null stream's rules ask.
  Queue& queue_of(void* stream);
  Context& owner_of(void* stream);
  AnyHandle create_stream(unsigned flags);
  void destroy_stream(void* stream);
  void synchronize_stream(void* stream);
  bool is_capturing(void* stream);
  void wait_event(void* stream, void* event, unsigned flags);

  AnyHandle create_event(unsigned flags);
  void destroy_event(void* event);
  void record_event(void* event, void* stream);
  void query_event(void* event);
  void synchronize_event(void* event);
  float elapsed_milliseconds(void* from, void* to);

  void* allocate_on(Context& context, std::size_t bytes, Queue* queue = nullptr) const;
  /// On a failed device this gives the sticky error, but the memory counts as released: the caller
  /// has done all that it can.
  void free_at(void* address, bool pinned, Queue* queue = nullptr) const;

  // None waits, and host memory is touched only when the work runs: the vendors say that a copy
  // with pageable memory might be synchronous, never that it is.
  void upload(void* to, const void* from, std::size_t bytes, void* stream);
  void download(void* to, const void* from, std::size_t bytes, void* stream);
  /// Where a side's owner is given, its memory must be of that context.
  void copy(void* to, Context* to_owner, const void* from, Context* from_owner, std::size_t bytes,
            void* stream);
  void fill(void* to, unsigned char byte, std::size_t bytes, void* stream);

  void unload_module(void* module);
  AnyHandle find_function(void* module, const char* name);
  /// A function of the current context.
  Function& own_function(void* function);
  /// The face has checked the limits of its grids.
  void launch(void* function, Extent grid, Extent block, unsigned shared_bytes, void* stream,
              void** arguments, void** extra);

  Phase phase = Phase::fresh;
  Handles<void*, Stream> streams{"stream"};
  Handles<void*, Event> events{"event"};
  Handles<void*, Module> modules{"module"};
  Handles<void*, Function> functions{"function"};

 private:
  Module& own_module(void* module);
  Queue& working_queue(void* stream);

  Context& (*current_)();
  int misaligned_result_;
};

/// Whether each dimension is from 1 to its limit.
bool within(Extent extent, Extent limit);

}  // namespace weft::simulated
