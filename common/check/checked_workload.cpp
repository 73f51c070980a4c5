#include "common/check/checked_workload.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/check/readback.hpp"
#include "common/text.hpp"

namespace lanewise {

CheckedWorkload::CheckedWorkload(std::string name, std::span<const Buffer> buffers,
                                 std::unique_ptr<Workload> workload)
    : name_(std::move(name)), buffers_(buffers), workload_(std::move(workload)) {}

void CheckedWorkload::check(std::size_t runs, const CheckedWorkload* peer) {
  run_once(peer);
  const Insight* insight = workload_->insight();
  if (insight != nullptr) {
    runs = 2;
    const bool could_differ = insight->has_atomics || insight->has_unwritten_output;
    if (!could_differ || has_detected_fault()) {
      runs_.push_back(runs_[0]);
      excerpts_.push_back(excerpts_[0]);
    }
  }
  while (runs_.size() < runs) run_once(peer);
  if (has_detected_fault()) return;

  for (std::size_t b = 0; b < buffers_.size(); ++b) {
    if (buffers_[b].role != Role::output) continue;
    check_written(b);
    check_length(b);
    report(difference(b, nullptr));
    for (std::size_t run = 1; run < runs; ++run) {
      check_repeat(b, excerpts_[run][b], fmt::format("run {}", run + 1));
    }
  }
}

void CheckedWorkload::run_once(const CheckedWorkload* peer) {
  load(runs_.size());
  for (Finding& finding : workload_->run()) {
    if (!has_fault(findings_, finding)) findings_.push_back(std::move(finding));
  }
  excerpts_.push_back(collect(runs_.size(), peer));
  Outputs& outputs = runs_.emplace_back();
  for (const Excerpt& each : excerpts_.back()) outputs.push_back(each.data());
}

bool CheckedWorkload::has_detected_fault() const {
  return std::ranges::any_of(findings_, &Finding::was_detected);
}

void CheckedWorkload::check_against(const CheckedWorkload& other) {
  if (has_detected_fault() || other.has_detected_fault()) return;
  for (std::size_t b = 0; b < buffers_.size(); ++b) {
    if (buffers_[b].role == Role::output && !buffers_[b].expected) report(difference(b, &other));
  }
}

std::optional<Finding> CheckedWorkload::difference(std::size_t b, const CheckedWorkload* other,
                                                   const ElementFilter& excused) const {
  const Buffer& buffer = buffers_[b];
  if (buffer.expected || std::holds_alternative<Invariant>(buffer.rule.test)) other = nullptr;
  // Against itself, only an invariant can fail.
  const Excerpt standard =
      buffer.expected ? Excerpt(buffer.expected) : (other != nullptr ? other : this)->output(b);
  const auto wrong = compare(buffer.rule, buffer.type, output(b), standard, [&](std::size_t i) {
    return is_unwritten(b, i) || (other != nullptr && other->is_unwritten(b, i)) ||
           (excused && excused(i));
  });
  if (!wrong) return std::nullopt;
  return finding_of(FindingKind::differs, b, *wrong,
                    other != nullptr ? "unlike " + other->name_ + "'s"
                                     : "wrong; the rule is: " + describe(buffer.rule, buffer.type));
}

void CheckedWorkload::before_timing() {
  load(runs_.size());
  workload_->checkpoint();
}

void CheckedWorkload::after_timing() {
  const std::vector<Excerpt> timed = collect(runs_.size(), nullptr);
  for (std::size_t b = 0; b < buffers_.size(); ++b) {
    if (timed[b].data()) check_repeat(b, timed[b], "the last timed run");
  }
}

void CheckedWorkload::load(std::size_t run) {
  for (std::size_t b = 0; b < buffers_.size(); ++b) {
    const Buffer& buffer = buffers_[b];
    Memory& memory = workload_->memory(b);
    if (run > 0 && buffer.role == Role::input && !has_finding(FindingKind::input_modified, b)) {
      fill_guards(memory, poison(b, run));
      continue;
    }
    load_buffer(memory, buffer, poison(b, run));
  }
}

std::vector<Excerpt> CheckedWorkload::collect(std::size_t run, const CheckedWorkload* peer) {
  std::vector<Excerpt> outputs(buffers_.size());
  for (std::size_t b = 0; b < buffers_.size(); ++b) {
    check_guards(b, run);
    if (buffers_[b].role == Role::input) check_input(b);
    if (buffers_[b].role == Role::output) outputs[b] = read_output(b, peer);
  }
  return outputs;
}

void CheckedWorkload::check_guards(std::size_t b, std::size_t run) {
  const Buffer& buffer = buffers_[b];
  const auto strays = stray_writes(workload_->memory(b), poison(b, run), buffer.type);
  if (strays.empty()) return;
  report(finding_at(FindingKind::out_of_bounds, b, strays.front(),
                    fmt::format("was written, but the buffer has {} ({} outside it in all)",
                                plural(buffer.count, "element"), plural(strays.size(), "write"))));
}

void CheckedWorkload::check_input(std::size_t b) {
  const Buffer& buffer = buffers_[b];
  Memory& memory = workload_->memory(b);
  Excerpt before(buffer.contents);
  Excerpt now;
  if (buffer.generate || ran_a_sample()) {
    // Only what was stored to can have changed, and the rest may never have been made.
    const auto stored = elements_touched(buffer, workload_->insight()->known.at(b));
    if (buffer.generate) before = Excerpt(stored, buffer.generate);
    now = read_ranges(memory, stored);
  } else {
    now = Excerpt(read_shared(memory, buffer.bytes(), {buffer.contents}));
  }
  if (auto wrong = compare({}, buffer.type, now, before)) {
    wrong->sampled.reset();
    report(finding_of(FindingKind::input_modified, b, *wrong, "of an input changed"));
  }
}

Excerpt CheckedWorkload::read_output(std::size_t b, const CheckedWorkload* peer) {
  const Buffer& buffer = buffers_[b];
  if (ran_a_sample()) {
    // Which elements count, or their order, would rest on blocks that did not run.
    const bool has_places = is_elementwise(buffer.rule) && buffer.valid.empty();
    return read_ranges(workload_->memory(b),
                       has_places ? known_elements(buffer, workload_->insight()->known.at(b))
                                  : std::vector<ByteRange>());
  }
  std::size_t count = buffer.count;
  if (!buffer.valid.empty()) {
    const std::size_t counter = index_of(buffers_, buffer.valid);
    const ElementType type = buffers_[counter].type;
    const Data first = read_shared(workload_->memory(counter), type.size, {});
    count = std::min<u64>(count, Element::at(type, *first, 0).bits);
  }
  std::vector<Data> known{buffer.expected};
  if (!runs_.empty()) known.push_back(runs_[0][b]);
  if (peer != nullptr) known.push_back(peer->runs_[0][b]);
  return Excerpt(read_shared(workload_->memory(b), count * buffer.type.size, known));
}

void CheckedWorkload::check_written(std::size_t b) {
  // Poison would have differed between the two.
  if (runs_[0][b] == runs_[1][b] || ran_a_sample()) return;
  std::size_t unwritten = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < buffers_[b].count; ++i) {
    if (is_unwritten(b, i) && unwritten++ == 0) first = i;
  }
  if (unwritten == 0) return;
  const std::string field =
      buffers_[b].type.record != nullptr ? unwritten_part(b, first)->name : "";
  report(finding_of(FindingKind::unwritten, b, {unwritten, first, "was never written", field},
                    "unwritten"));
}

// Elements are compared only as far as both versions reach, so a wrong count must not go unseen.
void CheckedWorkload::check_length(std::size_t b) {
  const Buffer& buffer = buffers_[b];
  if (buffer.valid.empty() || ran_a_sample()) return;
  const std::size_t counter = index_of(buffers_, buffer.valid);
  if (is_unwritten(counter, 0)) return;
  const Element count = Element::at(buffers_[counter].type, *runs_[0][counter], 0);
  const std::size_t expected = buffer.expected ? buffer.expected->size() / buffer.type.size : 0;
  const bool fits = count.value() >= 0 && count.bits <= buffer.count;
  if (fits && (!buffer.expected || count.bits == expected)) return;
  findings_.push_back(
      {.kind = FindingKind::differs,
       .buffer = buffer.name,
       .message =
           fmt::format("{}: {} is valid up to {}[0], which is {}, but the {} has {}", name_,
                       buffer.name, buffer.valid, count.to_string(), fits ? "reference" : "buffer",
                       plural(fits ? expected : buffer.count, "element"))});
}

void CheckedWorkload::check_repeat(std::size_t b, const Excerpt& repeat, std::string_view which) {
  // Two runs may lie at opposite ends of a tolerance, so each is held to the reference, unless
  // the first run has already left it.
  const Buffer& buffer = buffers_[b];
  const bool first_was_wrong = has_finding(FindingKind::differs, b);
  if (first_was_wrong && std::holds_alternative<Invariant>(buffer.rule.test)) return;
  const Excerpt standard =
      buffer.expected && !first_was_wrong ? Excerpt(buffer.expected) : output(b);
  const auto wrong = compare(buffer.rule, buffer.type, repeat, standard,
                             [&](std::size_t i) { return is_unwritten(b, i); });
  if (!wrong) return;
  if (workload_->insight() == nullptr) {
    report(
        finding_of(FindingKind::nondeterministic, b, *wrong, fmt::format("changed in {}", which)));
  } else {
    report(finding_of(FindingKind::schedule_dependent, b, *wrong,
                      "changed when threads ran in another order"));
  }
}

bool CheckedWorkload::is_unwritten(std::size_t b, std::size_t element) const {
  const ElementType& type = buffers_[b].type;
  if (type.record != nullptr) return unwritten_part(b, element) != nullptr;
  return kept_poison(b, element * type.size, type.size);
}

const Scalar* CheckedWorkload::unwritten_part(std::size_t b, std::size_t element) const {
  for (const Scalar& part : buffers_[b].type.record->scalars) {
    if (buffers_[b].rule.of_field(part.field).is_ignored()) continue;
    if (kept_poison(b, part.position(element), part.type.size)) return &part;
  }
  return nullptr;
}

bool CheckedWorkload::kept_poison(std::size_t b, std::size_t offset, std::size_t size) const {
  const auto holds_poison = [&](std::size_t run) {
    const std::span<const std::byte> bytes = *runs_[run][b];
    return offset + size <= bytes.size() &&
           std::ranges::all_of(bytes.subspan(offset, size),
                               [&](std::byte byte) { return byte == poison(b, run); });
  };
  return !buffers_[b].has_contents() && !ran_a_sample() && holds_poison(0) && holds_poison(1);
}

bool CheckedWorkload::ran_a_sample() const {
  return workload_->insight() != nullptr && workload_->insight()->is_sample();
}

bool CheckedWorkload::has_finding(FindingKind kind, std::size_t b) const {
  return std::ranges::any_of(findings_, [&](const Finding& finding) {
    return finding.kind == kind && finding.buffer == buffers_[b].name;
  });
}

Finding CheckedWorkload::finding_at(FindingKind kind, std::size_t b, i64 index,
                                    const std::string& what, const std::string& field) const {
  const std::string& buffer = buffers_[b].name;
  return {.kind = kind,
          .buffer = buffer,
          .index = index,
          .message = fmt::format("{}: {} {}", name_, buffers_[b].name_of(index, field), what),
          .field = field};
}

Finding CheckedWorkload::finding_of(FindingKind kind, std::size_t b, const Disagreement& wrong,
                                    std::string_view how) const {
  return finding_at(
      kind, b, static_cast<i64>(wrong.first),
      fmt::format("{} ({} {})", wrong.detail, share_of(wrong, buffers_[b].count), how),
      wrong.field);
}

void CheckedWorkload::report(std::optional<Finding> finding) {
  if (finding && !has_finding(finding->kind, index_of(buffers_, finding->buffer)))
    findings_.push_back(*std::move(finding));
}

}  // namespace lanewise
