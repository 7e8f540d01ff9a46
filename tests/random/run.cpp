// A kernel's lambda must be constexpr, which one that walks a tree is not. So this starts just
// below parallel_for and launch, with the code that they would hand to the library.

#include "random/run.hpp"

#include <list>

#include "backend/text.hpp"
#include "conformance/captured_output.hpp"
#include "kernel/compiled.hpp"
#include "random/dice.hpp"
#include "random/group_executor.hpp"
#include "support/guarded_memory.hpp"
#include "weft/parallel/parallel_for.hpp"

namespace weft::test {
namespace {

using detail::ArrayArgument;

const Batch* running = nullptr;

struct RunPrograms {
  template <class Mode>
  void operator()(detail::Index<Mode> plane, detail::Index<Mode> row, detail::Index<Mode> column,
                  const auto&... arguments) const {
    const Parameters<Mode> parameters{{arguments...}};
    const auto item = (plane * running->extents[1] + row) * running->extents[2] + column;
    for (std::size_t k = 0; k < running->programs.size(); ++k) {
      ItemExecutor<Mode>(parameters, k, item).run(running->programs[k]);
    }
  }

  template <class Mode>
  void operator()(detail::Group<Mode, 2> group, const auto&... arguments) const {
    const Parameters<Mode> parameters{{arguments...}};
    for (std::size_t k = 0; k < running->programs.size(); ++k) {
      GroupExecutor<Mode>(group, parameters, k).execute(running->programs[k]);
    }
  }
};

// Each batch is a new kernel. As with any other, what the library made of it is kept to the end.
template <class Shape>
detail::KernelCode& new_code() {
  static auto* const all = new std::list<detail::KernelCode>;
  const detail::NativeEntry native = [](const void* call, std::int64_t begin, std::int64_t end) {
    Shape::run(*static_cast<const detail::NativeCall*>(call), begin, end);
  };
  return all->emplace_back(Shape::trace, native);
}

template <class... A>
ir::Kernel launch_batch(const Batch& batch, Device device, const A&... arguments) {
  std::array<detail::Slot, detail::Bindings<A...>::slots> slots;
  detail::Bindings<A...>::flatten(arguments..., slots.data());
  const detail::Call call{batch.in_groups ? new_code<detail::GroupKernel<RunPrograms, 2, A...>>()
                                          : new_code<detail::ItemKernel<RunPrograms, 3, A...>>(),
                          slots, device, std::source_location::current()};
  running = &batch;
  if (batch.in_groups) {
    detail::run_groups(call, {batch.extents, batch.group_size, {}, 2, call.site});
  } else {
    detail::run_items(call, 3, batch.extents);
  }
  synchronize(device);
  const detail::Variant& variant = *call.code.variants.load();
  if (device.backend() == "cpu" && detail::setting("WEFT_CPU_CODE") == "compiled" &&
      (variant.compiled == nullptr || variant.compiled.load()->kernel == nullptr)) {
    throw std::runtime_error("the kernel was not compiled");
  }
  return variant.traced.ir;
}

// On the CPU, an access past the end faults.
std::shared_ptr<detail::Allocation> allocate(Device device, std::int64_t count, std::int64_t size) {
  if (device.backend() != "cpu") return detail::allocate(device, count, size);
  const auto memory = std::make_shared<GuardedMemory>(count * size);
  return detail::borrow_allocation(device, memory->bytes().data(), count, size, memory);
}

template <class... T>
struct Runner {
  static Results run(const Batch& batch, Device device) {
    Dice dice(~batch.seed);
    Results results;
    std::vector<std::shared_ptr<detail::Allocation>> memory;
    const std::int64_t programs = std::ssize(batch.programs);
    const auto upload = [&](Buffer buffer) {
      const std::int64_t count = buffer.inputs + programs * buffer.per_program;
      const std::int64_t size = ir::size_of(buffer.type);
      buffer.bytes.resize(count * size);
      for (std::int64_t k = 0; k < count; ++k) {
        const std::uint64_t bits = dice.number(buffer.type);
        std::memcpy(&buffer.bytes[k * size], &bits, size);
      }
      const detail::Address address{memory.emplace_back(allocate(device, count, size)).get()};
      detail::write_bytes({}, address, buffer.bytes.data(), count * size);
      results.buffers.push_back(std::move(buffer));
      return address;
    };

    const std::int64_t cells = batch.first_cell(programs);
    const std::int64_t each = batch.cells_of_program();
    const std::int64_t items = batch.items;
    const std::tuple arguments{
        ArrayArgument<T, 1>{
            upload({"cells", ir::type_of<T>(), input_cells, each}), {cells}, {1}}...,
        from_bits<T>(dice.number(ir::type_of<T>()))...,
        ArrayArgument<Fields, 1>{
            upload({"fields", ir::Type::u32, 3 * input_cells, 3 * each}), {cells}, {1}},
        ArrayArgument<std::uint64_t, 2>{
            upload({"hashes", ir::Type::u64, 0, items}), {programs, items}, {items, 1}},
        ArrayArgument<double, 3>{
            upload({"approximations", ir::Type::f64, 0, items * approximations, false}),
            {programs, items, approximations},
            {items * approximations, approximations, 1}}};

    const conformance::CapturedOutput output;
    results.kernel =
        std::apply([&](const auto&... a) { return launch_batch(batch, device, a...); }, arguments);
    results.lines = output.lines();
    for (std::size_t k = 0; k < memory.size(); ++k) {
      std::vector<std::byte>& bytes = results.buffers[k].bytes;
      detail::read_bytes({}, bytes.data(), {memory[k].get()}, std::ssize(bytes));
    }
    return results;
  }
};

}  // namespace

Results run_batch(const Batch& batch, Device device) {
  return ForAllTypes<Runner>::run(batch, device);
}

}  // namespace weft::test
