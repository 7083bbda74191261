#include "report/run/operator_text.h"

#include <algorithm>
#include <cctype>

namespace croupier::report {
namespace {

using Kind = Operator::Kind;

constexpr size_t kMostKeys = 32;
constexpr size_t kMostKeyBytes = 4096;

// The first `wanted` outside all brackets and parentheses, or the end.
size_t FindOutside(std::string_view text, char wanted) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (depth <= 0 && text[i] == wanted) return i;
    if (text[i] == '(' || text[i] == '[') ++depth;
    if (text[i] == ')' || text[i] == ']') --depth;
  }
  return text.size();
}

bool IsNamePart(unsigned char character) { return std::isalnum(character) != 0 || character == '_'; }

// The length of the "#12L" that `text` starts with, or 0.
size_t ColumnNumberLength(std::string_view text) {
  if (!text.starts_with('#')) return 0;
  const size_t end = std::min(text.find_first_not_of("0123456789", 1), text.size());
  return end == 1 ? 0 : end + (text.substr(end).starts_with('L') ? 1 : 0);
}

std::string Quoted(std::string_view name) {
  if (std::ranges::all_of(name, IsNamePart)) return std::string(name);
  std::string quoted = "`";
  for (const char character : name) quoted.append(character == '`' ? 2 : 1, character);
  return quoted + "`";
}

std::string KeyAsSql(std::string_view key) {
  for (const std::string_view suffix : {" NULLS FIRST", " NULLS LAST", " ASC", " DESC"}) {
    if (key.ends_with(suffix)) key.remove_suffix(suffix.size());
  }
  std::string sql;
  int columns = 0;
  bool ends_with_column = false;
  for (size_t i = 0; i < key.size();) {
    const size_t number = ColumnNumberLength(key.substr(i));
    ends_with_column = number > 0;
    columns += number > 0 ? 1 : 0;
    if (number == 0) sql += key[i];
    i += std::max<size_t>(number, 1);
  }
  // Spark prints a column's name bare, whatever is in it.
  return columns == 1 && ends_with_column ? Quoted(sql) : sql;
}

Kind KindOf(std::string_view name, std::string_view text) {
  if (Contains(name, "Scan")) return Kind::kScan;
  if (name.starts_with("Execute ") || Contains(name, "WriteFiles")) return Kind::kWrite;
  if (Contains(name, "Join")) return Contains(name, "Broadcast") ? Kind::kBroadcastJoin : Kind::kShuffledJoin;
  if (Contains(name, "Aggregate"))
    return Contains(text, "partial_") ? Kind::kPartialAggregate : Kind::kAggregate;
  if (Contains(name, "Window")) return Contains(name, "Limit") ? Kind::kOther : Kind::kWindow;
  if (name.ends_with("Sort")) return Kind::kSort;
  if (name.ends_with("Coalesce")) return Kind::kCoalesce;
  return name.ends_with("CollectLimit") ? Kind::kLimit : Kind::kOther;
}

}  // namespace

Operator ParseOperator(std::string_view name, std::string_view text) {
  Operator parsed{KindOf(name, text)};
  if (parsed.kind == Kind::kOther) return parsed;
  parsed.name = name.substr(0, name.find_first_of(" ("));
  if (parsed.kind == Kind::kScan) return parsed;
  const std::vector<std::string_view> parts = BracketedParts(text);
  if (parsed.kind == Kind::kWindow) {
    // Spark leaves out an empty PARTITION BY, and the order then comes second.
    if (parts.size() > 1 && !Contains(parts[1], " NULLS ")) parsed.keys = ParseKeys(parts[1]);
  } else if (parsed.kind == Kind::kWrite) {
    parsed.name = "Write";
    // The directory columns are listed right after the flag that follows the path.
    if (Contains(text, "false, [") && !parts.empty() && Contains(parts[0], "#"))
      parsed.keys = ParseKeys(parts[0]);
  } else if (!parts.empty()) {
    parsed.keys = ParseKeys(parts[0]);
  }
  return parsed;
}

std::vector<std::string_view> BracketedParts(std::string_view text) {
  std::vector<std::string_view> parts;
  for (size_t open = text.find('['); open != std::string_view::npos; open = text.find('[')) {
    text.remove_prefix(open + 1);
    text.remove_prefix(parts.emplace_back(text.substr(0, FindOutside(text, ']'))).size());
  }
  return parts;
}

std::string_view Parenthesized(std::string_view text) {
  return text.starts_with('(') ? text.substr(1, FindOutside(text.substr(1), ')')) : "";
}

Keys ParseKeys(std::string_view list) {
  Keys keys;
  while (!list.empty() && keys.size() < kMostKeys) {
    const size_t comma = FindOutside(list, ',');
    keys.push_back(comma <= kMostKeyBytes ? KeyAsSql(list.substr(0, comma)) : "...");
    list.remove_prefix(std::min(list.find_first_not_of(' ', comma + 1), list.size()));
  }
  return keys;
}

std::string Listed(const Keys& keys) {
  std::string text;
  for (const std::string& key : keys) text += (text.empty() ? "" : ", ") + key;
  return text;
}

}  // namespace croupier::report
