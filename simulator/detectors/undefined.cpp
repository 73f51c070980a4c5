#include "simulator/detectors/undefined.hpp"

#include <fmt/format.h>

#include "common/text.hpp"
#include "simulator/machine/images.hpp"

namespace lanewise::sim {
namespace {

struct Source {
  Actor actor;
  std::string deed;
  std::string cure;
};

Source shuffle_source(const Origin& origin) {
  const u32 width = origin.maker.grid->width;
  const bool exists =
      origin.witness < width &&
      origin.maker.grid->threads[u64{origin.maker.slot} / width * width + origin.witness] != kNone;
  const std::string_view group = group_word(*origin.maker.grid->program);
  return {origin.maker,
          fmt::format("takes a value from lane {}, which {}", static_cast<i32>(origin.witness),
                      exists ? "does not take part"
                      : origin.witness < width
                          ? fmt::format("is not filled in its {}", group)
                          : fmt::format("is outside its {} of {}", group, plural(width, "lane"))),
          "Use the result only where the source lane is there."};
}

bool is_outside_image(const Origin& origin) {
  return instruction_of(origin.maker).op == Op::load && (origin.witness & kOutsideImage) != 0;
}

Source read_source(const Origin& origin) {
  const Actor& maker = origin.maker;
  const Allocation* const view = maker.grid->allocation_at(origin.window);
  const bool is_image = view != nullptr && view->resource && view->resource->image;
  if (is_outside_image(origin)) {
    return {
        maker,
        is_image ? outside_of(*view, "reads", place_in(origin.witness)) : "reads outside an image",
        "Clamp the coordinates, or check them first."};
  }
  const std::string variable = variable_at(maker, origin.window, origin.witness);
  if (is_image && view->resource->was_discarded) {
    return {maker, fmt::format("reads {}, which a transition has discarded", variable),
            "Give the barrier the image's real oldLayout, in place of UNDEFINED."};
  }
  return {maker, fmt::format("reads {} before anything is written there", variable),
          "Set it first."};
}

FindingKind kind_of_origin(const Origin& origin) {
  const Op op = instruction_of(origin.maker).op;
  if (is_outside_image(origin)) return FindingKind::out_of_bounds;
  // A store that is still on its way has made it undefined.
  if (op == Op::undefined_if && instruction_of(origin.maker).combine == Op::store)
    return FindingKind::race;
  return is_access(op) || op == Op::unset ? FindingKind::uninitialized : FindingKind::undefined;
}

Source source_of(const Origin& origin) {
  const Actor& maker = origin.maker;
  const Instruction& made_by = instruction_of(maker);
  const Program& program = *maker.grid->program;
  if (is_access(made_by.op)) return read_source(origin);
  if (made_by.op == Op::shuffle) return shuffle_source(origin);
  if (made_by.op == Op::matrix_product) {
    return {maker, "multiplies matrices without all of its subgroup",
            "Keep every lane active there."};
  }
  const std::string& text = program.text_of(made_by);
  if (made_by.op == Op::unset) {
    Actor reader = maker;
    if (origin.first_use < program.code.size()) reader.pc = origin.first_use;
    return {reader, fmt::format("reads {} before it is set", text.empty() ? "a variable" : text),
            "Give it a first value."};
  }
  const std::string witness = Element{element_type_of(made_by.from), origin.witness}.to_string();
  return {maker, fmt::format(fmt::runtime(text), witness.substr(0, witness.find(" ("))), ""};
}

}  // namespace

void UndefinedCheck::report(const Origin& origin, const Actor& user,
                            const std::function<std::string(Finding&)>& use) {
  const Op op = instruction_of(origin.maker).op;
  const FindingKind kind = kind_of_origin(origin);
  findings_.add(kind, origin.maker, origin.maker, [&](Finding& finding) {
    Source source = source_of(origin);
    if (op == Op::unset && origin.first_use == kNone) source.actor = user;
    const std::string fate = use(finding);
    finding.message =
        fmt::format("{}: {} of {} {}, and the {} value {} at {}.{}{}", line_of(source.actor),
                    thread_of(source.actor), block_of(source.actor), source.deed,
                    kind == FindingKind::uninitialized ? "unset" : "undefined", fate,
                    line_of(user, source.actor), source.cure.empty() ? "" : " ", source.cure);
    add_location(finding, source.actor, source.deed);
    add_location(finding, user, "has that value, which " + fate);
  });
}

void UndefinedCheck::used_undefined(const Step& step, u32 lane, Use use, const Origin& origin) {
  report(origin, step.actor(lane), [&](Finding&) {
    return use == Use::branch    ? "decides a branch"
           : use == Use::address ? "is used as an index"
                                 : "is used as a mask";
  });
}

void UndefinedCheck::check_memory(const Window& window, const UseOfMemory& use) {
  const Storage& storage = *window.storage;
  const u64 end = window.begin + window.size;
  for (u64 at = window.begin; (at = storage.next_undefined(at, end)) < end; ++at) {
    const Storage::Stored* const stored = storage.stored_at(at);
    const u64 offset = at - window.begin;
    if (stored == nullptr || stored->origin.is_unknown() || !use.matters(offset, stored->origin))
      continue;
    report(stored->origin, stored->storer,
           [&](Finding& finding) { return use.describe(offset, finding); });
    at += use.element_bytes - 1 - offset % use.element_bytes;
  }
}

}  // namespace lanewise::sim
