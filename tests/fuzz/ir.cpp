// Any bytes are refused, or give a kernel that can be listed, and that each language either emits
// or calls unsupported.

#include "target.hpp"
#include "weft/error.hpp"
#include "weft/sdk/c_emitter.hpp"
#include "weft/sdk/spirv_emitter.hpp"

namespace weft::fuzz {
namespace {

void unless_unsupported(auto emit) {
  try {
    emit();
  } catch (const Error& error) {
    require(error.code() == ErrorCode::unsupported, error.what());
  }
}

void emit_in_every_language(const ir::Kernel& kernel) {
  for (const auto dialect : {sdk::Dialect::cuda, sdk::Dialect::hip, sdk::Dialect::opencl_c}) {
    unless_unsupported([&] {
      const std::string source = sdk::emit_c(kernel, dialect);
      require(source.ends_with("}\n") && source.find('\0') == std::string::npos, "it has source");
    });
  }
  unless_unsupported(
      [&] { require(sdk::emit_spirv(kernel, 16).at(0) == 0x07230203, "it has a SPIR-V module"); });
}

}  // namespace

void try_input(std::string_view input) {
  ir::Kernel kernel;
  try {
    kernel = ir::decode(input);
  } catch (const Error& error) {
    return require(
        error.code() == ErrorCode::invalid_kernel || error.code() == ErrorCode::unsupported,
        error.what());
  }
  // The first eight bytes may name an older version.
  require(ir::encode(kernel).substr(8) == input.substr(8), "a kernel has one encoding");
  require(ir::to_text(kernel).starts_with("kernel"), "it has a listing");
  emit_in_every_language(kernel);
}

}  // namespace weft::fuzz
