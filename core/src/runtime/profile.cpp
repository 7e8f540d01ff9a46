// Each piece of work lies between two events of its stream. Their times are read much later, when
// the work is long done, so the host does not wait for the device.

#include "runtime/profile.hpp"

#ifdef _WIN32
#include <process.h>
#else
#include <pthread.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <deque>

#include "runtime/environment.hpp"
#include "runtime/log.hpp"
#include "runtime/replace_file.hpp"
#include "runtime/timeline.hpp"
#include "weft/runtime/printable.hpp"

namespace weft::detail {
namespace {

// A stream may run this far behind the host. Beyond it, the host waits for the oldest piece.
constexpr std::size_t max_unread = 2048;

/// An event whose time on the profile's clock is known.
struct TimedEvent {
  std::shared_ptr<const EventState> event;
  double time = 0;

  [[nodiscard]] TimedEvent advanced_to(std::shared_ptr<const EventState> later) const {
    const double gap = event->device.context().elapsed_seconds(event->handle, later->handle);
    return {std::move(later), time + std::max(gap, 0.0)};
  }
};

}  // namespace

/// The work of one stream, one piece after another. All but `belongs_to` need the mutex.
class Profiled::Track {
 public:
  Track(StreamState& stream, std::string name, TimedEvent origin, Timeline& timeline)
      : stream_(stream.weak_from_this()),
        device_(stream.device),
        name_(std::move(name)),
        last_(std::move(origin)),
        timeline_(timeline) {}

  [[nodiscard]] bool belongs_to(const StreamState* stream) const {
    return stream_.lock().get() == stream;
  }

  void open(const StreamState& stream, Timeline::Work work) {
    read_all_but(max_unread);
    open_ = {std::move(work), std::make_shared<EventState>(stream)};
  }

  void close() {
    open_.end = std::make_shared<EventState>(*stream_.lock());
    unread_.push_back(std::move(open_));
  }

  // Each time is taken from the one before, since a driver may give them in single precision.
  void read_all_but(std::size_t newest) {
    while (unread_.size() > newest) {
      const Piece piece = std::move(unread_.front());
      unread_.pop_front();
      device_.context().synchronize_event(piece.end->handle);
      const TimedEvent start = last_.advanced_to(piece.start);
      last_ = start.advanced_to(piece.end);
      timeline_.add(device_.id, name_, piece.work, start.time, last_.time - start.time);
    }
  }

  std::mutex mutex;

 private:
  struct Piece {
    Timeline::Work work;
    std::shared_ptr<const EventState> start;
    std::shared_ptr<const EventState> end;
  };

  const std::weak_ptr<StreamState> stream_;
  DeviceState& device_;
  const std::string name_;
  TimedEvent last_;
  Timeline& timeline_;
  Piece open_;
  std::deque<Piece> unread_;
};

namespace {

using Track = Profiled::Track;
using Tracks = std::vector<std::shared_ptr<Track>>;

void settle_tracks(const Tracks& tracks) {
  for (const auto& track : tracks) {
    try {
      const std::lock_guard lock(track->mutex);
      track->read_all_but(0);
    } catch (const Error& error) {
      log(WEFT_LOG_WARNING, error.what());
    }
  }
}

// A forked child takes a name of its own, and so leaves its parent's trace alone.
std::string trace_path(bool in_child) {
  const std::string given = setting("WEFT_PROFILE");
  std::filesystem::path path = normalised(given) == "1" ? "weft-trace.json" : given;
  if (in_child && !names_stream(path)) {
    path.replace_extension(std::to_string(getpid()) + path.extension().string());
  }
  std::error_code ignored;
  return std::filesystem::absolute(path, ignored).string();
}

class Profile {
 public:
  explicit Profile(bool in_child) : path_(trace_path(in_child)) {}

  /// A track of the stream, which the caller must unlock. Threads take turns at queuing work. On a
  /// native device they run it themselves, side by side, so each needs a track of its own.
  Track& acquire(StreamState& stream) {
    std::unique_lock lock(mutex_);
    for (const auto& track : tracks_) {
      if (!track->belongs_to(&stream)) continue;
      Track& found = *track;
      if (found.mutex.try_lock()) return found;
      if (stream.device.is_native()) continue;
      lock.unlock();
      found.mutex.lock();
      return found;
    }
    std::erase_if(tracks_, [](const auto& track) {
      const bool stream_is_gone = track->belongs_to(nullptr);
      if (stream_is_gone) settle_tracks({track});
      return stream_is_gone;
    });
    Track& added = *tracks_.emplace_back(make_track(stream));
    added.mutex.lock();
    return added;
  }

  void settle() {
    std::unique_lock lock(mutex_);
    const Tracks tracks = tracks_;
    lock.unlock();
    settle_tracks(tracks);
  }

  void report() {
    settle();
    std::fputs(printable(timeline_.table()).c_str(), stderr);
    std::fputs(printable(timeline_.write_trace(path_, getpid())).c_str(), stderr);
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct DeviceClock {
    TimedEvent origin;
    int tracks = 0;
  };

  std::shared_ptr<Track> make_track(StreamState& stream) {
    DeviceState& device = stream.device;
    DeviceClock& clock = clocks_[&device];
    if (!clock.origin.event) {
      // Nothing is queued on the device yet, so this ties its clock to the host's at no cost.
      const auto event = std::make_shared<EventState>(device.default_stream());
      stream.context.synchronize_event(event->handle);
      clock.origin = {event, std::chrono::duration<double>(Clock::now() - started_).count()};
    }
    const char* kind = &stream == &device.default_stream() ? " default stream" : " stream";
    const std::string name = device.id + kind + " #" + std::to_string(++clock.tracks);
    return std::make_shared<Track>(stream, name, clock.origin, timeline_);
  }

  const std::string path_;
  const Clock::time_point started_ = Clock::now();
  Timeline timeline_;
  std::mutex mutex_;
  std::map<const DeviceState*, DeviceClock> clocks_;
  Tracks tracks_;
};

// Never destroyed, since other threads may still be at work when the process exits.
constinit std::atomic<Profile*> process_profile = nullptr;
constinit bool is_forked_child = false;

#ifndef _WIN32
// The parent's events and locks mean nothing in a child, which starts afresh.
[[maybe_unused]] const int registered = pthread_atfork(nullptr, nullptr, [] {
  process_profile = nullptr;
  is_forked_child = true;
});
#endif

Profile& current_profile() {
  Profile* known = process_profile;
  if (known != nullptr) return *known;
  auto made = std::make_unique<Profile>(is_forked_child);
  return process_profile.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

// Made when the library loads, and so destroyed after the program's own globals.
const struct ReportAtExit {
  ~ReportAtExit() {
    try {
      if (Profile* profile = process_profile) profile->report();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "no trace: %s (name another file with WEFT_PROFILE)\n",
                   printable(error.what()).c_str());
    }
  }
} report_at_exit;

}  // namespace

bool profiling() {
  const std::string wanted = normalised(setting("WEFT_PROFILE"));
  return !wanted.empty() && wanted != "0";
}

void settle_profile() noexcept {
  if (Profile* profile = process_profile) profile->settle();
}

void Profiled::start(StreamState& stream, std::string_view name, std::int64_t bytes) {
  Track& track = current_profile().acquire(stream);
  std::unique_lock lock(track.mutex, std::adopt_lock);
  track.open(stream, {std::string(name), bytes});
  lock.release();
  track_ = &track;
  exceptions_ = std::uncaught_exceptions();
}

void Profiled::finish() noexcept {
  const std::lock_guard lock(track_->mutex, std::adopt_lock);
  try {
    if (!discarded_ && std::uncaught_exceptions() == exceptions_) track_->close();
  } catch (const std::exception& error) {
    log(WEFT_LOG_WARNING, error.what());
  }
}

}  // namespace weft::detail
