#pragma once

// What a test may tell a simulated driver, and ask of it.

#include <map>
#include <mutex>
#include <string>

namespace weft::simulated {

enum class Fault {
  none,
  out_of_memory,
  compile_error,
  lost_device,
  old_driver,
  no_device,
  new_card,
  integrated,
  no_sparse_code,
  no_graphs
};

/// Replaces the injected fault, which starts as WEFT_SIMULATED_FAULT. The text is
/// `NAME [DEVICE [SPARED]]`: the first SPARED chances to fail pass, and all later ones on that
/// device fail. Empty text ends the fault, but a device that was lost stays lost.
void inject(const std::string& fault);

/// How many objects of each kind have been made and not yet released.
std::map<std::string, int> live_objects();

/// How many calls and kernels have broken a rule. Each is also explained on stderr.
int violations();

/// How many kernels have been queued, alone or in a graph.
long launches();

/// How many barriers and events have been queued. Each is a submission, with a fence.
long markers();

// The rest is for the drivers.

/// Guards the whole simulator. A driver takes it in each entry point.
std::unique_lock<std::recursive_mutex> lock();

inline constexpr int any_device = -1;

/// Offers a chance to fail, and says whether it is taken.
bool strikes(Fault fault, int device = any_device);

void count_object(const std::string& kind, int change);
void count_launch();
void count_marker();
void report_violation(const std::string& text);

}  // namespace weft::simulated
