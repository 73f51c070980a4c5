#include "runtime/cuda/graph.hpp"

namespace lanewise::cudart {

u32 Graph::add(Node node) {
  nodes_.push_back(std::move(node));
  return size() - 1;
}

std::vector<u32> Graph::in_order() const {
  std::vector<u32> order;
  std::vector<std::size_t> awaited(size());
  std::vector<std::vector<u32>> followers(size());
  for (u32 node = 0; node < size(); ++node) {
    awaited[node] = nodes_[node].dependencies.size();
    if (awaited[node] == 0) order.push_back(node);
    for (const u32 before : nodes_[node].dependencies) followers[before].push_back(node);
  }
  for (std::size_t next = 0; next < order.size(); ++next)
    for (const u32 follower : followers[order[next]])
      if (--awaited[follower] == 0) order.push_back(follower);
  return order;
}

bool Graph::has_shape_of(const Graph& other) const {
  return std::ranges::equal(nodes_, other.nodes_, [](const Node& a, const Node& b) {
    return a.type == b.type && a.dependencies == b.dependencies;
  });
}

bool Graph::leads_to(std::span<const u32> ends) const {
  std::vector<bool> leads_on(size());
  for (const u32 end : ends) leads_on[end] = true;
  for (const Node& node : nodes_)
    for (const u32 before : node.dependencies) leads_on[before] = true;
  return std::find(leads_on.begin(), leads_on.end(), false) == leads_on.end();
}

Clock Graph::submit(Queue& queue, const Clock& start) const {
  Clock end = start;
  std::vector<Clock> ends(size());
  for (const u32 number : in_order()) {
    const Node& node = nodes_[number];
    Clock after = start;
    for (const u32 before : node.dependencies) after.join(ends[before]);
    ends[number] = node.child ? node.child->submit(queue, after)
                              : queue.submit(std::move(after), node.operation);
    end.join(ends[number]);
  }
  return end;
}

}  // namespace lanewise::cudart
