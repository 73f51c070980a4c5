#pragma once

#include <memory>
#include <span>

#include "runtime/cuda/queue.hpp"

namespace lanewise::cudart {

// cudaGraphNodeType
enum class NodeType : u32 { kernel, copy, fill, host, graph, empty };

class Graph;

struct Node {
  NodeType type = NodeType::empty;
  Operation operation;
  std::shared_ptr<const Graph> child;
  std::vector<u32> dependencies;
};

class Graph {
 public:
  u32 add(Node node);
  [[nodiscard]] u32 size() const { return static_cast<u32>(nodes_.size()); }
  [[nodiscard]] Node& operator[](u32 node) { return nodes_[node]; }
  [[nodiscard]] const Node& operator[](u32 node) const { return nodes_[node]; }

  // Each node after its dependencies. Those on a circle are left out.
  [[nodiscard]] std::vector<u32> in_order() const;
  [[nodiscard]] bool has_shape_of(const Graph& other) const;

  // Whether every node is one of `ends`, or leads to one.
  [[nodiscard]] bool leads_to(std::span<const u32> ends) const;

  // Its nodes are ordered after `start`, and by their dependencies alone.
  Clock submit(Queue& queue, const Clock& start) const;

 private:
  std::vector<Node> nodes_;
};

}  // namespace lanewise::cudart
