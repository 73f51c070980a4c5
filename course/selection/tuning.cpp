#include "course/selection/tuning.hpp"

#include <cctype>

#include "common/io/files.hpp"
#include "common/result/json_fields.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

constexpr int kTuningFormat = 1;

struct TuningFile {
  int format = 0;
  std::string card;
  std::vector<TunedParams> entries;
};

}  // namespace

template <>
struct Codec<TunedParams> {
  static void each(auto& tuned, auto&& field) {
    field("what", tuned.what);
    field("sizes", tuned.sizes);
    field("params", tuned.params);
  }
};

template <>
struct Codec<TuningFile> {
  static void each(auto& file, auto&& field) {
    field("format", file.format);
    field("card", file.card);
    field("entries", file.entries);
  }
};

namespace {

// "NVIDIA H200" is "nvidia-h200.json".
std::string file_name_of(const std::string& card) {
  std::string name;
  for (const u8 letter : card) {
    if (std::isalnum(letter) != 0) {
      name += static_cast<char>(std::tolower(letter));
    } else if (!name.ends_with('-')) {
      name += '-';
    }
  }
  if (name.ends_with('-')) name.pop_back();
  return name + ".json";
}

std::optional<std::filesystem::path> state_folder() {
  // The XDG specification says to ignore a relative path.
  if (const auto xdg = environment("XDG_STATE_HOME"); xdg && xdg->starts_with('/')) return *xdg;
  if (const auto home = environment("HOME")) return *home + "/.local/state";
  return std::nullopt;
}

std::vector<TunedParams> entries_in(std::string_view text, const std::string& path) {
  const auto damaged = [&](const std::string& cause) {
    return InputError(
        "{} is not a card's tuning: {}; mend it, or delete it and run `lanewise tune`", path,
        cause);
  };
  const Json json = Json::parse(text, nullptr, false);
  if (json.is_discarded()) throw damaged("it is not JSON");
  TuningFile file;
  try {
    read_into(json, file);
  } catch (const BadField& bad) {
    throw damaged(fmt::format("{} {}", bad.where.empty() ? "it" : bad.where, bad.what()));
  }
  if (file.format != kTuningFormat)
    throw damaged(fmt::format("its format is not {}", kTuningFormat));
  for (const TunedParams& tuned : file.entries) {
    for (const auto& [name, range] : tuned.sizes) {
      if (range.size() != 2)
        throw damaged(fmt::format("the size {} needs a least and a most", name));
    }
  }
  return std::move(file.entries);
}

bool covers(const TunedParams& tuned, const Settings& sizes) {
  return std::ranges::all_of(tuned.sizes, [&](const auto& size) {
    const auto* value = std::get_if<i64>(find(sizes, size.first));
    return value != nullptr && size.second[0] <= *value && *value <= size.second[1];
  });
}

bool allows(const Variant& variant, const Settings& params) {
  for (const auto& [name, value] : params) {
    const auto param = std::ranges::find(variant.params, name, &Param::name);
    if (param == variant.params.end() || param->is_size) return false;
    try {
      param->require_allowed(value);
    } catch (const InputError&) {
      return false;
    }
  }
  return true;
}

}  // namespace

CardTuning::CardTuning(const Device& device) : card_(device.name) {
  constexpr std::size_t kMostBytes = std::size_t{4} << 20;
  const std::string name = "tuning/" + file_name_of(card_);
  if (const auto folder = state_folder()) kept_file_ = *folder / "lanewise" / name;
  std::error_code absent;
  if (kept_file_ && std::filesystem::exists(*kept_file_, absent))
    entries_ = entries_in(text_of(read_own_file(*kept_file_, kMostBytes)), *kept_file_);
  for (const auto& [path, text] : embedded_files()) {
    if (path != name) continue;
    for (TunedParams& tuned : entries_in(text, name))
      entries_.emplace_back(std::move(tuned)).is_shipped = true;
  }
}

const TunedParams* CardTuning::find(const std::string& what, const Variant& variant,
                                    const Settings& sizes) const {
  const auto found = std::ranges::find_if(entries_, [&](const TunedParams& tuned) {
    return tuned.what == what && covers(tuned, sizes) && allows(variant, tuned.params);
  });
  return found == entries_.end() ? nullptr : &*found;
}

std::string CardTuning::describe(const TunedParams& tuned) const {
  return fmt::format("{}, as {}", to_string(tuned.params),
                     tuned.is_shipped
                         ? "shipped for this kind of card; `lanewise tune` measures yours"
                         : "`lanewise tune` measured here");
}

void CardTuning::keep(TunedParams tuned) {
  const auto is_replaced = [&](const TunedParams& old) {
    return !old.is_shipped && old.what == tuned.what && old.sizes == tuned.sizes;
  };
  std::erase_if(entries_, is_replaced);
  entries_.insert(entries_.begin(), std::move(tuned));
  // An entry to a line, so that a shipped file's changes are easy to read.
  std::vector<std::string> lines;
  for (const TunedParams& entry : entries_) {
    if (!entry.is_shipped) lines.push_back("  " + write_value(entry).dump());
  }
  const std::string text = fmt::format("{{\"format\":{},\"card\":{},\"entries\":[\n{}\n]}}\n",
                                       kTuningFormat, Json(card_).dump(), join(lines, ",\n"));
  write_file(kept_file(), {bytes_of(text)});
}

const std::filesystem::path& CardTuning::kept_file() const {
  if (!kept_file_)
    throw EnvironmentError("set HOME or XDG_STATE_HOME, for a place to keep a tuning");
  return *kept_file_;
}

}  // namespace lanewise
