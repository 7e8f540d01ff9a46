#include "kernel/check/arrays.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "kernel/check/program.hpp"

namespace weft::detail::check {
namespace {

const char* verb_of(Access access) {
  return access == Access::read    ? "reads"
         : access == Access::write ? "writes"
                                   : "atomically updates";
}

}  // namespace

Access access_of(ir::Op op) {
  return op == ir::Op::load ? Access::read : op == ir::Op::store ? Access::write : Access::atomic;
}

ir::Type accessed_type(const ir::Kernel& kernel, const ir::Instruction& access) {
  return access.op == ir::Op::store ? kernel.instructions[access.operands[2]].type : access.type;
}

Arrays::Arrays(const ir::Kernel& kernel, const Launch& launch, std::int64_t lanes) {
  std::set<Memory*> arguments;
  for (ir::Id id = 0; id < kernel.instructions.size(); ++id) {
    const ir::Instruction& in = kernel.instructions[id];
    if (in.op == ir::Op::buffer) {
      arguments.insert((views_[id] = launch.arguments[id].array).memory);
    } else if (ir::is_memory(in.op)) {
      const bool is_local = in.op == ir::Op::local;
      const std::int64_t count = ir::element_count(in);
      Owned& owned =
          owned_.emplace_back(count * ir::element_bytes(in) * (is_local ? lanes : 1), is_local);
      const std::string element = in.type == ir::Type::none ? "structs" : ir::name_of(in.type);
      views_[id] = {&owned.memory, 0,
                    count,         1,
                    {count},       std::string("a ") + ir::name_of(in.op) + " array of " + element};
    } else if (ir::is_access(in.op)) {
      const ArrayView& array = views_[in.operands[0]];
      array.memory->expect(access_of(in.op), ir::size_of(accessed_type(kernel, in)) | array.start);
    }
  }
  for (Memory* memory : arguments) memory->reset();
}

void Arrays::start_group() {
  for (Owned& owned : owned_) owned.memory.reset(owned.is_private);
}

std::string tuple_text(std::span<const std::int64_t> numbers) {
  return numbers.size() == 1 ? std::to_string(numbers[0])
                             : fmt::format("({})", fmt::join(numbers, ", "));
}

std::string describe_overrun(Access access, const ArrayView& array,
                             std::span<const std::int64_t> index) {
  const std::string size = index.size() == 1
                               ? "size is " + std::to_string(array.elements)
                               : "extents are " + tuple_text({array.extents.data(), index.size()});
  return fmt::format("{} out of range: index {} of {}, whose {}", verb_of(access),
                     tuple_text(index), array.name, size);
}

std::string describe_race(Access access, const ArrayView& array,
                          std::span<const std::int64_t> index, const Conflict& conflict,
                          const std::string& other_item) {
  return std::string(verb_of(access)) + " element " + tuple_text(index) + " of " + array.name +
         " in a race with " + other_item + ", which " + verb_of(conflict.access) +
         " it: write to another array, use only atomics on the element, or put one access in a "
         "later launch or a later phase of the same group";
}

}  // namespace weft::detail::check
