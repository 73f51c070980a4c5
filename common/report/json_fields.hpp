#pragma once

// Lets one list of a struct's fields serve both to write it as JSON and to read it back.

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "common/device.hpp"
#include "common/report/json.hpp"

namespace lanewise {

// Specialise with `static void each(auto& value, auto&& field)`, which calls
// `field("key", value.member)` for each member, or with `write` and `read` for any other form.
template <class T>
struct Codec {
  static Json write(const T& value) { return value; }
  static void read(const Json& json, T& value) { json.get_to(value); }
};

template <class T>
concept HasFields = requires(T& value) {
  Codec<T>::each(value, [](const char*, auto&) {});
};

template <class T>
Json write_value(const T& value) {
  if constexpr (HasFields<T>) {
    Json json = Json::object();
    Codec<T>::each(value,
                   [&](const char* key, const auto& member) { json[key] = write_value(member); });
    return json;
  } else {
    return Codec<T>::write(value);
  }
}

// A key that is absent keeps its default, so that fields can be added within a schema.
template <class T>
void read_into(const Json& json, T& value) {
  if constexpr (HasFields<T>) {
    Codec<T>::each(value, [&](const char* key, auto& member) {
      if (json.contains(key)) read_into(json.at(key), member);
    });
  } else {
    Codec<T>::read(json, value);
  }
}

template <class T>
T read_value(const Json& json) {
  T value{};
  read_into(json, value);
  return value;
}

template <class T>
struct Codec<std::optional<T>> {
  static Json write(const std::optional<T>& value) { return value ? write_value(*value) : Json(); }
  static void read(const Json& json, std::optional<T>& value) {
    if (!json.is_null()) value = read_value<T>(json);
  }
};

template <class T>
struct Codec<std::vector<T>> {
  static Json write(const std::vector<T>& values) {
    Json json = Json::array();
    for (const T& value : values) json.push_back(write_value(value));
    return json;
  }
  static void read(const Json& json, std::vector<T>& values) {
    for (const Json& item : json) values.push_back(read_value<T>(item));
  }
};

template <class T>
struct Codec<PerApi<T>> {
  static void each(auto& sides, auto&& field) {
    field("cuda", sides.cuda);
    field("vulkan", sides.vulkan);
  }
};

// For a type whose form is defined in another file.
template <class T, T (*decode)(const Json&)>
struct ExternalCodec {
  static Json write(const T& value) { return encode(value); }
  static void read(const Json& json, T& value) { value = decode(json); }
};

template <>
struct Codec<Settings> : ExternalCodec<Settings, decode_settings> {};

}  // namespace lanewise
