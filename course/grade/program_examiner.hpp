#pragma once

#include <functional>

#include "course/grade/examiner.hpp"

namespace lanewise {

struct ProgramRequest {
  std::filesystem::path source;
  std::vector<std::filesystem::path> shaders;
  std::filesystem::path built;  // a folder in which one build is kept for all of its runs
  std::vector<std::string> arguments;
  u32 lanes = kWarpLanes;
  std::string profile;
  Costs limits;
  bool skips_kernels = false;
  Worker::Seconds timeout{};
};

struct ProgramAnswer {
  Result result;
  std::string output;
  Worker::Seconds time{};  // without compiling
};

// Builds a program and runs it on the simulator, on any thread. Throws as a compiler does.
using ProgramRunner = std::function<ProgramAnswer(const ProgramRequest&)>;

// Holds what a whole program prints to what the solution prints.
class ProgramExaminer final : public Examiner {
 public:
  ProgramExaminer(GradingRules rules, Assignment assignment, ProgramRunner runner);

  void prepare(Worker& worker, const std::filesystem::path& solution, PerApi<bool> sides) override;
  [[nodiscard]] Grade grade(Worker& worker, std::size_t number,
                            const std::filesystem::path& sources,
                            PerApi<bool> sides) const override;

 private:
  // One run of the solution.
  struct Solved {
    u32 lanes = kWarpLanes;
    std::string output;
    bool needs_kernels = false;  // With none run, it prints something else.
  };

  [[nodiscard]] std::vector<u32> widths_of(const CaseSpec& spec) const;
  [[nodiscard]] ProgramRequest request_for(const CaseSpec& spec,
                                           const std::filesystem::path& sources, u64 seed,
                                           u32 lanes) const;
  [[nodiscard]] std::optional<std::string> difference(const std::string& output,
                                                      const std::string& right) const;
  Solved solve(ProgramRequest request);
  [[nodiscard]] Grade grade_run(ProgramRequest request, const Solved& solved) const;

  GradingRules rules_;
  Assignment assignment_;
  ProgramRunner run_;
  std::vector<std::filesystem::path> shaders_;  // the teacher's
  std::vector<std::vector<Solved>> solved_;     // for each case, at each of its widths
  Worker::Seconds longest_{};
  Worker::Seconds limit_ = kSolutionsLimit;
};

}  // namespace lanewise
