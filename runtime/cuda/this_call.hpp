#pragma once

#include "runtime/cuda/abi.hpp"
#include "runtime/cuda/status.hpp"

namespace lanewise::cudart {

// The call that this thread is making, and what CUDA keeps for each thread. It has no destructor,
// since the program's own may still make calls.
struct ThisCall {
  std::string_view name;  // "cudaMemcpyAsync"
  int major = 0;          // of the CUDA that the caller was built for
  bool is_per_thread = false;

  Status last_error = Status::success;
  CaptureMode capture_mode = CaptureMode::global;
};

inline ThisCall& this_call() {
  thread_local ThisCall call;
  return call;
}

}  // namespace lanewise::cudart
