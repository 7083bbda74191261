#include "sql/parser/parser.h"

#include "sql/parser/grammar.h"

namespace croupier {
namespace {

template <typename Rule>
Result<ScriptPtr> Parse(std::string text) {
  auto script = std::make_shared<Script>(Script{std::move(text)});
  ARROW_ASSIGN_OR_RAISE(script->root, grammar::TreeBuilder(script->text).Parse(grammar::Match<Rule>));
  return script;
}

}  // namespace

Result<ScriptPtr> ParseStatements(std::string text) { return Parse<grammar::Statements>(std::move(text)); }
Result<ScriptPtr> ParseExpression(std::string text) { return Parse<grammar::Expression>(std::move(text)); }
Result<ScriptPtr> ParseSelectList(std::string text) { return Parse<grammar::Items>(std::move(text)); }

}  // namespace croupier
