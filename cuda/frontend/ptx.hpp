#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/ptx/module.hpp"

namespace lanewise::cuda {

enum class ObjectKind { none, texture, surface };

struct Parameter {
  // PTX alone cannot tell a pointer from a 64-bit integer; a mangled name can.
  enum class Kind { pointer, integer, floating, pointer_or_integer, unknown };

  Kind kind = Kind::unknown;
  std::size_t size = 0;
  std::size_t alignment = 1;
  std::string type;  // as C++ spells it, or else as PTX does
  ObjectKind object = ObjectKind::none;
  // Of an object: how many coordinates it is given, and whether as for tex1Dfetch.
  u32 axes = 2;
  bool is_fetched = false;
};

struct KernelSignature {
  std::string symbol;
  std::string name;       // "ns::reduce<float, 128>"
  std::string signature;  // the same, with its parameters' types
  std::vector<Parameter> parameters;
  std::optional<Dim3> largest_block;   // .maxntid, which bounds only the product
  std::optional<Dim3> required_block;  // .reqntid
  // These, and a parameter's `object`, are known only once find_needs has looked.
  bool uses_objects = false;
  bool is_cooperative = false;  // It asks for the workspace of the grid's barrier.
};

// A variable in __constant__ memory.
struct ConstantVariable {
  std::string symbol;
  std::string name;  // "ns::weights"
  std::size_t size = 0;
};

std::vector<ConstantVariable> ptx_constants(std::string_view text,
                                            const std::string& file = "a kernel");

KernelSignature signature_of(const ptx::Routine& kernel);

// The kernels that the PTX defines.
std::vector<KernelSignature> ptx_entries(std::string_view text,
                                         const std::string& file = "a kernel");

// By name, signature or symbol. Throws InputError, listing the kernels of `file`, unless exactly
// one matches.
KernelSignature find_entry(const std::vector<KernelSignature>& entries, const std::string& wanted,
                           const std::string& file);

}  // namespace lanewise::cuda
