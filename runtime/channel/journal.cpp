#include "runtime/channel/journal.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <cstring>
#include <fstream>
#include <set>

#include "common/io/descriptor.hpp"
#include "common/io/files.hpp"
#include "common/lists.hpp"
#include "common/result/json_fields.hpp"

namespace lanewise::runtime {
namespace {

constexpr const char* kTallyFile = "tally";
constexpr const char* kEntriesFile = "journal";

void count_finding(std::vector<Finding>& findings, std::map<std::string, std::size_t>& places,
                   Finding finding, u64 count) {
  if (count == 0) return;
  finding.count = 0;
  const auto [place, is_new] = places.try_emplace(fault_key(finding), findings.size());
  if (is_new) findings.push_back(std::move(finding));
  findings[place->second].count += count;
}

void count_kernel(std::vector<KernelCount>& kernels, const KernelCount& counted) {
  for (KernelCount& kernel : kernels) {
    if (kernel.name != counted.name || kernel.api != counted.api) continue;
    kernel.launches += counted.launches;
    return;
  }
  kernels.push_back(counted);
}

}  // namespace

std::string without_numbers(std::string_view text) {
  std::string kept;
  bool is_in_name = false;
  bool is_in_number = false;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '`') is_in_name = !is_in_name;
    const bool starts_word =
        kept.empty() || std::isalnum(static_cast<unsigned char>(kept.back())) == 0;
    is_in_number = is_in_number ? std::isalnum(code) != 0
                                : !is_in_name && starts_word && std::isdigit(code) != 0;
    if (!is_in_number) kept += letter;
  }
  return kept;
}

// A race is the same whichever access came first. A bad value is known by where it was made.
std::string fault_key(const Finding& finding) {
  std::set<std::string> places;
  for (const Location& at : finding.locations) {
    if (!places.empty() && finding.kind != FindingKind::race) break;
    const std::string without_line = at.source.empty() ? without_numbers(at.message) : at.source;
    places.insert(fmt::format("{}:{} {}", at.file, at.line, at.line == 0 ? without_line : ""));
  }
  if (places.empty()) places.insert(without_numbers(finding.message));
  std::string key(to_string(finding.kind));
  for (const std::string& place : places) key += '\n' + place;
  return key;
}

void Journal::create(const std::filesystem::path& folder) {
  const Bytes zeros(sizeof(Tally));  // They are written, since a full disk would fault a mapping.
  write_file(folder / kTallyFile, {zeros});
  write_file(folder / kEntriesFile, {});
}

Journal::Journal(std::filesystem::path folder) : folder_(std::move(folder)) {
  const Descriptor file(::open((folder_ / kTallyFile).c_str(), O_RDWR | O_CLOEXEC));
  void* mapped = ::mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (mapped == MAP_FAILED)
    throw EnvironmentError("cannot reach the run of `lanewise simulate` in {}", folder_.string());
  tally_.reset(static_cast<Tally*>(mapped));
}

void Journal::Unmap::operator()(Tally* mapped) const { ::munmap(mapped, sizeof(Tally)); }

void Journal::set_activity(std::string_view text) const {
  text = text.substr(0, tally_->activity.size() - 1);
  for (std::size_t i = 0; i <= text.size(); ++i)
    tally_->activity[i].store(i < text.size() ? text[i] : '\0', std::memory_order_relaxed);
}

std::string Journal::activity() const {
  std::string text;
  for (const char letter : tally_->activity) {
    if (letter == '\0') break;
    text += letter;
  }
  return text;
}

u32 Journal::take_counter() const {
  return std::min(tally_->counters_taken++, Tally::kCounters - 1);
}

u32 Journal::add(const Finding& finding) const {
  const u32 counter = take_counter();
  append({.status = Status::mismatch, .findings = {finding}}, counter);
  return counter;
}

u32 Journal::add(const KernelCount& kernel) const {
  const u32 counter = take_counter();
  append({.exercise = kernel.name, .status = Status::unchecked}, counter, kernel.api);
  return counter;
}

void Journal::add(const Note& note) const {
  append({.status = Status::unchecked, .notes = {note}});
}

void Journal::add(const Gap& gap) const { append({.status = Status::unchecked, .gaps = {gap}}); }

void Journal::add(Api api, const SideResult& traced) const {
  Result entry{.status = Status::unchecked};
  entry.sides[api] = traced;
  append(entry);
}

void Journal::add(const LineCoverage& lines) const {
  append({.status = Status::unchecked, .coverage = Coverage{.files = lines}});
}

void Journal::add_stale_read(const Finding& stale) const {
  append({.status = Status::unchecked, .portability = Portability{.findings = {stale}}});
}

// The file is opened each time, since a program may close descriptors that it does not know.
void Journal::append(const Result& entry, u32 counter, Api api) const {
  const Json json{{"counter", counter}, {"cuda", api == Api::cuda}, {"entry", encode(entry)}};
  const std::string line = '\n' + json.dump(-1, ' ', false, Json::error_handler_t::replace);
  const Descriptor file(::open((folder_ / kEntriesFile).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (::write(file.get(), line.data(), line.size()) != static_cast<ssize_t>(line.size()))
    ++tally_->lost;
}

bool Journal::claim(std::size_t digest) const {
  std::error_code ignored;
  return std::filesystem::create_directory(folder_ / fmt::format("claimed-{}", digest), ignored);
}

Account Journal::read() const {
  Account account;
  std::map<std::string, std::size_t> places;
  std::ifstream file(folder_ / kEntriesFile);
  for (std::string line; std::getline(file, line);) {
    const Json json = Json::parse(line, nullptr, false);
    if (!json.is_object()) continue;
    const Result entry = decode_result(json.at("entry"));
    const u64 count = tally_->counters.at(json.at("counter").get<u32>());
    for (const Finding& finding : entry.findings)
      count_finding(account.findings, places, finding, count);
    for (const Note& note : entry.notes) add_once(account.notes, note);
    for (const Gap& gap : entry.gaps) add_once(account.gaps, gap);
    if (!account.traced.cuda && !account.traced.vulkan) account.traced = entry.sides;
    if (entry.coverage) merge_lines(account.lines, entry.coverage->files);
    if (entry.portability) account.stale_reads.push_back(entry.portability->findings.at(0));
    const Api api = json.at("cuda").get<bool>() ? Api::cuda : Api::vulkan;
    if (!entry.exercise.empty()) count_kernel(account.kernels, {entry.exercise, api, count});
  }
  if (tally_->lost > 0) {
    account.gaps.push_back(
        {GapKind::undecided, fmt::format("some of what was found could not be written to {}; is "
                                         "the disk full?",
                                         folder_.string())});
  }
  return account;
}

}  // namespace lanewise::runtime
