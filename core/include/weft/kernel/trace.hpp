#pragma once

// What the language's values call while a kernel is traced. Each function acts on the calling
// thread's trace, and throws Error(invalid_kernel) where the kernel breaks a rule.

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "weft/api.hpp"
#include "weft/ir/op.hpp"
#include "weft/ir/type.hpp"

namespace weft::detail::trace {

using Id = std::uint32_t;

WEFT_API WEFT_DETAIL_COLD Id emit(ir::Op op, ir::Type type, std::initializer_list<Id> operands = {},
                                  std::uint64_t immediate = 0);

/// `value` points to a number of that type.
WEFT_API WEFT_DETAIL_COLD Id constant(ir::Type type, const void* value);

/// A local or shared array; `type` is `none` for structs.
WEFT_API Id array(ir::Op op, ir::Type type, std::int64_t count, std::uint32_t element_bytes);

/// A read-only buffer with these elements, which core passes to the kernel.
WEFT_API Id table(ir::Type type, const void* elements, std::int64_t count,
                  std::uint32_t element_bytes);

/// Memory that lasts as long as the trace.
WEFT_API void* keep(std::size_t bytes, std::size_t alignment);

/// An atomic operation on the element that a load names.
WEFT_API Id update(ir::Op op, Id element, std::initializer_list<Id> operands);

/// Refuses from now on to set this variable, which a loop has counted.
WEFT_API void mark_counter(Id variable);

/// Marks a `break`, `continue` or `return` under a condition. It is true only in a trace that finds
/// out where this exit leads.
WEFT_API bool takes_exit(Id condition);

/// Opens the alternative of the `when` that tested this condition.
WEFT_API void otherwise(Id condition);

WEFT_API void print(const char* format, std::initializer_list<Id> values);

/// The id of the next instruction.
WEFT_API Id position();

/// Refuses what was traced since a position unless it is harmless to evaluate without need.
WEFT_API void require_harmless_since(Id position);

/// The same for all that a value was computed from, where its beginning is not known.
WEFT_API void require_harmless_value(Id value);

/// Refuses what was traced since a position if it stores, prints or changes an earlier variable.
WEFT_API void require_no_change_since(Id position);

/// A body is code that runs under a condition or repeatedly. To find plain variables that change in
/// one, later traces skip it, or repeat it if it is a loop's:
///
///     for (const int body = open_body(kind); run_body(body);) code();
enum class Body {
  statement,   ///< Runs once at most, and must have an effect.
  expression,  ///< Runs once at most.
  range,       ///< Repeats, and must have an effect.
  pass,        ///< Repeats: a phase, or a while_loop's condition and body together.
  counted,     ///< Repeats a plain number of times.
};
WEFT_API int open_body(Body kind);
WEFT_API bool run_body(int body);
/// An exit has left the loop of this body.
WEFT_API void abandon_body(int body) noexcept;

/// The same for a loop with plain bounds, which is traced as one loop if its passes differ only in
/// constants. The body is 0 where the loop is to run as it stands, as it does outside a trace.
WEFT_API int open_counted(std::uint64_t passes);
WEFT_API bool run_counted(int body);

/// Says who wrote the bodies that open from now on, and returns who did before. Only the user's
/// loops are worth the time of many passes.
enum class Author { user, library };
WEFT_API Author set_author(Author author);

/// The geometry of a launch, as i64. Dimensions count as the user's do: the last is the fastest.
enum class Geometry { extent, group_count, group_size, group_index, local_index, global_index };
WEFT_API Id geometry(Geometry what, int dimension);

/// The work item's place in its group, counted over all dimensions, as i64.
WEFT_API Id lane();

/// Whether the work item lies within the launch's extents.
WEFT_API Id inside();

/// The part of a group's body that is being traced.
enum class Section {
  items,       ///< A phase for the items within the launch's extents.
  all_items,   ///< A phase for every item.
  single,      ///< A phase for the first item.
  per_item,    ///< The variables made here are each item's own, and phases may change them.
  collective,  ///< Library code that places its own barriers.
};
WEFT_API void open_section(Section section);
WEFT_API void close_section();

/// Whether the trace is for the CPU's compiler, where one thread runs a whole group.
WEFT_API bool is_for_lanes();

/// The items of a group, and the lanes that a shuffle spans in it: 1 where there are no shuffles.
WEFT_API int group_items();
WEFT_API int shuffle_width();

/// The group's size in its last dimension.
WEFT_API int group_width();

/// Refuses a run of lanes that does not divide the group evenly.
WEFT_API void require_lane_width(int width);

/// Shared memory with an element for each item, which all collectives on that type use.
WEFT_API Id scratch(ir::Type type, std::uint32_t element_bytes);

/// Refuses the kernel with this reason.
[[noreturn]] WEFT_API void refuse(const char* reason);

}  // namespace weft::detail::trace
