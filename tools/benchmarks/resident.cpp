#include "resident.hpp"

#include <malloc.h>

#include <fstream>
#include <stdexcept>
#include <string>

namespace weft::benchmark {

double restart_peak_resident() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  constexpr char reset_high_water_mark = '5';
  if (!(std::ofstream("/proc/self/clear_refs") << reset_high_water_mark << std::flush)) {
    throw std::runtime_error("cannot restart the peak of memory through /proc/self/clear_refs");
  }
  return peak_resident();
}

double peak_resident() {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:" && status >> kibibytes) return 1024 * kibibytes;
  }
  throw std::runtime_error("/proc/self/status gives no peak of memory");
}

}  // namespace weft::benchmark
