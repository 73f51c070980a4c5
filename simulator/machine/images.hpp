#pragma once

// What the machine and the detectors know of an instruction on an image.

#include "simulator/machine/events.hpp"
#include "simulator/memory/views.hpp"

namespace lanewise::sim {

// The value of a texel outside its image is undefined. In its origin, the witness is the place.
constexpr u64 kOutsideImage = u64{1} << 63;
u64 witness_of(const TexelPlace& outside);
TexelPlace place_in(u64 witness);

// One instruction, for the lanes that have one handle.
struct ImageStep {
  const Step& step;
  const ImageUse& use;
  u32 window;
  const Allocation& allocation;  // the view
  const ImageView& image;
  const SamplerState* sampler;
  Leeway leeway;

  [[nodiscard]] u32 operand(std::size_t index, u32 lane) const {
    return step.subgroup.registers.row(step.instruction().in[index])[lane];
  }
  [[nodiscard]] TexelPlace place(u32 lane) const;
  [[nodiscard]] SamplePoint point(u32 lane) const;
};

// "reads a(3, 9), but a has 8 x 8 texels"
std::string outside_of(const Allocation& view, std::string_view verb, const TexelPlace& place);

// The rule that an instruction breaks by using these, if it does. Either may be null.
std::optional<Rule> misuse_of(const ImageUse& use, bool is_cuda, const Allocation* view,
                              const Allocation* sampler);
// The instruction still runs, in the view's own format.
std::optional<Rule> wrong_format_in(const ImageUse& use, const Allocation& view);

}  // namespace lanewise::sim
