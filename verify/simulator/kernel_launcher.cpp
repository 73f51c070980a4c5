#include "common/error.hpp"
#include "cuda/frontend/arguments.hpp"
#include "cuda/frontend/inspect.hpp"
#include "cuda/frontend/objects.hpp"
#include "simulator/memory/views.hpp"
#include "verify/simulator/launcher.hpp"

namespace lanewise::sim {
namespace {

constexpr u64 kMostSharedBytes = 227 << 10;  // an H100's, for a kernel that asks

KernelSources sources_of(const Code& code) {
  using enum KernelSources::Kind;
  KernelSources sources{.kind = code.compiler == Compiler::none ? ptx : compiled,
                        .main = {code.source.name, code.source.text},
                        .folders = code.include_folders};
  for (const Source& header : code.headers) sources.headers.push_back({header.name, header.text});
  return sources;
}

class KernelLauncher final : public Launcher {
 public:
  explicit KernelLauncher(Session& session) : session_(session) {}

  void prepare(const Launch& launch, const PlacedBuffers& placed, Stage& stage) override {
    const Loaded& loaded = load(launch.code);
    stage.stats = loaded.compiled.stats;
    stage.stats.shared_bytes = stage.stats.shared_bytes.value_or(0) + launch.shared_bytes;
    if (*stage.stats.shared_bytes > kMostSharedBytes) {
      throw Unsupported("the kernel uses {} bytes of shared memory, over the limit of {}",
                        *stage.stats.shared_bytes, kMostSharedBytes);
    }

    stage.request.kernel = loaded.module->kernel(loaded.compiled.entry.symbol);
    stage.variables = loaded.module->writable_variables();
    const auto address_of = [&](const Pointer& pointer) {
      return stage.address_of(pointer, placed);
    };
    const auto object_of = [&](const Buffer& buffer, cuda::ObjectKind /*kind*/) {
      const ImageShape& shape = buffer.image.value();
      return views_.add(buffer.name, {address_of({buffer.name}), buffer.bytes()},
                        {cuda::view_of(shape), cuda::sampler_of(shape)});
    };
    const Launch given =
        cuda::with_objects(launch, loaded.compiled.entry, placed.buffers, object_of);
    stage.request.is_cooperative = loaded.compiled.entry.is_cooperative;
    for (Bytes& argument : cuda::pack_arguments(given, loaded.compiled.entry, address_of))
      stage.request.arguments.emplace_back(std::move(argument));
    if (launch.constant_memory.empty()) return;
    for (const auto& [symbol, buffer] :
         cuda::constant_copies(launch, cuda::ptx_constants(loaded.compiled.ptx), placed.buffers)) {
      if (const std::optional<Range> used = loaded.module->variable(symbol))
        stage.copies.emplace_back(used->address, placed.ranges[buffer]);
    }
  }

  void reset() override {
    session_.heap().clear();
    for (auto& [fingerprint, loaded] : loaded_) loaded.module->reset_variables();
  }

 private:
  struct Loaded {
    cuda::CompiledKernel compiled;
    std::unique_ptr<KernelModule> module;
  };

  const Loaded& load(const Code& source) {
    Loaded& loaded = loaded_[source.fingerprint()];
    if (loaded.module) return loaded;
    // The optimiser moves lines about, and turns short branches into selections that all lanes run.
    Code code = source;
    if (session_.options().traced && code.compiler != Compiler::none)
      code.options.emplace_back("-G");
    loaded.compiled = cuda::compile_without_gpu(code);
    loaded.module = session_.load(loaded.compiled.ptx, sources_of(source));
    return loaded;
  }

  Session& session_;
  Views views_{session_.memory()};
  std::map<std::string, Loaded> loaded_;
};

}  // namespace

std::unique_ptr<Launcher> make_kernel_launcher(Session& session) {
  return std::make_unique<KernelLauncher>(session);
}

}  // namespace lanewise::sim
