#include "common/worker/channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

#include "common/worker/interrupt.hpp"

namespace lanewise {

void Channel::send(const Message& message) {
  const std::uint64_t size = message.size();
  send_all(std::as_bytes(std::span(&size, 1)));
  send_all(std::as_bytes(std::span(message)));
}

std::optional<Channel::Message> Channel::receive(Deadline deadline) {
  std::uint64_t size = 0;
  if (!receive_all(std::as_writable_bytes(std::span(&size, 1)), deadline)) return std::nullopt;
  Message message(size);
  if (!receive_all(std::as_writable_bytes(std::span(message)), deadline)) return std::nullopt;
  return message;
}

void Channel::send_all(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) bytes = bytes.subspan(static_cast<std::size_t>(sent));
  }
}

bool Channel::receive_all(std::span<std::byte> bytes, Deadline deadline) {
  using std::chrono::milliseconds;
  // A signal that arrives just before poll does not wake it, so it never sleeps for long.
  constexpr milliseconds kLongestWait{200};
  while (!bytes.empty()) {
    throw_if_interrupted();
    const auto left = std::chrono::ceil<milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0) return false;
    pollfd waiting{socket_.get(), POLLIN, 0};
    if (::poll(&waiting, 1, static_cast<int>(std::min(left, kLongestWait).count())) <= 0) continue;
    const ssize_t got = ::recv(socket_.get(), bytes.data(), bytes.size(), 0);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    if (got > 0) bytes = bytes.subspan(static_cast<std::size_t>(got));
  }
  return true;
}

}  // namespace lanewise
