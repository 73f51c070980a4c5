#include "runtime/cuda/streams.hpp"

#include "runtime/cuda/this_call.hpp"

namespace lanewise::cudart {
namespace {

[[noreturn]] void invalidate(Capture& capture, Status status) {
  capture.is_invalid = true;
  throw Refused(status);
}

}  // namespace

Stream& Streams::operator[](Handle stream) {
  if (stream == 0) stream = this_call().is_per_thread ? kPerThreadStream : kLegacyStream;
  if (stream == kLegacyStream) return legacy_;
  if (stream != kPerThreadStream) return streams_[stream];
  thread_local Handle own = 0;
  if (!streams_.contains(own)) own = create({});
  return streams_[own];
}

std::shared_ptr<Capture> Streams::capture_of(Handle stream) {
  return (*this)[stream].progress.capture.lock();
}

std::shared_ptr<Capture> Streams::live_capture_of(Stream& stream) {
  if (&stream == &legacy_) {
    for (const auto& capture : captures_)
      if (capture->is_blocking) invalidate(*capture, Status::capture_implicit);
  }
  auto capture = stream.progress.capture.lock();
  require(!capture || !capture->is_invalid, Status::capture_invalidated);
  return capture;
}

Clock Streams::end_of(Handle handle) {
  Stream& stream = (*this)[handle];
  if (const auto capture = live_capture_of(stream))
    invalidate(*capture, Status::capture_unsupported);
  Clock end = stream.progress.clock;
  if (stream.is_blocking) end.join(&stream == &legacy_ ? blocking_ : legacy_.progress.clock);
  return end;
}

void Streams::advance(Handle handle, const Clock& end) {
  Stream& stream = (*this)[handle];
  stream.progress.clock.join(end);
  if (stream.is_blocking) blocking_.join(end);
}

void Streams::submit(Handle handle, Node node) {
  Stream& stream = (*this)[handle];
  if (const auto capture = live_capture_of(stream)) {
    node.dependencies = std::move(stream.progress.nodes);
    stream.progress.nodes = {capture->graph.add(std::move(node))};
    return;
  }
  advance(handle, queue_.submit(end_of(handle), std::move(node.operation)));
}

void Streams::record(Handle handle, Handle stream) {
  Event& event = events_[handle];
  if (!live_capture_of((*this)[stream])) {
    event.time = std::make_shared<Event::Time>();
    const auto stamp = [time = event.time](const Slot&) { *time = Event::Time::clock::now(); };
    submit(stream, {.operation = {stamp}});
  }
  event.progress = (*this)[stream].progress;
}

void Streams::wait_for(Handle event, Handle handle) {
  const Progress& awaited = events_[event].progress;
  Stream& stream = (*this)[handle];
  const auto own = live_capture_of(stream);
  const auto theirs = awaited.capture.lock();
  if (!theirs) {
    if (own && events_[event].time) invalidate(*own, Status::capture_isolation);
    if (!own) advance(handle, awaited.clock);
    return;
  }
  if (&stream == &legacy_) invalidate(*theirs, Status::capture_implicit);
  if (own && own != theirs) invalidate(*own, Status::capture_merge);
  std::vector<u32>& nodes = stream.progress.nodes;
  if (!own) nodes.clear();
  stream.progress.capture = theirs;
  theirs->is_blocking |= stream.is_blocking;
  for (const u32 node : awaited.nodes)
    if (std::ranges::find(nodes, node) == nodes.end()) nodes.push_back(node);
}

const Clock& Streams::end_of_event(Handle event) {
  const Progress& progress = events_[event].progress;
  if (const auto capture = progress.capture.lock()) invalidate(*capture, Status::captured_event);
  return progress.clock;
}

void Streams::begin_capture(Handle handle, CaptureMode mode) {
  Stream& stream = (*this)[handle];
  require(mode <= CaptureMode::relaxed);
  require(&stream != &legacy_, Status::capture_unsupported);
  require(stream.progress.capture.expired(), Status::illegal_state);
  captures_.push_back(std::make_shared<Capture>(
      Capture{.origin = &stream, .mode = mode, .is_blocking = stream.is_blocking}));
  stream.progress.capture = captures_.back();
  stream.progress.nodes.clear();
}

Graph Streams::end_capture(Handle handle) {
  const Stream& stream = (*this)[handle];
  const auto capture = stream.progress.capture.lock();
  require(capture != nullptr, Status::illegal_state);
  if (capture->origin != &stream) invalidate(*capture, Status::capture_unmatched);
  std::erase(captures_, capture);
  require(!capture->is_invalid, Status::capture_invalidated);
  require(capture->graph.leads_to(stream.progress.nodes), Status::capture_unjoined);
  return std::move(capture->graph);
}

void Streams::require_no_capture() {
  const CaptureMode of_caller = this_call().capture_mode;
  if (of_caller == CaptureMode::relaxed) return;
  for (const auto& capture : captures_) {
    const bool forbids = capture->thread == std::this_thread::get_id()
                             ? capture->mode != CaptureMode::relaxed
                             : capture->mode == CaptureMode::global && of_caller == capture->mode;
    if (forbids) invalidate(*capture, Status::capture_unsupported);
  }
}

void Streams::reset() {
  streams_.clear();
  events_.clear();
  captures_.clear();
}

}  // namespace lanewise::cudart
