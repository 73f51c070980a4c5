// Graphs, captured or built node by node.

#include "runtime/cuda/calls.hpp"
#include "runtime/cuda/copies.hpp"
#include "runtime/cuda/launches.hpp"

namespace lanewise::cudart {
namespace {

// A node's handle holds its graph's, and its number there.
constexpr u64 kNodeBits = 24;

Handle node_handle(Handle graph, u32 node) { return graph << kNodeBits | node; }

u32 number_in(const Graph& graph, Handle of_graph, Handle node) {
  const auto number = static_cast<u32>(node % (1 << kNodeBits));
  require(node >> kNodeBits == of_graph && number < graph.size());
  return number;
}

Node& node_at(Device& device, Handle node) {
  Graph& graph = device.graphs[node >> kNodeBits];
  return graph[number_in(graph, node >> kNodeBits, node)];
}

void begin_capture(Device& device, Handle stream, CaptureMode mode) {
  device.streams.begin_capture(stream, mode);
}

void end_capture(Device& device, Handle stream, Handle* graph) {
  at(graph) = 0;
  *graph = device.graphs.add(device.streams.end_capture(stream));
}

void is_capturing(Device& device, Handle stream, int* status) {
  const auto capture = device.streams.capture_of(stream);
  at(status) = !capture ? 0 : capture->is_invalid ? 2 : 1;
}

void get_capture_id(Device& device, Handle stream, int* status, u64* id) {
  is_capturing(device, stream, status);
  if (*status != 0 && id != nullptr) *id = device.streams.capture_of(stream)->id;
}

void get_capture(Device& device, Handle stream, int* status, u64* id, const void* graph,
                 const void* nodes) {
  get_capture_id(device, stream, status, id);
  if (*status != 0 && (graph != nullptr || nodes != nullptr))
    throw Unsupported("reaching a graph while it is being captured is not simulated");
}

void exchange_capture_mode(Device& /*device*/, CaptureMode* mode) {
  std::swap(at(mode), this_call().capture_mode);
}

void create_graph(Device& device, Handle* graph) { at(graph) = device.graphs.add({}); }
void destroy_graph(Device& device, Handle graph) { device.graphs.remove(graph); }

void clone_graph(Device& device, Handle* clone, Handle graph) {
  at(clone) = device.graphs.add(device.graphs[graph]);
}

void get_nodes(Device& device, Handle graph, Handle* nodes, u64* count) {
  const u32 size = device.graphs[graph].size();
  for (u32 i = 0; nodes != nullptr && i < at(count); ++i)
    nodes[i] = i < size ? node_handle(graph, i) : 0;
  at(count) = nodes == nullptr ? size : std::min<u64>(*count, size);
}

void get_node_type(Device& device, Handle node, NodeType* type) {
  at(type) = node_at(device, node).type;
}

// Edges with data only let a kernel start early, which it need not.
void add_edges(Device& device, Handle handle, const Handle* from, const Handle* to, u64 count) {
  Graph& graph = device.graphs[handle];
  for (u64 i = 0; i < count; ++i)
    graph[number_in(graph, handle, (&at(to))[i])].dependencies.push_back(
        number_in(graph, handle, (&at(from))[i]));
}

void add_edges_with_data(Device& device, Handle graph, const Handle* from, const Handle* to,
                         const void* /*data*/, u64 count) {
  add_edges(device, graph, from, to, count);
}

Node kernel_node(Device& device, const KernelNode* launch) {
  return node_for(device, at(launch), at(launch).shared_bytes);
}

Node box_node(Device& device, const Copy3D* box) {
  return node_for(device, Copy::of_box(device, at(box)));
}

Node bytes_node(Device& device, Address to, Address from, u64 size, Direction direction) {
  return node_for(device, Copy::of_bytes(to, from, size, direction));
}

Node fill_node(Device& device, const FillNode* node) {
  const FillNode& fill = at(node);
  return node_for(device, Fill{{fill.address, fill.height > 1 ? fill.pitch : 0},
                               {fill.width * fill.element_bytes, fill.height, 1},
                               fill.value,
                               fill.element_bytes});
}

Node host_node(Device& /*device*/, const HostNode* callback) { return node_for(at(callback)); }
Node empty_node(Device& /*device*/) { return {}; }

Node child_node(Device& device, Handle child) {
  return {.type = NodeType::graph, .child = std::make_shared<Graph>(device.graphs[child])};
}

void replace(Node& old, Node node) {
  require(node.type == old.type);
  node.dependencies = std::move(old.dependencies);
  old = std::move(node);
}

// The three calls that take what describes one kind of node.
template <auto kMake>
struct NodeCalls;

template <class... Args, Node (*kMake)(Device&, Args...)>
struct NodeCalls<kMake> {
  static void add(Device& device, Handle* added, Handle handle, const Handle* after, u64 count,
                  Args... args) {
    Graph& graph = device.graphs[handle];
    Node node = kMake(device, args...);
    for (u64 i = 0; i < count; ++i)
      node.dependencies.push_back(number_in(graph, handle, (&at(after))[i]));
    at(added) = node_handle(handle, graph.add(std::move(node)));
  }
  static void set(Device& device, Handle node, Args... args) {
    replace(node_at(device, node), kMake(device, args...));
  }
  static void set_ready(Device& device, Handle handle, Handle node, Args... args) {
    ReadyGraph& ready = device.ready_graphs[handle];
    replace(ready.graph[number_in(ready.graph, ready.source, node)], kMake(device, args...));
  }
};

template <auto kMake>
void add_node_calls(Entries& entries, std::string_view add, std::string_view set,
                    std::string_view set_ready) {
  entries.push_back(entry<NodeCalls<kMake>::add>(add));
  entries.push_back(entry<NodeCalls<kMake>::set>(set));
  entries.push_back(entry<NodeCalls<kMake>::set_ready>(set_ready));
}

void instantiate(Device& device, Handle* ready, Handle source) {
  const Graph& graph = device.graphs[source];
  require(graph.in_order().size() == graph.size());
  at(ready) = device.ready_graphs.add({graph, source});
}

// A cudaGraphExecUpdateResultInfo starts with its result, where 2 is a change of topology.
void update_ready(Device& device, Handle handle, Handle source, int* result) {
  Graph& graph = device.ready_graphs[handle].graph;
  at(result) = graph.has_shape_of(device.graphs[source]) ? 0 : 2;
  require(*result == 0, Status::update_failure);
  graph = device.graphs[source];
}

void launch_graph(Device& device, Handle handle, Handle stream) {
  ReadyGraph& ready = device.ready_graphs[handle];
  if (device.streams.capture_of(stream))
    throw Unsupported("launching a graph into a capture is not simulated");
  ready.last_launch.join(device.streams.end_of(stream));
  ready.last_launch = ready.graph.submit(device.queue, ready.last_launch);
  device.streams.advance(stream, ready.last_launch);
}

void destroy_ready(Device& device, Handle ready) { device.ready_graphs.remove(ready); }

}  // namespace

Entries graph_calls() {
  Entries entries{
      entry<begin_capture>("cudaStreamBeginCapture"),
      entry<end_capture>("cudaStreamEndCapture"),
      entry<is_capturing>("cudaStreamIsCapturing"),
      entry<get_capture_id>("cudaStreamGetCaptureInfo@12"),
      entry<get_capture>("cudaStreamGetCaptureInfo"),
      entry<exchange_capture_mode>("cudaThreadExchangeStreamCaptureMode"),
      entry<create_graph>("cudaGraphCreate"),
      entry<destroy_graph>("cudaGraphDestroy"),
      entry<clone_graph>("cudaGraphClone"),
      entry<get_nodes>("cudaGraphGetNodes"),
      entry<get_node_type>("cudaGraphNodeGetType"),
      entry<add_edges>("cudaGraphAddDependencies@12"),
      entry<add_edges_with_data>("cudaGraphAddDependencies"),
      entry<NodeCalls<empty_node>::add>("cudaGraphAddEmptyNode"),
      entry<NodeCalls<child_node>::add>("cudaGraphAddChildGraphNode"),
      entry<instantiate>("cudaGraphInstantiate"),
      entry<instantiate>("cudaGraphInstantiateWithFlags"),
      entry<update_ready>("cudaGraphExecUpdate"),
      entry<take_hint>("cudaGraphUpload"),
      entry<launch_graph, Role::work>("cudaGraphLaunch"),
      entry<destroy_ready>("cudaGraphExecDestroy"),
  };
  add_node_calls<kernel_node>(entries, "cudaGraphAddKernelNode", "cudaGraphKernelNodeSetParams",
                              "cudaGraphExecKernelNodeSetParams");
  add_node_calls<box_node>(entries, "cudaGraphAddMemcpyNode", "cudaGraphMemcpyNodeSetParams",
                           "cudaGraphExecMemcpyNodeSetParams");
  add_node_calls<bytes_node>(entries, "cudaGraphAddMemcpyNode1D", "cudaGraphMemcpyNodeSetParams1D",
                             "cudaGraphExecMemcpyNodeSetParams1D");
  add_node_calls<fill_node>(entries, "cudaGraphAddMemsetNode", "cudaGraphMemsetNodeSetParams",
                            "cudaGraphExecMemsetNodeSetParams");
  add_node_calls<host_node>(entries, "cudaGraphAddHostNode", "cudaGraphHostNodeSetParams",
                            "cudaGraphExecHostNodeSetParams");
  return entries;
}

}  // namespace lanewise::cudart
