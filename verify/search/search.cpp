#include "verify/search/search.hpp"

#include <cmath>
#include <limits>

#include "verify/search/steering.hpp"
#include "verify/search/trials.hpp"

namespace lanewise {
namespace {

constexpr long double kFarthest = std::numeric_limits<double>::max();

// The first of each list, then the second of each, and so on.
std::vector<Case> in_turns(const std::vector<std::vector<Case>>& lists) {
  std::vector<Case> cases;
  for (std::size_t i = 0, before = ~std::size_t{0}; before != cases.size(); ++i) {
    before = cases.size();
    for (const std::vector<Case>& list : lists) {
      if (i < list.size()) cases.push_back(list[i]);
    }
  }
  return cases;
}

class Searcher {
 public:
  Searcher(const TrialRunner& runner, const SizeSpace& sizes, const Case& declared)
      : runner_(runner),
        sizes_(sizes),
        declared_(declared),
        trials_(runner, sizes, declared),
        modest_(sizes.reduced(declared, trials_.modest_extent())) {}

  // What is cheap and likely to fail comes first.
  Trials& run() {
    try_cases(at_the_ends(false), Trials::Kind::at_all_widths, allowance(2));
    try_cases(with_each_pattern(modest_, runner_.inputs), Trials::Kind::plain, allowance(2));
    try_cases(at_the_ends(true), Trials::Kind::far, allowance(4));
    try_small_ranges();
    try_cases(at_telling_sizes(), Trials::Kind::plain, allowance(3));
    steer();
    try_cases(with_one_pattern(), Trials::Kind::plain, allowance(1));
    try_at_random();
    return trials_;
  }

 private:
  // In quarters of a second, or about that.
  [[nodiscard]] Trials::Allowance allowance(u64 units) const {
    constexpr u64 kMostSharers = 8;
    const SearchOptions& options = runner_.options;
    return {(units << 28) * (options.profile ? 3 : 2) / 2 /
            std::min(options.sharers, kMostSharers)};
  }

  void try_cases(const std::vector<Case>& cases, Trials::Kind kind, Trials::Allowance allowed) {
    trials_.run(cases, kind, allowed);
  }

  void add_at(const Case& from, const SizeSpace::Wishes& wishes, std::vector<Case>& cases) const {
    if (auto made = sizes_.at(from, wishes)) cases.push_back(*std::move(made));
  }

  [[nodiscard]] std::vector<Case> at_each(const ParamSpec& param,
                                          std::span<const long double> values) const {
    std::vector<Case> cases;
    for (const long double value : values) add_at(modest_, {{param.name, value}}, cases);
    return cases;
  }

  // All params together, each by itself, and at the upper end each with the others at the lower.
  [[nodiscard]] std::vector<Case> at_the_ends(bool is_upper) const {
    const long double end = is_upper ? kFarthest : -kFarthest;
    const auto all_at = [&](long double wish) {
      SizeSpace::Wishes wishes;
      for (const ParamSpec* param : sizes_.params()) wishes[param->name] = wish;
      return wishes;
    };
    std::vector<Case> cases;
    add_at(declared_, all_at(end), cases);
    for (const ParamSpec* param : sizes_.params())
      add_at(is_upper ? declared_ : modest_, {{param->name, end}}, cases);
    for (const ParamSpec* param : sizes_.params()) {
      SizeSpace::Wishes wishes = all_at(-kFarthest);
      wishes[param->name] = kFarthest;
      if (is_upper && param->max) add_at(declared_, wishes, cases);
    }
    return cases;
  }

  // Code is compiled for every value only where there are very few.
  void try_small_ranges() {
    constexpr u64 kVeryFew = 16;
    constexpr u64 kFew = 64;
    Trials::Allowance allowed = allowance(6);
    for (const u64 most : {kVeryFew, kFew}) {
      std::vector<std::vector<Case>> lists;
      for (const ParamSpec* param : sizes_.params())
        lists.push_back(at_each(*param, sizes_.every_value(*param, modest_, most)));
      allowed.builds = most == kVeryFew ? 2 * kVeryFew : Trials::Allowance{}.builds;
      trials_.run(in_turns(lists), Trials::Kind::plain, allowed);
    }
  }

  [[nodiscard]] std::vector<Case> at_telling_sizes() const {
    std::vector<std::vector<Case>> lists;
    for (const ParamSpec* param : sizes_.params())
      lists.push_back(at_each(*param, sizes_.telling_values(*param, modest_)));
    return in_turns(lists);
  }

  [[nodiscard]] std::vector<Case> with_one_pattern() const {
    std::vector<std::vector<Case>> lists;
    for (const RandomInput& input : runner_.inputs)
      lists.push_back(with_each_pattern(modest_, {&input, 1}));
    return in_turns(lists);
  }

  void steer() {
    Steering steering(sizes_, runner_.inputs, modest_);
    Trials::Allowance allowed = allowance(3);
    // It leaves some of the cases that were asked for to chance.
    const u64 most_rounds = runner_.options.cases.value_or(~u64{0}) / Trials::kRound + 1;
    for (u64 round = 0; round < most_rounds && trials_.can_afford(allowed); ++round) {
      const std::vector<Case> cases = steering.next(Trials::kRound / 2);
      if (cases.empty()) return;
      steering.learn(trials_.run(cases, Trials::Kind::steering, allowed));
    }
  }

  [[nodiscard]] long double drawn_size(const ParamSpec& param, u64 bits) const {
    const std::vector<long double> telling = sizes_.telling_values(param, modest_);
    const NumberRange range = sizes_.range(param, modest_);
    const long double share = static_cast<long double>(bits >> 8) * 0x1p-56L;
    if (bits % 4 == 0 && !telling.empty()) return telling[(bits >> 8) % telling.size()];
    if (bits % 4 == 1 || range.type.is_float()) return range.low + (range.high - range.low) * share;
    return range.low - 1 + std::pow(range.high - range.low + 1, share);
  }

  // Most are made cheap, so that there can be many.
  [[nodiscard]] Case drawn_case(u64 number) const {
    const RandomStream random(declared_.seed + number, "search");
    std::size_t draws = 0;
    SizeSpace::Wishes wishes;
    for (const ParamSpec* param : sizes_.params()) {
      const u64 bits = random[draws++].bits;
      if (bits / 16 % 4 != 0) wishes[param->name] = drawn_size(*param, bits);
    }
    Case made = sizes_.at(modest_, wishes).value_or(modest_);
    if (number % 16 != 15) made = sizes_.reduced(made, 2 * trials_.modest_extent());
    const std::vector<InputPattern::Kind> kinds = plain_pattern_kinds();
    for (const RandomInput& input : runner_.inputs) {
      const InputPattern::Kind kind = kinds[random[draws++].bits % kinds.size()];
      made.patterns[input.buffer] = {input.suits(kind) ? kind : InputPattern::Kind::random,
                                     number + 2};
    }
    return made;
  }

  // It ends early if there is nothing left that has not been tried.
  void try_at_random() {
    constexpr int kMostIdleRounds = 8;
    Trials::Allowance allowed = allowance(2);
    u64 number = 0;
    for (int idle = 0; idle < kMostIdleRounds && trials_.can_afford(allowed);) {
      std::vector<Case> cases;
      while (cases.size() < Trials::kRound) cases.push_back(drawn_case(number++));
      const u64 before = trials_.summary.cases + trials_.summary.unfinished;
      trials_.run(cases, Trials::Kind::plain, allowed);
      idle = trials_.summary.cases + trials_.summary.unfinished == before ? idle + 1 : 0;
    }
  }

  const TrialRunner& runner_;
  const SizeSpace& sizes_;
  const Case& declared_;
  Trials trials_;
  Case modest_;  // the declared case, made cheap
};

// Params that follow from others are left out.
void list_params(const Manifest& manifest, const Case& declared,
                 const std::map<std::string, std::set<Value>>& tried, SearchSummary& summary) {
  for (const ParamSpec& param : manifest.params) {
    if (is_derived(param, declared.chosen)) continue;
    const auto values = tried.find(param.name);
    if (values == tried.end() || values->second.size() == 1) {
      summary.fixed_params.push_back({param.name, *find(declared.params, param.name)});
    } else {
      summary.params.push_back(
          {param.name, *values->second.begin(), *values->second.rbegin(), values->second.size()});
    }
  }
}

std::set<std::string> params_not_searched(const Manifest& manifest, const SizeSpace& sizes) {
  std::set<std::string> names;
  for (const ParamSpec& param : manifest.params) {
    if (std::ranges::count(sizes.params(), &param) == 0) names.insert(param.name);
  }
  return names;
}

}  // namespace

Searched search(const OpenDevice& opened, const Case& request, const SearchOptions& options) {
  const Manifest manifest = read_manifest(request.pair);
  Case declared = request;
  declared.params = Scope(manifest, request.chosen, kWarpLanes).params();
  declared.save_to.reset();
  declared.is_searched = true;
  const SizeSpace sizes(manifest, declared, options.held);
  const std::vector<RandomInput> inputs = random_inputs(manifest, declared);
  Searched found;
  if (options.cases == 0U || (sizes.params().empty() && inputs.empty())) {
    list_params(manifest, declared, {}, found.summary);
    return found;
  }

  const TrialRunner runner{opened, options, inputs};
  Searcher searcher(runner, sizes, declared);
  Trials& trials = searcher.run();
  found = {std::move(trials.summary), std::move(trials.lines)};
  list_params(manifest, declared, trials.values_tried, found.summary);
  if (trials.endless) found.endless_case = describe_failing(*trials.endless, declared, manifest);
  if (!trials.failure) return found;

  Failure failure =
      simplified(*std::move(trials.failure), runner, params_not_searched(manifest, sizes));
  Case& failing = found.failing.emplace(std::move(failure.trial.request));
  if (const auto settled = sizes.at(failing, {})) failing = *settled;
  found.summary.failing_case = describe_failing(failing, declared, manifest);
  found.findings = std::move(failure.outcome.findings);
  for (Finding& finding : found.findings)
    finding.message += fmt::format(" (With {}.)", found.summary.failing_case);
  return found;
}

}  // namespace lanewise
