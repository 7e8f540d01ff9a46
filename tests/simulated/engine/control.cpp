#include "simulated/engine/control.hpp"

#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

namespace weft::simulated {
namespace {

struct Injection {
  Fault fault = Fault::none;
  int device = 0;
  int spared = 0;
};

Injection parse_injection(const std::string& text) {
  const std::map<std::string, Fault> names = {{"", Fault::none},
                                              {"out_of_memory", Fault::out_of_memory},
                                              {"compile_error", Fault::compile_error},
                                              {"lost_device", Fault::lost_device},
                                              {"old_driver", Fault::old_driver},
                                              {"no_device", Fault::no_device},
                                              {"new_card", Fault::new_card},
                                              {"integrated", Fault::integrated},
                                              {"no_sparse_code", Fault::no_sparse_code},
                                              {"no_graphs", Fault::no_graphs}};
  Injection injection;
  std::string name;
  std::istringstream words(text);
  words >> name >> injection.device >> injection.spared;
  if (!names.contains(name) || !words.eof()) {
    throw std::invalid_argument("'" + text +
                                "' is not a fault: see docs/contributing/simulated-driver.md");
  }
  injection.fault = names.at(name);
  return injection;
}

Injection initial_injection() {
  const char* text = std::getenv("WEFT_SIMULATED_FAULT");
  return parse_injection(text == nullptr ? "" : text);
}

struct Control {
  std::recursive_mutex mutex;
  Injection injection = initial_injection();
  std::map<std::string, int> live;
  int violations = 0;
  long launches = 0;
  long markers = 0;
};

// Like all of the simulator's state it is never destroyed, as drivers are called during exit.
Control& control() {
  static auto* const instance = new Control;
  return *instance;
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(control().mutex); }

void inject(const std::string& fault) {
  const auto guard = lock();
  control().injection = parse_injection(fault);
}

bool strikes(Fault fault, int device) {
  const auto guard = lock();
  Injection& injection = control().injection;
  if (injection.fault != fault || (device != any_device && device != injection.device)) {
    return false;
  }
  if (injection.spared == 0) return true;
  --injection.spared;
  return false;
}

std::map<std::string, int> live_objects() {
  const auto guard = lock();
  return control().live;
}

void count_object(const std::string& kind, int change) {
  const auto guard = lock();
  control().live[kind] += change;
  if (control().live[kind] == 0) control().live.erase(kind);
}

int violations() {
  const auto guard = lock();
  return control().violations;
}

long launches() {
  const auto guard = lock();
  return control().launches;
}

void count_launch() {
  const auto guard = lock();
  ++control().launches;
}

long markers() {
  const auto guard = lock();
  return control().markers;
}

void count_marker() {
  const auto guard = lock();
  ++control().markers;
}

void report_violation(const std::string& text) {
  const auto guard = lock();
  ++control().violations;
  std::fprintf(stderr, "simulated driver: %s\n", text.c_str());
}

}  // namespace weft::simulated
