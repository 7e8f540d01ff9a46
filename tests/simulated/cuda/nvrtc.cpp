// A stand-in for NVRTC that leaves all compiling to the real one.

#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>

#include <cstring>
#include <map>
#include <sstream>

#include "simulated/cuda/limits.hpp"
#include "simulated/engine/control.hpp"
#include "simulated/engine/image.hpp"
#include "simulated/engine/real_library.hpp"

namespace sim = weft::simulated;

// NOLINTNEXTLINE(bugprone-reserved-identifier): nvrtc.h declares it.
struct _nvrtcProgram {
  std::string source;
  std::string name;
  std::vector<std::string> expressions;

  nvrtcProgram real = nullptr;
  std::string log;
  std::string cubin;
  std::string ptx;
};

namespace {

/// Replaces the program's real twin by one that is compiled with these options.
nvrtcResult compile_really(_nvrtcProgram& program, std::vector<const char*> options) {
  // NVRTC's own cache goes through private entry points of the driver, which the stand-in lacks.
  if (CUDA_VERSION >= 12090) options.push_back("--no-cache");
  // The machine code never runs here, and optimising it would take most of a test's time.
  if (CUDA_VERSION >= 12090) options.push_back("--Ofast-compile=max");
  if (program.real != nullptr) REAL(nvrtcDestroyProgram)(&program.real);
  nvrtcResult result = REAL(nvrtcCreateProgram)(&program.real, program.source.c_str(),
                                                program.name.c_str(), 0, nullptr, nullptr);
  if (result != NVRTC_SUCCESS) return result;
  for (const std::string& expression : program.expressions) {
    REAL(nvrtcAddNameExpression)(program.real, expression.c_str());
  }
  result =
      REAL(nvrtcCompileProgram)(program.real, static_cast<int>(options.size()), options.data());
  program.log =
      sim::real_output(program.real, REAL(nvrtcGetProgramLogSize), REAL(nvrtcGetProgramLog));
  return result;
}

sim::Image describe_program(const _nvrtcProgram& program, std::string ptx) {
  std::map<std::string, std::string> expression_of;
  for (const std::string& expression : program.expressions) {
    const char* symbol = "";
    REAL(nvrtcGetLoweredName)(program.real, expression.c_str(), &symbol);
    expression_of[symbol] = expression;
  }
  int major = 0;
  int minor = 0;
  REAL(nvrtcVersion)(&major, &minor);
  sim::Image image{.version = 1000 * major + 10 * minor, .source = program.source};

  std::istringstream words(std::move(ptx));
  for (std::string word; words >> word;) {
    if (word == ".target" && words >> word) {
      image.architecture = std::stoi(word.substr(std::strlen("sm_")));
    } else if (word == ".entry" && std::getline(words >> std::ws, word, '(')) {
      image.functions.push_back({word, expression_of.try_emplace(word, word).first->second,
                                 sim::cuda::max_block_threads});
    } else if (word == ".maxntid" && words >> word) {
      image.functions.back().max_threads = std::min(std::stoi(word), sim::cuda::max_block_threads);
    }
  }
  return image;
}

nvrtcResult give_size(nvrtcProgram program, std::string _nvrtcProgram::* output, size_t* size) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (size == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  *size = (program->*output).size();
  return NVRTC_SUCCESS;
}

nvrtcResult give_bytes(nvrtcProgram program, std::string _nvrtcProgram::* output, char* bytes) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (bytes == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  (program->*output).copy(bytes, std::string::npos);
  return NVRTC_SUCCESS;
}

}  // namespace

const char* nvrtcGetErrorString(nvrtcResult result) { return REAL(nvrtcGetErrorString)(result); }

// A copy in a toolkit whose folder is named for a version poses as that.
nvrtcResult nvrtcVersion(int* major, int* minor) {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&give_size), &own);
  const nvrtcResult result = REAL(nvrtcVersion)(major, minor);
  if (const char* posed = std::strstr(own.dli_fname, "/posing-13.")) *minor = posed[11] - '0';
  return result;
}

nvrtcResult nvrtcGetNumSupportedArchs(int* numArchs) {
  return REAL(nvrtcGetNumSupportedArchs)(numArchs);
}

nvrtcResult nvrtcGetSupportedArchs(int* supportedArchs) {
  return REAL(nvrtcGetSupportedArchs)(supportedArchs);
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* prog, const char* src, const char* name,
                               int numHeaders, const char* const* /*headers*/,
                               const char* const* /*includeNames*/) {
  if (prog == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (src == nullptr || numHeaders != 0) return NVRTC_ERROR_INVALID_INPUT;
  *prog = new _nvrtcProgram{src, name != nullptr ? name : ""};
  sim::count_object("program", 1);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* prog) {
  if (prog == nullptr || *prog == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if ((*prog)->real != nullptr) REAL(nvrtcDestroyProgram)(&(*prog)->real);
  delete *prog;
  *prog = nullptr;
  sim::count_object("program", -1);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram prog, const char* name_expression) {
  if (prog == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (name_expression == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  if (prog->real != nullptr) return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
  prog->expressions.emplace_back(name_expression);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram prog, const char* name_expression,
                                const char** lowered_name) {
  if (prog == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (prog->real == nullptr) return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
  return REAL(nvrtcGetLoweredName)(prog->real, name_expression, lowered_name);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram prog, int numOptions, const char* const* options) {
  if (prog == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (sim::strikes(sim::Fault::compile_error)) {
    prog->log = prog->name + "(1): error: an injected compile error\n" + '\0';
    return NVRTC_ERROR_COMPILATION;
  }

  // Code for one of the two devices must compile for the other too.
  const std::vector<const char*> asked(options, options + numOptions);
  for (int i = 0; i < numOptions; ++i) {
    std::string option = asked[i];
    if (!option.ends_with("=sm_80") && !option.ends_with("=sm_90")) continue;
    option.replace(option.size() - 2, 2, option.ends_with("80") ? "90" : "80");
    std::vector<const char*> other = asked;
    other[i] = option.c_str();
    if (const nvrtcResult result = compile_really(*prog, other)) return result;
  }
  if (const nvrtcResult result = compile_really(*prog, asked)) return result;

  prog->ptx = sim::real_output(prog->real, REAL(nvrtcGetPTXSize), REAL(nvrtcGetPTX));
  prog->cubin = sim::real_output(prog->real, REAL(nvrtcGetCUBINSize), REAL(nvrtcGetCUBIN));
  sim::Image image = describe_program(*prog, prog->ptx);
  if (!prog->cubin.empty()) prog->cubin = wrap(prog->cubin, image);
  image.is_text = true;
  prog->ptx = wrap(prog->ptx, image);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram prog, size_t* logSizeRet) {
  return give_size(prog, &_nvrtcProgram::log, logSizeRet);
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram prog, char* log) {
  return give_bytes(prog, &_nvrtcProgram::log, log);
}
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram prog, size_t* cubinSizeRet) {
  return give_size(prog, &_nvrtcProgram::cubin, cubinSizeRet);
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram prog, char* cubin) {
  return give_bytes(prog, &_nvrtcProgram::cubin, cubin);
}
nvrtcResult nvrtcGetPTXSize(nvrtcProgram prog, size_t* ptxSizeRet) {
  return give_size(prog, &_nvrtcProgram::ptx, ptxSizeRet);
}
nvrtcResult nvrtcGetPTX(nvrtcProgram prog, char* ptx) {
  return give_bytes(prog, &_nvrtcProgram::ptx, ptx);
}
