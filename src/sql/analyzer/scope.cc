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

std::optional<ColumnMark> MarkIn(std::span<const std::string> parts) {
  return parts.size() > 1 ? ColumnMark::FromQualifier(parts[0]) : std::nullopt;
}

std::vector<const ScopeColumn*> WithOrigin(const std::vector<ScopeColumn>& columns, const ColumnMark& mark) {
  std::vector<const ScopeColumn*> found;
  for (const ScopeColumn& column : columns) {
    if (column.lineage && column.lineage->mark.HasOriginOf(mark)) found.push_back(&column);
  }
  return found;
}

// Null if there is none.
Result<ExprPtr> FindMarked(const std::vector<ScopeColumn>& columns, const ColumnMark& mark) {
  const std::vector<const ScopeColumn*> copies = WithOrigin(columns, mark);
  if (copies.empty()) return nullptr;
  const auto match = [&](const ScopeColumn* column) { return column->lineage->MatchFor(mark); };
  const ScopeColumn* best = std::ranges::max(copies, {}, match);
  if (std::ranges::count(copies, match(best), match) == 1) return best->attribute.Ref();
  return Status::Invalid("column '", best->attribute.name,
                         "' is ambiguous: both sides of a join have it from one DataFrame; give each side an "
                         "alias, and name the column as col(\"alias.name\")");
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
    const std::optional<ColumnMark> mark = MarkIn(parts);
    ARROW_ASSIGN_OR_RAISE(ExprPtr qualified,
                          mark ? FindMarked(columns, *mark) : FindNamed(columns, &parts[0], parts[1]));
    if (qualified) return GetFields(std::move(qualified), parts.subspan(2));
  }
  ARROW_ASSIGN_OR_RAISE(ExprPtr column, FindNamed(columns, nullptr, parts[0]));
  return column ? GetFields(std::move(column), parts.subspan(1)) : column;
}

std::vector<ExprPtr> Scope::FindTwins(std::span<const std::string> a, std::span<const std::string> b) const {
  const std::optional<ColumnMark> of_a = MarkIn(a);
  const std::optional<ColumnMark> of_b = MarkIn(b);
  if (!of_a || !of_b || !of_a->HasOriginOf(*of_b) || !std::ranges::equal(a.subspan(2), b.subspan(2)))
    return {};
  const std::vector<const ScopeColumn*> copies = WithOrigin(columns, *of_a);
  if (copies.size() != 2) return {};
  std::vector<ExprPtr> twins;
  for (const ScopeColumn* copy : copies) {
    twins.push_back(GetFields(copy->attribute.Ref(), a.subspan(2)).ValueOr(nullptr));
    if (!twins.back()) return {};
  }
  return twins;
}

Status Scope::NotFound(std::span<const std::string> parts) const {
  constexpr size_t kMostListed = 20;
  if (MarkIn(parts)) {
    return Status::Invalid("column '", parts[1],
                           "' belongs to another DataFrame, or an earlier step has dropped or replaced it");
  }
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
