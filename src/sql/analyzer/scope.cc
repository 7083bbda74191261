#include "sql/analyzer/scope.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "columns/spark_text.h"
#include "expression/calls.h"

namespace croupier {
namespace {

std::string FullName(const ScopeColumn& column) {
  const std::string name = QuoteIdentifier(column.attribute.name);
  return column.qualifier.empty() ? name : QuoteIdentifier(column.qualifier) + "." + name;
}

// Null if there is none.
Result<ExprPtr> FindNamed(const std::vector<ScopeColumn>& columns, const std::string* qualifier,
                          const std::string& name) {
  const ScopeColumn* found = nullptr;
  for (const ScopeColumn& column : columns) {
    const bool in_reach =
        qualifier != nullptr ? SameName(column.qualifier, *qualifier) : !column.needs_qualifier;
    if (!in_reach || !SameName(column.attribute.name, name)) continue;
    if (found != nullptr) {
      return Status::Invalid("column '", name, "' is ambiguous: it could be ", FullName(*found), " or ",
                             FullName(column));
    }
    found = &column;
  }
  return found != nullptr ? found->attribute.Ref() : nullptr;
}

Result<std::vector<NamedExpr>> ExpandPath(const Scope& scope, const std::vector<std::string>& path) {
  std::vector<NamedExpr> expanded;
  for (const ScopeColumn& column : scope.columns) {
    const bool wanted =
        path.empty() ? !column.needs_qualifier : path.size() == 1 && SameName(column.qualifier, path[0]);
    if (wanted) expanded.push_back({column.attribute.Ref(), column.attribute.name});
  }
  if (!expanded.empty()) return expanded;
  if (path.empty()) return Status::Invalid("* needs a FROM clause with columns");

  ARROW_ASSIGN_OR_RAISE(const ExprPtr value, scope.Find(path));
  if (!value || value->type()->id() != arrow::Type::STRUCT) {
    return Status::Invalid(fmt::format("'{}' is neither a table nor a struct column", fmt::join(path, ".")));
  }
  for (const auto& field : value->type()->fields()) {
    ARROW_ASSIGN_OR_RAISE(ExprPtr member, GetField(value, field->name()));
    expanded.push_back({std::move(member), field->name()});
  }
  return expanded;
}

}  // namespace

ScopedPlan ScopedPlan::Of(PlanPtr plan, const std::string& qualifier, JoinHint hint) {
  ScopedPlan relation{std::move(plan), {}, hint};
  for (const Attribute& column : relation.plan->output) relation.columns.push_back({column, qualifier});
  return relation;
}

Result<ExprPtr> GetFields(ExprPtr value, std::span<const std::string> names) {
  for (const std::string& name : names) {
    ARROW_ASSIGN_OR_RAISE(value, GetField(std::move(value), name));
  }
  return value;
}

Result<ExprPtr> Scope::Find(std::span<const std::string> parts) const {
  if (parts.size() > 1) {
    ARROW_ASSIGN_OR_RAISE(ExprPtr qualified, FindNamed(columns, &parts[0], parts[1]));
    if (qualified) return GetFields(std::move(qualified), parts.subspan(2));
  }
  ARROW_ASSIGN_OR_RAISE(ExprPtr column, FindNamed(columns, nullptr, parts[0]));
  return column ? GetFields(std::move(column), parts.subspan(1)) : column;
}

Status Scope::NotFound(std::span<const std::string> parts) const {
  constexpr size_t kMostListed = 20;
  std::string message = fmt::format("there is no column '{}'", fmt::join(parts, "."));
  for (size_t i = 0; i < std::min(columns.size(), kMostListed); ++i) {
    message += i == 0 ? "; the columns are " : ", ";
    message += parts.size() > 1 ? FullName(columns[i]) : QuoteIdentifier(columns[i].attribute.name);
  }
  if (columns.size() > kMostListed) message += fmt::format(" and {} more", columns.size() - kMostListed);
  return Status::Invalid(message);
}

IdSet Scope::Ids() const {
  IdSet ids;
  for (const ScopeColumn& column : columns) ids.insert(column.attribute.id);
  return ids;
}

Result<std::vector<NamedExpr>> Scope::Expand(const Syntax& star) const {
  ARROW_ASSIGN_OR_RAISE(std::vector<NamedExpr> expanded, At(star, ExpandPath(*this, NamesIn(star))));
  if (const Syntax* except = star.Find(Tag::kNames)) {
    for (const Syntax& node : except->children) {
      const std::string name = NameIn(node);
      if (std::erase_if(expanded, [&](const NamedExpr& column) { return SameName(column.name, name); }) ==
          0) {
        return At(node, NotFound({&name, 1}));
      }
    }
  }
  return expanded;
}

}  // namespace croupier
