// CMakeLists.txt gives each of these suites the loader and the drivers that it is about.

#include "opencl_device.hpp"
#include "support/refusal.hpp"

namespace weft::test {
namespace {

std::string reason_for_no_device() {
  const auto plugin = load_opencl_plugin();
  return refusal(ErrorCode::unavailable, [&] { plugin->probe(); });
}

}  // namespace

TEST_CASE("the plugin loads without a loader" * doctest::test_suite("no_loader")) {
  CHECK_CONTAINS(reason_for_no_device(), "libOpenCL.so.1");
  CHECK_CONTAINS(reason_for_no_device(), "install an OpenCL loader");
}

TEST_CASE("without a platform the reason names a driver" * doctest::test_suite("no_platform")) {
  CHECK_CONTAINS(reason_for_no_device(), "no OpenCL platform (install");
}

TEST_CASE("the reason lists each platform's and device's fault" * doctest::test_suite("unusable")) {
  const std::string reason = reason_for_no_device();
  CHECK_CONTAINS(reason, "Broken: cannot list its devices: CL_OUT_OF_HOST_MEMORY");
  CHECK_CONTAINS(reason, "Empty: it has no device");
  CHECK_CONTAINS(reason, "Mixed: Old GPU is older than OpenCL 1.2");
  CHECK_CONTAINS(reason, "Mixed: FPGA has no compiler");
}

TEST_CASE("good devices are found among bad ones, GPUs first" * doctest::test_suite("mixed")) {
  const auto plugin = load_opencl_plugin();
  const auto devices = plugin->probe();
  REQUIRE(devices.size() == 2);
  const weft_device_info& gpu = devices[0];
  CHECK(std::string(gpu.name) == "Small GPU");
  CHECK(gpu.kind == WEFT_KIND_GPU);
  CHECK(gpu.priority == WEFT_PRIORITY_PORTABLE_GPU);
  CHECK(gpu.flags == 0);
  CHECK(gpu.memory_bytes == 4'000'000);
  CHECK(gpu.max_allocation_bytes == 1'000'000);
  CHECK(gpu.shared_memory_bytes == 32'768);
  CHECK(gpu.compute_units == 6);
  CHECK(gpu.max_group_size == 256);
  CHECK(gpu.max_group_extent[2] == 64);
  CHECK(gpu.max_group_count[0] == (1 << 24) - 1);  // Its size_t has 32 bits.

  const weft_device_info& cpu = devices[1];
  CHECK(cpu.kind == WEFT_KIND_CPU);
  CHECK(cpu.priority == WEFT_PRIORITY_PORTABLE_CPU);
  CHECK(cpu.flags == (WEFT_DEVICE_FP64 | WEFT_DEVICE_ATOMIC64));
  CHECK(cpu.max_group_count[0] == 0x7fffffff);

  const auto rounds_correctly = [&](std::uint32_t device) {
    const std::string identity = plugin->open(device)->compiler_identity().value_or("");
    return identity.find("-cl-fp32-correctly-rounded-divide-sqrt") != std::string::npos;
  };
  CHECK_FALSE(rounds_correctly(0));
  CHECK(rounds_correctly(1));
}

TEST_CASE("an integrated GPU says so, and keeps its number" * doctest::test_suite("cards")) {
  const auto devices = load_opencl_plugin()->probe();
  CHECK(std::string(devices.front().name) == "NVIDIA");
  CHECK(devices.front().priority == WEFT_PRIORITY_PORTABLE_INTEGRATED_GPU);
  CHECK(devices.back().priority == WEFT_PRIORITY_PORTABLE_GPU);
}

TEST_CASE("a launch on AMD's driver stays below 2^32 items" * doctest::test_suite("cards")) {
  const auto devices = load_opencl_plugin()->probe();
  CHECK(devices.at(0).max_group_count[0] == 0x7fffffff);
  CHECK(std::string(devices.at(1).name) == "AMD by topology");
  CHECK(devices.at(1).max_group_count[0] == (1 << 24) - 1);
}

TEST_CASE("a driver's failures are named" * doctest::test_suite("mixed")) {
  const auto plugin = load_opencl_plugin();
  plugin->probe();
  const auto context = plugin->open(0);
  CHECK_CONTAINS(refusal(ErrorCode::out_of_memory, [&] { context->allocate(nullptr, 800); }),
                 "cannot allocate 800 bytes: CL_MEM_OBJECT_ALLOCATION_FAILURE");
  CHECK_CONTAINS(refusal(ErrorCode::device_failed, [&] { context->create_stream(); }),
                 "opencl:0: cannot create a stream: CL_INVALID_QUEUE_PROPERTIES");
  CHECK_CONTAINS(error_of([&] { context->build_kernel(source_of("", "k")); }), "error -9999");
  const std::string text = error_of([&] { context->build_kernel(source_of("large", "k")); });
  CHECK_CONTAINS(text, "CL_OUT_OF_RESOURCES");
  CHECK_CONTAINS(text, "uses too much shared data");
}

}  // namespace weft::test
