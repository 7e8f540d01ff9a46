#pragma once

// Where the typed side of a launch, compiled in the user's program, meets libweft_core.

#include <atomic>
#include <optional>
#include <source_location>
#include <span>
#include <string>

#include "weft/kernel/argument.hpp"
#include "weft/kernel/dim.hpp"
#include "weft/kernel/probe.hpp"

// The native loop is compiled for the program's own instruction set, and also for AVX2 and
// AVX-512, chosen at run time. At -O2, g++ alone would not vectorise loops that need an alias
// check. A short loop that straddles two cache lines takes twice the time.
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__)
#define WEFT_DETAIL_LOOP \
  __attribute__((flatten, optimize("vect-cost-model=dynamic", "align-loops=64", "no-math-errno")))
#elif defined(__GNUC__)
#define WEFT_DETAIL_LOOP __attribute__((flatten))
#else
#define WEFT_DETAIL_LOOP
#endif
// MinGW cannot align the stack for AVX.
#if defined(__GNUC__) && defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(_WIN32)
#ifndef __AVX2__
#define WEFT_DETAIL_AVX2 __attribute__((target("avx2,fma")))
#endif
// The library's own kernels wait for memory, so wider vectors would only add to its size.
#if !defined(__AVX512F__) && !defined(weft_core_EXPORTS)
#define WEFT_DETAIL_AVX512 __attribute__((target("avx512f,avx512vl,avx512dq,avx512bw,fma")))
#endif
#endif

namespace weft {

/// The optional leading argument of a launch: a Place, a name for the profiler, or `{place, name}`.
struct NamedPlace : Place {
  using Place::Place;
  NamedPlace() = default;
  NamedPlace(Place place, std::string_view label = {}) : Place(place), name(label) {}
  NamedPlace(const char* label) : name(label) {}
  NamedPlace(const std::string& label) : name(label) {}

  std::string_view name;
};

}  // namespace weft

namespace weft::detail {

using Extents = std::array<std::int64_t, 3>;

/// What native code needs of a launch. Dimensions count as the user's; unused ones are 1.
struct NativeCall {
  const Slot* slots;
  Extents extents;
  Extents group_size;
  Extents group_count;
};

using NativeEntry = void (*)(const void* call, std::int64_t begin, std::int64_t end);

struct Variant;

/// One kernel with one list of argument types.
struct KernelCode {
  void (*trace)();
  NativeEntry native;
  NativeEntry native_avx2 = nullptr;
  NativeEntry native_avx512 = nullptr;
  trace::Author author = trace::Author::user;
  std::atomic<Variant*> variants = nullptr;  ///< What core has traced and compiled of it.
};

struct Call {
  KernelCode& code;
  std::span<Slot> slots;
  Place place;
  std::source_location site;
  std::string_view name{};
};

/// What a launch_config was given.
struct GridRequest {
  std::optional<Extents> size;
  std::optional<Extents> group_size;
  std::optional<Extents> group_count;
  int rank = 0;
  std::source_location site;
};

/// A unit of the native entry is an item, counted with the last dimension as the fastest.
WEFT_API void run_items(const Call& call, int rank, const Extents& extents);

/// A unit of the native entry is a group, counted likewise.
WEFT_API void run_groups(const Call& call, const GridRequest& request);

/// `Shape` has the static functions `trace()` and `run(const NativeCall&, begin, end)`.
template <class Shape>
WEFT_DETAIL_LOOP void native_entry(const void* call, std::int64_t begin, std::int64_t end) {
  Shape::run(*static_cast<const NativeCall*>(call), begin, end);
}

#ifdef WEFT_DETAIL_AVX2
template <class Shape>
WEFT_DETAIL_LOOP WEFT_DETAIL_AVX2 void native_entry_avx2(const void* call, std::int64_t begin,
                                                         std::int64_t end) {
  Shape::run(*static_cast<const NativeCall*>(call), begin, end);
}
#define WEFT_DETAIL_AVX2_ENTRY native_entry_avx2<Shape>
#else
#define WEFT_DETAIL_AVX2_ENTRY nullptr
#endif

#ifdef WEFT_DETAIL_AVX512
template <class Shape>
WEFT_DETAIL_LOOP WEFT_DETAIL_AVX512 void native_entry_avx512(const void* call, std::int64_t begin,
                                                             std::int64_t end) {
  Shape::run(*static_cast<const NativeCall*>(call), begin, end);
}
#define WEFT_DETAIL_AVX512_ENTRY native_entry_avx512<Shape>
#else
#define WEFT_DETAIL_AVX512_ENTRY nullptr
#endif

#ifdef weft_core_EXPORTS
#define WEFT_DETAIL_AUTHOR trace::Author::library
#else
#define WEFT_DETAIL_AUTHOR trace::Author::user
#endif

template <class Shape>
WEFT_DETAIL_PER_MODULE constinit inline KernelCode code_of{
    Shape::trace, native_entry<Shape>, WEFT_DETAIL_AVX2_ENTRY, WEFT_DETAIL_AVX512_ENTRY,
    WEFT_DETAIL_AUTHOR};

template <std::size_t Rank>
Extents extents_of(const Dim (&dims)[Rank]) {
  static_assert(Rank <= 3, "Weft: a launch of groups has 1 to 3 dimensions");
  Extents extents{1, 1, 1};
  for (std::size_t d = 0; d < Rank; ++d) extents[d] = dims[d].value;
  return extents;
}

/// Whether the compiler can run the kernel, which it cannot if the kernel touches anything outside.
template <class K, class... Parameter>
concept Pure = requires { typename std::bool_constant<run_probe<K, Parameter...>()>; };

/// Reports the first rule that K breaks with these parameters of the probe mode.
template <class K, class... Parameter>
constexpr bool is_kernel() {
  if constexpr ((std::is_same_v<Parameter, Refused> || ...)) {
    return false;
  } else if constexpr (!std::is_empty_v<K> || !std::is_default_constructible_v<K>) {
    static_assert(never<K>,
                  "Weft: a kernel is a lambda that captures nothing: write [] and pass "
                  "what it needs as arguments");
    return false;
  } else if constexpr (!std::is_invocable_v<K, Parameter...>) {
    static_assert(never<K>,
                  "Weft: unless an error above explains it: a kernel takes one `auto` parameter "
                  "for each index, or for the group, and "
                  "then one for each argument: `auto`, not `auto&`");
    return false;
  } else if constexpr (!Pure<K, Parameter...>) {
    static_assert(never<K>,
                  "Weft: unless an error above explains it, the kernel uses what is not constexpr, "
                  "which the next error names: pass a global as an argument, and call only "
                  "constexpr functions, such as weft::sqrt for std::sqrt");
    static_assert(run_probe<K, Parameter...>());
    return false;
  } else {
    return true;
  }
}

}  // namespace weft::detail
