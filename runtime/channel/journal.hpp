#pragma once

// The way from any number of the program's processes back to `lanewise simulate`. What is said once
// is appended to a file, and what is counted lies in a file that all of them map. Nothing waits in
// a process, so its crash loses nothing.

#include <atomic>
#include <filesystem>
#include <memory>

#include "common/result/result.hpp"

namespace lanewise::runtime {

// Equal for two findings of one fault, in any launch or process.
std::string fault_key(const Finding& finding);
// Digits within a word, or between backquotes, are part of a name and stay.
std::string without_numbers(std::string_view text);

struct KernelCount {
  std::string name;
  Api api = Api::cuda;
  u64 launches = 0;
};

// All that a run's processes have said, each thing once.
struct Account {
  std::vector<Finding> findings;
  std::vector<Note> notes;
  std::vector<Gap> gaps;
  std::vector<KernelCount> kernels;
  PerApi<std::optional<SideResult>> traced;  // the first that a process recorded
  LineCoverage lines;
  std::vector<Finding> stale_reads;
};

struct Tally {
  static constexpr u32 kCounters = 1 << 16;  // Any further ones share the last.

  std::atomic<u64> launches;
  std::atomic<u64> unwatched;
  std::atomic<u64> blocks;    // that ran
  std::atomic<u64> findings;  // for showing progress; two processes may have found the same
  std::atomic<u64> captured;
  std::atomic<u64> lost;  // entries that could not be written
  std::atomic<bool> has_opened_vulkan;
  std::atomic<bool> depends_on_width;
  std::atomic<bool> has_read_times;
  std::atomic<bool> depends_on_order;           // of its threads
  std::atomic<bool> lacks_lines;                // Some kernel has no line information.
  std::array<std::atomic<char>, 120> activity;  // Two processes may garble it, which is harmless.
  std::atomic<u32> counters_taken;
  std::array<std::atomic<u64>, kCounters> counters;
};

class Journal {
 public:
  static void create(const std::filesystem::path& folder);
  explicit Journal(std::filesystem::path folder);

  [[nodiscard]] Tally& tally() const { return *tally_; }

  // What a process is doing, such as "running `scale` (launch 3)".
  void set_activity(std::string_view text) const;
  [[nodiscard]] std::string activity() const;

  // Each returns its counter's number. A finding whose count is 0 at the end is left out.
  [[nodiscard]] u32 add(const Finding& finding) const;
  [[nodiscard]] u32 add(const KernelCount& kernel) const;
  void add(const Note& note) const;
  void add(const Gap& gap) const;
  void add(Api api, const SideResult& traced) const;
  void add(const LineCoverage& lines) const;
  void add_stale_read(const Finding& stale) const;

  // True for the first process that asks.
  [[nodiscard]] bool claim(std::size_t digest) const;

  [[nodiscard]] Account read() const;

 private:
  struct Unmap {
    void operator()(Tally* mapped) const;
  };

  [[nodiscard]] u32 take_counter() const;
  void append(const Result& entry, u32 counter = 0, Api api = {}) const;

  std::filesystem::path folder_;
  std::unique_ptr<Tally, Unmap> tally_;
};

}  // namespace lanewise::runtime
