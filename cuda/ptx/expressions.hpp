#pragma once

#include "cuda/ptx/tokens.hpp"

namespace lanewise::cuda::ptx {

// A constant expression, as an integer or a real. Where the manual and ptxas differ on which
// results have a sign, it follows ptxas.
Operand read_constant(Tokens& in);

// One that must be an integer.
u64 read_whole_constant(Tokens& in);

// Whether the next token starts a name, and not a constant.
inline bool is_at_symbol(const Tokens& in) { return in.is_at_name() && in.peek() != "WARP_SZ"; }

}  // namespace lanewise::cuda::ptx
