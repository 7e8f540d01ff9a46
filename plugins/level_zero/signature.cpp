#include "signature.hpp"

#include <spirv/unified1/OpenCL.std.h>

#include <map>
#include <spirv/unified1/spirv.hpp>
#include <utility>

#include "weft/error.hpp"

namespace weft::level_zero {
namespace {

using Words = std::span<const std::uint32_t>;

// Calls `visit` with each instruction's operation and operands.
void walk(Words module, const std::string& entry, auto visit) {
  constexpr std::size_t header_words = 5;
  const auto require = [&](bool holds, const char* fault) {
    if (!holds) throw Error(ErrorCode::compile_failed, "the module of " + entry + ' ' + fault);
  };
  require(module.size() > header_words && module[0] == spv::MagicNumber,
          "is not SPIR-V (pass all bytes of a .spv file, not its text form)");
  for (Words rest = module.subspan(header_words); !rest.empty();) {
    const std::size_t length = rest[0] >> spv::WordCountShift;
    require(length > 0 && length <= rest.size(), "is cut short or damaged");
    visit(rest[0] & spv::OpCodeMask, rest.subspan(1, length - 1));
    rest = rest.subspan(length);
  }
}

std::string string_at(Words words) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return std::string(bytes.substr(0, bytes.find('\0')));
}

}  // namespace

Signature::Signature(Words module, std::string entry) : entry_(std::move(entry)) {
  std::string names;
  std::uint32_t kernel = 0;
  bool is_in_kernel = false;
  std::map<std::uint32_t, std::uint32_t> passable;  // From a type to its scalar_bytes.
  walk(module, entry_, [&](std::uint32_t op, Words operands) {
    if (operands.size() < 2) return;
    if (op == spv::OpEntryPoint) {
      const std::string name = string_at(operands.subspan(2));
      names += (names.empty() ? "" : ", ") + name;
      if (name == entry_) kernel = operands[1];
    } else if (op == spv::OpTypeInt || op == spv::OpTypeFloat) {
      passable[operands[0]] = operands[1] / 8;
    } else if (op == spv::OpTypePointer && (operands[1] == spv::StorageClassCrossWorkgroup ||
                                            operands[1] == spv::StorageClassUniformConstant)) {
      passable[operands[0]] = 0;
    } else if (op == spv::OpExtInst && operands.size() > 3) {
      may_print_ |= operands[3] == OpenCLLIB::Printf;
    } else if (op == spv::OpFunction) {
      is_in_kernel = operands[1] == kernel;
    } else if (op == spv::OpFunctionParameter && is_in_kernel) {
      if (!passable.contains(operands[0])) {
        refuse(scalar_bytes_.size(),
               "is neither a number nor a pointer to global memory (declare shared memory inside "
               "the kernel, and pass a struct's members one by one)");
      }
      scalar_bytes_.push_back(passable[operands[0]]);
    }
  });
  if (kernel == 0) {
    throw Error(ErrorCode::invalid_argument, "the module has no kernel named '" + entry_ +
                                                 "'; it has " + (names.empty() ? "none" : names));
  }
}

void Signature::refuse(std::size_t argument, const std::string& cause) const {
  throw Error(ErrorCode::invalid_argument,
              "argument " + std::to_string(argument + 1) + " of " + entry_ + ' ' + cause);
}

void Signature::require_matching(const weft_launch& launch) const {
  if (launch.argument_count != scalar_bytes_.size()) {
    throw Error(ErrorCode::invalid_argument,
                entry_ + " takes " + std::to_string(scalar_bytes_.size()) +
                    " arguments, but was given " + std::to_string(launch.argument_count));
  }
  const auto kind = [](std::uint32_t bytes) {
    return bytes == 0 ? "an array" : "a scalar of " + std::to_string(bytes) + " bytes";
  };
  for (std::size_t k = 0; k < scalar_bytes_.size(); ++k) {
    const std::uint32_t given = launch.arguments[k].scalar_bytes;
    if (given == scalar_bytes_[k]) continue;
    refuse(k, "must be " + kind(scalar_bytes_[k]) + ", not " + kind(given));
  }
}

}  // namespace weft::level_zero
