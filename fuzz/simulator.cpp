// A libFuzzer target for the simulator: a .spv or a .ptx is read, lowered and given a short run.
// Any input may give findings, or be refused with an Error, and nothing else may happen.

#include <array>
#include <cstdio>

#include "common/io/files.hpp"
#include "cuda/frontend/ptx.hpp"
#include "simulator/program/program.hpp"
#include "verify/simulator/backend.hpp"
#include "vulkan/frontend/compiler.hpp"
#include "vulkan/frontend/reflection.hpp"

namespace lanewise {
namespace {

constexpr std::array kBuffers{"a", "b", "c"};

// Says at the end how deep the inputs went.
struct Tally {
  PerApi<u64> tried;
  PerApi<u64> lowered;

  ~Tally() {
    fmt::print(stderr,
               "SPIR-V: {} inputs, {} lowered and run\nPTX: {} inputs, {} lowered and run\n",
               tried.vulkan, lowered.vulkan, tried.cuda, lowered.cuda);
  }
} tally;

void fit_to_shader(Launch& launch) {
  const vulkan::Shader shader(vulkan::compile(launch.code), launch);
  const vulkan::Interface interface = vulkan::reflect(shader, launch.shader);
  if (interface.local_size.volume() > 0) launch.block = interface.local_size;  // as in a manifest
  for (const vulkan::Binding& binding : interface.bindings) {
    for (u32 i = 0; i < std::min(binding.descriptors(), 64U); ++i)
      launch.args.emplace_back(kBuffers.at(launch.args.size() % kBuffers.size()));
  }
  launch.shader.push_default = 50;
  for (const vulkan::Member& member : interface.push_constants.members) {
    if (member.type == ElementType::of<u64>())
      launch.shader.push[std::to_string(member.offset)] =
          sim::address_of_allocation(sim::Space::buffer, 1);
  }
}

void fit_to_kernel(Launch& launch) {
  constexpr std::size_t kLargestStruct = 256;
  const std::vector<cuda::KernelSignature> kernels = cuda::ptx_entries(launch.code.source.text);
  if (kernels.empty()) return;
  launch.code.entry = kernels[0].symbol;
  launch.shared_bytes = 256;
  for (const cuda::Parameter& parameter : kernels[0].parameters) {
    using enum cuda::Parameter::Kind;
    if (parameter.kind == pointer || parameter.kind == pointer_or_integer) {
      launch.args.emplace_back(kBuffers.at(launch.args.size() % kBuffers.size()));
    } else if (parameter.kind == unknown) {
      launch.args.emplace_back(
          Aggregate{std::vector<Argument>(std::min(parameter.size, kLargestStruct), u8{1})});
    } else {
      const auto kind = parameter.kind == floating ? ElementType::Kind::floating
                                                   : ElementType::Kind::unsigned_integer;
      launch.args.emplace_back(Element{{kind, std::min<std::size_t>(parameter.size, 8)}, 50});
    }
  }
}

// The input chooses, so that one which fails does so again.
SimulatorOptions options_for(std::string_view input) {
  const u64 bits = std::hash<std::string_view>()(input);
  const auto flag = [&](int place) { return (bits >> place & 1) != 0; };
  return {.variation = {.width = 1U << (bits & 7),
                        .lanes = static_cast<LaneOrder>((bits >> 8) % 5),
                        .always_reconverges = flag(3),
                        .schedule = static_cast<Schedule>(bits >> 4 & 3),
                        .one_block_resident = flag(6),
                        .floats = {flag(20), flag(21), flag(22), flag(23)}},
          .budget = 1 << 20,
          .robust_buffers = flag(24),
          .idioms_are_findings = flag(25),
          .counts_lines = flag(26),
          .traced = flag(27) && flag(28) ? std::optional(TracedWarp{}) : std::nullopt};
}

void simulate(std::string_view input) {
  const Api api = input.starts_with("\x03\x02\x23\x07") ? Api::vulkan : Api::cuda;
  ++tally.tried[api];
  Launch launch{.code = {.source = {api == Api::cuda ? "k.ptx" : "k.spv", std::string(input)},
                         .compiler = Compiler::none},
                .grid = {2, 1, 1},
                .block = {40, 1, 1}};
  api == Api::cuda ? fit_to_kernel(launch) : fit_to_shader(launch);

  std::array<u32, 256> counting{};
  for (u32 i = 0; i < counting.size(); ++i) counting.at(i) = i;
  Plan plan{.passes = {{}}};
  plan.passes[0][api] = std::move(launch);
  for (const char* name : kBuffers)
    plan.buffers.push_back({name, ElementType::of<u32>(), counting.size(), Role::output});

  const auto simulator = sim::open_simulator(api, options_for(input));
  const auto workload = simulator->prepare(plan);
  ++tally.lowered[api];
  for (const int buffer : {0, 1})
    workload->memory(buffer).write(0, std::as_bytes(std::span(counting)));
  workload->memory(2).fill(std::byte{0xcd});
  workload->run();
}

}  // namespace
}  // namespace lanewise

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    lanewise::simulate(lanewise::text_of(std::as_bytes(std::span(data, size))));
  } catch (const lanewise::Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
