#pragma once

// What each side implements: a front end, which needs no device, and any number of drivers. A
// driver's life cycle:
//
//   Driver    lists devices, and opens one as a
//   Backend   which lives as long as the worker, and prepares each Plan as a
//   Workload  whose memory is filled, whose passes are run or timed, and whose memory is read.
//
// Each must outlive what it made. Every call returns when the device has finished, and reports
// failure by throwing one of the errors in common/error.hpp.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/backend/machine_code.hpp"
#include "common/backend/variation.hpp"
#include "common/device.hpp"
#include "common/error.hpp"
#include "common/plan/demands.hpp"
#include "common/plan/kernel_stats.hpp"
#include "common/plan/plan.hpp"
#include "common/result/coverage.hpp"
#include "common/result/finding.hpp"
#include "common/result/note.hpp"
#include "common/result/recording.hpp"

namespace lanewise {

constexpr std::size_t kGuardBytes = 4096;

// Where a buffer lies in its allocation. The rest of the allocation is guard band.
struct Layout {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t allocated = 0;
};

// Receives memory piece by piece and in order, so that looking at a buffer needs no copy of it.
using ChunkSink = std::function<void(std::span<const std::byte> chunk)>;

// The device memory of one buffer. Offsets count from the start of the allocation.
class Memory {
 public:
  virtual ~Memory() = default;
  [[nodiscard]] virtual Layout layout() const = 0;
  virtual void fill(std::byte value) = 0;
  virtual void write(std::size_t offset, std::span<const std::byte> bytes) = 0;
  virtual void read(std::size_t offset, std::size_t size, const ChunkSink& sink) = 0;
  // Gives the whole buffer those contents. The simulator makes only the parts that are touched.
  virtual void generate(const Generator& contents);
};

struct ByteRange {
  u64 begin = 0;
  u64 end = 0;
};

struct Observations;

// What only the simulator knows of a workload that has run.
struct Insight {
  bool has_atomics = false;  // or a clock. Without them or a race, the schedule changes nothing.
  bool has_unwritten_output = false;
  bool is_unsafe = false;  // It could crash or hang a real device.
  bool has_float_choices = false;
  bool uses_subgroups = false;
  bool uses_matrices = false;
  bool uses_subgroups_in_switch = false;
  u64 most_iterations = 0;  // of all loops, by one subgroup
  u64 work = 0;             // of all its runs, in the units of the budget
  u32 load_sites = 0;       // that have atomic loads
  Recording recording;
  LineCoverage lines;
  std::vector<OutputWritten> written;
  std::shared_ptr<const Observations> observations;  // of the first run, if any were asked for
  std::vector<Finding> stale_reads;                  // The likeliest to matter come first.

  bool has_stored = true;  // to a buffer
  u64 blocks = 0;          // of all launches
  u64 blocks_run = 0;
  u64 blocks_run_as_written = 0;
  // For each buffer, in order, the bytes that the last run stored and whose values are known. It is
  // given for every buffer of a sample, and otherwise for those that are generated.
  std::vector<std::vector<ByteRange>> known;

  [[nodiscard]] bool is_sample() const { return blocks_run < blocks; }
};

class Workload {
 public:
  virtual ~Workload() = default;

  // By the buffer's position in the plan.
  virtual Memory& memory(std::size_t buffer) = 0;

  // Runs the passes once, in order, each seeing the writes of those before it. Returns the faults
  // that it saw happen, of which a real device sees none.
  virtual std::vector<Finding> run() = 0;

  // Keeps a device copy of every buffer that is `changed_in_place`, for `time` to restore.
  virtual void checkpoint() = 0;

  // Moves every buffer, with its contents, to other memory. Where a buffer lies changes a time.
  virtual void relocate() {}

  // Device microseconds for each of `samples` runs. Before each, untimed, the checkpoint is
  // restored and then `prelude`, a workload of the same backend, is run if there is one.
  // The clock is also read before each launch that `splits` lists, and a run then gives a time
  // for each of its parts in turn.
  virtual std::vector<double> time(std::size_t samples, Workload* prelude,
                                   std::span<const std::size_t> splits) = 0;

  // One entry for each pass that runs on this side.
  [[nodiscard]] virtual std::vector<KernelStats> stats() const = 0;

  // What a reader of the result should know about how it ran.
  [[nodiscard]] virtual std::vector<Note> notes() const { return {}; }
  // Null on a real device.
  [[nodiscard]] virtual const Insight* insight() const { return nullptr; }
};

struct PreparedBaseline {
  std::unique_ptr<Workload> workload;
  std::string name;
  std::string build;               // the library's version, and the architecture whose code runs
  std::vector<std::string> forms;  // the ways to call it; the workload starts with the first
  std::function<void(std::size_t form)> choose;
};

// Something that a driver is known to get wrong.
struct KnownFault {
  std::string text;
  std::optional<u64> loop_iterations;  // if set, only a subgroup that loops this often meets it

  bool operator==(const KnownFault&) const = default;
};

class Backend {
 public:
  virtual ~Backend() = default;
  [[nodiscard]] virtual const Device& device() const = 0;

  // Compiles and allocates, but copies nothing. Never submits work that is over a device limit.
  virtual std::unique_ptr<Workload> prepare(const Plan& plan) = 0;

  // Does the compiling of a later `prepare`. Calls to this alone may be made on several threads.
  virtual void compile_ahead(const Plan& /*plan*/) {}

  // Those that the plan's code could meet. `probed` is its device, after the probes.
  [[nodiscard]] virtual std::vector<KnownFault> known_faults(const Plan& /*plan*/,
                                                             const Device& /*probed*/) const {
    return {};
  }

  // Compiles, and runs nothing. Throws Unsupported if the code cannot be had.
  virtual MachineCode machine_code(const Launch& /*launch*/) {
    throw Unsupported("{} has no machine code", device().name);
  }

  // Nothing, if this API has no baselines.
  virtual std::optional<PreparedBaseline> prepare_baseline(const Baseline& /*baseline*/) {
    return std::nullopt;
  }

  // Warnings and errors from the API's validation since the last call.
  virtual std::vector<std::string> take_validation_messages() { return {}; }
};

class Driver {
 public:
  virtual ~Driver() = default;
  [[nodiscard]] virtual std::vector<Device> devices() const = 0;
  virtual std::unique_ptr<Backend> open(std::size_t index) = 0;
};

struct DriverOptions {
  bool validate = false;
  bool robust_buffers = false;
  u32 subgroup_size = 0;  // if not 0, a device that offers this width runs everything at it
};

// Throws Unsupported, with the reason, if the driver cannot be used on this machine.
using DriverLoader = std::function<std::unique_ptr<Driver>(const DriverOptions&)>;

// What a front end finds out about its side of a plan.
struct Inspection {
  std::vector<KernelStats> kernels;  // as far as the compiler says
  Demands needs;
  std::vector<std::string> notes;
  bool prints = false;
  std::vector<std::string> refusals;  // why CUDA would refuse a launch
};

// One side: the language that its code is written in, and the things that can run it.
struct Language {
  // Compiles the code and holds the arguments to it. Throws InputError for a fault in either, and
  // Unsupported if the compiler is missing.
  std::function<Inspection(const Plan&)> inspect;
  std::vector<DriverLoader> drivers;
  std::function<std::unique_ptr<Backend>(const SimulatorOptions&)> simulator;

  // Where the language's own tools can do so with no device: compiles as Backend::machine_code
  // does, and turns a binary for a target into text. Both throw Unsupported without their tool.
  std::function<MachineCode(const Launch&)> machine_code;
  std::function<std::string(std::string_view binary, const std::string& target)> disassemble;
};

using Languages = PerApi<Language>;

}  // namespace lanewise
