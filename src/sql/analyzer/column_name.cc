#include "sql/analyzer/column_name.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "operators/functions.h"

namespace croupier {
namespace {

bool IsSpelledInCapitals(const std::string& function) {
  constexpr std::string_view kNames =
      " acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh cot degrees dense_rank exp expm1 floor "
      "hypot "
      "log10 log1p log2 percent_rank power radians rank signum sin sinh spark_partition_id sqrt tan tanh ";
  return kNames.find(" " + function + " ") != std::string_view::npos;
}

struct Speller {
  std::string SpellAll(const Syntax& list, std::string_view separator) const {
    std::vector<std::string> parts;
    parts.reserve(list.children.size());
    for (const Syntax& child : list.children) parts.push_back(Spell(child));
    return fmt::to_string(fmt::join(parts, separator));
  }

  // Applies `step` children at a time to what came before, as in "((a + b) + c)".
  std::string SpellChain(const Syntax& node, std::string_view separator, size_t step) const {
    std::string text((node.children.size() - 1) / step, '(');
    text += Spell(node[0]);
    for (size_t i = step; i < node.children.size(); i += step) {
      text += fmt::format(" {} {})", step == 1 ? separator : Lower(node[i - 1].text), Spell(node[i]));
    }
    return text;
  }

  std::string SpellCall(const Syntax& node) const {
    const std::string name = Lower(NameIn(node[0]));
    const Syntax& args = *node.Find(Tag::kArguments);
    const bool counts_rows = name == "count" && args.text == "*";
    std::string text =
        fmt::format("{}({}{})", spells_all && IsSpelledInCapitals(name) ? Upper(name) : name,
                    node.Has(Tag::kDistinct) ? "DISTINCT " : "", counts_rows ? "1" : SpellAll(args, ", "));
    if (const Syntax* filter = node.Find(Tag::kFilter))
      text += fmt::format(" FILTER (WHERE {})", Spell((*filter)[0]));
    if (const Syntax* over = node.Find(Tag::kOver))
      text += " OVER " + (spells_all ? "(" + SpellWindow(name, args, *over) + ")" : Spell(*over));
    return text;
  }

  std::string Spell(const Syntax& node) const {
    if (std::string text = spells_all ? SpellOther(node) : ""; !text.empty()) return text;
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
    const auto is_space = [](char byte) {
      return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
    };
    std::ranges::unique_copy(node.text, std::back_inserter(text),
                             [&](char a, char b) { return is_space(a) && is_space(b); });
    std::ranges::replace_if(text, is_space, ' ');
    return text;
  }

  std::string SpellTest(const Syntax& operand, const Syntax& test) const {
    const std::string word = test.Has(Tag::kKeyword) ? Upper(test.Find(Tag::kKeyword)->text) : "";
    if (test.tag == Tag::kIs)
      return fmt::format("({} IS {}{})", Spell(operand), test.Has(Tag::kNegated) ? "NOT " : "", word);
    const Syntax* list = test.Find(Tag::kArguments);
    if (list == nullptr || test.Has(Tag::kNegated)) return "";
    const std::string_view pattern = test.tag == Tag::kIn ? "({0} IN ({2}))"
                                     : word == "LIKE"     ? "{0} {1} {2}"
                                                          : "{1}({0}, {2})";
    return fmt::format(fmt::runtime(pattern), Spell(operand), word == "ILIKE" ? Lower(word) : word,
                       SpellAll(*list, ", "));
  }

  // With the frame that applies, whether it is written or not.
  std::string SpellWindow(const std::string& function, const Syntax& args, const Syntax& over) const {
    std::string text;
    if (const Syntax* keys = over.Find(Tag::kPartitionBy))
      text += "PARTITION BY " + SpellAll(*keys, ", ") + " ";
    if (const Syntax* keys = over.Find(Tag::kOrderBy)) text += "ORDER BY " + SpellAll(*keys, ", ") + " ";
    if (const Syntax* frame = over.Find(Tag::kFrame)) return text + Spell(*frame);
    if (function == "lag" || function == "lead") {
      const std::string offset =
          (function == "lag" ? "-" : "") + (args.children.size() > 1 ? Spell(args[1]) : "1");
      return text + fmt::format("ROWS BETWEEN {0} FOLLOWING AND {0} FOLLOWING", offset);
    }
    if (!over.Has(Tag::kOrderBy)) return text + "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
    const bool by_rows = FindWindowFunction(function) && function != "cume_dist";
    return text + (by_rows ? "ROWS" : "RANGE") + " BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW";
  }

  // Empty for a node that Spell knows, or that has no spelling but its text.
  std::string SpellOther(const Syntax& node) const {
    switch (node.tag) {
      case Tag::kNumber:
        return std::string(node.text.substr(0, node.text.find_last_of("0123456789") + 1));
      case Tag::kPredicate:
        return SpellTest(node[0], node[1]);
      case Tag::kPostfix:
        return SpellAll(node, "");
      case Tag::kName:
        return "." + NameIn(node);
      case Tag::kIndex:
        return "[" + Spell(node[0]) + "]";
      case Tag::kItem:
        return Spell(node[0]) + " AS " + NameIn(node[1][0]);
      case Tag::kFrame:
        return node.children.size() < 3
                   ? ""
                   : fmt::format("{} BETWEEN {} AND {}", node[0].text, Spell(node[1]), Spell(node[2]));
      case Tag::kBound:
        return node.children.size() == 2 && node[1].text == "PRECEDING" ? "-" + Spell(node[0]) + " FOLLOWING"
                                                                        : "";
      case Tag::kSortItem: {
        const bool nulls_first =
            node.Has(Tag::kDescending) ? node.Has(Tag::kNullsFirst) : !node.Has(Tag::kNullsLast);
        return fmt::format("{} {} NULLS {}", Spell(node[0]), node.Has(Tag::kDescending) ? "DESC" : "ASC",
                           nulls_first ? "FIRST" : "LAST");
      }
      default:
        return "";
    }
  }

  bool spells_all = false;
};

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
  return own.empty() ? Speller().Spell(expression) : own;
}

std::string DataFrameColumnName(const Syntax& expression) {
  const Syntax* uncast = &expression;
  while (uncast->tag == Tag::kCast) uncast = &(*uncast)[1];
  return uncast->tag == Tag::kColumn ? OwnName(*uncast) : Speller{true}.Spell(expression);
}

}  // namespace croupier
