#pragma once

#include <map>
#include <random>
#include <span>
#include <string>

#include "cuda/backend/api.hpp"
#include "cuda/backend/kernel.hpp"

namespace lanewise::cuda {

// What every workload on one device shares.
class Context {
 public:
  static constexpr std::size_t kStagingBytes = std::size_t{32} << 20;

  explicit Context(int device);

  [[nodiscard]] int architecture() const { return architecture_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] std::byte* staging() const { return staging_.get(); }
  void finish() const;

  // Compiled and loaded once.
  const LoadedKernel& kernel(const Code& code);

  // Work queued between these two calls starts only after the second, so the host's time to
  // launch it stays out of the device's clock. The wait is bounded.
  void hold_stream();
  void release_stream();

 private:
  int architecture_ = 0;
  Stream stream_;
  PinnedPointer staging_;
  PinnedPointer released_;  // how many holds the host has released, for the device to read
  std::map<std::string, LoadedKernel> kernels_;
  const LoadedKernel* gate_ = nullptr;
  unsigned holds_ = 0;
  std::minstd_rand shifts_;
};

}  // namespace lanewise::cuda
