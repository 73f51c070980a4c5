#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/backend/backend.hpp"
#include "common/check/compare.hpp"
#include "common/result/finding.hpp"

namespace lanewise {

// What one run left in each output, by the buffer's position in the plan; null for other buffers.
// An output that is valid only up to a count is cut there. Of a sample it is an Excerpt's data.
using Outputs = std::vector<Data>;

// One side or a baseline under test: loads its buffers, runs it, and keeps what went wrong.
class CheckedWorkload {
 public:
  CheckedWorkload(std::string name, std::span<const Buffer> buffers,
                  std::unique_ptr<Workload> workload);

  // Runs it `runs` times, with alternating poison, and checks guard bands, inputs and outputs.
  // The simulator runs it once where that tells all, and otherwise twice.
  // Output equal to that of `peer` is shared with it instead of being held twice.
  void check(std::size_t runs, const CheckedWorkload* peer = nullptr);

  // Holds the outputs that have no reference to those of `other`.
  void check_against(const CheckedWorkload& other);

  // How an output differs from its reference, or if it has none from that of `other`.
  [[nodiscard]] std::optional<Finding> difference(std::size_t buffer, const CheckedWorkload* other,
                                                  const ElementFilter& excused = {}) const;

  // Put around timing, so that a time belongs to runs that also gave the right answer.
  void before_timing();
  void after_timing();

  [[nodiscard]] Workload& workload() const { return *workload_; }
  [[nodiscard]] const std::vector<Outputs>& runs() const { return runs_; }
  // Of the first run.
  [[nodiscard]] const Excerpt& output(std::size_t buffer) const { return excerpts_[0][buffer]; }
  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }
  // After a fault that the simulator saw happen, the outputs mean nothing and are not compared.
  [[nodiscard]] bool has_detected_fault() const;
  [[nodiscard]] bool is_unwritten(std::size_t buffer, std::size_t element) const;

  // A record counts as unwritten if any part that is compared is. This is the first, or null.
  [[nodiscard]] const Scalar* unwritten_part(std::size_t buffer, std::size_t element) const;

 private:
  void load(std::size_t run);
  void run_once(const CheckedWorkload* peer);
  std::vector<Excerpt> collect(std::size_t run, const CheckedWorkload* peer);
  void check_guards(std::size_t buffer, std::size_t run);
  void check_input(std::size_t buffer);
  Excerpt read_output(std::size_t buffer, const CheckedWorkload* peer);
  void check_written(std::size_t buffer);
  void check_length(std::size_t buffer);
  void check_repeat(std::size_t buffer, const Excerpt& repeat, std::string_view which);
  [[nodiscard]] bool ran_a_sample() const;
  [[nodiscard]] bool kept_poison(std::size_t buffer, std::size_t offset, std::size_t size) const;
  [[nodiscard]] bool has_finding(FindingKind kind, std::size_t buffer) const;
  [[nodiscard]] Finding finding_at(FindingKind kind, std::size_t buffer, i64 index,
                                   const std::string& what, const std::string& field = "") const;
  [[nodiscard]] Finding finding_of(FindingKind kind, std::size_t buffer, const Disagreement& wrong,
                                   std::string_view how) const;
  void report(std::optional<Finding> finding);

  std::string name_;
  std::span<const Buffer> buffers_;
  std::unique_ptr<Workload> workload_;
  std::vector<Outputs> runs_;
  std::vector<std::vector<Excerpt>> excerpts_;  // the same, with where their elements lie
  std::vector<Finding> findings_;
};

}  // namespace lanewise
