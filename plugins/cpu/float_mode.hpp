#pragma once

#include <cfenv>
#include <cstdint>

namespace weft::cpu {

/// The settings of a thread that decide what its arithmetic gives: the rounding direction, whether
/// subnormal numbers are flushed to zero, and which exceptions trap. <cfenv> has no flush to zero
/// short of a whole environment, which takes longer to read than a launch.
class FloatMode {
 public:
  static FloatMode of_this_thread() {
    FloatMode mode;
#if defined(__x86_64__)
    constexpr std::uint32_t raised_flags = 0x3f;
    mode.control_ = __builtin_ia32_stmxcsr() & ~raised_flags;
    asm volatile("fnstcw %0" : "=m"(mode.x87_control_));
#elif defined(__aarch64__)
    std::uint64_t fpcr = 0;
    asm volatile("mrs %0, fpcr" : "=r"(fpcr));
    mode.control_ = static_cast<std::uint32_t>(fpcr);
#else
    mode.control_ = std::fegetround();
#endif
    return mode;
  }

  /// The same, but with subnormal numbers taken as zero where the processor can.
  [[nodiscard]] FloatMode flushing_to_zero() const {
    FloatMode mode = *this;
#if defined(__x86_64__)
    constexpr std::uint32_t results_and_operands = 0x8040;
    mode.control_ |= results_and_operands;
#elif defined(__aarch64__)
    mode.control_ |= std::uint32_t{1} << 24;
#endif
    return mode;
  }

  [[nodiscard]] bool rounds_to_nearest_without_traps() const {
#if defined(__x86_64__)
    constexpr std::uint32_t direction_and_masks = 0x7f80;
    constexpr std::uint32_t all_masked = 0x1f80;
    return (control_ & direction_and_masks) == all_masked;
#elif defined(__aarch64__)
    constexpr std::uint32_t direction_and_traps = 0xc09f00;
    return (control_ & direction_and_traps) == 0;
#else
    return control_ == FE_TONEAREST;
#endif
  }

  void set_for_this_thread() const {
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(control_);
    // An exception that was raised earlier must not trap now.
    asm volatile("fnclex; fldcw %0" : : "m"(x87_control_) : "memory");
#elif defined(__aarch64__)
    asm volatile("msr fpcr, %0" : : "r"(std::uint64_t{control_}) : "memory");
#else
    std::fesetround(static_cast<int>(control_));
#endif
  }

  friend bool operator==(FloatMode, FloatMode) = default;

 private:
  std::uint32_t control_ = 0;
  std::uint16_t x87_control_ = 0;  // Parts of the C library's maths follow this one.
};

}  // namespace weft::cpu
