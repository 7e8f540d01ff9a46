#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "kernel/retracer.hpp"
#include "weft/kernel/call.hpp"

namespace weft::detail {

/// What a trace depends on, beside the kernel's code.
struct TraceShape {
  int rank = 1;
  Extents group_size{};  ///< All 0 where the launch may choose any.
  int subgroup_width = 1;
  bool in_phases = false;     ///< The rules for a group's body apply.
  bool is_for_lanes = false;  ///< This follows from the device, so variants need not compare it.

  [[nodiscard]] bool is_reduction() const { return !in_phases && group_size[0] != 0; }

  // Every launch compares one, and that of arrays would call memcmp.
  friend bool operator==(const TraceShape& a, const TraceShape& b) {
    const auto same_size = [&](int d) { return a.group_size[d] == b.group_size[d]; };
    return a.rank == b.rank && same_size(0) && same_size(1) && same_size(2) &&
           a.subgroup_width == b.subgroup_width && a.in_phases == b.in_phases;
  }
};

/// A reduction as a native device compiles it: a group for each block, with an item for each of its
/// partial results. That order of combining is the same for every width of vector.
inline constexpr TraceShape reduction_in_lanes{1, {64, 1, 1}, 1, true, true};

/// After a parameter for each slot, a trace has these, each for three dimensions.
enum class GridParameter { extent, group_count, first_group };
inline constexpr std::size_t grid_parameters = 9;

[[noreturn]] void refuse_long_kernel();

/// Records one run of a kernel, or hands it to a Retracer. While it lives, it is the calling
/// thread's trace.
class Tracer {
 public:
  Tracer(std::span<const Slot> slots, const TraceShape& shape, std::vector<std::string>& strings,
         Retracer* retracer);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer();

  static Tracer& current() {
    if (current_ == nullptr) trace::refuse("a kernel's value is used outside its kernel");
    return *current_;
  }

  RawTrace finish();

  ir::Id emit(const ir::Instruction& in);
  void otherwise(ir::Id condition);
  int open_body(trace::Body kind);
  bool run_body(int body);
  trace::Author set_author(trace::Author author) { return std::exchange(author_, author); }
  void open_section(trace::Section section);
  void close_section();

  std::uint64_t intern(std::string text);
  [[nodiscard]] ir::Id grid_parameter(GridParameter what, int dimension) const;
  [[nodiscard]] const TraceShape& shape() const { return shape_; }
  /// Null in the first trace. Later ones record no code, since it has been checked.
  [[nodiscard]] Retracer* retracer() const { return retracer_; }
  [[nodiscard]] const std::vector<ir::Instruction>& code() const { return trace_.code; }
  [[nodiscard]] ir::Id position() const { return static_cast<ir::Id>(trace_.code.size()); }

 private:
  struct OpenBody {
    std::size_t number;
    bool has_run = false;
  };

  void check_phase_rules(const ir::Instruction& in);
  void track_blocks(const ir::Instruction& in);
  bool reopen_as_otherwise(ir::Id condition);
  [[nodiscard]] bool in_phase() const;

  static constinit inline thread_local Tracer* current_ = nullptr;

  TraceShape shape_;
  Retracer* retracer_;
  std::vector<std::string>& strings_;
  ir::Id slot_count_;
  RawTrace trace_;
  std::vector<bool> visible_;
  std::vector<ir::Id> blocks_;
  ir::Id last_closed_ = 0;
  std::vector<OpenBody> open_;
  std::optional<trace::Section> section_;
  ir::Id section_begin_ = 0;
  trace::Author author_ = trace::Author::user;
};

}  // namespace weft::detail
