#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "columns/engine_types.h"
#include "columns/spark_text.h"
#include "expression/calls.h"
#include "expression/literals.h"
#include "plan/builders.h"
#include "sql/statements/statements.h"
#include "table/write/directory_name.h"

namespace croupier {
namespace {

// Matches the columns of an INSERT's query and PARTITION clause to those of its table.
class Insertion {
 public:
  Insertion(const Statement& statement, const TableDefinition& table)
      : statement_(statement),
        syntax_(statement.syntax),
        table_(table),
        schema_(*table.schema),
        first_partition_(schema_.num_fields() - static_cast<int>(table.layout.partition_by.size())) {}

  Result<Answer> Run() {
    if (const Syntax* partition = syntax_.Find(Tag::kPartition))
      ARROW_RETURN_NOT_OK(BindPartition(*partition));
    Job& job = statement_.session.job();
    const auto analyze = [&] { return AlignedRows(); };
    if (!syntax_.Has(Tag::kOverwrite)) return WriteRows(statement_, table_, WriteMode::kAppend, analyze);
    const std::vector<std::string>& levels = table_.layout.partition_by;
    if (job.settings().partition_overwrite_mode == "dynamic" && constants_.size() < levels.size()) {
      return WriteRows(statement_, table_, WriteMode::kOverwritePartitions, analyze);
    }
    if (constants_.empty()) return WriteRows(statement_, table_, WriteMode::kOverwrite, analyze);
    Batch values{1};
    for (const auto& [column, literal] : constants_) values.columns.push_back(literal->value());
    ARROW_ASSIGN_OR_RAISE(const std::vector<std::string> directories,
                          DirectoryNames(job, {levels.begin(), levels.begin() + constants_.size()}, values));
    return WriteRows(statement_, table_, WriteMode::kOverwritePartitions, analyze, directories[0]);
  }

 private:
  Status BindPartition(const Syntax& partition) {
    Analyzer analyzer = statement_.session.NewAnalyzer(false);
    std::set<int> named;
    for (const Syntax& item : partition.children) {
      ARROW_ASSIGN_OR_RAISE(const int column, At(item, FindColumn(schema_, NameIn(item[0]))));
      if (column < first_partition_)
        return ErrorAt(item, fmt::format("{} is not a partition column of the table", item[0].text));
      if (!named.insert(column).second)
        return ErrorAt(item, fmt::format("PARTITION names {} twice", item[0].text));
      if (item.children.size() == 1) continue;
      ARROW_ASSIGN_OR_RAISE(ExprPtr value, analyzer.Constant(item[1], "PARTITION"));
      // Through text, as in Spark, so that 1.5 is refused for an integer column instead of being cut.
      ARROW_ASSIGN_OR_RAISE(value, At(item, Cast(value, arrow::utf8())));
      ARROW_ASSIGN_OR_RAISE(value, At(item, Cast(value, schema_.field(column)->type())));
      ARROW_ASSIGN_OR_RAISE(constants_[column], At(item, analyzer.Fold(value)));
    }
    if (named.size() < table_.layout.partition_by.size()) {
      return ErrorAt(partition, "PARTITION must name every partition column: " +
                                    FormatColumnNames(table_.layout.partition_by));
    }
    if (!constants_.empty() && constants_.rbegin()->first >= first_partition_ + std::ssize(constants_)) {
      return ErrorAt(partition,
                     "partition columns with a value must come before those without, in the order " +
                         FormatColumnNames(table_.layout.partition_by));
    }
    return Status::OK();
  }

  Result<std::vector<int>> ColumnsNamed(const std::vector<std::string>& names) const {
    std::vector<int> columns;
    for (const std::string& name : names) {
      ARROW_ASSIGN_OR_RAISE(const int column, FindColumn(schema_, name));
      if (constants_.contains(column) || std::ranges::count(columns, column) > 0) {
        return Status::Invalid("column ", QuoteIdentifier(name), " is given twice");
      }
      columns.push_back(column);
    }
    return columns;
  }

  // The table's column for each of the query's.
  Result<std::vector<int>> Targets(const Attributes& given) const {
    const std::vector<std::string> given_names = SchemaOf(given)->field_names();
    if (syntax_.Has(Tag::kByName)) return ColumnsNamed(given_names);
    const Syntax* list = syntax_.Find(Tag::kNames);
    std::vector<std::string> names = list != nullptr ? NamesIn(*list) : std::vector<std::string>();
    for (int column = 0; list == nullptr && column < schema_.num_fields(); ++column) {
      if (!constants_.contains(column)) names.push_back(schema_.field(column)->name());
    }
    if (names.size() != given.size()) {
      return Status::Invalid("INSERT needs ", FormatCount(std::ssize(names), "column"), " (",
                             FormatColumnNames(names), ") but the query gives ", given.size(), " (",
                             FormatColumnNames(given_names), ")");
    }
    ARROW_ASSIGN_OR_RAISE(std::vector<int> by_position, ColumnsNamed(names));
    // Spark goes by position here, and puts values in the wrong columns without a word.
    if (list == nullptr && ColumnsNamed(given_names).ValueOr(by_position) != by_position) {
      return Status::Invalid("the query gives (", FormatColumnNames(given_names),
                             ") but the table's order is (", FormatColumnNames(names),
                             "); reorder them, or write INSERT ... BY NAME or a column list");
    }
    return by_position;
  }

  Result<PlanPtr> AlignedRows() const {
    ARROW_ASSIGN_OR_RAISE(const PlanPtr query, statement_.AnalyzeQuery());
    ARROW_ASSIGN_OR_RAISE(const std::vector<int> targets, At(syntax_, Targets(query->output)));
    ProjectNode project;
    Attributes output;
    for (const auto& field : schema_.fields()) {
      const auto constant = constants_.find(static_cast<int>(output.size()));
      project.exprs.push_back(constant != constants_.end() ? constant->second : NullLiteral(field->type()));
      output.push_back(Attribute::New(field->name(), field->type()));
    }
    for (size_t i = 0; i < targets.size(); ++i) {
      const Attribute& target = output[targets[i]];
      const std::string subject = fmt::format("column {} cannot take {}", QuoteIdentifier(target.name),
                                              QuoteIdentifier(query->output[i].name));
      ARROW_ASSIGN_OR_RAISE(project.exprs[targets[i]],
                            At(syntax_, About(subject, AssignmentCast(query->output[i].Ref(), target.type))));
    }
    return MakePlan(std::move(project), {query}, std::move(output));
  }

  const Statement& statement_;
  const Syntax& syntax_;
  const TableDefinition& table_;
  const arrow::Schema& schema_;
  const int first_partition_;
  std::map<int, ExprPtr> constants_;  // by column
};

}  // namespace

Result<Answer> Insert(const Statement& statement) {
  Catalog& catalog = statement.session.catalog();
  const Syntax& path = *statement.syntax.Find(Tag::kPath);
  ARROW_ASSIGN_OR_RAISE(CatalogEntry* const entry, catalog.Get(path));
  if (!entry->table)
    return ErrorAt(path, fmt::format("'{}' is a view, which cannot be written", entry->name));
  ARROW_ASSIGN_OR_RAISE(const TableDefinition table, At(path, catalog.Completed(*entry->table)));
  if (!entry->table->schema) {
    ARROW_ASSIGN_OR_RAISE(const Location location,
                          Storage::Resolve(statement.session.job(), table.inputs[0]));
    ARROW_ASSIGN_OR_RAISE(const std::optional<FileEntry> found, location.storage->Stat(location.path));
    if (table.inputs.size() > 1 || !found || !found->is_directory) {
      return ErrorAt(path,
                     fmt::format("'{}' cannot be written, because it is not one directory", entry->name));
    }
  }
  ARROW_ASSIGN_OR_RAISE(Answer answer, Insertion(statement, table).Run());
  if (answer.written) entry->table->distinct_values.clear();
  return answer;
}

Result<Answer> InsertDirectory(const Statement& statement) {
  ARROW_ASSIGN_OR_RAISE(TableDefinition table, DefineFiles(statement));
  if (table.read.header.empty()) table.read.header = "true";
  return WriteRows(statement, table, WriteMode::kOverwrite, [&]() -> Result<PlanPtr> {
    ARROW_ASSIGN_OR_RAISE(PlanPtr rows, statement.AnalyzeQuery());
    ARROW_RETURN_NOT_OK(At(statement.syntax, CheckUniqueNames(rows->output)));
    return rows;
  });
}

}  // namespace croupier
