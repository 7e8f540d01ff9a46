#pragma once

#include <deque>
#include <functional>
#include <mutex>

#include "event.hpp"

namespace weft::level_zero {

/// An immediate command list that runs in order. Where the list may let its commands overlap, a
/// barrier follows each. Any thread may call any method.
class Stream {
 public:
  using Command = std::function<void(ze_command_list_handle_t)>;

  /// What a command uses, and must therefore live until it is done.
  struct Held {
    SharedEvent event;  ///< One that it signals or awaits.
    std::shared_ptr<Memory> staging;
  };

  Stream(ze_context_handle_t context, const Device& device, EventSupply& events);
  /// On a list that stays the user's.
  Stream(ze_command_list_handle_t list, EventSupply& events) : events_(events), list_(list) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  [[nodiscard]] ze_command_list_handle_t list() const { return list_; }

  /// From now on the user may append commands too, with or without barriers.
  void share();
  /// Says that work which the user appended may use something of Weft's.
  void expect_foreign_work();

  void append(const Command& command);
  /// Gives an event that is signalled when the command is done.
  SharedEvent append(const Command& command, Held held);
  /// Gives an event that is signalled when the work so far is done, and holds that time.
  SharedEvent append_timestamp();

  /// Releases what finished commands held, and has their output printed. Waits for no other.
  void retire();
  /// Waits for Weft's own work. Where that is done it leaves the list alone, which a user may
  /// have destroyed.
  void drain();
  /// Waits for all work.
  void synchronize();

 private:
  struct Pending {
    SharedEvent done;
    std::vector<Held> held;
  };

  void append_locked(const Command& command, Held held, const SharedEvent& done);
  void append_barrier(const SharedEvent& done);
  /// Waits for as long as the stream holds this many staging buffers, or more.
  void retire_locked(int staged_limit);

  EventSupply& events_;
  Owned<ze_command_list_handle_t> owned_;
  ze_command_list_handle_t list_;
  bool is_in_order_ = false;

  std::mutex mutex_;
  bool is_shared_ = false;
  bool ends_with_barrier_ = true;   ///< False after one could not be appended.
  bool has_unmarked_work_ = false;  ///< Since the last pending event.
  std::vector<Held> unmarked_;
  std::deque<Pending> pending_;
  int staged_ = 0;  ///< How many staging buffers are held.
};

}  // namespace weft::level_zero
