// Reads and writes frames as Spark's DataFrameReader and DataFrameWriter do.
#include <fmt/core.h>

#include <algorithm>

#include "api/frame.h"
#include "columns/engine_types.h"
#include "columns/spark_text.h"
#include "plan/builders.h"
#include "sql/analyzer/derivation.h"
#include "sql/analyzer/from_clause.h"
#include "sql/statements/statements.h"

namespace croupier {
namespace {

bool IsCsv(Format format) { return format == Format::kCsv || format == Format::kTsv; }

// Options that stand for settings go to `settings`.
Result<TableDefinition> Define(const SparkFiles& files, Settings& settings) {
  TableDefinition table{.layout = files.layout};
  ARROW_ASSIGN_OR_RAISE(table.layout.format, ParseFormat(Lower(files.format)));
  table.read.format = NameOf(table.layout.format);
  if (IsCsv(table.layout.format)) table.read.header = "false";
  if (table.layout.format == Format::kCsv) table.read.delimiter = ",";
  for (const auto& [key, value] : files.options) {
    if (key == "maxrecordsperfile") {
      if (!value.starts_with('-'))
        ARROW_RETURN_NOT_OK(
            SetFromOption(settings, "maxRecordsPerFile", "spark.sql.files.maxRecordsPerFile", value));
    } else if (key == "partitionoverwritemode") {
      ARROW_RETURN_NOT_OK(SetFromOption(settings, "partitionOverwriteMode",
                                        "spark.sql.sources.partitionOverwriteMode", value));
    } else if (key != "inferschema") {
      ARROW_RETURN_NOT_OK(table.SetOption(key, value));
    }
  }
  ARROW_RETURN_NOT_OK(CheckLayout(table.layout));
  if (!table.layout.sort_by.empty() && table.layout.bucket_by.empty())
    return Status::Invalid("sortBy needs bucketBy; to order plain files, use sortWithinPartitions");
  return table;
}

// Empty for "ignore".
Result<std::optional<WriteMode>> ModeNamed(const std::string& mode) {
  const std::string name = Lower(mode);
  if (name == "error" || name == "errorifexists" || name == "default") return WriteMode::kError;
  if (name == "append") return WriteMode::kAppend;
  if (name == "overwrite") return WriteMode::kOverwrite;
  if (name == "ignore") return std::nullopt;
  return UsageError(fmt::format("'{}' is not a mode; use error, ignore, append or overwrite", mode));
}

// Always in backquotes, so that no name is taken for a keyword.
std::string Quoted(const std::string& name) {
  const std::string quoted = QuoteIdentifier(name);
  return quoted.starts_with('`') ? quoted : "`" + quoted + "`";
}

// The declared columns in their order, null where the files lack one, and then the directories' columns.
Frame::Texts DeclaredItems(const arrow::Schema& declared, const Table& table) {
  const arrow::Schema& found = *table.schema();
  Frame::Texts items;
  for (const auto& field : declared.fields()) {
    const int column = FindColumn(found, field->name()).ValueOr(-1);
    if (column >= table.num_file_columns()) continue;
    const std::string name = Quoted(field->name());
    const std::string value =
        column >= 0 ? name : fmt::format("CAST(NULL AS {})", SparkTypeName(*field->type()));
    items.push_back(fmt::format("{} AS {}", value, name));
  }
  for (int column = table.num_file_columns(); column < found.num_fields(); ++column)
    items.push_back(Quoted(found.field(column)->name()));
  return items;
}

// Spark lists the keys that it finds in JSON by name.
Frame::Texts SortedItems(const Table& table) {
  Frame::Texts items = table.schema()->field_names();
  std::sort(items.begin(), items.begin() + table.num_file_columns());
  std::ranges::transform(items, items.begin(), Quoted);
  return items;
}

// The part of `declared` that the files have, as DDL.
Result<std::string> PresentColumns(Job& job, TableInput input, const arrow::Schema& declared) {
  input.read.schema.clear();
  ARROW_ASSIGN_OR_RAISE(const auto table, input.Open(job));
  arrow::FieldVector fields = declared.fields();
  std::erase_if(fields, [&](const auto& field) { return !FindColumn(*table->schema(), field->name()).ok(); });
  return DdlOf(arrow::Schema(std::move(fields)));
}

Status CheckSameLayout(const std::string& name, const Layout& given, const Layout& existing) {
  const auto agree = [](const Frame::Texts& a, const Frame::Texts& b) {
    return a.empty() || std::ranges::equal(a, b, SameName);
  };
  if (agree(given.partition_by, existing.partition_by) && agree(given.bucket_by, existing.bucket_by) &&
      (given.buckets == 0 || given.buckets == existing.buckets)) {
    return Status::OK();
  }
  return Status::Invalid("the table '", name,
                         "' is partitioned or bucketed in another way; leave out partitionBy "
                         "and bucketBy, or overwrite it");
}

}  // namespace

Result<Frame> Frame::Read(const EnginePtr& engine, const SparkFiles& files) {
  Job& job = engine->job();
  Settings unused;
  ARROW_ASSIGN_OR_RAISE(const TableDefinition table, Define(files, unused));
  TableInput input{files.paths.empty() ? table.inputs : files.paths, table.read};
  if (input.paths.empty()) return UsageError("give the path to read");
  const Format format = table.layout.format;
  SchemaPtr declared;
  if (!files.schema.empty()) ARROW_ASSIGN_OR_RAISE(declared, About("schema", ParseSparkSchema(files.schema)));
  const auto infers = files.options.find("inferschema");
  input.read.schema = files.schema;
  if (!declared && IsCsv(format) && (infers == files.options.end() || !SameName(infers->second, "true")))
    input.read.schema = "STRING";

  Result<std::shared_ptr<const Table>> opened = input.Open(job);
  if (declared && !IsCsv(format) && opened.status().IsInvalid()) {
    ARROW_ASSIGN_OR_RAISE(input.read.schema, PresentColumns(job, input, *declared));
    opened = input.Open(job);
  }
  ARROW_RETURN_NOT_OK(opened);
  ARROW_ASSIGN_OR_RAISE(const Frame frame, Scan(engine, input, *opened));
  if (declared) return frame.Select(DeclaredItems(*declared, **opened));
  return format == Format::kJson ? frame.Select(SortedItems(**opened)) : frame;
}

Status Frame::Save(const SparkFiles& files) const {
  Job& job = engine_->job();
  const SettingsKeeper keeper(job);
  ARROW_ASSIGN_OR_RAISE(const TableDefinition table, Define(files, job.mutable_settings()));
  if (table.inputs.empty() || table.inputs[0].empty()) return UsageError("give the path to write to");
  ARROW_ASSIGN_OR_RAISE(const std::optional<WriteMode> mode, ModeNamed(files.mode));
  ARROW_ASSIGN_OR_RAISE(WriteRequest request,
                        table.RequestFor(job.settings(), mode.value_or(WriteMode::kError)));
  FollowOverwriteMode(job.settings(), request);
  const Status status = Write(request, false).status();
  return !mode && status.IsAlreadyExists() ? Status::OK() : status;
}

Status Frame::SaveAsTable(const std::string& name, const SparkFiles& files) const {
  Job& job = engine_->job();
  Catalog& catalog = engine_->session().catalog();
  const SettingsKeeper keeper(job);
  ARROW_ASSIGN_OR_RAISE(TableDefinition table, Define(files, job.mutable_settings()));
  ARROW_ASSIGN_OR_RAISE(const std::optional<WriteMode> mode, ModeNamed(files.mode));
  const CatalogEntry* existing = catalog.Find(name);
  if (existing != nullptr) {
    if (existing->temporary)
      return Status::Invalid("'", name, "' is a view; drop it, or give the table another name");
    if (!mode) return Status::OK();
    if (mode == WriteMode::kError)
      return Status::AlreadyExists("the table '", name, "' already exists; use the mode append or overwrite");
    if (mode == WriteMode::kAppend) {
      ARROW_ASSIGN_OR_RAISE(const TableDefinition known, catalog.Completed(*existing->table));
      ARROW_RETURN_NOT_OK(CheckSameLayout(name, table.layout, known.layout));
      return InsertInto(name, false, true);
    }
  }
  ARROW_RETURN_NOT_OK(catalog.PlaceInWarehouse(name, table));
  if (table.inputs.empty()) return UsageError("give the table a path, since the session has no warehouse");
  ARROW_ASSIGN_OR_RAISE(const Attributes columns,
                        InTableOrder(Flattened(derivation_->shape).plan->output, table.layout));
  ARROW_ASSIGN_OR_RAISE(const WriteRequest request,
                        table.RequestFor(job.settings(), mode.value_or(WriteMode::kError)));
  ARROW_RETURN_NOT_OK(Write(request, false));
  table.schema = SchemaOf(columns);
  catalog.Put({.name = name, .temporary = false, .table = std::move(table)});
  return Status::OK();
}

Status Frame::InsertInto(const std::string& name, bool overwrite, bool by_name) const {
  const std::string view = fmt::format("DataFrame {}", derivation_->id);
  ARROW_RETURN_NOT_OK(CreateView(view, false));
  const Result<Frame> inserted =
      Sql(engine_, fmt::format("INSERT {} {} {} TABLE {}", overwrite ? "OVERWRITE" : "INTO", Quoted(name),
                               by_name ? "BY NAME" : "", Quoted(view)));
  engine_->session().catalog().Remove(view);
  return WithoutPosition(inserted.status());
}

}  // namespace croupier
