#pragma once

// The routines that a kernel can reach, and how each is called.

#include "simulator/ptx/survey.hpp"

namespace lanewise::sim::ptx {

// A routine is lowered anew at each call, so that a finding names the caller's line and constants
// fold. Only if it recurs, or the kernel would grow too large, do its callers share one copy.
struct Callee {
  Survey survey;
  std::vector<Callee*> calls;  // one for each call
  bool is_recursive = false;
  bool is_shared = false;
  bool has_frame = false;  // Its local memory is on the stack, and not in regions of its own.
};

class CallGraph {
 public:
  CallGraph(const Module& module, const Routine& kernel, bool keeps_locals);

  // The kernel is last.
  [[nodiscard]] const std::vector<Callee*>& callees_first() const { return callees_first_; }
  // One for a plain call of a routine that has a body. A call through a pointer can reach any
  // whose address is taken, and whose parameters fit.
  [[nodiscard]] std::span<Callee* const> targets_of(const Statement& call) const;

 private:
  Callee& visit(const Routine& routine);
  std::vector<const Routine*> routines_called(const Statement& call, const Body& body);
  const std::set<const Routine*>& routines_with_addresses();
  void find_recursion();
  [[nodiscard]] bool share_those_above(u64 statements);
  void give_frames();

  const Module& module_;
  bool keeps_locals_;
  std::map<const Routine*, Callee> callees_;
  std::vector<Callee*> callees_first_;
  std::map<const Statement*, std::vector<Callee*>> targets_;
  std::optional<std::set<const Routine*>> with_addresses_;
};

}  // namespace lanewise::sim::ptx
