#include "sql/parser/syntax.h"

#include <arrow/util/string.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <tao/pegtl/contrib/unescape.hpp>

namespace croupier {
namespace {

// The number in the first `digits` characters, if they are all digits.
std::optional<uint32_t> LeadingNumber(std::string_view text, size_t digits, int base) {
  uint32_t number = 0;
  if (text.size() < digits) return std::nullopt;
  const char* const end = text.data() + digits;
  if (std::from_chars(&text.front(), end, number, base).ptr != end) return std::nullopt;
  return number;
}

// `rest` follows a backslash. Returns how much of it the escape took.
size_t AppendEscape(std::string_view rest, std::string& value) {
  const auto append = [&](uint32_t code_point, size_t length) {
    if (!tao::pegtl::unescape::utf8_append_utf32(value, code_point)) value += '?';
    return length;
  };
  if (const auto unit = LeadingNumber(rest.substr(1), 4, 16); unit && rest[0] == 'u') {
    const bool starts_pair = *unit >> 10 == 0x36 && rest.substr(5).starts_with("\\u");
    const uint32_t low = starts_pair ? LeadingNumber(rest.substr(7), 4, 16).value_or(0) : 0;
    if (low >> 10 != 0x37) return append(*unit, 5);
    return append(0x10000 + ((*unit & 0x3ff) << 10) + (low & 0x3ff), 11);
  }
  if (const auto point = LeadingNumber(rest.substr(1), 8, 16); point && rest[0] == 'U')
    return append(*point, 9);
  if (const auto octal = LeadingNumber(rest, 3, 8); octal && *octal < 128) return append(*octal, 3);

  constexpr std::string_view kLetters = "0bnrtZ";
  constexpr std::string_view kControls("\0\b\n\r\t\x1a", kLetters.size());
  if (rest[0] == '%' || rest[0] == '_') value += '\\';  // left for LIKE to read
  const size_t letter = kLetters.find(rest[0]);
  value += letter == std::string_view::npos ? rest[0] : kControls[letter];
  return 1;
}

void AppendUnquoted(std::string_view quoted, bool has_escapes, std::string& value) {
  const char quote = quoted.front();
  const std::string_view body = quoted.substr(1, quoted.size() - 2);
  for (size_t i = 0; i < body.size(); ++i) {
    if (has_escapes && body[i] == '\\') {
      i += AppendEscape(body.substr(i + 1), value);
    } else {
      value += body[i];
      if (body[i] == quote) ++i;
    }
  }
}

}  // namespace

const Syntax* Syntax::Find(Tag child) const {
  const auto found = std::ranges::find(children, child, &Syntax::tag);
  return found == children.end() ? nullptr : &*found;
}

std::vector<const Syntax*> Syntax::FindAll(Tag child) const {
  std::vector<const Syntax*> found;
  for (const Syntax& node : children) {
    if (node.tag == child) found.push_back(&node);
  }
  return found;
}

Status ErrorAt(const char* script_start, const char* position, std::string_view message) {
  const std::string_view before(script_start, position);
  const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  const auto column = std::ranges::count_if(before.substr(before.rfind('\n') + 1), starts_character);
  return Status::Invalid(
      fmt::format("line {}, column {}: {}", std::ranges::count(before, '\n') + 1, column + 1, message));
}

Status ErrorAt(const Syntax& node, std::string_view message) {
  return ErrorAt(node.script_start, std::to_address(node.text.begin()), message);
}

Status Unsupported(const Syntax& node, std::string_view construct) {
  return ErrorAt(node, fmt::format("{} is not supported", construct));
}

Status At(const Syntax& node, const Status& status) {
  if (status.ok() || status.IsCancelled() || status.message().starts_with("line ")) return status;
  return ErrorAt(node, status.message());
}

Status WithoutPosition(const Status& status) {
  if (status.ok() || !status.message().starts_with("line ")) return status;
  return status.WithMessage(status.message().substr(status.message().find(": ") + 2));
}

std::string NameIn(const Syntax& name) {
  if (!name.text.starts_with('`')) return std::string(name.text);
  std::string value;
  AppendUnquoted(name.text, false, value);
  return value;
}

std::vector<std::string> NamesIn(const Syntax& list) {
  std::vector<std::string> names;
  for (const Syntax* name : list.FindAll(Tag::kName)) names.push_back(NameIn(*name));
  return names;
}

std::string StringIn(const Syntax& string) {
  std::string value;
  for (const Syntax& part : string.children) {
    const bool raw = part.text.front() != part.text.back();
    AppendUnquoted(part.text.substr(raw ? 1 : 0), !raw, value);
  }
  return value;
}

std::string Lower(std::string_view text) { return arrow::internal::AsciiToLower(text); }
std::string Upper(std::string_view text) { return arrow::internal::AsciiToUpper(text); }
bool SameName(std::string_view a, std::string_view b) {
  return arrow::internal::AsciiEqualsCaseInsensitive(a, b);
}

}  // namespace croupier
