// Random kernels on the CPU's compiler and on the checker's interpreter, bit for bit.

#include <list>

#include "compiler/index_kernels.hpp"
#include "kernel/check/interpreter.hpp"
#include "plugins/cpu/cpu_device.hpp"
#include "random/dice.hpp"
#include "support/guarded_memory.hpp"
#include "support/support.hpp"

namespace weft::test {
namespace {

namespace check = detail::check;
using Bytes = std::vector<std::byte>;

struct Problem {
  explicit Problem(std::uint64_t seed)
      : made(generate_index_kernel(seed)), guards_end(seed % 4 != 0) {
    Dice dice(~seed);
    scalars = {1 + dice.below(200), 1 + dice.below(9), dice.pick({1, 7, 64, 100, 128}),
               dice.below(60) - 30};
    const std::int64_t items = scalars[0] * scalars[1];
    for (ir::Id id = 0; id < IndexKernel::buffers; ++id) {
      const std::int64_t count = id <= IndexKernel::records      ? IndexKernel::input_count
                                 : id <= IndexKernel::same_cells ? items * made.cells_of_item
                                 : id == IndexKernel::hashes     ? items
                                                                 : IndexKernel::counter_count;
      Bytes& bytes = buffers.emplace_back(count * ir::element_bytes(made.kernel.instructions[id]));
      for (std::byte& byte : bytes) byte = std::byte(dice.below(256));
    }
  }

  static ir::Id owner(ir::Id id) { return id == IndexKernel::same_cells ? id - 1 : id; }

  IndexKernel made;
  bool guards_end;
  std::vector<std::int64_t> scalars;
  std::vector<Bytes> buffers;
};

// No value for a kernel that does something undefined.
std::optional<std::vector<Bytes>> interpreted(const Problem& problem, const weft_launch& grid) {
  std::vector<Bytes> buffers = problem.buffers;
  std::list<check::Memory> memories;
  check::Launch launch;
  for (ir::Id id = 0; id < buffers.size(); ++id) {
    if (Problem::owner(id) == id) memories.emplace_back(buffers[id]);
    const std::int64_t bytes = ir::element_bytes(problem.made.kernel.instructions[id]);
    launch.arguments.push_back({0, {&memories.back(), 0, std::ssize(buffers[id]) / bytes}});
  }
  for (const std::int64_t scalar : problem.scalars)
    launch.arguments.push_back({std::uint64_t(scalar)});
  std::copy_n(grid.group_count, 3, launch.group_count.begin());
  std::copy_n(grid.group_size, 3, launch.group_size.begin());
  launch.name_item = [](std::int64_t item) { return std::to_string(item); };
  try {
    check::interpret(problem.made.kernel, launch);
  } catch (const Error& error) {
    CHECK_CONTAINS(error.what(), "overflows");
    return {};
  }
  return buffers;
}

std::vector<Bytes> compiled(const Problem& problem, const weft_source& source, weft_launch launch) {
  backend::Context& cpu = *cpu_device().context;
  std::list<GuardedMemory> memories;
  std::list<CpuBuffer> handles;
  std::vector<weft_argument> arguments;
  for (ir::Id id = 0; id < problem.buffers.size(); ++id) {
    const Bytes& given = problem.buffers[id];
    const std::span bytes = memories.emplace_back(given.size(), problem.guards_end).bytes();
    std::ranges::copy(given, bytes.begin());
    if (Problem::owner(id) == id)
      handles.emplace_back(cpu.import_buffer(bytes.data(), bytes.size()));
    arguments.push_back({.array = handles.back().at(0)});
  }
  for (const std::int64_t scalar : problem.scalars) {
    std::memcpy(arguments.emplace_back(weft_argument{.scalar_bytes = 8}).scalar, &scalar, 8);
  }
  launch.argument_count = static_cast<std::uint32_t>(arguments.size());
  launch.arguments = arguments.data();
  weft_kernel* kernel = cpu.build_kernel(source).kernel;
  REQUIRE(cpu.run_compiled(cpu_device().stream, kernel, launch));
  cpu.destroy_kernel(kernel);
  std::vector<Bytes> results;
  for (const GuardedMemory& memory : memories) {
    results.emplace_back(memory.bytes().begin(), memory.bytes().end());
  }
  return results;
}

void compare_kernels(std::uint64_t first_seed, int count) {
  for (std::uint64_t seed = first_seed; count > 0; ++seed) {
    const Problem problem(seed);
    const std::string code = ir::encode(problem.made.kernel);
    const weft_source source{
        sizeof(weft_source), 0, WEFT_LANGUAGE_IR, code.c_str(), code.size(), "", ""};
    const auto worth = cpu_device().context->weigh_kernel(source, WEFT_WANTS_COMPILED);
    REQUIRE(worth);
    weft_launch launch{sizeof(weft_launch), 0, nullptr, {1, 1, 1}, {1, 1, 1}};
    for (int d = 0; d < 2; ++d) {
      const std::uint32_t size = worth.value_or(weft_kernel_worth{}).group_size[d];
      launch.group_size[d] = size;
      launch.group_count[d] = (static_cast<std::uint32_t>(problem.scalars[d]) + size - 1) / size;
    }
    INFO("seed ", seed);
    const auto expected = interpreted(problem, launch);
    if (!expected) continue;
    const bool agrees = compiled(problem, source, launch) == *expected;
    REQUIRE_MESSAGE(agrees, ir::to_text(problem.made.kernel));
    --count;
  }
}

}  // namespace

TEST_CASE("a sample of random kernels agrees with the interpreter") { compare_kernels(0, 150); }

TEST_CASE("10,000 random kernels agree with the interpreter") { compare_kernels(1000, 10'000); }

}  // namespace weft::test
