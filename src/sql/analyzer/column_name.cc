#include "sql/analyzer/column_name.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace croupier {
namespace {

std::string Spell(const Syntax& node);

std::string SpellAll(const Syntax& list, std::string_view separator) {
  std::vector<std::string> parts;
  parts.reserve(list.children.size());
  for (const Syntax& child : list.children) parts.push_back(Spell(child));
  return fmt::to_string(fmt::join(parts, separator));
}

// Applies `step` children at a time to what came before, as in "((a + b) + c)".
std::string SpellChain(const Syntax& node, std::string_view separator, size_t step) {
  std::string text((node.children.size() - 1) / step, '(');
  text += Spell(node[0]);
  for (size_t i = step; i < node.children.size(); i += step) {
    text += fmt::format(" {} {})", step == 1 ? separator : Lower(node[i - 1].text), Spell(node[i]));
  }
  return text;
}

std::string SpellCall(const Syntax& node) {
  const std::string name = Lower(NameIn(node[0]));
  const Syntax& args = *node.Find(Tag::kArguments);
  const bool counts_rows = name == "count" && args.text == "*";
  std::string text = fmt::format("{}({}{})", name, node.Has(Tag::kDistinct) ? "DISTINCT " : "",
                                 counts_rows ? "1" : SpellAll(args, ", "));
  if (const Syntax* filter = node.Find(Tag::kFilter))
    text += fmt::format(" FILTER (WHERE {})", Spell((*filter)[0]));
  if (const Syntax* over = node.Find(Tag::kOver)) text += " OVER " + Spell(*over);
  return text;
}

std::string Spell(const Syntax& node) {
  switch (node.tag) {
    case Tag::kColumn:
      return NameIn(node.children.back());
    case Tag::kString:
      return StringIn(node);
    case Tag::kConstant:
      return SameName(node.text, "null") ? "NULL" : Lower(node.text);
    case Tag::kChain:
      return SpellChain(node, "", 2);
    case Tag::kAnd:
      return SpellChain(node, "AND", 1);
    case Tag::kOr:
      return SpellChain(node, "OR", 1);
    case Tag::kNot:
      return fmt::format("(NOT {})", Spell(node[0]));
    case Tag::kUnary:
      return fmt::format(fmt::runtime(node[1].tag == Tag::kNumber ? "{}{}" : "({} {})"), node[0].text,
                         Spell(node[1]));
    case Tag::kCast:
      return fmt::format("{}({} AS {})", Upper(node[0].text), Spell(node[1]), Upper(node[2].text));
    case Tag::kCase:
      return fmt::format("CASE {} END", SpellAll(node, " "));
    case Tag::kWhen:
      return "WHEN " + SpellAll(node, " THEN ");
    case Tag::kElse:
      return "ELSE " + Spell(node[0]);
    case Tag::kCall:
      return SpellCall(node);
    case Tag::kSubquery:
      return "scalarsubquery()";
    default:
      break;
  }
  std::string text;
  const auto is_space = [](char byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; };
  std::ranges::unique_copy(node.text, std::back_inserter(text),
                           [&](char a, char b) { return is_space(a) && is_space(b); });
  std::ranges::replace_if(text, is_space, ' ');
  return text;
}

}  // namespace

std::string OwnName(const Syntax& expression) {
  const bool is_path = expression.tag == Tag::kColumn || expression.tag == Tag::kPostfix;
  return is_path && expression.children.back().tag == Tag::kName ? NameIn(expression.children.back()) : "";
}

std::string DefaultColumnName(const Syntax& expression) {
  const Syntax* uncast = &expression;
  while (uncast->tag == Tag::kCast) uncast = &(*uncast)[1];
  if (uncast->tag == Tag::kPostfix && uncast->children.size() == 2 && (*uncast)[1].tag == Tag::kType) {
    uncast = &(*uncast)[0];
  }
  const std::string own = OwnName(*uncast);
  return own.empty() ? Spell(expression) : own;
}

}  // namespace croupier
