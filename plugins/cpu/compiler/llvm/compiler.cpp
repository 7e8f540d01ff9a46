// The library's entry: LLVM set up for the processor at hand.

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include "compiler/llvm/kernel.hpp"
#include "compiler/llvm/runtime.hpp"
#include "weft/error.hpp"

namespace weft::cpu::spmd {
namespace {

// The code is in vectors already, so a few cheap passes do. Short loops are unrolled so that small
// local arrays can become registers.
constexpr const char* passes =
    "function(lower-expect,sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,reassociate,"
    "loop-mssa(loop-rotate,licm),loop(loop-unroll-full),sroa,early-cse<memssa>,simplifycfg,adce)";

std::string host_features(int vector_bits) {
  std::vector<std::string> features;
  for (const auto& [name, is_present] : llvm::sys::getHostCPUFeatures()) {
    features.push_back((is_present ? '+' : '-') + name.str());
  }
  std::ranges::sort(features);
#ifdef __x86_64__
  if (vector_bits < 512) features.emplace_back("-avx512f");
#endif
  return llvm::join(features, ",");
}

class LlvmCompiler final : public Compiler {
 public:
  explicit LlvmCompiler(int vector_bits)
      : vector_bits_(vector_bits), features_(host_features(vector_bits)) {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    std::string error;
    target_ = llvm::TargetRegistry::lookupTarget(triple_, error);
    if (target_ == nullptr) throw Error(ErrorCode::unavailable, "LLVM: " + error);
  }

  [[nodiscard]] std::string identity() const override {
    return "LLVM " LLVM_VERSION_STRING " for " + processor_ + ", with vectors of " +
           std::to_string(vector_bits_) + " bits\n" + features_ + '\n' + compiler_sources_hash();
  }

  [[nodiscard]] std::string compile(const Plan& plan) const override {
    return translate(plan, [](llvm::Module& module, llvm::TargetMachine& machine, auto& out) {
      llvm::legacy::PassManager backend;
      machine.addPassesToEmitFile(backend, out, nullptr, llvm::CodeGenFileType::ObjectFile);
      backend.run(module);
    });
  }

  [[nodiscard]] std::string listing(const Plan& plan) const override {
    return translate(plan, [](llvm::Module& module, llvm::TargetMachine& /*machine*/, auto& out) {
      out << module;
    });
  }

  [[nodiscard]] CompiledEntry load(std::string_view object) const override {
    return loader_.load(object);
  }

 private:
  // Nothing of LLVM's is shared, so threads can compile side by side.
  template <class Write>
  [[nodiscard]] std::string translate(const Plan& plan, Write write) const {
    llvm::TargetOptions options;
    options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
    const std::unique_ptr<llvm::TargetMachine> machine(target_->createTargetMachine(
        triple_, processor_, features_, options, llvm::Reloc::PIC_, llvm::CodeModel::Small));
    llvm::LLVMContext context;
    llvm::Module module("kernel", context);
    module.setTargetTriple(triple_);
    module.setDataLayout(machine->createDataLayout());
    emit_kernel(module, plan);

    llvm::SmallString<0> text;
    llvm::raw_svector_ostream out(text);
    if (llvm::verifyModule(module, &out)) {
      throw Error(ErrorCode::compile_failed,
                  "the CPU compiler made invalid code (this is a fault "
                  "in Weft: please report it): " +
                      std::string(text));
    }
    optimise(module, *machine);
    write(module, *machine, out);
    return std::string(text);
  }

  static void optimise(llvm::Module& module, llvm::TargetMachine& machine) {
    llvm::LoopAnalysisManager of_loops;
    llvm::FunctionAnalysisManager of_functions;
    llvm::CGSCCAnalysisManager of_calls;
    llvm::ModuleAnalysisManager of_module;
    llvm::PassBuilder builder(&machine);
    builder.registerModuleAnalyses(of_module);
    builder.registerCGSCCAnalyses(of_calls);
    builder.registerFunctionAnalyses(of_functions);
    builder.registerLoopAnalyses(of_loops);
    builder.crossRegisterProxies(of_loops, of_functions, of_calls, of_module);
    llvm::ModulePassManager pipeline;
    llvm::cantFail(builder.parsePassPipeline(pipeline, passes));
    pipeline.run(module, of_module);
  }

  Loader loader_;
  int vector_bits_;
  std::string triple_ = llvm::sys::getProcessTriple();
  std::string processor_ = llvm::sys::getHostCPUName().str();
  std::string features_;
  const llvm::Target* target_ = nullptr;
};

}  // namespace
}  // namespace weft::cpu::spmd

extern "C" {

[[gnu::visibility("default")]] weft::cpu::spmd::OpenCompiler weft_open_compiler;

const weft::cpu::spmd::Compiler* weft_open_compiler(const char* sources_hash, int vector_bits) {
  if (std::string_view(sources_hash) != weft::cpu::spmd::compiler_sources_hash()) {
    throw weft::Error(weft::ErrorCode::unavailable,
                      "libweft-compiler.so is from another build of Weft (install both again)");
  }
  return new weft::cpu::spmd::LlvmCompiler(vector_bits);
}

// The linker sends LLVM's static destructors here, so that none runs: a kernel may be compiled
// while the process exits.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/, void* /*library*/) {
  return 0;
}
}
