// WEFT_CHECK, WEFT_DUMP and WEFT_PROFILE, as a user who sets them for a program sees them.

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "support/support.hpp"

namespace weft::test {
namespace {

Outcome play(const std::string& scenario, const std::string& setting,
             const std::filesystem::path& folder = {}) {
  return run({WEFT_SCENARIOS, scenario}, {setting}, folder);
}

std::vector<std::string> lines_of(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

struct Row {
  double share = 0;
  double milliseconds = 0;
  int calls = 0;
  double mean_microseconds = 0;
  std::string bytes;
  std::string bandwidth;
};

constexpr const char* kernel = "scenarios.cpp:";

// From the first table that has one.
Row row_of(const std::string& tables, const std::string& work) {
  Row row;
  for (const std::string& line : lines_of(tables)) {
    if (line.find(work) == std::string::npos) continue;
    char percent = 0;
    std::istringstream(line) >> row.share >> percent >> row.milliseconds >> row.calls >>
        row.mean_microseconds >> row.bytes >> row.bandwidth;
    break;
  }
  return row;
}

struct Trace {
  std::map<std::string, int> kernels_by_track;
  int kernels = 0;
  double kernel_microseconds = 0;
  double upload_microseconds = 0;
};

// Also checks what Perfetto needs: each track has a name, and its slices do not overlap.
Trace read_trace(const std::filesystem::path& file) {
  const auto events = nlohmann::json::parse(read_file(file)).at("traceEvents");
  std::map<int, std::string> names;
  std::map<int, double> ends;
  Trace trace;
  int overlaps = 0;
  for (const auto& event : events) {
    const std::string name = event.at("name");
    if (name == "thread_name") names[event.at("tid")] = event.at("args").at("name");
    if (event.at("ph") != "X") continue;
    const double start = event.at("ts");
    const double duration = event.at("dur");
    overlaps +=
        start + 1e-4 < std::exchange(ends[event.at("tid")], start + duration) || duration < 0;
    if (name == "copy to device") trace.upload_microseconds += duration;
    if (!name.starts_with(kernel)) continue;
    ++trace.kernels_by_track[names.at(event.at("tid"))];
    ++trace.kernels;
    trace.kernel_microseconds += duration;
  }
  CHECK(overlaps == 0);
  return trace;
}

TEST_SUITE("device") {
  TEST_CASE("a checked kernel prints once, also when it is refused") {
    const Outcome outcome = play("print", "WEFT_CHECK=1");
    std::vector<std::string> lines = lines_of(outcome.out);
    std::ranges::sort(lines);
    CHECK(lines ==
          std::vector<std::string>{"item 0 at 0", "item 0 at 1", "item 1 at 1", "item 1 at 2"});
    CHECK_CONTAINS(outcome.err, "item 1 writes out of range");
  }

  TEST_CASE("a device poses as one without fp64") {
    const Outcome outcome = play("precision", "WEFT_CHECK=no-fp64");
    CHECK(outcome.out == "fp64 0\nx 2.000 sum 3.000\n");
    CHECK_CONTAINS(outcome.err,
                   "no double precision (fp64), but the kernel has the operation 'sqrt'");
    CHECK_CONTAINS(play("print", "WEFT_CHECK=no-fp64").err, "out of range");
  }

  TEST_CASE("WEFT_DUMP shows a kernel's IR, its source, or both, once") {
    const auto count = [](const std::string& text, const std::string& part) {
      return std::ranges::count_if(lines_of(text), [&](const std::string& line) {
        return line.find(part) != std::string::npos;
      });
    };
    const std::string ir = play("streams", "WEFT_DUMP=ir").err;
    const std::string source = play("streams", "WEFT_DUMP=source").err;
    CHECK(count(ir, "// scenarios.cpp:") == 1);
    CHECK(count(ir, "if_then") == 1);
    CHECK(count(source, "if_then") == 0);
    const bool native = source.find(" on cpu:0") != std::string::npos;
    CHECK_CONTAINS(source, native ? "the lambda's own machine code" : "weft_kernel(");
    CHECK(play("streams", "WEFT_DUMP=1").err == ir + source);
  }

  TEST_CASE("a kernel's name stays text in the source, the log, the table and the trace") {
    const ScratchFolder folder;
    const Outcome outcome =
        run({WEFT_SCENARIOS, "names"},
            {"WEFT_DUMP=1", "WEFT_LOG=debug", "WEFT_PROFILE=\033[2J.json"}, folder.path());
    CHECK(outcome.out == "7");
    CHECK_CONTAINS(outcome.err, "a\"b\\x1b[2J");
    CHECK(outcome.err.find('\033') == std::string::npos);
    const auto trace = nlohmann::json::parse(read_file(folder.path() / "\033[2J.json"));
    CHECK(std::ranges::any_of(trace.at("traceEvents"), [](const auto& event) {
      return event.at("name") == "a\"b\033[2J\uFFFD*.cpp:3";
    }));
  }

  TEST_CASE("the profile counts each kernel and copy, with a track for each stream") {
    const ScratchFolder folder;
    const Outcome outcome = play("streams", "WEFT_PROFILE=1", folder.path());
    CHECK(outcome.status == 0);
    CHECK(outcome.out == "4 2\n");
    const Row adding = row_of(outcome.err, kernel);
    CHECK(adding.calls == 6);
    CHECK(adding.milliseconds > 0);
    CHECK(std::abs(6 * adding.mean_microseconds - 1e3 * adding.milliseconds) < 1);
    double shares = adding.share;
    for (const auto& [work, bytes] :
         {std::pair{"copy to device", "4000"}, {"copy to host", "5000"}, {" fill", "1000"}}) {
      CHECK(row_of(outcome.err, work).bytes == bytes);
      shares += row_of(outcome.err, work).share;
    }
    CHECK(std::abs(shares - 100) < 0.3);

    const Trace trace = read_trace(folder.path() / "weft-trace.json");
    CHECK(std::abs(trace.kernel_microseconds - 1e3 * adding.milliseconds) < 1);
    const double gigabytes_per_second = 4000e-9 / (1e-6 * trace.upload_microseconds);
    CHECK(std::abs(std::stod(row_of(outcome.err, "copy to device").bandwidth) -
                   gigabytes_per_second) <= 0.01 + 0.05 * gigabytes_per_second);
    REQUIRE(trace.kernels_by_track.size() == 2);
    for (const auto& [track, kernels] : trace.kernels_by_track) {
      CHECK(kernels == (track.find("default") != std::string::npos ? 4 : 2));
    }
  }

  TEST_CASE("the profile loses nothing among threads and streams that come and go") {
    const ScratchFolder folder;
    const Outcome outcome = play("threads", "WEFT_PROFILE=Run 1.json", folder.path());
    CHECK(outcome.status == 0);
    CHECK(row_of(outcome.err, kernel).calls == 2420);
    CHECK(read_trace(folder.path() / "Run 1.json").kernels == 2420);
  }
}

TEST_SUITE("host") {
  TEST_CASE("the settings are off at 0, and a bad WEFT_CHECK is refused") {
    const ScratchFolder folder;
    for (const char* off : {"WEFT_CHECK=0", "WEFT_PROFILE=0", "WEFT_DUMP=0", "WEFT_PROFILE="}) {
      const Outcome outcome = play("streams", off, folder.path());
      CHECK(outcome.out + outcome.err == "4 2\n");
    }
    CHECK(std::filesystem::is_empty(folder.path()));
    CHECK(play("precision", "WEFT_CHECK=1").status == 0);
    CHECK(play("streams", "WEFT_CHECK=yes").err ==
          "WEFT_CHECK is 'yes', but it takes 1, no-fp64 or 0\n");
  }

  TEST_CASE("a long run is counted whole, and traced in part") {
    const Outcome outcome = play("long", "WEFT_PROFILE=/dev/null");
    CHECK(row_of(outcome.err, kernel).calls == 250'000);
    CHECK_CONTAINS(outcome.err, "trace of 200000 of 250001 calls");
  }

  TEST_CASE("a forked child has a profile of its own") {
    for (const char* scenario : {"fork", "early fork"}) {
      const ScratchFolder folder;
      const Outcome outcome = play(scenario, "WEFT_PROFILE=1", folder.path());
      CHECK(row_of(outcome.err, kernel).calls == 5);
      CHECK(read_trace(folder.path() / "weft-trace.json").kernels == 2);
      CHECK(read_trace(folder.path() / ("weft-trace." + outcome.out + ".json")).kernels == 5);
    }
  }

  TEST_CASE("a trace that cannot be written costs only the trace") {
    const ScratchFolder folder;
    const Outcome outcome = play("streams", "WEFT_PROFILE=missing/trace.json", folder.path());
    CHECK(outcome.status == 0);
    CHECK(row_of(outcome.err, kernel).calls == 6);
    CHECK_CONTAINS(outcome.err, "no trace: ");
    CHECK_CONTAINS(outcome.err, "missing/trace.json");
  }
}

}  // namespace
}  // namespace weft::test
