#include <fmt/format.h>

#include <algorithm>

#include "columns/engine_types.h"
#include "columns/spark_text.h"
#include "plan/builders.h"
#include "plan/write_plan.h"
#include "sql/analyzer/binder.h"
#include "sql/statements/statements.h"

namespace croupier {
namespace {

Status ApplyOption(const Syntax& option, TableDefinition& table) {
  const auto text = [](const Syntax& node) {
    return node.tag == Tag::kString ? StringIn(node) : std::string(node.text);
  };
  return At(option, table.SetOption(text(option[0]), text(option[1])));
}

Result<Attributes> DeclaredColumns(const Syntax& create) {
  Attributes columns;
  for (const Tag tag : {Tag::kColumns, Tag::kPartitionBy}) {
    for (const Syntax& column : create.Has(tag) ? create.Find(tag)->children : std::vector<Syntax>()) {
      if (!column.Has(Tag::kType) && tag == Tag::kColumns) return ErrorAt(column, "the column needs a type");
      if (!column.Has(Tag::kType)) continue;
      ARROW_ASSIGN_OR_RAISE(TypePtr type, TypeIn(column[1]));
      columns.push_back(Attribute::New(NameIn(column[0]), std::move(type)));
    }
  }
  return columns;
}

Status ReadLayout(const Syntax& create, Layout& layout) {
  if (const Syntax* partition_by = create.Find(Tag::kPartitionBy)) {
    for (const Syntax& column : partition_by->children) layout.partition_by.push_back(NameIn(column[0]));
  }
  if (const Syntax* buckets = create.Find(Tag::kBuckets)) {
    layout.bucket_by = NamesIn((*buckets)[0]);
    const Syntax& count = buckets->children.back();
    ARROW_ASSIGN_OR_RAISE(layout.buckets, At(count, ParseInteger(count.text, 1, kMaxPartitions)));
    if (const Syntax* sort_by = buckets->Find(Tag::kSortBy)) {
      for (const std::string& name : NamesIn(*sort_by)) layout.sort_by.push_back({name});
    }
  }
  return Status::OK();
}

Result<Answer> CreateTableAs(const Statement& statement, TableDefinition& table) {
  return WriteRows(statement, table, WriteMode::kError, [&]() -> Result<PlanPtr> {
    ARROW_ASSIGN_OR_RAISE(const PlanPtr query, statement.AnalyzeQuery());
    ARROW_ASSIGN_OR_RAISE(const Attributes columns,
                          At(statement.syntax, InTableOrder(query->output, table.layout)));
    table.schema = SchemaOf(columns);
    return SelectColumns(query, columns);
  });
}

Status NameIsTaken(const Syntax& path, const CatalogEntry& entry) {
  return ErrorAt(path, fmt::format("the {} '{}' already exists; drop it first", entry.view ? "view" : "table",
                                   entry.name));
}

}  // namespace

Result<Attributes> InTableOrder(const Attributes& columns, const Layout& layout) {
  ARROW_RETURN_NOT_OK(CheckUniqueNames(columns));
  ARROW_ASSIGN_OR_RAISE(const WritePlan plan, WritePlan::Make(SchemaOf(columns), layout));
  Attributes ordered;
  for (const int column : plan.file_columns) ordered.push_back(columns[column]);
  for (const int column : plan.directory_columns) ordered.push_back(columns[column]);
  return ordered;
}

Result<TableDefinition> DefineFiles(const Statement& statement) {
  const Syntax& node = statement.syntax;
  TableDefinition table;
  if (const Syntax* format = node.Find(Tag::kFormat)) {
    ARROW_ASSIGN_OR_RAISE(table.layout.format, At((*format)[0], ParseFormat(Lower(NameIn((*format)[0])))));
  }
  table.read.format = NameOf(table.layout.format);
  for (const Syntax* options : node.FindAll(Tag::kOptions)) {
    for (const Syntax& option : options->children) ARROW_RETURN_NOT_OK(ApplyOption(option, table));
  }
  if (const Syntax* location = node.Find(Tag::kLocation)) table.inputs = {StringIn((*location)[0])};
  if (node.tag == Tag::kCreateTable) {
    const Syntax& name = node.Find(Tag::kPath)->children.back();
    ARROW_RETURN_NOT_OK(At(name, statement.session.catalog().PlaceInWarehouse(NameIn(name), table)));
  }
  if (table.inputs.empty() || table.inputs[0].empty()) {
    return ErrorAt(node, node.tag == Tag::kCreateView
                             ? "the view needs OPTIONS (path '...')"
                             : "the table needs a LOCATION '...', since Croupier keeps no warehouse");
  }
  return table;
}

Result<Answer> CreateTable(const Statement& statement) {
  const Syntax& create = statement.syntax;
  Catalog& catalog = statement.session.catalog();
  const Syntax& path = *create.Find(Tag::kPath);
  ARROW_ASSIGN_OR_RAISE(const std::string name, TableNameIn(path));
  if (const CatalogEntry* existing = catalog.Find(name)) {
    if (create.Has(Tag::kIfNotExists)) return Answer();
    return NameIsTaken(path, *existing);
  }
  ARROW_ASSIGN_OR_RAISE(TableDefinition table, DefineFiles(statement));
  ARROW_RETURN_NOT_OK(ReadLayout(create, table.layout));
  ARROW_ASSIGN_OR_RAISE(Attributes columns, DeclaredColumns(create));

  Answer answer;
  if (create.Has(Tag::kQuery)) {
    if (!columns.empty())
      return ErrorAt(create, "CREATE TABLE ... AS SELECT takes its columns and types from the query");
    if (table.read.header.empty()) table.read.header = "true";
    ARROW_ASSIGN_OR_RAISE(answer, CreateTableAs(statement, table));
  } else if (!columns.empty()) {
    ARROW_ASSIGN_OR_RAISE(columns, At(create, InTableOrder(columns, table.layout)));
    table.schema = SchemaOf(columns);
    ARROW_ASSIGN_OR_RAISE(const auto files, At(create, catalog.Open(table)));
    if (!files && table.read.header.empty()) table.read.header = "true";
  } else if (create.Has(Tag::kPartitionBy) || create.Has(Tag::kBuckets)) {
    return ErrorAt(create,
                   "PARTITIONED BY and CLUSTERED BY need a column list; without one, the files say how they "
                   "are laid out");
  } else {
    ARROW_RETURN_NOT_OK(At(create, catalog.Open(table)));
  }
  catalog.Put({.name = name, .temporary = false, .table = std::move(table)});
  return answer;
}

// Also for CACHE TABLE ... AS.
Status CreateView(const Statement& statement) {
  const Syntax& create = statement.syntax;
  Catalog& catalog = statement.session.catalog();
  const Syntax& path = *create.Find(Tag::kPath);
  if (create.tag == Tag::kCreateView && !create.Has(Tag::kTemporary)) {
    return ErrorAt(create, "a permanent view is not supported; write CREATE TEMPORARY VIEW");
  }
  CatalogEntry entry;
  ARROW_ASSIGN_OR_RAISE(entry.name, TableNameIn(path));
  const CatalogEntry* existing = catalog.Find(entry.name);
  if (existing != nullptr && !create.Has(Tag::kReplace)) return NameIsTaken(path, *existing);
  if (const Syntax* query = create.Find(Tag::kQuery)) {
    const Syntax* names = create.Find(Tag::kNames);
    entry.view = {statement.script, query, names != nullptr ? NamesIn(*names) : std::vector<std::string>()};
  } else {
    ARROW_ASSIGN_OR_RAISE(entry.table, DefineFiles(statement));
  }
  Analyzer analyzer = statement.session.NewAnalyzer(false);
  ARROW_ASSIGN_OR_RAISE(const ScopedPlan relation, At(create, analyzer.Definition(entry)));
  Dependencies itself;
  itself.AddName(entry.name);
  if (analyzer.dependencies().Overlap(itself))
    return ErrorAt(path, fmt::format("view '{}' refers to itself", entry.name));
  ARROW_RETURN_NOT_OK(At(create, CheckUniqueNames(relation.plan->output)));
  catalog.Put(std::move(entry));
  return Status::OK();
}

}  // namespace croupier
