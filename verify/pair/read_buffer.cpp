#include <algorithm>

#include "common/data/record.hpp"
#include "common/error.hpp"
#include "common/io/array_file.hpp"
#include "common/io/image_file.hpp"
#include "common/text.hpp"
#include "verify/pair/reading.hpp"

namespace lanewise {
namespace {

bool read_flag(const Node& table, std::string_view key) {
  const Node* node = table.find(key);
  return node != nullptr && node->flag();
}

// [["d", "f16"], ["qs", "i8", 32]], with nothing between the fields.
ElementType read_record(const Node& node) {
  std::vector<Field> fields;
  for (const Node& item : node.list()) {
    const std::vector<Node> parts = item.one_or_more();
    if (parts.size() < 2 || parts.size() > 3) {
      item.fail(R"(a field is ["name", "type"], or ["name", "type", count] for an array)");
    }
    Field field{.name = parts[0].text(),
                .type = read_type(parts[1].text(), parts[1]),
                .offset = fields.empty() ? 0 : fields.back().end()};
    if (!is_identifier(field.name) || std::ranges::count(fields, field.name, &Field::name) > 0) {
      item.fail("each field needs a name of its own, of letters, digits and '_'");
    }
    if (parts.size() == 3) {
      const auto* length = std::get_if<i64>(&parts[2].value);
      if (length == nullptr || *length < 1) parts[2].fail("a count is a whole number, from 1");
      field.length = *length;
    }
    if (field.count() > kMaxRecordBytes || field.end() > kMaxRecordBytes) {
      item.fail(fmt::format("a record can have at most {}", format_bytes(kMaxRecordBytes)));
    }
    fields.push_back(std::move(field));
  }
  if (fields.empty()) node.fail("a record needs at least one field");
  return record_type(fields, fields.back().end());
}

std::vector<std::string> field_names(const Record& record) {
  std::vector<std::string> names;
  std::ranges::transform(record.fields, std::back_inserter(names), &Field::name);
  return names;
}

FillSpec read_fill(const Node& node, const NumberReader& numbers) {
  using enum FillSpec::Kind;
  if (!node.is_text()) return {constant, {numbers.read(node)}};
  const std::string& word = node.text();
  if (word == "zeros") return {constant, {numbers.parse("0", node)}};
  if (word == "iota") return {iota};
  if (word == "random") return {random};
  const bool is_param = std::ranges::count(numbers.names, word) > 0;
  if (word == "integers" && !is_param) return {.kind = random, .is_whole = true};
  if (word == "special") return {special};
  if (is_identifier(word) && !is_reserved(word) && !is_param) {
    const std::vector<std::string> known{"zeros", "iota", "random", "integers", "special"};
    node.fail(fmt::format("'{}' is not a fill{}; it takes {} or a number", word,
                          suggestion(word, known), join(known)));
  }
  return {constant, {numbers.read(node)}};
}

void read_range(const Node* range, const NumberReader& numbers, FillSpec& fill) {
  if (range == nullptr) return;
  if (!fill.is_seeded()) range->fail(R"(it needs fill = "random", "integers" or "special")");
  if (range->list().size() != 2) range->fail("it takes [lowest, highest]");
  fill.numbers = numbers.read_each(*range);
}

// Each of `fill` and `range` is for all the fields, or is a table by field.
FillSpec read_record_fill(const Node& fill, const Node* range, const Record& record,
                          const NumberReader& numbers) {
  const bool has_fills = fill.kind == Node::Kind::table;
  const bool has_ranges = range != nullptr && range->kind == Node::Kind::table;
  if (has_fills) fill.allow_keys(field_names(record));
  if (has_ranges) range->allow_keys(field_names(record));
  FillSpec whole;
  for (const Field& field : record.fields) {
    FillSpec& part =
        whole.fields.emplace_back(read_fill(has_fills ? fill.at(field.name) : fill, numbers));
    if (has_ranges) read_range(range->find(field.name), numbers, part);
    if (!has_ranges && (part.is_seeded() || !has_fills)) read_range(range, numbers, part);
  }
  return whole;
}

CompareSpec read_compare(const Node& node, const NumberReader& numbers) {
  constexpr const char* kForms =
      R"(it takes "exact", "permutation", { ulp = 2, atol = 0 } or { rtol = 1e-5, atol = 0 })";
  if (node.kind != Node::Kind::table) {
    if (!node.is_text() || (node.text() != "exact" && node.text() != "permutation")) {
      node.fail(kForms);
    }
    return {.permutation = node.text() == "permutation"};
  }
  node.allow_keys({"ulp", "rtol", "atol", "reason"});
  CompareSpec compare{.ulp = numbers.read(node, "ulp"),
                      .rtol = numbers.read(node, "rtol"),
                      .atol = numbers.read(node, "atol")};
  if (compare.ulp ? compare.rtol.has_value() : !compare.rtol && !compare.atol) node.fail(kForms);
  if (const Node* reason = node.find("reason")) compare.reason = reason->text();
  return compare;
}

// One rule for all the fields, or a table in which those left out are exact.
CompareSpec read_record_compare(const Node& node, const Record& record,
                                const NumberReader& numbers) {
  const auto is_tolerance = [&](const Node& child) {
    return (child.key == "ulp" || child.key == "rtol" || child.key == "atol") &&
           record.field(child.key) == nullptr;
  };
  if (node.kind != Node::Kind::table || std::ranges::any_of(node.table(), is_tolerance)) {
    return read_compare(node, numbers);
  }
  node.allow_keys(field_names(record));
  CompareSpec whole;
  for (const Field& field : record.fields) {
    CompareSpec& part = whole.fields.emplace_back();
    const Node* rule = node.find(field.name);
    if (rule == nullptr) continue;
    part.ignored = rule->is_text() && rule->text() == "ignore";
    if (!part.ignored) part = read_compare(*rule, numbers);
    if (part.permutation) rule->fail("only whole records can come in any order");
    if (rule->kind == Node::Kind::table && rule->find("reason") != nullptr)
      whole.reason = part.reason;
  }
  if (std::ranges::all_of(whole.fields, &CompareSpec::ignored)) {
    node.fail("it ignores every field; for that, use scratch = true");
  }
  return whole;
}

void read_contents(const Node& node, const Manifest& manifest, const NumberReader& numbers,
                   BufferSpec& buffer) {
  const Node* fill = node.find("fill");
  const Node* range = node.find("range");
  if (fill != nullptr && buffer.type.record != nullptr) {
    buffer.fill = read_record_fill(*fill, range, *buffer.type.record, numbers);
  } else {
    FillSpec spec = fill != nullptr ? read_fill(*fill, numbers) : FillSpec{};
    read_range(range, numbers, spec);
    if (fill != nullptr) buffer.fill = std::move(spec);
  }
  if (const Node* file = node.find("file")) buffer.file = read_path(*file, manifest);
  if (buffer.fill && buffer.file) node.fail("it has both 'fill' and 'file'; keep one");
  if (!buffer.count && !buffer.file) node.fail("'count' is missing");
  if (buffer.role == Role::input && !buffer.fill && !buffer.file) {
    node.fail("an input needs 'fill' or 'file'; if it is written, add output = true");
  }
}

}  // namespace

Array BufferSpec::load(const std::filesystem::path& from) const {
  return image ? load_image(from, *image->shape.format) : load_array(from, type);
}

BufferSpec read_buffer(const Node& node, const Manifest& manifest, const NumberReader& numbers) {
  node.allow_keys({"type", "count", "image", "fill", "range", "file", "output", "scratch",
                   "compare", "expected", "valid", "width_dependent", "expected_lanes", "show"});
  std::string plain = node.key;
  std::ranges::replace(plain, '-', '_');
  if (!is_identifier(plain) || plain == "null") {
    node.fail("a buffer's name takes letters, digits, '_' and '-', and cannot be 'null'");
  }
  BufferSpec buffer{.name = node.key,
                    .count = numbers.read(node, "count"),
                    .width_dependent = read_flag(node, "width_dependent"),
                    .expected_lanes = numbers.read(node, "expected_lanes"),
                    .shown_columns = numbers.read(node, "show")};
  if (node.find("image") != nullptr) {
    read_image(node, numbers, buffer);
  } else {
    const Node& type = node.at("type");
    buffer.type = type.kind == Node::Kind::list ? read_record(type) : read_type(type.text(), type);
  }
  if (read_flag(node, "output")) buffer.role = Role::output;
  if (read_flag(node, "scratch")) {
    if (buffer.role == Role::output) node.fail("it is both 'output' and 'scratch'; keep one");
    buffer.role = Role::scratch;
  }
  read_contents(node, manifest, numbers, buffer);

  for (const char* key : {"compare", "expected", "valid", "show"}) {
    if (node.find(key) != nullptr && buffer.role != Role::output) {
      node.at(key).fail("only an output is compared; add output = true");
    }
  }
  if (const Node* compare = node.find("compare")) {
    const Record* record = buffer.type.record;
    buffer.compare = record != nullptr ? read_record_compare(*compare, *record, numbers)
                                       : read_compare(*compare, numbers);
  }
  if (const Node* expected = node.find("expected"))
    buffer.expected = read_path(*expected, manifest);
  if (const Node* valid = node.find("valid")) buffer.valid = valid->text();
  if (buffer.expected_lanes && !(buffer.width_dependent && buffer.expected)) {
    node.at("expected_lanes").fail("it needs 'expected' and width_dependent = true");
  }
  return buffer;
}

}  // namespace lanewise
