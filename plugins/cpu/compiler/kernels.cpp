#include "compiler/kernels.hpp"

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <future>

#include "backend/vector_bits.hpp"
#include "compiler/cost.hpp"
#include "float_mode.hpp"
#include "machine.hpp"
#include "memory.hpp"
#include "thread_pool.hpp"
#include "weft/backend/shared_library.hpp"

namespace weft::cpu::spmd {
namespace {

// A thread's stack may be small. The second limit is for a kernel that must be compiled.
constexpr std::int64_t usual_stack_bytes = std::int64_t{96} << 10;
constexpr std::int64_t max_stack_bytes = std::int64_t{1} << 20;

// About as long as handing work to a waiting thread takes several times over.
constexpr double cycles_worth_a_thread = 12'000;

// LLVM and the model of costs compute with infinities, whatever exceptions the program traps.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    std::fegetenv(&before_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() { std::fesetenv(&before_); }

 private:
  std::fenv_t before_{};
};

const Compiler* open_compiler() {
  if (backend::processor_vector_bits() == 0)
    throw Error(ErrorCode::unavailable, "the compiler needs AVX2 with FMA, or NEON");
  const std::string file = file_beside_plugins("libweft-compiler.so");
  if (file.empty()) {
    throw Error(ErrorCode::unavailable,
                "libweft-compiler.so is not installed (it is built where LLVM 19 is found)");
  }
  const backend::SharedLibrary library(file);
  auto* const open = reinterpret_cast<OpenCompiler*>(library.find(open_compiler_name));
  if (open == nullptr) throw Error(ErrorCode::unavailable, file + " is not Weft's compiler");
  return open(compiler_sources_hash(), backend::kernel_vector_bits());
}

const Compiler& compiler() {
  static const Compiler* const opened = open_compiler();
  return *opened;
}

// LLVM recurses deeply, and the caller's stack may be small.
template <class Work>
std::string on_own_stack(Work work) {
  return std::async(std::launch::async, work).get();
}

ir::Kernel kernel_of(const weft_source& source) {
  if (std::string_view(source.language) != WEFT_LANGUAGE_IR) {
    throw Error(ErrorCode::unsupported,
                std::string("the processor's compiler cannot read '") + source.language + "'");
  }
  return ir::decode({source.code, source.code_bytes});
}

// LLVM would take seconds.
bool is_too_long(const ir::Kernel& kernel) {
  const auto barriers =
      std::ranges::count(kernel.instructions, ir::Op::barrier, &ir::Instruction::op);
  return std::ssize(kernel.instructions) + 100 * barriers > 20'000;
}

Plan plan_of(const ir::Kernel& kernel) {
  // Without vectors, this only leads on to the reason why there is no compiler.
  const int bits = std::max(backend::kernel_vector_bits(), 128);
  return {kernel, {bits}};
}

std::int64_t items_worth_a_thread(double item_cycles, const Cost& cost) {
  if (cost.has_unknown_loop) return 1;
  return static_cast<std::int64_t>(cycles_worth_a_thread / std::max(item_cycles, 0.1));
}

weft_kernel* loaded(const Plan& plan, std::string object) {
  const Cost cost = estimate_cost(plan);
  const CompiledEntry entry = compiler().load(object);
  return new weft_kernel{std::move(object), entry,
                         items_worth_a_thread(cost.compiled, cost) / plan.items()};
}

}  // namespace

std::optional<weft_kernel_worth> weigh_kernel(const weft_source& source, std::uint32_t hints) {
  const DefaultFloatMode mode;
  const bool is_wanted = (hints & WEFT_WANTS_COMPILED) != 0;
  const ir::Kernel kernel = kernel_of(source);
  if (!is_wanted && is_too_long(kernel)) return {};
  const Plan plan = plan_of(kernel);
  const Cost cost = estimate_cost(plan);
  if (plan.stack_bytes() > (is_wanted ? max_stack_bytes : usual_stack_bytes)) return {};
  if (!is_wanted && is_better_native(plan, cost, (hints & WEFT_IS_REDUCTION) != 0)) return {};
  weft_kernel_worth worth{.size = sizeof(weft_kernel_worth),
                          .least_items = items_worth_a_thread(cost.scalar, cost)};
  std::ranges::copy(plan.launch_group_size, worth.group_size);
  return worth;
}

weft_kernel* build_kernel(const weft_source& source) {
  const DefaultFloatMode mode;
  const Plan plan = plan_of(kernel_of(source));
  return loaded(plan, on_own_stack([&] { return compiler().compile(plan); }));
}

weft_kernel* load_kernel(const weft_source& source, std::string_view object) {
  const DefaultFloatMode mode;
  return loaded(plan_of(kernel_of(source)), std::string(object));
}

std::string compiler_identity() {
  const DefaultFloatMode mode;
  return compiler().identity();
}

std::string generated_source(const weft_source& source) {
  const DefaultFloatMode mode;
  return on_own_stack([&] { return compiler().listing(plan_of(kernel_of(source))); });
}

bool run_compiled(const weft_kernel& kernel, const weft_launch& launch) {
  // Inactive lanes compute with anything, and SLEEF's functions assume the usual rounding.
  if (!FloatMode::of_this_thread().rounds_to_nearest_without_traps()) return false;
  std::uint64_t arguments[256];
  if (launch.argument_count > std::size(arguments)) return false;
  for (std::uint32_t k = 0; k < launch.argument_count; ++k) {
    const weft_argument& given = launch.arguments[k];
    std::memcpy(&arguments[k], given.scalar, sizeof(given.scalar));
    if (given.array.buffer != nullptr) {
      arguments[k] = reinterpret_cast<std::uintptr_t>(pointer_to(given.array));
    }
  }
  const auto& count = launch.group_count;
  const CompiledCall call{{count[0], count[1], count[2]}, arguments};
  run_on_pool({.size = sizeof(weft_task),
               .run = kernel.entry,
               .data = &call,
               .count = call.group_count[0] * call.group_count[1] * call.group_count[2],
               .grain = kernel.grain});
  return true;
}

}  // namespace weft::cpu::spmd
