// Graphs that are one chain of kernels.

#include <vector>

#include "simulated/cuda/driver.hpp"

using namespace weft::simulated;
using namespace weft::simulated::cuda;

namespace {

struct KernelNode {
  CUDA_KERNEL_NODE_PARAMS parameters;
  std::vector<std::vector<std::byte>> arguments;
};

using Chain = std::vector<KernelNode>;

struct Graphs {
  Handles<CUgraph, Chain> drafts{"graph"};
  Handles<CUgraphExec, Chain> ready{"executable graph"};
};

Graphs& graphs() {
  static auto* all = new Graphs;
  return *all;
}

// A node is known by the length of the chain that it ends.
CUgraphNode last_node(const Chain& chain) { return reinterpret_cast<CUgraphNode>(chain.size()); }

}  // namespace

CUresult cuGraphCreate(CUgraph* phGraph, unsigned flags) {
  return enter([&] {
    CUgraph& result = output(phGraph);
    require_valid(flags == 0, "a graph has no flags");
    driver().context_for_creating();
    if (strikes(Fault::no_graphs)) throw Refusal{CUDA_ERROR_OUT_OF_MEMORY};
    result = graphs().drafts.add({});
  });
}

CUresult cuGraphDestroy(CUgraph hGraph) {
  return enter([&] {
    object_of(graphs().drafts, hGraph);
    graphs().drafts.remove(hGraph);
  });
}

CUresult cuGraphAddKernelNode(CUgraphNode* phGraphNode, CUgraph hGraph,
                              const CUgraphNode* dependencies, size_t numDependencies,
                              const CUDA_KERNEL_NODE_PARAMS* nodeParams) {
  return enter([&] {
    CUgraphNode& result = output(phGraphNode);
    Chain& chain = object_of(graphs().drafts, hGraph);
    require_valid(chain.empty() ? numDependencies == 0
                                : numDependencies == 1 && *dependencies == last_node(chain),
                  "a kernel that does not follow the last one might run before it");
    const Kernel& kernel = *driver().own_function(nodeParams->func).kernel;
    KernelNode& node = chain.emplace_back(KernelNode{*nodeParams});
    for (std::size_t i = 0; i < kernel.parameter_count; ++i) {
      const auto* value = static_cast<const std::byte*>(nodeParams->kernelParams[i]);
      node.arguments.emplace_back(value, value + kernel.parameters[i].bytes);
    }
    result = last_node(chain);
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* phGraphExec, CUgraph hGraph,
                                     unsigned long long flags) {
  return enter([&] {
    CUgraphExec& result = output(phGraphExec);
    require(flags == 0, CUDA_ERROR_NOT_SUPPORTED, "flags that are not simulated");
    driver().context_for_creating();
    result = graphs().ready.add(object_of(graphs().drafts, hGraph));
  });
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec) {
  return enter([&] {
    object_of(graphs().ready, hGraphExec);
    graphs().ready.remove(hGraphExec);
  });
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
  return enter([&] {
    for (auto& [p, values] : object_of(graphs().ready, hGraphExec)) {
      std::vector<void*> arguments;
      for (auto& value : values) arguments.push_back(value.data());
      driver().launch(p.func, {p.gridDimX, p.gridDimY, p.gridDimZ},
                      {p.blockDimX, p.blockDimY, p.blockDimZ}, p.sharedMemBytes, hStream,
                      arguments.data(), p.extra);
    }
  });
}
