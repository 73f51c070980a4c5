#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "common/io/descriptor.hpp"

namespace lanewise {

// The descriptor on which the worker finds its end of the channel. Drivers are free to print.
constexpr int kWorkerChannel = 3;

// Whole messages over a stream socket.
class Channel {
 public:
  using Message = std::vector<std::uint8_t>;
  using Deadline = std::chrono::steady_clock::time_point;

  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  // A peer that has gone shows at the next `receive`.
  void send(const Message& message);

  // Nothing if the peer has gone or the deadline has passed. Throws Interrupted.
  std::optional<Message> receive(Deadline deadline = Deadline::max());

 private:
  void send_all(std::span<const std::byte> bytes);
  bool receive_all(std::span<std::byte> bytes, Deadline deadline);

  Descriptor socket_;
};

}  // namespace lanewise
