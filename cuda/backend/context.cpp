#include "cuda/backend/context.hpp"

#include <array>
#include <atomic>

namespace lanewise::cuda {

Context::Context(int device) {
  LANEWISE_CUDA(cudaSetDevice(device));
  int major = 0;
  int minor = 0;
  LANEWISE_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
  LANEWISE_CUDA(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device));
  architecture_ = 10 * major + minor;
  stream_ = make_stream();
  staging_ = allocate_pinned(kStagingBytes);
  released_ = allocate_pinned(sizeof holds_);
  release_stream();
}

void Context::finish() const { LANEWISE_CUDA(cudaStreamSynchronize(stream())); }

const LoadedKernel& Context::kernel(const Code& code) {
  const std::string key = code.fingerprint();
  const auto found = kernels_.find(key);
  if (found != kernels_.end()) return found->second;
  return kernels_.emplace(key, compile(code, architecture_)).first->second;
}

void Context::hold_stream() {
  if (gate_ == nullptr) gate_ = &kernel(embedded_code("cuda/kernels/gate.cu", "gate", {}));
  std::byte* released = released_.get();
  std::array<void*, 2> parameters{&released, &holds_};
  // The gap between two launches depends on where their commands lie in the driver's queue. Some
  // gates that are open already move each sample along it, so that no case keeps to one place.
  constexpr unsigned kMostOpenGates = 16;
  for (auto open = shifts_() % kMostOpenGates; open > 0; --open)
    gate_->launch({}, {}, parameters.data(), stream());
  ++holds_;
  gate_->launch({}, {}, parameters.data(), stream());
}

void Context::release_stream() {
  std::atomic_ref(*reinterpret_cast<unsigned*>(released_.get())).store(holds_);
}

}  // namespace lanewise::cuda
