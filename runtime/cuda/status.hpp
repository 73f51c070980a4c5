#pragma once

#include "common/error.hpp"

namespace lanewise::cudart {

// cudaError_t
enum class Status : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  invalid_configuration = 9,
  invalid_pitch = 12,
  invalid_symbol = 13,
  invalid_channels = 20,
  invalid_direction = 21,
  invalid_filter = 26,
  invalid_norm = 27,
  missing_configuration = 52,
  invalid_function = 98,
  no_device = 100,
  invalid_device = 101,
  no_kernel_image = 209,
  unsupported_limit = 215,
  no_peer_access = 217,
  invalid_handle = 400,
  illegal_state = 401,
  not_ready = 600,
  illegal_address = 700,
  out_of_resources = 701,
  timed_out = 702,
  assertion = 710,
  already_registered = 712,
  not_registered = 713,
  misaligned_address = 716,
  launch_failure = 719,
  cooperative_too_large = 720,
  not_permitted = 800,
  not_supported = 801,
  capture_unsupported = 900,
  capture_invalidated = 901,
  capture_merge = 902,
  capture_unmatched = 903,
  capture_unjoined = 904,
  capture_isolation = 905,
  capture_implicit = 906,
  captured_event = 907,
  update_failure = 910,
};

const char* name_of(Status status);  // "cudaErrorInvalidValue"
const char* text_of(Status status);  // "invalid argument"

// A call fails as the real runtime's would.
struct Refused : std::runtime_error {
  explicit Refused(Status with) : std::runtime_error(text_of(with)), status(with) {}
  template <class... Args>
  Refused(Status with, fmt::format_string<Args...> why, Args&&... args)
      : std::runtime_error(fmt::format(why, std::forward<Args>(args)...)), status(with) {}

  Status status;
};

// A call fails for what earlier work did, which has been reported.
struct DeviceFailed : Refused {
  using Refused::Refused;
};

inline void require(bool holds, Status otherwise = Status::invalid_value) {
  if (!holds) throw Refused(otherwise);
}

// What an argument points at.
template <class T>
T& at(T* pointer) {
  if (pointer == nullptr) throw Refused(Status::invalid_value, "an argument is a null pointer");
  return *pointer;
}

}  // namespace lanewise::cudart
