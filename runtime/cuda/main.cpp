// All that liblanewise_cuda.so exports.

#include "runtime/cuda/calls.hpp"
#include "runtime/cuda/link.hpp"

namespace lanewise::cudart {

extern "C" __attribute__((visibility("default"))) void* lanewise_cuda_enter(EntryPoint* entry) {
  ThisCall& call = this_call();
  call.name = entry->name;
  call.major = entry->major;
  call.is_per_thread = call.name.ends_with("_ptsz") || call.name.ends_with("_ptds");
  if (call.is_per_thread) call.name.remove_suffix(5);
  if (entry->function == nullptr) entry->function = function_for(call.name, call.major);
  return entry->function;
}

}  // namespace lanewise::cudart
