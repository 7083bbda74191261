#include "sql/parser/tree_builder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <tao/pegtl/utf8.hpp>

#include "sql/parser/parser.h"

namespace croupier::grammar {
namespace {

// Comments nest. One that starts with a plus is a hint, which the grammar reads.
struct BlockComment {
  static bool Build(TreeBuilder& tree) {
    using Open = peg::string<'/', '*'>;
    if (!tree.Try(Match<peg::seq<Open, peg::not_at<peg::one<'+'>>>>)) return false;
    for (int64_t depth = 1; depth > 0;) {
      if (Match<Open>(tree)) {
        ++depth;
      } else if (Match<peg::string<'*', '/'>>(tree)) {
        --depth;
      } else if (!Match<peg::any>(tree)) {
        return false;
      }
    }
    return true;
  }
};

using LineComment = peg::seq<peg::two<'-'>, peg::star<peg::not_one<'\n', '\r'>>>;
using NoBreakSpace = peg::string<'\xc2', '\xa0'>;
using ByteOrderMark = peg::string<'\xef', '\xbb', '\xbf'>;
using Space = peg::star<peg::sor<peg::space, LineComment, BlockComment, NoBreakSpace, ByteOrderMark>>;

// Takes the text up to the next separator off `list`. "||" and "|" are symbols, not separators.
std::string_view TakeUntil(char separator, std::string_view& list) {
  const size_t end = list.starts_with('|') ? list.size() : std::min(list.find(separator), list.size());
  const std::string_view first = list.substr(0, end);
  list.remove_prefix(std::min(end + 1, list.size()));
  return first;
}

}  // namespace

TreeBuilder::TreeBuilder(std::string_view text)
    : input_(text.data(), text.size(), ""), token_end_(text.data()), farthest_(text.data()) {}

Result<Syntax> TreeBuilder::Parse(Matcher root) {
  const Mark start = mark();
  Match<peg::star<peg::utf8::not_one<0>>>(*this);
  if (!input_.empty())
    return ErrorAt(input_.begin(), input_.current(), "this is not UTF-8 text; save it as UTF-8");
  Rewind(start);
  EndToken();
  const bool matched = MatchNode(Tag::kScript, root, false) && MatchToken("the end", Match<peg::eof>);
  ARROW_RETURN_NOT_OK(refusal_);
  if (!matched) return SyntaxError();
  return std::move(nodes_.back());
}

void TreeBuilder::Rewind(const Mark& mark) {
  input_.iterator() = mark.position;
  token_end_ = mark.token_end;
  nodes_.resize(mark.nodes);
}

bool TreeBuilder::Try(Matcher rule) {
  const Mark start = mark();
  if (refusal_.ok() && rule(*this)) return true;
  Rewind(start);
  return false;
}

bool TreeBuilder::MatchNode(Tag tag, Matcher rule, bool unwrap_only_child) {
  const Mark start = mark();
  if (!Try(rule)) return false;
  if (unwrap_only_child && nodes_.size() == start.nodes + 1) return true;
  Syntax node{tag, {start.position, std::max(start.position, token_end_)}, input_.begin()};
  node.children.assign(std::move_iterator(nodes_.begin() + start.nodes), std::move_iterator(nodes_.end()));
  nodes_.resize(start.nodes);
  nodes_.push_back(std::move(node));
  return true;
}

bool TreeBuilder::MatchNested(Matcher rule) {
  const std::pair attempt(input_.current(), rule);
  if (known_failures_.contains(attempt)) return false;
  if (depth_ > kMaxSyntaxDepth) {
    refusal_ = ErrorAt(input_.begin(), input_.current(),
                       fmt::format("the statement nests more than {} levels deep", kMaxSyntaxDepth));
    return false;
  }
  const int64_t attempts_before = ++nested_attempts_;
  ++depth_;
  const bool matched = Try(rule);
  --depth_;
  if (!matched && nested_attempts_ > attempts_before) known_failures_.insert(attempt);
  return matched;
}

bool TreeBuilder::MatchToken(std::string_view description, Matcher rule) {
  if (!Try(rule)) {
    Expected(description);
    return false;
  }
  EndToken();
  return true;
}

bool TreeBuilder::MatchWord(std::string_view word) {
  const std::string_view rest(input_.current(), input_.end());
  const bool starts_so =
      !rest.empty() && (rest[0] | 0x20) == (word[0] | 0x20) && SameName(rest.substr(0, word.size()), word);
  const bool runs_on = starts_so && rest.size() > word.size() && IsWordCharacter(word.back()) &&
                       IsWordCharacter(rest[word.size()]);
  if (!starts_so || runs_on) {
    Expected(word);
    return false;
  }
  input_.bump(word.size());
  EndToken();
  return true;
}

bool TreeBuilder::MatchText(std::string_view alternatives) {
  const Mark start = mark();
  while (!alternatives.empty()) {
    std::string_view words = TakeUntil('|', alternatives);
    while (MatchWord(TakeUntil(' ', words))) {
      if (words.empty()) return true;
    }
    Rewind(start);
  }
  return false;
}

bool TreeBuilder::IsAt(std::string_view alternatives) {
  const Mark start = mark();
  const bool was_looking_ahead = std::exchange(looking_ahead_, true);
  const bool matched = MatchText(alternatives);
  looking_ahead_ = was_looking_ahead;
  Rewind(start);
  return matched;
}

bool TreeBuilder::Refuse(std::string_view construct, Matcher rule) {
  const char* const start = input_.current();
  const bool was_looking_ahead = std::exchange(looking_ahead_, true);
  if (Try(rule)) {
    const std::string name = construct.empty() ? Upper({start, token_end_}) : std::string(construct);
    refusal_ = ErrorAt(input_.begin(), start, name + " is not supported");
  }
  looking_ahead_ = was_looking_ahead;
  return false;
}

void TreeBuilder::EndToken() {
  token_end_ = input_.current();
  Match<Space>(*this);
}

void TreeBuilder::Expected(std::string_view description) {
  if (looking_ahead_ || input_.current() < farthest_) return;
  if (input_.current() > farthest_) expected_.clear();
  farthest_ = input_.current();
  expected_.push_back(description);
}

Status TreeBuilder::SyntaxError() const {
  constexpr size_t kMostShown = 40;
  const std::string_view rest(farthest_, input_.end());
  const size_t word = std::ranges::find_if_not(rest, IsWordCharacter) - rest.begin();
  std::string message = "syntax error at the end of the text";
  if (!rest.empty()) {
    const std::string_view found = rest.substr(0, std::clamp<size_t>(word, 1, kMostShown));
    const bool is_quote = found == "'" || found == "\"" || found == "`";
    message = is_quote && rest.find(found, 1) == std::string_view::npos
                  ? "this quote is never closed"
                  : fmt::format("syntax error at '{}'", found);
  }
  // A long list would be every operator and clause, which helps nobody.
  const std::set<std::string_view> choices(expected_.begin(), expected_.end());
  if (choices.size() <= 4) {
    message += fmt::format("; expected {}", fmt::join(choices, " or "));
  } else if (choices.contains("a number")) {
    message += "; expected an expression";
  }
  return ErrorAt(input_.begin(), farthest_, message);
}

}  // namespace croupier::grammar
