// The calls of libc that hand a caller's bytes straight to the kernel.

#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "runtime/preload/interpose.hpp"

namespace {

using lanewise::preload::Watcher;

enum class Bytes { read, written };

// `call` returns how many units it moved, or a negative number.
template <class Call>
auto transfer(std::span<const iovec> parts, Bytes are, std::size_t unit, const Call& call) {
  const auto watchers = lanewise::preload::watchers();
  for (const Watcher* watcher : watchers)
    for (const iovec& part : parts) watcher->before_call(part.iov_base, part.iov_len);
  const auto moved = call();
  const int error = errno;
  for (const Watcher* watcher : watchers) {
    std::size_t left = moved > 0 ? static_cast<std::size_t>(moved) * unit : 0;
    for (const iovec& part : parts) {
      const std::size_t used = std::min(left, part.iov_len);
      watcher->after_call(part.iov_base, part.iov_len, used, are == Bytes::written);
      left -= used;
    }
  }
  errno = error;
  return moved;
}

template <class Call>
auto transfer(const void* bytes, std::size_t count, Bytes are, std::size_t unit, const Call& call) {
  const iovec part{const_cast<void*>(bytes), count * unit};
  return transfer({&part, 1}, are, unit, call);
}

std::span<const iovec> parts_of(const iovec* parts, int count) {
  return {parts, parts != nullptr && count > 0 ? static_cast<std::size_t>(count) : 0};
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name,
// bugprone-macro-parentheses)

// Defines `name`, whose `bytes` are `count` units long.
#define WRAP(Result, name, are, unit, parameters, ...)                 \
  LANEWISE_EXPORT Result name parameters {                             \
    return transfer(bytes, count, Bytes::are, unit,                    \
                    [&] { return LANEWISE_NEXT(name)(__VA_ARGS__); }); \
  }

// clang-format off
WRAP(ssize_t, read, written, 1, (int file, void* bytes, size_t count), file, bytes, count)
WRAP(ssize_t, write, read, 1, (int file, const void* bytes, size_t count), file, bytes, count)
WRAP(ssize_t, pread, written, 1, (int file, void* bytes, size_t count, off_t at), file, bytes, count, at)
WRAP(ssize_t, pread64, written, 1, (int file, void* bytes, size_t count, off64_t at), file, bytes, count, at)
WRAP(ssize_t, pwrite, read, 1, (int file, const void* bytes, size_t count, off_t at), file, bytes, count, at)
WRAP(ssize_t, pwrite64, read, 1, (int file, const void* bytes, size_t count, off64_t at), file, bytes, count, at)
WRAP(ssize_t, recv, written, 1, (int file, void* bytes, size_t count, int flags), file, bytes, count, flags)
WRAP(ssize_t, send, read, 1, (int file, const void* bytes, size_t count, int flags), file, bytes, count, flags)
WRAP(ssize_t, recvfrom, written, 1, (int file, void* bytes, size_t count, int flags, sockaddr* peer, socklen_t* length),
     file, bytes, count, flags, peer, length)
WRAP(ssize_t, sendto, read, 1, (int file, const void* bytes, size_t count, int flags, const sockaddr* peer, socklen_t length),
     file, bytes, count, flags, peer, length)
WRAP(size_t, fread, written, unit, (void* bytes, size_t unit, size_t count, FILE* file), bytes, unit, count, file)
WRAP(size_t, fwrite, read, unit, (const void* bytes, size_t unit, size_t count, FILE* file), bytes, unit, count, file)
WRAP(size_t, fread_unlocked, written, unit, (void* bytes, size_t unit, size_t count, FILE* file), bytes, unit, count, file)
WRAP(size_t, fwrite_unlocked, read, unit, (const void* bytes, size_t unit, size_t count, FILE* file), bytes, unit, count, file)

// What _FORTIFY_SOURCE makes of them.
WRAP(ssize_t, __read_chk, written, 1, (int file, void* bytes, size_t count, size_t room), file, bytes, count, room)
WRAP(size_t, __fread_chk, written, unit, (void* bytes, size_t room, size_t unit, size_t count, FILE* file),
     bytes, room, unit, count, file)
// clang-format on

LANEWISE_EXPORT ssize_t readv(int file, const iovec* parts, int count) {
  return transfer(parts_of(parts, count), Bytes::written, 1,
                  [&] { return LANEWISE_NEXT(readv)(file, parts, count); });
}

LANEWISE_EXPORT ssize_t writev(int file, const iovec* parts, int count) {
  return transfer(parts_of(parts, count), Bytes::read, 1,
                  [&] { return LANEWISE_NEXT(writev)(file, parts, count); });
}

// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name,
// bugprone-macro-parentheses)
