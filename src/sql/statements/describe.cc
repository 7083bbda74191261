#include <fmt/format.h>

#include <algorithm>

#include "expression/calls.h"
#include "expression/literals.h"
#include "plan/builders.h"
#include "plan/ready_rows.h"
#include "sql/statements/statements.h"

namespace croupier {
namespace {

using TextRow = std::vector<std::optional<std::string>>;

Status DescribeFiles(Catalog& catalog, const CatalogEntry& entry, std::vector<TextRow>& rows) {
  ARROW_ASSIGN_OR_RAISE(const TableDefinition table, catalog.Completed(*entry.table));
  ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<const Table> files, catalog.Open(*entry.table));
  const auto add = [&](const std::string& name, const std::string& value) {
    if (!value.empty()) rows.push_back({name, value, ""});
  };
  const Layout& layout = table.layout;
  rows.push_back({"# Detailed Table Information", "", ""});
  add("Location", table.inputs[0]);
  add("Provider", NameOf(layout.format));
  add("Partition Columns", FormatColumnNames(layout.partition_by));
  add("Num Buckets", layout.buckets > 0 ? std::to_string(layout.buckets) : "");
  add("Bucket Columns", FormatColumnNames(layout.bucket_by));
  add("Sort Columns", FormatSortColumns(layout.sort_by));
  add("Statistics",
      fmt::format("{} files, {} rows", files ? files->files().size() : 0, files ? files->size().rows : 0));
  for (const auto& [column, count] : table.distinct_values)
    add("Distinct Values of " + column, std::to_string(count));
  return Status::OK();
}

}  // namespace

PlanPtr TextRows(const std::vector<std::string>& names, const std::vector<TextRow>& rows) {
  Attributes columns;
  for (const std::string& name : names) columns.push_back(Attribute::New(name, arrow::utf8()));
  std::vector<std::vector<ExprPtr>> literals;
  for (const TextRow& row : rows) {
    literals.emplace_back();
    for (const auto& cell : row)
      literals.back().push_back(cell ? StringLiteral(*cell) : NullLiteral(arrow::utf8()));
  }
  return MakeSource(SourceOfLiterals(SchemaOf(columns), literals), "text");
}

Result<PlanPtr> Describe(const Statement& statement) {
  const Syntax& subject = statement.syntax.children.back();
  Analyzer analyzer = statement.session.NewAnalyzer(false);
  ARROW_ASSIGN_OR_RAISE(const ScopedPlan relation,
                        subject.tag == Tag::kQuery ? analyzer.Query(subject) : analyzer.NamedTable(subject));
  std::vector<TextRow> rows;
  for (const Attribute& column : relation.plan->output) {
    ARROW_ASSIGN_OR_RAISE(ExprPtr type_name, Call("typeof", {column.Ref()}));
    ARROW_ASSIGN_OR_RAISE(type_name, analyzer.Fold(type_name));
    rows.push_back({column.name, std::string(*StringValue(*type_name)), std::nullopt});
  }
  Catalog& catalog = statement.session.catalog();
  const CatalogEntry* entry =
      statement.syntax.Has(Tag::kVerbose) ? catalog.Get(subject).ValueOr(nullptr) : nullptr;
  if (entry != nullptr && entry->table && !entry->table->opened)
    ARROW_RETURN_NOT_OK(DescribeFiles(catalog, *entry, rows));
  return TextRows({"col_name", "data_type", "comment"}, rows);
}

PlanPtr ShowTables(const Catalog& catalog) {
  std::vector<std::vector<ExprPtr>> rows;
  for (const auto& [key, entry] : catalog.entries()) {
    rows.push_back({StringLiteral(entry->temporary ? "" : "default"), StringLiteral(key),
                    BoolLiteral(entry->temporary)});
  }
  const Attributes columns = {
      {0, "namespace", arrow::utf8()}, {1, "tableName", arrow::utf8()}, {2, "isTemporary", arrow::boolean()}};
  return MakeSource(SourceOfLiterals(SchemaOf(columns), rows), "tables");
}

Result<PlanPtr> ShowSettings(const Statement& statement) {
  const Syntax* key = statement.syntax.Find(Tag::kRawText);
  const bool verbose = statement.syntax.Has(Tag::kVerbose);
  const std::string unset = "<undefined>";
  std::vector<TextRow> rows;
  for (const SettingText& setting : statement.session.job().settings().List()) {
    if (key != nullptr && setting.key != NameIn(*key)) continue;
    rows.push_back({setting.key, setting.value.empty() ? unset : setting.value});
    if (verbose)
      rows.back().emplace_back(setting.meaning + (setting.fixed_at_start ? " SET cannot change it." : ""));
  }
  if (rows.empty()) rows.push_back({NameIn(*key), unset});
  return verbose ? TextRows({"key", "value", "meaning"}, rows) : TextRows({"key", "value"}, rows);
}

}  // namespace croupier
