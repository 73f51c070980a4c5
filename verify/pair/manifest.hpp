#pragma once

// A pair.toml as it was written, with its numbers still expressions. docs/pairs.md describes it.

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/plan/plan.hpp"
#include "verify/pair/expression.hpp"

namespace lanewise {

constexpr const char* kManifestName = "pair.toml";

struct ParamSpec {
  std::string name;
  std::vector<Expression> values;
  std::optional<Expression> min;
  std::optional<Expression> max;
  std::optional<Expression> multiple_of;
};

struct FillSpec {
  enum class Kind { constant, iota, random, special };

  Kind kind = Kind::constant;
  std::vector<Expression> numbers;  // the constant, or both ends of a range if there is one
  std::vector<FillSpec> fields;     // in place of those, one for each field of a record
  bool is_whole = false;            // Random floats have no fraction.

  [[nodiscard]] bool is_seeded() const;
};

struct CompareSpec {
  bool permutation = false;
  std::optional<Expression> ulp;
  std::optional<Expression> rtol;
  std::optional<Expression> atol;
  std::string reason = "the manifest says so";
  bool ignored = false;
  std::vector<CompareSpec> fields;  // if a record has a rule for each
};

struct ImageSpec {
  ImageShape shape;  // with no size
  std::vector<Expression> size;
};

struct BufferSpec {
  std::string name;
  ElementType type;
  Role role = Role::input;
  std::optional<Expression> count;
  std::optional<FillSpec> fill;
  std::optional<std::filesystem::path> file;
  std::optional<std::filesystem::path> expected;
  CompareSpec compare;
  std::string valid;
  bool width_dependent = false;
  std::optional<Expression> expected_lanes;
  std::optional<Expression> shown_columns;
  std::optional<ImageSpec> image;  // The type and the count follow from it.

  [[nodiscard]] bool is_seeded() const { return fill && fill->is_seeded(); }
  // A file of its contents. Throws InputError.
  [[nodiscard]] Array load(const std::filesystem::path& from) const;
};

struct ArgumentSpec {
  enum class Kind { pointer, scalar, list };

  Kind kind = Kind::pointer;
  Pointer pointer;
  ElementType type;
  std::optional<Expression> number;  // a scalar's value, or a pointer's offset in elements
  std::vector<ArgumentSpec> members;
};

// Text in which each {expression} stands for its value.
struct Template {
  std::vector<std::variant<std::string, Expression>> parts;
};

struct LaunchSpec {
  std::filesystem::path file;
  Compiler compiler = Compiler::built_in;
  std::vector<std::string> include;
  std::optional<std::filesystem::path> preamble;
  std::map<std::string, Template> defines;
  std::vector<Expression> grid;
  std::vector<Expression> block;
  std::vector<ArgumentSpec> args;

  // CUDA's.
  Template kernel;
  std::vector<std::string> options;
  std::optional<Expression> shared_bytes;
  std::map<std::string, std::string> symbols;  // the buffer for each __constant__ variable

  // Vulkan's.
  std::string entry_point;
  u32 vulkan_minor = Code{}.vulkan_minor;
  std::map<u32, Expression> constants;
  std::map<std::string, Expression> push;
  std::optional<Expression> push_default;
  std::optional<Expression> subgroup_size;
  std::optional<bool> full_subgroups;
};

struct PassSpec {
  PerApi<std::optional<LaunchSpec>> sides;
  std::optional<Expression> repeats;
  std::string index;                         // the name of the count of repeats so far
  std::map<std::string, std::string> swaps;  // what each buffer becomes in every other repeat
};

struct Manifest {
  std::filesystem::path path;
  std::string name;
  std::vector<ParamSpec> params;
  std::vector<BufferSpec> buffers;
  std::vector<PassSpec> passes;
  std::vector<std::string> reference;  // a command
  std::vector<u32> lanes;
  std::map<std::string, Expression> limits;
  std::optional<std::filesystem::path> answers;  // has a folder of expected values for each case

  // Null if there is none of that name.
  [[nodiscard]] const BufferSpec* buffer(std::string_view wanted) const;
  [[nodiscard]] const ParamSpec* param(std::string_view wanted) const;

  // A path that the manifest gives, as seen from the working folder.
  [[nodiscard]] std::filesystem::path beside(const std::string& relative) const;
};

// Whether it follows from other params, since `chosen` gives it no value of its own.
bool is_derived(const ParamSpec& param, const Settings& chosen);

// Those that do not follow from others, and decide no block's shape.
std::vector<const ParamSpec*> size_params(const Manifest& manifest, const Settings& chosen);

// `what` is a manifest or its folder. Throws InputError with the line and the key.
Manifest read_manifest(const std::filesystem::path& what);

struct Node;
std::vector<u32> read_lanes(const Node& list);

// What a pair is called unless its manifest says.
std::string default_name(const std::filesystem::path& what);

}  // namespace lanewise
