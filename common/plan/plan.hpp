#pragma once

// A Plan is plain data that says what to run. Exercises make them, and backends run them.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/data/array.hpp"
#include "common/data/element.hpp"
#include "common/data/image.hpp"
#include "common/device.hpp"
#include "common/plan/argument.hpp"
#include "common/plan/code.hpp"
#include "common/plan/cost.hpp"
#include "common/plan/rule.hpp"

namespace lanewise {

enum class Role {
  input,    // must come back unchanged
  output,   // compared
  scratch,  // written, not compared
};

// Writes the part of a buffer's first contents that starts at `offset`. Any thread may call it.
using Generator = std::function<void(u64 offset, std::span<std::byte> part)>;

struct Buffer {
  std::string name;
  ElementType type;
  std::size_t count = 0;
  Role role = Role::input;
  Data contents;  // before the first pass; without any, the buffer is poisoned
  Data expected;  // the CPU reference, if there is one
  Rule rule;
  std::string valid;             // names the output whose first element says how many count
  bool width_dependent = false;  // its meaning depends on the subgroup width
  Shape shape;                   // for saving; flat if empty
  bool is_picture = false;       // Its bytes are saved as a PNG file too.
  Generator generate;            // in place of `contents`, for a large buffer of a simulated case
  u32 shown_columns = 0;  // If not 0, wrong values are shown beside the right ones, in such rows.
  std::optional<ImageShape> image;

  [[nodiscard]] std::size_t bytes() const { return count * type.size; }
  [[nodiscard]] bool has_contents() const { return contents || generate; }
  [[nodiscard]] bool changed_in_place() const { return role != Role::input && has_contents(); }
  // Whether `contents` are one element, over and over.
  [[nodiscard]] bool is_constant() const;
  [[nodiscard]] Array array_of(Data data) const {
    return {type, shape.empty() ? Shape{count} : shape, std::move(data)};
  }
  // "y[3]", "y[3].d" with a record's field, or in an image "y(3, 1).g".
  [[nodiscard]] std::string name_of(i64 index, std::string_view field = "") const;
};

std::size_t index_of(std::span<const Buffer> buffers, std::string_view name);

// What a shader takes beside its arguments. Each number is given the type that the shader declares.
struct ShaderSettings {
  std::map<u32, long double> constants;     // by specialization constant ID
  std::map<std::string, long double> push;  // by the member's name
  std::optional<long double> push_default;  // for the members that are left
  std::optional<u32> subgroup_size;
  std::optional<bool> full_subgroups;  // unless set, wherever the block allows it
};

struct Launch {
  Code code;
  Dim3 grid;
  Dim3 block;
  std::vector<Argument> args;
  u64 shared_bytes = 0;  // CUDA's dynamic shared memory
  ShaderSettings shader;
  std::size_t pass = 0;  // its number in a manifest; repeats share one, and are timed together

  // The buffer that is copied to each of a kernel's __constant__ variables, by its C++ name.
  std::map<std::string, std::string> constant_memory;

  // The kernel may start before the one before it has ended, and waits for that itself, with
  // griddepcontrol. From compute capability 9.0.
  bool starts_early = false;
};

// Throws Unsupported, naming the limit, if the launch's grid or block is too large for `device`.
void require_within_limits(const Launch& launch, const Device& device);

// Likewise for a buffer's size.
void require_within_limits(const Buffer& buffer, const Device& device);

using Pass = PerApi<std::optional<Launch>>;

// What a vendor's library can be asked to do, and the buffers that it then takes.
enum class LibraryJob {
  sum,             // input, output
  inclusive_sum,   // likewise
  exclusive_sum,   // likewise
  keep_non_zero,   // input, output, count
  count_bytes,     // input, bins
  sort_keys,       // input, output
  sort_pairs,      // the keys' input and output, and then the values'
  matrix_product,  // a, b, c and b transposed, each with its shape
};

// A library routine that does the same job, as a third workload with buffers of its own.
struct Baseline {
  LibraryJob job = LibraryJob::sum;
  std::vector<Buffer> buffers;
};

struct Plan {
  std::vector<Buffer> buffers;
  std::vector<Pass> passes;
  std::optional<Baseline> baseline;
  std::optional<u64> bytes_moved;  // the least memory traffic, where memory is the limit
  std::size_t runs = 2;            // at least one for each poison pattern
  bool host_visible = false;       // Vulkan puts the buffers in host memory
  std::vector<std::string> notes;
  Costs limits;                  // for each launch, on the simulator
  bool shuffles_blocks = false;  // The simulator starts them in an order that the seed decides.

  [[nodiscard]] bool has_work_for(Api api) const {
    return std::ranges::any_of(passes, [&](const Pass& pass) { return pass[api].has_value(); });
  }
};

// One kernel of cuda/kernels/<file>.cu, and the function of that name in shaders/<file>.comp.
struct Kernel {
  std::string file;
  std::string name;
  Defines defines;
};

Pass builtin_pass(const Kernel& kernel, Dim3 grid, Dim3 block, const std::vector<Argument>& args);

}  // namespace lanewise
