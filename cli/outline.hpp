#pragma once

// What can be learnt of a kernel or a shader from its source alone, for a draft.

#include <filesystem>

#include "common/plan/plan.hpp"

namespace lanewise::cli {

// A parameter, a binding or a constant.
struct Operand {
  enum class Kind { buffer, scalar, aggregate };

  Kind kind = Kind::scalar;
  std::string name;
  ElementType type;
  std::vector<Operand> members;

  // Of a buffer.
  u64 components = 1;  // in each of the source's own elements, such as a vec4
  bool is_read = true;
  bool is_written = true;
  std::string doubt;  // about its type

  // Of a buffer that is an image. Its format is null until one side says.
  struct Image {
    const TexelFormat* format = nullptr;
    u32 axes = 2;
    bool is_texel_buffer = false;
  };
  std::optional<Image> image;
};

struct Outline {
  std::vector<std::pair<std::string, std::string>> keys;  // of the side's table, with their texts
  std::optional<std::vector<Operand>> operands;           // unless they could not be read
  std::string remark;

  std::optional<Dim3> block;  // if the source fixes it
  std::optional<u64> likely_threads;
  u64 most_threads = UINT64_MAX;
  bool is_2d = false;             // It looks at its block's y.
  u64 shared_bytes_a_thread = 0;  // a guess, if it has dynamic shared memory
};

struct SourceFile {
  std::filesystem::path path;
  std::vector<std::string> include;
  std::optional<std::filesystem::path> preamble;
  Defines defines;
  std::string entry;  // if the user chose one

  [[nodiscard]] Code code(Compiler compiler) const;
};

constexpr u64 kGuessedBlock = 128;

// Both throw InputError for a source that does not compile. Of several kernels, one whose name
// holds `hint` is preferred.
Outline outline_kernel(const SourceFile& file, const std::string& hint);
Outline outline_shader(const SourceFile& file);

}  // namespace lanewise::cli
