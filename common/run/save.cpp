#include "common/run/save.hpp"

#include "common/error.hpp"
#include "common/io/npy.hpp"
#include "common/io/png.hpp"

namespace lanewise {
namespace {

void save(const ObservedSide& side, const std::filesystem::path& folder,
          std::vector<std::string>& notes) {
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
      notes.emplace_back(cause.what());
    }
  }
}

}  // namespace

void save_buffers(const Case& request, std::span<const ObservedSide> sides,
                  std::vector<std::string>& notes) {
  const auto folder = std::filesystem::path(request.save_to.value()) / request.name();
  for (const ObservedSide& side : sides) save(side, folder / key(side.api), notes);
  notes.push_back("saved in " + folder.string());
}

}  // namespace lanewise
