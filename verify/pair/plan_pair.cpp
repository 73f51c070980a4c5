#include "verify/pair/plan_pair.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "common/error.hpp"
#include "common/io/array_file.hpp"
#include "common/io/image_file.hpp"
#include "common/plan/room.hpp"
#include "verify/pair/fill.hpp"
#include "verify/pair/graded.hpp"
#include "verify/pair/plan_passes.hpp"
#include "verify/pair/reference.hpp"
#include "verify/pair/scope.hpp"

namespace lanewise {
namespace {

constexpr std::size_t kRuns = 4;  // so that a result which changes has three chances to show it

class PairPlanner {
 public:
  PairPlanner(const Case& request, const Device& device)
      : request_(request),
        device_(device),
        manifest_(read_manifest(request.pair)),
        scope_(manifest_, request.chosen, device.subgroup_size) {
    if (request.grading) relocate_sources(manifest_, *request.grading);
  }

  Plan plan() && {
    std::map<std::size_t, Filler> fillers;
    for (const BufferSpec& spec : manifest_.buffers) {
      const Buffer& buffer = plan_.buffers.emplace_back(outline(spec));
      if (!spec.fill || buffer.contents) continue;
      Filler filler(*spec.fill, spec.type, scope_.values(), RandomStream(request_.seed, spec.name));
      if (const auto pattern = request_.patterns.find(spec.name);
          pattern != request_.patterns.end())
        filler.follow(pattern->second, buffer.count);
      fillers.try_emplace(plan_.buffers.size() - 1, std::move(filler));
    }
    plan_.passes = plan_passes(manifest_, scope_.values(), plan_.buffers);
    for (const auto& [name, most] : manifest_.limits)
      plan_.limits[name] = most.integer(scope_.values(), 0, kLargestInteger);
    const bool is_lazy = fills_only_what_is_touched();
    // The search works out the launches of cases that are far too large to run.
    if (!request_.is_searched || !is_lazy) require_room(plan_.buffers, is_lazy ? roomy() : device_);
    if (!request_.is_searched) {
      take_expected_files();
      take_stored_answers();
    }
    for (const auto& [b, filler] : fillers) {
      if (is_lazy) {
        plan_.buffers[b].generate = filler;
      } else {
        plan_.buffers[b].contents = filler.make(plan_.buffers[b].count);
      }
    }
    take_reference();
    take_answers();
    for (Buffer& buffer : plan_.buffers) apply_valid_count(buffer);
    return std::move(plan_);
  }

 private:
  // Smaller contents are made once, on every core, and shared by all of the simulator's runs.
  [[nodiscard]] bool fills_only_what_is_touched() const {
    const long double most_made_at_once = request_.is_searched ? 1 << 20 : 256 << 20;
    const bool are_read_whole = request_.save_to || (request_.grading && !request_.is_searched) ||
                                (request_.run_reference && !manifest_.reference.empty());
    return device_.is_simulated() && bytes_of_all(plan_.buffers) > most_made_at_once &&
           !are_read_whole;
  }

  [[nodiscard]] Device roomy() const {
    Device device = device_;
    device.memory_bytes = device.max_buffer_bytes = kMostSimulatedBytes;
    return device;
  }

  // All but the contents that have to be made.
  [[nodiscard]] Buffer outline(const BufferSpec& spec) const {
    Buffer buffer{.name = spec.name,
                  .type = spec.type,
                  .role = spec.role,
                  .rule = rule(spec.compare),
                  .valid = spec.valid,
                  .width_dependent = spec.width_dependent};
    if (spec.image) {
      constexpr i64 kLongest = i64{1} << 30;
      ImageShape& image = buffer.image.emplace(spec.image->shape);
      for (const Expression& length : spec.image->size)
        image.size.push_back(static_cast<u32>(length.integer(scope_.values(), 1, kLongest)));
      buffer.shape = image.shape();
    }
    if (spec.count) buffer.count = spec.count->integer(scope_.values(), 0, kLargestInteger / 8);
    if (spec.shown_columns)
      buffer.shown_columns = static_cast<u32>(spec.shown_columns->integer(scope_.values(), 1, 64));
    const auto given = request_.inputs.find(spec.name);
    const auto file = given != request_.inputs.end() ? given->second : spec.file;
    if (!file) return buffer;
    const Array array = spec.load(*file);
    require_size(buffer, array, file->string());
    if (spec.count && array.count() != buffer.count) {
      spec.count->fail(fmt::format("is {}, and {} has {} elements; make them agree", buffer.count,
                                   file->string(), array.count()));
    }
    buffer.count = array.count();
    buffer.contents = array.data;
    if (!buffer.image) buffer.shape = array.shape;
    return buffer;
  }

  // A flat array need only have as many elements.
  static void require_size(const Buffer& buffer, const Array& array, const std::string& origin) {
    if (!buffer.image) return;
    const std::vector<u32>& wanted = buffer.image->size;
    const std::vector<u32> size = size_of_image(array, *buffer.image->format);
    if (array.count() == buffer.count && (size.size() != wanted.size() || size == wanted)) return;
    throw InputError("{} has {}, and image '{}' has {} texels of {}; make them agree", origin,
                     size.empty() ? fmt::format("the shape ({})", fmt::join(array.shape, ", "))
                                  : fmt::format("{} texels", fmt::join(size, " x ")),
                     buffer.name, fmt::join(wanted, " x "), buffer.image->format->name);
  }

  [[nodiscard]] Rule rule(const CompareSpec& spec) const {
    const auto tolerance = [&](const std::optional<Expression>& number) {
      if (!number) return 0.0;
      const auto value = static_cast<double>(magnitude_of(number->evaluate(scope_.values())));
      if (!std::isfinite(value) || value < 0) number->fail("must be finite and not negative");
      return value;
    };
    Rule by_field{.reason = spec.reason};
    for (const CompareSpec& field : spec.fields) by_field.fields.push_back(rule(field));
    if (!std::ranges::all_of(by_field.fields, &Rule::is_exact)) return by_field;
    if (spec.ignored) return {Ignored{}};
    if (spec.permutation) return {Permutation{}, spec.reason};
    if (spec.ulp) {
      const u64 ulp = spec.ulp->integer(scope_.values(), 0, kLargestInteger);
      return {WithinUlp{ulp, tolerance(spec.atol)}, spec.reason};
    }
    if (!spec.rtol && !spec.atol) return {};
    return {WithinTolerance{tolerance(spec.rtol), tolerance(spec.atol)}, spec.reason};
  }

  // A file of expected values answers one problem: the one that the manifest poses by itself.
  [[nodiscard]] std::optional<std::string> what_changed() const {
    const bool seeded = std::ranges::any_of(manifest_.buffers, &BufferSpec::is_seeded);
    if (!request_.inputs.empty()) return "--input";
    if (!scope_.is_as_declared()) return "--set";
    if (seeded && request_.seed != Case{}.seed) return "--seed";
    return std::nullopt;
  }

  // The one that the shaders require, if they do.
  [[nodiscard]] std::optional<u32> required_width() const {
    for (const Pass& pass : plan_.passes) {
      if (pass.vulkan && pass.vulkan->shader.subgroup_size)
        return pass.vulkan->shader.subgroup_size;
    }
    return std::nullopt;
  }

  void take_expected_files() {
    constexpr u32 kWarp = 32;
    const i64 width = required_width().value_or(device_.subgroup_size);
    for (const BufferSpec& spec : manifest_.buffers) {
      if (!spec.expected) continue;
      const std::string file = spec.expected->string();
      const i64 lanes = spec.expected_lanes ? spec.expected_lanes->integer(scope_.values(), 1, 128)
                                            : required_width().value_or(kWarp);
      if (const auto flag = what_changed()) {
        plan_.notes.push_back(fmt::format(
            "{} was not used, since {} changed the problem that it answers", file, *flag));
      } else if (spec.width_dependent && lanes != width) {
        plan_.notes.push_back(fmt::format(
            "{} was not used, since it holds for {} lanes and this is {}; `expected_lanes` names "
            "another width",
            file, lanes, width));
      } else {
        expect(spec.name, spec.load(file), file);
      }
    }
  }

  void take_stored_answers() {
    if (!manifest_.answers || what_changed()) return;
    const auto folder = stored_answers(*manifest_.answers, request_.chosen);
    const u32 width = required_width().value_or(device_.subgroup_size);
    for (const Buffer& buffer : plan_.buffers) {
      const auto file =
          answers_at(folder, buffer.width_dependent ? width : 0) / (buffer.name + ".npy");
      std::error_code ignored;
      if (buffer.role == Role::output && !buffer.expected && std::filesystem::exists(file, ignored))
        expect(buffer.name, load_array(file, buffer.type), file);
    }
  }

  void take_reference() {
    if (manifest_.reference.empty()) return;
    if (!request_.run_reference) {
      plan_.notes.emplace_back("the manifest's reference was not run; --run-reference allows it");
      return;
    }
    const auto written = run_reference(manifest_, scope_.values(), plan_.buffers);
    for (const Buffer& buffer : plan_.buffers) {
      const std::string file = buffer.name + ".npy";
      if (written.contains(buffer.name)) {
        expect(buffer.name, written.at(buffer.name), "the reference's " + file);
      } else if (buffer.role == Role::output && !buffer.expected) {
        plan_.notes.push_back("the reference wrote no " + file);
      }
    }
  }

  void take_answers() {
    if (!request_.grading || request_.grading->answers.empty() || request_.is_searched) return;
    const u32 width = required_width().value_or(device_.subgroup_size);
    for (const Buffer& buffer : plan_.buffers) {
      if (buffer.role != Role::output || buffer.expected) continue;
      const auto file = answers_at(request_.grading->answers, buffer.width_dependent ? width : 0) /
                        (buffer.name + ".npy");
      expect(buffer.name, load_array(file, buffer.type), "the solution's output");
    }
  }

  void expect(const std::string& name, const Array& array, const std::string& origin) {
    Buffer& buffer = plan_.buffers[index_of(plan_.buffers, name)];
    require_size(buffer, array, origin);
    if (array.count() > buffer.count || (array.count() < buffer.count && buffer.valid.empty())) {
      throw InputError("{} has {} elements, and buffer '{}' has {}; make them agree", origin,
                       array.count(), name, buffer.count);
    }
    buffer.expected = array.data;
    if (buffer.shape.empty() && array.count() == buffer.count) buffer.shape = array.shape;
  }

  // What a reference holds past the expected count means nothing, and short of it is not enough.
  void apply_valid_count(Buffer& buffer) const {
    if (buffer.valid.empty()) return;
    const Buffer& counter = plan_.buffers[index_of(plan_.buffers, buffer.valid)];
    if (counter.count == 0) {
      throw InputError("'{}' is valid up to '{}', which is empty", buffer.name, counter.name);
    }
    if (!buffer.expected || !counter.expected) return;
    const u64 count = std::min(buffer.count, Element::at(counter.type, *counter.expected, 0).bits);
    if (count * buffer.type.size > buffer.expected->size()) {
      throw InputError("'{}' is expected to be {}, and the reference for '{}' has fewer elements",
                       counter.name, count, buffer.name);
    }
    const auto kept = std::span(*buffer.expected).first(count * buffer.type.size);
    buffer.expected = std::make_shared<Bytes>(kept.begin(), kept.end());
  }

  const Case& request_;
  const Device& device_;
  Manifest manifest_;
  Scope scope_;
  Plan plan_{.runs = kRuns};
};

}  // namespace

long double bytes_of_all(std::span<const Buffer> buffers) {
  long double bytes = 0;
  for (const Buffer& buffer : buffers)
    bytes += static_cast<long double>(buffer.count) * buffer.type.size;
  return bytes;
}

Plan plan_pair(const Case& request, const Device& device) {
  return PairPlanner(request, device).plan();
}

}  // namespace lanewise
