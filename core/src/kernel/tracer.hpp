#pragma once

#include <memory_resource>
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

/// How one run of a kernel differs from another.
struct TracePlan {
  /// Set by the first counted loop. Where it is null, all loops with plain bounds are unrolled.
  bool* met_counted_loop = nullptr;
  std::optional<ir::Id> taken_exit{};
  Retracer* retracer = nullptr;
};

/// Records one run of a kernel, or hands it to a Retracer. While it lives, it is the calling
/// thread's trace.
class Tracer {
 public:
  Tracer(std::span<const Slot> slots, const TraceShape& shape, Literals& literals,
         const TracePlan& plan);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer();

  static Tracer& current() {
    if (current_ == nullptr) trace::refuse("a kernel's value is used outside its kernel");
    return *current_;
  }

  static Tracer* current_if_any() { return current_; }

  RawTrace finish();

  ir::Id emit(const ir::Instruction& in);
  void otherwise(ir::Id condition);
  bool takes_exit(ir::Id condition);
  void mark_counter(ir::Id variable);
  int open_body(trace::Body kind, std::uint64_t passes = 0);
  bool run_body(int body);
  void abandon_body(int body);
  int open_counted(std::uint64_t passes);
  bool run_counted(int body);
  trace::Author set_author(trace::Author author) { return std::exchange(author_, author); }
  void open_section(trace::Section section);
  void close_section();

  std::uint64_t intern(std::string text);
  /// The table's number.
  ir::Id intern(ir::Type type, std::uint32_t element_bytes, std::string_view bytes);
  void* keep(std::size_t bytes, std::size_t alignment) { return kept_.allocate(bytes, alignment); }
  /// An instruction that has been traced or followed.
  [[nodiscard]] const ir::Instruction& at(ir::Id id) const {
    return (retracer_ != nullptr ? retracer_->first() : trace_).code[id];
  }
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

  struct CountedLoop {
    int body;
    ir::Id counter;
    ir::Id pass;           ///< Across all counted loops around it too.
    std::uint64_t passes;  ///< Likewise.
  };

  void check_phase_rules(const ir::Instruction& in);
  void track_blocks(const ir::Instruction& in);
  bool reopen_as_otherwise(ir::Id condition);
  [[nodiscard]] bool in_phase() const;

  static constinit inline thread_local Tracer* current_ = nullptr;

  TraceShape shape_;
  Retracer* retracer_;
  TracePlan plan_;
  Literals& literals_;
  ir::Id slot_count_;
  RawTrace trace_;
  std::vector<bool> visible_;
  std::vector<ir::Id> blocks_;
  ir::Id last_closed_ = 0;
  std::vector<OpenBody> open_;
  std::optional<trace::Section> section_;
  ir::Id section_begin_ = 0;
  trace::Author author_ = trace::Author::user;
  std::vector<CountedLoop> counted_;
  std::pmr::monotonic_buffer_resource kept_;
};

}  // namespace weft::detail
