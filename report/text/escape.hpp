#pragma once

// Keeps a user's names and messages text, whatever the format that they are written into.

#include <string>
#include <string_view>

namespace lanewise {

// With '?' for each character that could move the cursor or reorder the line.
std::string terminal_escaped(std::string_view text);

// A file's name with \xNN for each byte that could not be shown, so that no two look alike.
std::string name_escaped(std::string_view name);

// For XML and HTML, in an element or in a double-quoted attribute.
std::string xml_escaped(std::string_view text);

// On one line, so that it also fits a table's cell.
std::string markdown_escaped(std::string_view text);

// A quoted field. One that a spreadsheet would run as a formula gets an apostrophe first.
std::string csv_escaped(std::string_view text);

}  // namespace lanewise
