#include "common/run/save.hpp"

#include "common/check/explain.hpp"
#include "common/error.hpp"
#include "common/io/image_file.hpp"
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
      const auto png = folder / (buffer.name + ".png");
      if (buffer.is_picture) write_png(png, array);
      if (buffer.image && array.count() == buffer.count)
        write_png(png, picture_of(*buffer.image, *array.data));
    } catch (const Unsupported& cause) {
      notes.push_back(remark(cause.what()));
    }
  }
}

// Against the reference, or else against the other side.
void save_differences(std::span<const ObservedSide> sides, const std::filesystem::path& folder) {
  for (std::size_t b = 0; !sides.empty() && b < sides[0].buffers.size(); ++b) {
    const Buffer& buffer = sides[0].buffers[b];
    if (!buffer.image || buffer.role != Role::output || !is_elementwise(buffer.rule)) continue;
    const Data standard = buffer.expected ? buffer.expected : sides[0].runs[0][b];
    std::vector<bool> wrong(buffer.count);
    for (const ObservedSide& side : sides) {
      const Discrepancy found = discrepancy_of(buffer, Excerpt(side.runs[0][b]), Excerpt(standard));
      for (std::size_t i = 0; i < found.wrong.size(); ++i) wrong[i] = wrong[i] || found.wrong[i];
    }
    if (std::ranges::count(wrong, true) == 0 || standard->size() != buffer.bytes()) continue;
    write_png(folder / (buffer.name + ".differences.png"),
              picture_of_differences(*buffer.image, *standard, wrong));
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
    save_differences(sides, folder);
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
