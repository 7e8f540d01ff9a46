#include "level_zero_test.hpp"

namespace weft::test {
namespace {

// add(to, from, more) does to[id] += from[0] + more, in groups of 2.
constexpr const char* assembly = R"(
OpCapability Addresses
OpCapability Kernel
OpCapability Int64
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %scratch "scratch"
OpEntryPoint Kernel %add "add" %position
OpExecutionMode %add LocalSize 2 1 1
OpDecorate %position BuiltIn GlobalInvocationId
%void = OpTypeVoid
%int = OpTypeInt 32 0
%long = OpTypeInt 64 0
%long3 = OpTypeVector %long 3
%input = OpTypePointer Input %long3
%global = OpTypePointer CrossWorkgroup %int
%shared = OpTypePointer Workgroup %int
%of_scratch = OpTypeFunction %void %shared
%of_add = OpTypeFunction %void %global %global %int
%position = OpVariable %input Input

%scratch = OpFunction %void None %of_scratch
%space = OpFunctionParameter %shared
%1 = OpLabel
OpReturn
OpFunctionEnd

%add = OpFunction %void None %of_add
%to = OpFunctionParameter %global
%from = OpFunctionParameter %global
%more = OpFunctionParameter %int
%2 = OpLabel
%ids = OpLoad %long3 %position
%id = OpCompositeExtract %long %ids 0
%place = OpInBoundsPtrAccessChain %global %to %id
%old = OpLoad %int %place
%first = OpLoad %int %from
%both = OpIAdd %int %first %more
%new = OpIAdd %int %old %both
OpStore %place %new
OpReturn
OpFunctionEnd
)";

struct ExistingModule : TestGpus {
  ExistingModule() {
    const ScratchFolder folder;
    const Outcome outcome = run(
        {"spirv-as", "--target-env", "spv1.0", "-o", "-", folder.write("add.spvasm", assembly)});
    if (outcome.status == 127) skip("spirv-as is not installed");
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    code = outcome.out;
  }

  std::string code;
  Array<int> values = to_device(large, counting(6));
  LaunchConfig<1> pairs = launch_config().size(4).group_size(2);
};

}  // namespace

TEST_SUITE("existing") {
  TEST_CASE_FIXTURE(ExistingModule, "a SPIR-V kernel takes slices as pointers") {
    launch(pairs, ExternalKernel(large, "spirv", code, "add"), values.slice(1, 5),
           values.slice(5, 6), 10);
    CHECK(to_host(values) == std::vector{0, 16, 17, 18, 19, 5});
  }

  TEST_CASE_FIXTURE(ExistingModule, "wrong arguments and groups are refused") {
    const ExternalKernel add(large, "spirv", code, "add");
    const auto reason = [&](const LaunchConfig<1>& config, auto&&... arguments) {
      return refusal(ErrorCode::invalid_argument, [&] { launch(config, add, arguments...); });
    };
    CHECK_CONTAINS(reason(pairs, values, values), "add takes 3 arguments, but was given 2");
    CHECK_CONTAINS(reason(pairs, values, std::int64_t{1}, 1),
                   "argument 2 of add must be an array, not a scalar of 8 bytes");
    CHECK_CONTAINS(reason(pairs, values, values, std::int64_t{1}),
                   "argument 3 of add must be a scalar of 4 bytes, not a scalar of 8 bytes");
    CHECK_CONTAINS(reason(pairs.group_size(4), values, values, 1), "only in groups of {1, 1, 2}");
    CHECK(to_host(values) == counting(6));
  }

  TEST_CASE_FIXTURE(ExistingModule, "what is no such kernel is refused") {
    const auto reason = [&](ErrorCode kind, const char* language, const std::string& bytes,
                            const char* name) {
      return refusal(kind, [&] { ExternalKernel(large, language, bytes, name); });
    };
    CHECK_CONTAINS(reason(ErrorCode::invalid_argument, "spirv", code, "sum"),
                   "no kernel named 'sum'; it has scratch, add");
    CHECK_CONTAINS(reason(ErrorCode::invalid_argument, "spirv", code, "scratch"),
                   "declare shared memory inside the kernel");
    CHECK_CONTAINS(reason(ErrorCode::unsupported, "opencl-c", code, "add"), "takes 'spirv'");
    for (const char* text : {assembly, ""}) {
      CHECK_CONTAINS(reason(ErrorCode::compile_failed, "spirv", text, "add"), "is not SPIR-V");
    }
    CHECK_CONTAINS(
        reason(ErrorCode::compile_failed, "spirv", code.substr(0, code.size() - 12), "add"),
        "is cut short");
  }
}

}  // namespace weft::test
