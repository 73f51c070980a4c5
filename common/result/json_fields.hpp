#pragma once

// Lets one list of a struct's fields serve both to write it as JSON and to read it back.

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/device.hpp"
#include "common/result/json.hpp"

namespace lanewise {

// A value of the wrong form. `where` is its JSON pointer, and grows as the reading unwinds.
struct BadField : InputError {
  explicit BadField(std::string_view problem) : InputError("{}", problem) {}
  std::string where;
};

inline void require_form(bool has_form, std::string_view form) {
  if (!has_form) throw BadField(fmt::format("must be {}", form));
}

// Specialise with `static void each(auto& value, auto&& field)`, which calls
// `field("key", value.member)` for each member, or with `write` and `read` for any other form.
template <class T>
struct Codec {
  static Json write(const T& value) { return value; }
  static void read(const Json& json, T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      require_form(json.is_boolean(), "true or false");
    } else if constexpr (std::is_integral_v<T>) {
      require_form(json.is_number_unsigned()
                       ? std::in_range<T>(json.get<u64>())
                       : json.is_number_integer() && std::in_range<T>(json.get<i64>()),
                   "a whole number within its range");
    } else if constexpr (std::is_floating_point_v<T>) {
      require_form(json.is_number(), "a number");
    } else if constexpr (std::is_same_v<T, std::string>) {
      require_form(json.is_string(), "text");
    }
    try {
      json.get_to(value);
    } catch (const Json::type_error&) {
      throw BadField("has the wrong type, or holds a value that has");
    }
  }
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

template <class T>
void read_into(const Json& json, T& value);

// Reads the part of a value that `step`, a key or an index, leads to.
template <class T>
void read_part(const Json& part, std::string_view step, T& value) {
  try {
    read_into(part, value);
  } catch (BadField& bad) {
    bad.where = fmt::format("/{}{}", step, bad.where);
    throw;
  }
}

// A key that is absent keeps its default, so that fields can be added within a schema.
template <class T>
void read_field(const Json& json, const char* key, T& member) {
  require_form(json.is_object(), "an object");
  if (json.contains(key)) read_part(json.at(key), key, member);
}

template <class T>
void read_into(const Json& json, T& value) {
  if constexpr (HasFields<T>) {
    Codec<T>::each(value, [&](const char* key, auto& member) { read_field(json, key, member); });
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
    require_form(json.is_array(), "a list");
    for (const Json& item : json) {
      const std::string index = std::to_string(values.size());
      read_part(item, index, values.emplace_back());
    }
  }
};

template <class T>
struct Codec<PerApi<T>> {
  static void each(auto& sides, auto&& field) {
    field("cuda", sides.cuda);
    field("vulkan", sides.vulkan);
  }
};

// For a type whose form json.cpp defines, so that no other file compiles it again.
template <class T>
struct ExternalCodec {
  static Json write(const T& value);
  static void read(const Json& json, T& value);
};

template <>
struct Codec<Settings> {
  static Json write(const Settings& settings) { return encode(settings); }
  static void read(const Json& json, Settings& settings) { settings = decode_settings(json); }
};
template <>
struct Codec<Device> : ExternalCodec<Device> {};
template <>
struct Codec<Portability> : ExternalCodec<Portability> {};
template <>
struct Codec<FileCoverage> : ExternalCodec<FileCoverage> {};

}  // namespace lanewise
