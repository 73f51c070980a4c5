#include "common/run/save.hpp"

#include "common/error.hpp"
#include "common/io/npy.hpp"
#include "common/io/outputs.hpp"
#include "common/io/png.hpp"

namespace lanewise {
namespace {

void save(const ObservedSide& side, const std::filesystem::path& folder, std::vector<Note>& notes) {
  for (std::size_t b = 0; b < side.buffers.size(); ++b) {
    const Buffer& buffer = side.buffers[b];
    if (buffer.role == Role::scratch) continue;
    Array array{buffer.type, buffer.shape,
                buffer.role == Role::input ? buffer.contents : side.runs[0][b]};
    if (array.shape.empty() || array.count() != buffer.count) array.shape = {array.count()};
    write_npy(folder / (buffer.name + ".npy"), array);
    try {
      if (buffer.image) write_png(folder / (buffer.name + ".png"), array);
    } catch (const Unsupported& cause) {
      notes.push_back(remark(cause.what()));
    }
  }
}

void note_failure(const Error& cause, Result& result) {
  result.save_error = cause.what();
  result.error_code = std::max(result.error_code, cause.code());
}

}  // namespace

void save_buffers(const Case& request, std::span<const ObservedSide> sides, Result& result) {
  const auto folder = std::filesystem::path(request.save_to.value()) / request.name();
  try {
    for (const ObservedSide& side : sides) save(side, folder / key(side.api), result.notes);
  } catch (const Error& cause) {
    note_failure(cause, result);
  }
}

Result run_and_save(const Case& request, const std::function<Result(const Case&)>& run) {
  if (!request.save_to) return run(request);
  const std::filesystem::path folder = *request.save_to;
  const StagedFiles staged(folder);
  Case staging = request;
  staging.save_to = staged.path();
  Result result = run(staging);
  const std::string hidden = staged.path().filename().string() + '/';
  if (const auto at = result.save_error.find(hidden); at != std::string::npos) {
    result.save_error.erase(at, hidden.size());
  }
  try {
    if (result.ran() && result.save_error.empty() && staged.commit("--save")) {
      result.notes.push_back(remark("saved in " + (folder / request.name()).string()));
    }
  } catch (const Error& cause) {
    note_failure(cause, result);
  }
  return result;
}

}  // namespace lanewise
