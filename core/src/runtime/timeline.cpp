#include "runtime/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "runtime/replace_file.hpp"

namespace weft::detail {

void Timeline::add(const std::string& device, const std::string& track, const Work& work,
                   double start, double duration) {
  const std::lock_guard lock(mutex_);
  auto& [key, total] = *totals_.try_emplace({device, work.name}).first;
  ++calls_;
  ++total.calls;
  total.bytes += work.bytes;
  total.seconds += duration;
  if (slices_.size() == max_slices) return;
  const std::size_t number = tracks_.try_emplace(track, tracks_.size() + 1).first->second;
  slices_.push_back({&key.second, number, work.bytes, start, duration});
}

std::string Timeline::table() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::pair<std::pair<std::string, std::string>, Total>> rows(totals_.begin(),
                                                                          totals_.end());
  std::ranges::sort(rows, std::greater(), [](const auto& row) { return row.second.seconds; });
  double all = 0;
  for (const auto& row : rows) all += row.second.seconds;

  std::string text =
      "weft profile: device time\n"
      "  share    total ms      calls     mean us           bytes      GB/s  device    work\n";
  for (const auto& [key, total] : rows) {
    const double share = all > 0 ? total.seconds / all : 0;
    const double mean = total.seconds / static_cast<double>(total.calls);
    const std::string bytes = total.bytes > 0 ? std::to_string(total.bytes) : "-";
    const std::string rate =
        total.bytes > 0 && total.seconds > 0
            ? fmt::format("{:.2f}", 1e-9 * static_cast<double>(total.bytes) / total.seconds)
            : "-";
    text += fmt::format(" {:5.1f}% {:11.3f} {:10} {:11.1f} {:>15} {:>9}  {:9} {}\n", 100 * share,
                        1e3 * total.seconds, total.calls, 1e6 * mean, bytes, rate, key.first,
                        key.second);
  }
  return text;
}

std::string Timeline::write_trace(const std::string& path, std::int64_t process) const {
  using nlohmann::json;
  const std::lock_guard lock(mutex_);
  FileReplacement file(path);
  const char* before = R"({"displayTimeUnit":"ns","traceEvents":[)";
  const auto write = [&](json event) {
    event["pid"] = process;
    file.write(std::exchange(before, ",\n"));
    file.write(event.dump(-1, ' ', false, json::error_handler_t::replace));
  };
  write({{"ph", "M"}, {"name", "process_name"}, {"args", {{"name", "weft"}}}});
  for (const auto& [name, number] : tracks_) {
    write({{"ph", "M"}, {"name", "thread_name"}, {"tid", number}, {"args", {{"name", name}}}});
  }
  for (const Slice& slice : slices_) {
    // In whole nanoseconds, so that no reader rounds two neighbours into an overlap.
    const double start = std::round(1e9 * slice.start);
    const double end = std::round(1e9 * (slice.start + slice.duration));
    json event{
        {"ph", "X"},          {"name", *slice.name}, {"cat", slice.bytes > 0 ? "copy" : "kernel"},
        {"tid", slice.track}, {"ts", start / 1e3},   {"dur", (end - start) / 1e3}};
    if (slice.bytes > 0) event["args"]["bytes"] = slice.bytes;
    write(std::move(event));
  }
  file.write("]}\n");
  file.commit();

  if (std::ssize(slices_) == calls_) return fmt::format("trace of every call: {}\n", path);
  return fmt::format("trace of {} of {} calls: {}\n", slices_.size(), calls_, path);
}

}  // namespace weft::detail
