#include <algorithm>
#include <numeric>
#include <thread>

#include "ir/samples.hpp"
#include "opencl_device.hpp"
#include "support/refusal.hpp"

namespace weft::test {

TEST_SUITE_BEGIN("device");

TEST_CASE_FIXTURE(OpenclDevice, "fills and copies touch exactly their bytes") {
  std::vector<std::uint8_t> expected(256);
  std::iota(expected.begin(), expected.end(), 0);
  weft_buffer* buffer = upload(expected);
  for (const auto& [offset, bytes] : {std::pair{1, 7}, {16, 32}, {64, 9}, {100, 12}}) {
    context->fill(stream, {buffer, static_cast<std::uint64_t>(offset)}, 0xEE, bytes);
    std::fill_n(expected.begin() + offset, bytes, 0xEE);
  }
  context->copy(stream, {buffer, 201}, {buffer, 5}, 20);
  std::copy_n(expected.begin() + 5, 20, expected.begin() + 201);
  CHECK(download<std::uint8_t>(buffer, 256) == expected);
}

TEST_CASE_FIXTURE(OpenclDevice, "too large an array is out of memory, and names the limit") {
  const auto allocate = [&] { context->allocate(stream, info.max_allocation_bytes + 1); };
  CHECK_CONTAINS(refusal(ErrorCode::out_of_memory, allocate),
                 std::to_string(info.max_allocation_bytes));
}

TEST_CASE_FIXTURE(OpenclDevice, "an event orders two streams, and has a time") {
  constexpr std::uint32_t count = 1 << 20;
  weft_buffer* x = upload(std::vector<float>(count, 1));
  weft_buffer* y = upload(std::vector<float>(count, 0));
  weft_kernel* axpy = build(axpy_kernel());
  weft_stream* other = context->create_stream();
  weft_event* start = context->record_event(other);
  for (int k = 0; k < 20; ++k)
    launch(axpy, count / 16, 16, {scalar(1.F), array(x), array(y)}, other);
  weft_event* stop = context->record_event(other);
  context->wait_event(stream, stop);
  context->destroy_stream(other);
  CHECK(download<float>(y, count) == std::vector<float>(count, 20));
  context->synchronize_event(stop);
  CHECK(context->elapsed_seconds(start, stop) > 0);
  CHECK(context->elapsed_seconds(stop, start) < 0);
  context->destroy_event(start);
  context->destroy_event(stop);
}

TEST_CASE_FIXTURE(OpenclDevice, "threads that launch one kernel keep their own arguments") {
  constexpr std::size_t threads = 4;
  constexpr int rounds = 2000;
  weft_buffer* x = upload(std::vector<float>(16, 1));
  weft_buffer* y = upload(std::vector<float>(16 * threads, 0));
  weft_kernel* axpy = build(axpy_kernel());
  std::vector<float> expected;
  {
    std::vector<std::jthread> workers;
    for (std::size_t t = 0; t < threads; ++t) {
      const auto a = static_cast<float>(t + 1);
      expected.insert(expected.end(), 16, a * rounds);
      workers.emplace_back([=, this] {
        for (int k = 0; k < rounds; ++k) {
          launch(axpy, 1, 16, {scalar(a), array(x), array(y, t * 16 * sizeof(float))});
        }
      });
    }
  }
  CHECK(download<float>(y, 16 * threads) == expected);
}

TEST_CASE_FIXTURE(OpenclDevice, "a saved kernel runs again, and a foreign one is declined") {
  const std::string code = ir::encode(axpy_kernel());
  const std::string saved = context->save_kernel(build(code, nullptr)).value_or("");
  weft_kernel* loaded = keep(context->load_kernel(source_of(code), saved));
  weft_buffer* y = upload(std::vector<float>(16, 2));
  launch(loaded, 1, 16, {scalar(3.F), array(y), array(y)});
  CHECK(download<float>(y, 16) == std::vector<float>(16, 8));

  CHECK(context->load_kernel(source_of(code), "").kernel == nullptr);
  CHECK(context->load_kernel(source_of(code), "\nthe binary of another driver").kernel == nullptr);
  CHECK_CONTAINS(context->compiler_identity().value_or(""), info.name);
  CHECK_CONTAINS(context->generated_source(source_of(code)).value_or(""), "__kernel void");
}

TEST_SUITE_END();

}  // namespace weft::test
