// The state of one parse, and the PEGTL rules that the grammar is written in.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/parse.hpp>
#include <tao/pegtl/rules.hpp>
#include <utility>
#include <vector>

#include "sql/parser/syntax.h"

namespace croupier::grammar {

namespace peg = tao::pegtl;
using Input = peg::memory_input<peg::tracking_mode::lazy, peg::eol::lf_crlf, const char*>;

class TreeBuilder {
 public:
  using Matcher = bool (*)(TreeBuilder&);

  explicit TreeBuilder(std::string_view text);

  // The tree that `root` builds, if it matches all of the text.
  Result<Syntax> Parse(Matcher root);

  Input& input() { return input_; }

  // Each of these leaves everything as it was if it fails.
  bool Try(Matcher rule);
  bool MatchNode(Tag tag, Matcher rule, bool unwrap_only_child);
  bool MatchNested(Matcher rule);
  bool MatchToken(std::string_view description, Matcher rule);
  // Keywords and symbols, with spaces between them; | separates alternatives.
  bool MatchText(std::string_view alternatives);
  bool IsAt(std::string_view alternatives);
  bool Refuse(std::string_view construct, Matcher rule);

 private:
  struct Mark {
    const char* position;
    const char* token_end;
    size_t nodes;
  };

  Mark mark() const { return {input_.current(), token_end_, nodes_.size()}; }
  void Rewind(const Mark& mark);
  bool MatchWord(std::string_view word);
  void EndToken();
  void Expected(std::string_view description);
  Status SyntaxError() const;

  Input input_;
  const char* token_end_;
  std::vector<Syntax> nodes_;

  int depth_ = 0;
  int64_t nested_attempts_ = 0;
  std::set<std::pair<const char*, Matcher>> known_failures_;

  const char* farthest_;
  std::vector<std::string_view> expected_;
  bool looking_ahead_ = false;
  Status refusal_;
};

template <typename Rule>
bool Match(TreeBuilder& tree);

// Sends every rule through TreeBuilder::Try, so that each is compiled once whatever mode PEGTL asks for.
template <typename Rule>
struct Control : peg::normal<Rule> {
  template <peg::apply_mode, peg::rewind_mode, template <typename...> class, template <typename...> class>
  static bool match(Input& /*input*/, TreeBuilder& tree) {
    return tree.Try(Match<Rule>);
  }
};

template <typename Rule>
bool Match(TreeBuilder& tree) {
  if constexpr (requires { &Rule::Build; }) {
    return Rule::Build(tree);
  } else if constexpr (requires { Rule::match(tree.input()); }) {
    return Rule::match(tree.input());
  } else {
    return Rule::template match<peg::apply_mode::nothing, peg::rewind_mode::dontcare, peg::nothing, Control>(
        tree.input(), tree);
  }
}

template <size_t Size>
struct Literal {
  constexpr Literal(const char (&text)[Size]) { std::copy_n(text, Size, characters); }
  constexpr std::string_view view() const { return {characters, Size - 1}; }

  char characters[Size] = {};
};

// Text<"ORDER BY">, Text<"ASC|DESC">, Text<"(">
template <Literal Alternatives>
struct Text {
  static bool Build(TreeBuilder& tree) { return tree.MatchText(Alternatives.view()); }
};

// These two consume nothing.
template <Literal Alternatives>
struct Before {
  static bool Build(TreeBuilder& tree) { return tree.IsAt(Alternatives.view()); }
};
template <Literal Alternatives>
struct NotBefore {
  static bool Build(TreeBuilder& tree) { return !tree.IsAt(Alternatives.view()); }
};

// Characters that belong together, and the space after them.
template <Literal Description, typename... Rules>
struct Token {
  static bool Build(TreeBuilder& tree) {
    return tree.MatchToken(Description.view(), Match<peg::seq<Rules...>>);
  }
};

// The nodes that the rules make become its children.
template <Tag Kind, typename... Rules>
struct Node {
  static bool Build(TreeBuilder& tree) { return tree.MatchNode(Kind, Match<peg::seq<Rules...>>, false); }
};

// A Node, unless it would have just one child.
template <Tag Kind, typename... Rules>
struct NodeIfSeveral {
  static bool Build(TreeBuilder& tree) { return tree.MatchNode(Kind, Match<peg::seq<Rules...>>, true); }
};

// Goes around whatever recurses. It bounds the depth, and remembers failures so that backtracking never
// takes exponential time.
template <typename... Rules>
struct Nested {
  static bool Build(TreeBuilder& tree) { return tree.MatchNested(Match<peg::seq<Rules...>>); }
};

// Fails the whole parse if the rules match.
template <Literal Construct, typename... Rules>
struct Refused {
  static bool Build(TreeBuilder& tree) { return tree.Refuse(Construct.view(), Match<peg::seq<Rules...>>); }
};

inline bool IsWordCharacter(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' || (byte & 0x80) != 0;
}

}  // namespace croupier::grammar
