// Streams, events and callbacks.

#include "runtime/cuda/calls.hpp"
#include "runtime/cuda/card.hpp"
#include "runtime/cuda/launches.hpp"

namespace lanewise::cudart {
namespace {

constexpr u32 kNonBlocking = 1;

void create_with_priority(Device& device, Handle* stream, u32 flags, int priority) {
  require(flags <= kNonBlocking && stream != nullptr);
  *stream =
      device.streams.create({flags != kNonBlocking, std::clamp(priority, kGreatestPriority, 0)});
}

void create_with_flags(Device& device, Handle* stream, u32 flags) {
  create_with_priority(device, stream, flags, 0);
}

void create_stream(Device& device, Handle* stream) { create_with_flags(device, stream, 0); }
void destroy_stream(Device& device, Handle stream) { device.streams.destroy(stream); }

void get_stream_flags(Device& device, Handle stream, u32* flags) {
  at(flags) = device.streams[stream].is_blocking ? 0 : kNonBlocking;
}

void get_priority(Device& device, Handle stream, int* priority) {
  at(priority) = device.streams[stream].priority;
}

void get_stream_id(Device& device, Handle stream, u64* id) { at(id) = device.streams[stream].id; }

void get_stream_device(Device& device, Handle stream, int* ordinal) {
  device.streams[stream];
  at(ordinal) = 0;
}

// They are all advice on caches and scheduling.
void set_stream_attribute(Device& device, Handle stream, u32 id, const AttributeValue* value) {
  device.streams[stream].attributes[id] = at(value);
}

void get_stream_attribute(Device& device, Handle stream, u32 id, AttributeValue* value) {
  at(value) = device.streams[stream].attributes[id];
}

void copy_stream_attributes(Device& device, Handle to, Handle from) {
  device.streams[to].attributes = device.streams[from].attributes;
}

// To be told that work has finished orders the host after it, as a wait does.
void query(Device& device, const Clock& clock) {
  require(device.queue.has_run(clock), Status::not_ready);
  device.wait(clock);
}

void query_stream(Device& device, Handle stream) { query(device, device.streams.end_of(stream)); }
void await_stream(Device& device, Handle stream) { device.wait(device.streams.end_of(stream)); }
void query_event(Device& device, Handle event) {
  query(device, device.streams.end_of_event(event));
}
void await_event(Device& device, Handle event) { device.wait(device.streams.end_of_event(event)); }

void require_internal(u32 flags) {
  if (flags != 0)
    throw Unsupported("{} of an event outside its graph is not simulated", this_call().name);
}

void wait_for_event(Device& device, Handle stream, Handle event, u32 flags) {
  require_internal(flags);
  device.streams.wait_for(event, stream);
}

void create_event_with_flags(Device& device, Handle* event, u32 flags) {
  constexpr u32 kUntimed = 2;
  require(flags <= 7 && event != nullptr);
  *event = device.streams.events().add({.is_timed = (flags & kUntimed) == 0});
}

void create_event(Device& device, Handle* event) { create_event_with_flags(device, event, 0); }
void destroy_event(Device& device, Handle event) { device.streams.events().remove(event); }
void record_event(Device& device, Handle event, Handle stream) {
  device.streams.record(event, stream);
}

void record_with_flags(Device& device, Handle event, Handle stream, u32 flags) {
  require_internal(flags);
  record_event(device, event, stream);
}

void get_elapsed_time(Device& device, float* milliseconds, Handle start, Handle end) {
  const auto time_of = [&](Handle handle) {
    const Event& event = device.streams.events()[handle];
    require(event.is_timed && event.time != nullptr, Status::invalid_handle);
    query_event(device, handle);
    return *event.time;
  };
  const Event::Time from = time_of(start);
  at(milliseconds) = std::chrono::duration<float, std::milli>(time_of(end) - from).count();
  device.simulation.note_timing();
}

void launch_on_host(Device& device, Handle stream, void (*function)(void*), void* data) {
  device.streams.submit(stream, node_for({function, data}));
}

void add_callback(Device& device, Handle stream, void (*function)(Handle, Status, void*),
                  void* data) {
  require(function != nullptr);
  device.streams.end_of(stream);  // It cannot be captured.
  const auto call = [=](const Slot&) { function(stream, Status::success, data); };
  device.streams.submit(stream, {NodeType::host, {call, true}});
}

}  // namespace

Entries stream_calls() {
  return {
      entry<create_stream>("cudaStreamCreate"),
      entry<create_with_flags>("cudaStreamCreateWithFlags"),
      entry<create_with_priority>("cudaStreamCreateWithPriority"),
      entry<destroy_stream>("cudaStreamDestroy"),
      entry<get_stream_flags>("cudaStreamGetFlags"),
      entry<get_priority>("cudaStreamGetPriority"),
      entry<get_stream_id>("cudaStreamGetId"),
      entry<get_stream_device>("cudaStreamGetDevice"),
      entry<set_stream_attribute>("cudaStreamSetAttribute"),
      entry<get_stream_attribute>("cudaStreamGetAttribute"),
      entry<copy_stream_attributes>("cudaStreamCopyAttributes"),
      entry<query_stream>("cudaStreamQuery"),
      entry<await_stream>("cudaStreamSynchronize"),
      entry<wait_for_event>("cudaStreamWaitEvent"),
      entry<create_event>("cudaEventCreate"),
      entry<create_event_with_flags>("cudaEventCreateWithFlags"),
      entry<destroy_event>("cudaEventDestroy"),
      entry<record_event>("cudaEventRecord"),
      entry<record_with_flags>("cudaEventRecordWithFlags"),
      entry<query_event>("cudaEventQuery"),
      entry<await_event>("cudaEventSynchronize"),
      entry<get_elapsed_time>("cudaEventElapsedTime"),
      entry<launch_on_host>("cudaLaunchHostFunc"),
      entry<add_callback>("cudaStreamAddCallback"),
  };
}

}  // namespace lanewise::cudart
