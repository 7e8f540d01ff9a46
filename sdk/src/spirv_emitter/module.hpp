#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp>
#include <string_view>
#include <vector>

#include "storage.hpp"
#include "weft/ir/type.hpp"

namespace weft::sdk::spirv {

using Word = std::uint32_t;
using Words = std::vector<Word>;

/// A module with one kernel, whose parts may be added in any order. Each function that gives a
/// Word gives the id of what it made. Types and constants are made once, and bring the
/// capabilities that they need.
class Module {
 public:
  Word new_id() { return bound_++; }

  void require(spv::Capability capability) { capabilities_.insert(capability); }
  void add_mode(spv::ExecutionMode mode, const Words& operands);

  /// `none` is void. Signed and unsigned integers are one type.
  Word type(ir::Type type);
  Word pointer_type(spv::StorageClass storage, Word pointee);
  Word array_type(Word element, std::uint64_t length);

  Word constant(ir::Type type, std::uint64_t bits);
  Word word(Word number) { return constant(ir::Type::u32, number); }

  Word parameter(Word type);
  /// A pointer to uninitialised memory of the work item (Function) or of the group (Workgroup).
  Word variable(spv::StorageClass storage, Word type, Word alignment);
  /// A pointer to the first byte of a C string.
  Word string(std::string_view text);
  /// Reads a built-in variable, which is a u32.
  Word built_in(spv::BuiltIn which);
  /// Reads one dimension of a built-in variable, as a u64.
  Word built_in(spv::BuiltIn which, Word dimension);

  // These add to the kernel's code.
  void statement(spv::Op op, const Words& operands);
  Word value(spv::Op op, ir::Type type, const Words& operands);
  Word pointer(spv::Op op, spv::StorageClass storage, ir::Type pointee, const Words& operands);
  /// Calls a function of OpenCL.std.
  Word call(Word function, ir::Type type, const Words& arguments);
  /// The block before must have ended with a branch.
  void start_block(Word label);
  [[nodiscard]] Word current_block() const { return current_block_; }

  Words finish(std::string_view entry);

 private:
  Word declare(spv::Op op, Word type, const Words& operands);
  Word define(Words& section, spv::Op op, Word type, const Words& operands);
  Word read_input(spv::BuiltIn which, Word type);

  Word bound_ = 1;
  Word library_ = new_id();
  Word function_ = new_id();
  Word first_block_ = new_id();
  Word current_block_ = first_block_;

  std::set<spv::Capability> capabilities_{spv::CapabilityAddresses, spv::CapabilityKernel};
  std::map<Words, Word> declared_;
  std::map<spv::BuiltIn, Word> inputs_;
  Words parameter_types_;

  // Sections, in the order of the module.
  Words modes_;
  Words decorations_;
  Words globals_;
  Words parameters_;
  Words variables_;
  Words code_;
};

}  // namespace weft::sdk::spirv
