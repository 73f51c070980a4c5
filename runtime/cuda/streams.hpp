#pragma once

#include <chrono>
#include <optional>
#include <thread>

#include "runtime/cuda/graph.hpp"
#include "runtime/cuda/handles.hpp"

namespace lanewise::cudart {

struct Stream;

struct Capture {
  const Stream* origin = nullptr;
  Handle id = new_handle();
  CaptureMode mode = CaptureMode::global;
  std::thread::id thread = std::this_thread::get_id();
  Graph graph;
  bool is_blocking = false;  // Any of its streams is.
  bool is_invalid = false;
};

// How far a stream has come: in the queue, or in a graph that is being captured.
struct Progress {
  Clock clock;
  std::weak_ptr<Capture> capture;
  std::vector<u32> nodes;
};

struct Stream {
  bool is_blocking = true;  // It and the legacy default stream wait for each other.
  int priority = 0;
  Handle id = new_handle();
  Progress progress;
  std::map<u32, AttributeValue> attributes;
};

struct Event {
  using Time = std::chrono::steady_clock::time_point;

  bool is_timed = true;
  Progress progress;
  std::shared_ptr<Time> time;  // null until it is recorded
};

// CUDA's rules for what is ordered after what.
class Streams {
 public:
  explicit Streams(Queue& queue) : queue_(queue) {}

  Handle create(Stream stream) { return streams_.add(std::move(stream)); }
  void destroy(Handle stream) { streams_.remove(stream); }
  // Also for the default streams' handles.
  Stream& operator[](Handle stream);
  Handles<Event>& events() { return events_; }

  // Runs it in the stream's order, or adds it to the stream's capture.
  void submit(Handle handle, Node node);
  // What the next operation of a stream that is not capturing would be ordered after.
  Clock end_of(Handle handle);
  void advance(Handle handle, const Clock& end);

  // `handle` is the event that is recorded, and then the stream that waits.
  void record(Handle handle, Handle stream);
  void wait_for(Handle event, Handle handle);
  // For the host to wait for. It refuses an event that is part of a capture.
  const Clock& end_of_event(Handle event);

  void begin_capture(Handle handle, CaptureMode mode);
  Graph end_capture(Handle handle);
  std::shared_ptr<Capture> capture_of(Handle stream);
  // For a call that a graph could not replay, which a capture may forbid.
  void require_no_capture();

  void reset();

 private:
  // Null unless it is capturing. Refuses a stream whose capture has failed.
  std::shared_ptr<Capture> live_capture_of(Stream& stream);

  Queue& queue_;
  Handles<Stream> streams_{"stream", Status::invalid_handle};
  Handles<Event> events_{"event", Status::invalid_handle};
  Stream legacy_;
  Clock blocking_;  // all work of blocking streams
  std::vector<std::shared_ptr<Capture>> captures_;
};

}  // namespace lanewise::cudart
