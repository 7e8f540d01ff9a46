// On the simulated CUDA driver, where the host cannot touch a device's memory and queued work runs
// only when it is waited for. The stand-in for a GPU-aware MPI copies as a real one does: by the
// driver, in whatever context the thread has, and with no regard for Weft's streams.

#include <cuda.h>

#include "partitioned/communicator_state.hpp"
#include "partitioned/ranks.hpp"
#include "simulated/engine/control.hpp"

namespace weft::test {
namespace {

using detail::Message;

class GpuAware final : public detail::Transport {
 public:
  GpuAware(const Communicator& ranks, std::int64_t& device_messages)
      : inner_(const_cast<Transport&>(ranks.weft_state()->transport())),
        device_messages_(device_messages) {}

  [[nodiscard]] int rank() const override { return inner_.rank(); }
  [[nodiscard]] int size() const override { return inner_.size(); }
  void all_reduce(std::span<double> values, detail::Combine how) override {
    inner_.all_reduce(values, how);
  }
  void all_to_all(std::span<std::int64_t> values) override { inner_.all_to_all(values); }
  void regroup(const std::string& failure) override { inner_.regroup(failure); }
  [[nodiscard]] bool takes_memory_of(Device /*device*/) const override { return true; }

  // The receives land at once, which is the earliest that a real MPI might write them.
  std::int64_t start(std::span<const Message> sends, std::span<const Message> receives,
                     std::shared_ptr<void> memory) override {
    if (on_start) on_start();
    std::vector<std::vector<std::byte>> copies;
    const auto on_host = [&](std::span<const Message> given) {
      std::vector<Message> messages(given.begin(), given.end());
      for (Message& message : messages) {
        if (!message.is_on_device) continue;
        message = {message.rank, copies.emplace_back(message.bytes).data(), message.bytes};
        ++device_messages_;
      }
      return messages;
    };
    const std::vector<Message> outgoing = on_host(sends);
    const std::vector<Message> incoming = on_host(receives);
    for (const std::span<const Message> messages : {sends, receives}) {
      for (const Message& message : messages) require_mappable(message);
    }
    for (std::size_t k = 0; k < sends.size(); ++k) {
      if (!sends[k].is_on_device) continue;
      CHECK(cuMemcpyDtoHAsync(outgoing[k].data, address_of(sends[k]), sends[k].bytes, nullptr) ==
            CUDA_SUCCESS);
    }
    if (!copies.empty()) CHECK(cuStreamSynchronize(nullptr) == CUDA_SUCCESS);
    const std::int64_t exchange = inner_.start(outgoing, incoming, std::move(memory));
    inner_.finish(exchange);
    for (std::size_t k = 0; k < receives.size(); ++k) {
      if (!receives[k].is_on_device) continue;
      CHECK(cuMemcpyHtoDAsync(address_of(receives[k]), incoming[k].data, receives[k].bytes,
                              nullptr) == CUDA_SUCCESS);
    }
    if (!copies.empty()) CHECK(cuStreamSynchronize(nullptr) == CUDA_SUCCESS);
    return exchange;
  }
  void finish(std::int64_t /*exchange*/) override {}

  std::function<void()> on_start;

 private:
  // CUDA's IPC refuses memory from a pool, which belongs to no context.
  static void require_mappable(const Message& message) {
    if (!message.is_on_device) return;
    CUcontext owner = nullptr;
    CUpointer_attribute which = CU_POINTER_ATTRIBUTE_CONTEXT;
    void* answer = static_cast<void*>(&owner);
    CHECK(cuPointerGetAttributes(1, &which, &answer, address_of(message)) == CUDA_SUCCESS);
    CHECK(owner != nullptr);
  }

  static CUdeviceptr address_of(const Message& message) {
    return reinterpret_cast<CUdeviceptr>(message.data);
  }

  Transport& inner_;
  std::int64_t& device_messages_;
};

}  // namespace

TEST_CASE("device buffers go straight to a transport that takes them") {
  // Rank 0 only sends, and rank 1 only receives. Each has a device, so none runs the other's queue.
  run_in_process(2, [](const Communicator& threads) {
    const DeviceScope scope(device("cuda:" + std::to_string(threads.rank())));
    std::int64_t device_messages = 0;
    const Communicator ranks(std::make_unique<GpuAware>(threads, device_messages));
    const bool receives = ranks.rank() == 1;
    const auto partition =
        Partition::from_count(ranks, 2).with_ghosts(receives ? Indices{1, 0} : Indices());
    PartitionedVector<double> x(partition);
    auto seen = zeros<double>(3 * partition.ghost_size());
    for (int round = 0; round < 3; ++round) {
      parallel_for(2, [](auto i, auto tens, auto to) { to[i] = 10 * tens + i; }, round, x.owned());
      x.update_ghosts();
      if (receives) copy(x.ghosts(), seen.slice(2 * round, 2 * round + 2));
    }
    x.add_ghosts_to_owners();
    CHECK(to_host(seen) == (receives ? Vector{1, 0, 11, 10, 21, 20} : Vector()));
    CHECK(to_host(x.owned()) == (receives ? Vector{20, 21} : Vector{40, 42}));
    CHECK(device_messages == 4);
  });
}

TEST_CASE("a rank's own product is queued before its messages leave") {
  // Rank 1 is on the CPU, so all launches are rank 0's.
  run_in_process(2, [](const Communicator& threads) {
    const DeviceScope scope(device(threads.rank() == 0 ? "cuda" : "cpu"));
    std::int64_t device_messages = 0;
    auto transport = std::make_unique<GpuAware>(threads, device_messages);
    std::function<void()>& on_start = transport->on_start;
    const Communicator ranks(std::move(transport));
    const auto partition = Partition::from_count(ranks, 1);
    const std::int64_t row = ranks.rank();
    const auto a = PartitionedMatrix<double>::from_triplets(partition, Indices{row, row},
                                                            Indices{row, 1 - row}, Vector{2, 3});
    PartitionedVector<double> x(partition);
    PartitionedVector<double> y(partition);
    fill(x.owned(), 1.0 + static_cast<double>(row));
    const LinearOperator<double> product(a);  // Whose products are kernels, as a solver's are.
    for (int round = 0; round < 4; ++round) product.apply(x.owned(), y.owned());
    const long before = simulated::launches();
    long queued = 0;
    on_start = [&] { queued = simulated::launches() - before; };
    product.apply(x.owned(), y.owned());
    on_start = nullptr;
    if (row == 0) CHECK(queued == 2);  // The packing, and the product.
    CHECK(to_host(y.owned()) == Vector{row == 0 ? 8.0 : 7.0});
  });
}

TEST_CASE("small coarse levels lie on one rank, and send no messages") {
  const Problem<> problem = laplacian(2, 40);
  run_in_process(2, [&](const Communicator& threads) {
    const DeviceScope scope(device("cuda:" + std::to_string(threads.rank())));
    std::int64_t messages = 0;
    const Communicator ranks(std::make_unique<GpuAware>(threads, messages));
    const auto partition = Partition::from_count(ranks, problem.n / 2);
    const auto r = to_device(owned_part(partition, problem.rough_vector()));
    auto z = zeros<double>(r.size());
    const auto messages_with = [&](int coarsest_size, std::size_t levels) {
      const SolverOptions options{
          .method = "cg", .preconditioner = "amg", .multigrid = {.coarsest_size = coarsest_size}};
      CHECK(Solver(matrix_of(partition, problem), options).levels().size() == levels);
      const Preconditioner cycle(matrix_of(partition, problem), options);
      messages = 0;
      cycle.apply(r, z);
      return messages;
    };
    const std::int64_t of_two_levels = messages_with(400, 2);
    CHECK(of_two_levels > 0);
    CHECK(messages_with(60, 3) == of_two_levels);
  });
}

}  // namespace weft::test
