#include "compiler.hpp"

#include "common/program.hpp"
#include "weft/ir/kernel.hpp"

namespace weft::hip {
namespace {

struct HiprtcNames {
  using Library = Hiprtc;
  using Handle = hiprtcProgram;
  static constexpr hiprtcResult success = HIPRTC_SUCCESS;
  static constexpr hiprtcResult out_of_memory = HIPRTC_ERROR_OUT_OF_MEMORY;
  static constexpr auto create = &Hiprtc::hiprtcCreateProgram;
  static constexpr auto destroy = &Hiprtc::hiprtcDestroyProgram;
  static constexpr auto add_name = &Hiprtc::hiprtcAddNameExpression;
  static constexpr auto lowered_name = &Hiprtc::hiprtcGetLoweredName;
  static constexpr auto compile = &Hiprtc::hiprtcCompileProgram;
  static constexpr auto log_size = &Hiprtc::hiprtcGetProgramLogSize;
  static constexpr auto log = &Hiprtc::hiprtcGetProgramLog;
  static constexpr auto describe = &Hiprtc::hiprtcGetErrorString;
};

}  // namespace

Compiler::Compiler(const Hiprtc& hiprtc, const std::string& target)
    : hiprtc_(hiprtc), target_option_("--offload-arch=" + target) {
  // hipRTC 5 would abort the process at the first kernel.
  const std::string processor = target.substr(0, target.find(':'));
  if (!hiprtc.comgr || hiprtc.comgr->knows(processor)) return;
  throw Error(ErrorCode::unavailable, "the hipRTC of HIP " + hiprtc.version.text() +
                                          " cannot compile for " + processor +
                                          " (build Weft with a ROCm that supports this card)");
}

std::string Compiler::text_of(const weft_source& source) {
  if (!gpu::is_language(source, WEFT_LANGUAGE_IR)) return {source.code, source.code_bytes};
  return sdk::emit_c(ir::decode({source.code, source.code_bytes}), sdk::Dialect::hip);
}

gpu::Binary Compiler::compile(const weft_source& source) const {
  std::vector<const char*> built_in_headers;
  if (gpu::is_language(source, "hip")) {
    // Existing code includes these. hipRTC has their contents already, but not their names.
    built_in_headers = {"hip/hip_runtime.h", "hip/hip_fp16.h"};
  } else if (!gpu::is_language(source, WEFT_LANGUAGE_IR)) {
    throw Error(ErrorCode::unsupported, std::string("cannot build a kernel in the language '") +
                                            source.language + "' (this device takes hip)");
  }
  const std::string text = text_of(source);
  const std::lock_guard lock(hiprtc_.mutex);
  gpu::Program<HiprtcNames> program(hiprtc_, text, "kernel.hip", built_in_headers);
  // hipRTC's own default is older than that of hipcc and NVRTC.
  return {program.compile(source, {target_option_.c_str(), "-std=c++17"}),
          program.output(hiprtc_.hiprtcGetCodeSize, hiprtc_.hiprtcGetCode)};
}

std::optional<std::vector<std::size_t>> Compiler::parameter_bytes(const gpu::Binary& binary) const {
  const std::lock_guard lock(hiprtc_.mutex);
  return hiprtc_.comgr ? hiprtc_.comgr->parameter_bytes(binary) : std::nullopt;
}

std::string Compiler::identity() const {
  // The first number rises when the saved form of a kernel, or a fixed option, changes.
  return "hip 1, ROCm " + std::to_string(hiprtc_.version.number) + ' ' + target_option_ +
         ", emitter " + std::string(sdk::c_emitter_identity());
}

}  // namespace weft::hip
