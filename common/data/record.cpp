#include "common/data/record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <mutex>

#include "common/text.hpp"

namespace lanewise {
namespace {

std::vector<Scalar> scalars_of(const std::vector<Field>& fields, std::size_t size) {
  std::vector<Scalar> scalars;
  for (std::size_t f = 0; f < fields.size(); ++f) {
    const Field& field = fields[f];
    for (std::size_t i = 0; i < field.count(); ++i) {
      scalars.push_back(
          {field.type, size, field.offset + i * field.type.size, f,
           field.length ? element_name(field.name, static_cast<i64>(i)) : field.name});
    }
  }
  return scalars;
}

}  // namespace

const Field* Record::field(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

ElementType record_type(std::vector<Field> fields, std::size_t size) {
  static std::mutex mutex;
  static std::list<Record> known;
  const std::scoped_lock lock(mutex);
  auto found = std::ranges::find_if(
      known, [&](const Record& other) { return other.size == size && other.fields == fields; });
  if (found == known.end()) {
    std::vector<Scalar> scalars = scalars_of(fields, size);
    found = known.insert(found, {std::move(fields), size, std::move(scalars)});
  }
  return {.kind = ElementType::Kind::record, .size = size, .record = &*found};
}

std::string spelling_of(ElementType type) {
  if (type.record == nullptr) return type.name();
  std::vector<std::string> fields;
  fields.reserve(type.record->fields.size());
  for (const Field& field : type.record->fields) {
    fields.push_back(fmt::format(R"(["{}", "{}"{}])", field.name, field.type.name(),
                                 field.length ? fmt::format(", {}", *field.length) : ""));
  }
  return "[" + join(fields) + "]";
}

std::string element_name(std::string_view buffer, i64 index, std::string_view scalar) {
  return fmt::format("{}[{}]{}{}", buffer, index, scalar.empty() ? "" : ".", scalar);
}

}  // namespace lanewise
