#pragma once

// The results format. The worker speaks it too, so every run reads back what it writes.

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

#include "common/result/result.hpp"

namespace lanewise {

using Json = nlohmann::ordered_json;

constexpr int kResultsSchema = 1;

Json encode(const Value& value);
Json encode(const Settings& settings);
Json encode(const Device& device);
Json encode(const System& system);
Json encode(const Result& result);
Json encode(const Report& report);

Settings decode_settings(const Json& json);
System decode_system(const Json& json);
Result decode_result(const Json& json);
Report decode_report(const Json& json);

// "-" is standard output.
void write_json(const std::filesystem::path& path, const Json& json);
void write_settings(const std::filesystem::path& path, const Settings& settings);
void write_report(const std::filesystem::path& path, const Report& report);

}  // namespace lanewise
