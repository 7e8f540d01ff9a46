#include "host_memory.hpp"

#include <fmt/format.h>

#include <cmath>

#include "backend/usable_memory.hpp"

namespace weft::detail {

std::string memory_shortfall(double bytes) {
  constexpr double mebibyte = 1 << 20;
  constexpr double gibibyte = 1 << 30;
  const auto usable = static_cast<double>(backend::usable_memory_bytes());
  if (bytes <= usable) return {};
  const double unit = usable < gibibyte ? mebibyte : gibibyte;
  return fmt::format("needs {0:.0f} {2} of memory, but this process may use {1:.0f} {2}",
                     std::ceil(bytes / unit), std::floor(usable / unit),
                     usable < gibibyte ? "MiB" : "GiB");
}

}  // namespace weft::detail
