#include "common/io/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>

#include "common/error.hpp"
#include "common/io/descriptor.hpp"
#include "common/io/host_memory.hpp"
#include "common/io/watch.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

namespace fs = std::filesystem;
using Parts = std::initializer_list<std::span<const std::byte>>;

bool write_all(int file, Parts parts) {
  for (auto part : parts) {
    while (!part.empty()) {
      const ssize_t written = ::write(file, part.data(), part.size());
      if (written < 0 && errno != EINTR) return false;
      if (written > 0) part = part.subspan(static_cast<std::size_t>(written));
    }
  }
  return true;
}

// A file beside the target, which is removed unless it has replaced the target.
class Draft {
 public:
  explicit Draft(const fs::path& target)
      : path_(target.parent_path() / fmt::format(".lanewise-{:x}.part", std::random_device{}())),
        file_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (file_.is_open()) ::unlink(path_.c_str());
  }

  bool replace(const fs::path& target, Parts parts) {
    struct stat old {};
    if (file_.is_open() && ::stat(target.c_str(), &old) == 0) ::fchmod(file_.get(), old.st_mode);
    return file_.is_open() && write_all(file_.get(), parts) && ::fdatasync(file_.get()) == 0 &&
           ::rename(path_.c_str(), target.c_str()) == 0;
  }

 private:
  fs::path path_;
  Descriptor file_;
};

// Through links, and through folders that do not exist yet.
fs::path target_of(const fs::path& path, std::error_code& error) {
  const fs::path whole = fs::absolute(path, error);
  return error ? whole : fs::weakly_canonical(whole, error);
}

// The open descriptor that a path such as /dev/stdout or /dev/fd/3 stands for.
std::optional<int> descriptor_named(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  path = fs::absolute(path, error);
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, error); ++links) {
    if (fs::equivalent(path.parent_path(), "/proc/self/fd", error)) {
      return parse_integer(path.filename().string());
    }
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return std::nullopt;
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || descriptor_named(path);
}

[[noreturn]] void fail_to_write(const fs::path& path, std::string_view cause) {
  throw EnvironmentError("cannot write {}: {}", path.string(), cause);
}

}  // namespace

Bytes read_file(const fs::path& path, std::size_t max_bytes) {
  note_read(path);
  return read_own_file(path, max_bytes);
}

Bytes read_own_file(const fs::path& path, std::size_t max_bytes) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (!file.is_open() || ::fstat(file.get(), &status) != 0) {
    throw InputError("cannot read {}: {}; check the path", path.string(), std::strerror(errno));
  }
  if (!S_ISREG(status.st_mode)) {
    throw InputError("cannot read {}: it is not a regular file; check the path", path.string());
  }
  if (static_cast<std::size_t>(status.st_size) > max_bytes) {
    throw InputError("cannot read {}: it is over the limit of {} for such a file; check the path",
                     path.string(), format_bytes(max_bytes));
  }
  Bytes bytes = allocate_bytes(static_cast<std::size_t>(status.st_size));
  for (std::span rest(bytes); !rest.empty();) {
    const ssize_t got = ::read(file.get(), rest.data(), rest.size());
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) {
      throw InputError("cannot read {}: {}", path.string(),
                       got == 0 ? "it shrank while it was read" : std::strerror(errno));
    }
    rest = rest.subspan(static_cast<std::size_t>(got));
  }
  return bytes;
}

std::string read_text_file(const fs::path& path, std::size_t max_bytes) {
  const Bytes bytes = read_file(path, max_bytes);
  std::string_view raw = text_of(bytes);
  if (raw.find('\0') != std::string_view::npos) {
    throw InputError("cannot read {}: it is UTF-16, or not text; save it as UTF-8", path.string());
  }
  if (raw.starts_with(kByteOrderMark)) raw.remove_prefix(kByteOrderMark.size());
  std::string text;
  for (const char letter : raw) {
    if (letter == '\n' && text.ends_with('\r')) text.pop_back();
    text += letter;
  }
  return text;
}

void write_file(const fs::path& path, Parts parts) {
  std::error_code error;
  if (is_stream(path)) {
    // Opening a descriptor's file again would write over what is already there.
    const auto held = descriptor_named(path);
    const Descriptor stream(held ? ::dup(*held) : ::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!stream.is_open() || !write_all(stream.get(), parts))
      fail_to_write(path, std::strerror(errno));
    return;
  }
  const fs::path target = target_of(path, error);
  if (!error) fs::create_directories(target.parent_path(), error);
  if (error) fail_to_write(path, error.message());
  Draft draft(target);
  if (!draft.replace(target, parts)) fail_to_write(path, std::strerror(errno));
}

bool would_overwrite(const fs::path& output, const fs::path& file) {
  std::error_code error;
  if (is_stream(output)) return output == file;
  const fs::path target = target_of(output, error);
  return !error && (target == target_of(file, error) || fs::equivalent(target, file, error));
}

void write_standard_output(std::string_view text) {
  if (!write_all(STDOUT_FILENO, {bytes_of(text)}) && errno != EPIPE) {
    fail_to_write("standard output", std::strerror(errno));
  }
}

void require_writable(const fs::path& path) {
  const auto refuse = [&](std::string_view cause) {
    throw InputError("cannot write {}: {}; choose another path", path.string(), cause);
  };
  std::error_code error;
  if (!path.has_filename() || fs::is_directory(path, error)) refuse("it names a folder");
  if (is_stream(path)) return;
  fs::path folder = fs::absolute(path).parent_path();
  while (!fs::exists(folder, error) && folder.has_relative_path()) folder = folder.parent_path();
  if (!fs::is_directory(folder, error)) refuse(folder.string() + " is not a folder");
  if (::access(folder.c_str(), W_OK | X_OK) != 0) refuse(std::strerror(errno));
}

}  // namespace lanewise
