#include "table/read/table_contents.h"

#include <arrow/util/key_value_metadata.h>

#include <unordered_map>

#include "columns/engine_types.h"
#include "columns/match_fields.h"
#include "table/read/detect_format.h"
#include "table/read/listing.h"
#include "table/read/parquet_file.h"
#include "table/read/partition_columns.h"
#include "table/read/schema_merge.h"
#include "table/text/text_tables.h"

namespace croupier {
namespace {

// Files are surveyed in waves, so that schemas and footers not worth keeping never pile up.
constexpr int64_t kFilesPerThreadAndWave = 64;

// Collects the surveys of a table's files.
class Collector {
 public:
  Collector(TableContents& table, SchemaPtr declared) : table_(table), declared_(std::move(declared)) {
    table.contents.resize(table.files.size());
  }

  void Add(int64_t index, FileSurvey survey) {
    if (survey.schema == nullptr) return;
    TableFile& file = table_.files[index];
    KeepAgreedMetadata(survey.schema->metadata());
    Variant& variant = VariantOf(survey.schema, index);
    int64_t decoded_bytes = 0;
    for (const FileSegment& segment : survey.segments) {
      file.rows += segment.rows;
      decoded_bytes += segment.decoded_bytes;
    }
    table_.rows += file.rows;
    for (size_t i = 0; i < variant.column_bytes.size(); ++i) {
      variant.column_bytes[i] += survey.column_bytes.empty()
                                     ? decoded_bytes / std::ssize(variant.column_bytes)
                                     : survey.column_bytes[i];
    }
    table_.contents[index] = {variant.columns, std::move(survey.reader), std::move(survey.segments)};
  }

  Status Finish(const PartitionColumns& partitions) {
    if (variants_.empty() && declared_ != nullptr) Add(0, {.schema = declared_});
    if (variants_.empty()) {
      return Status::Invalid(table_.files[0].name(),
                             ": the file is empty, so its columns are unknown; give them with --schema");
    }
    std::ranges::sort(variants_, {}, &Variant::first_file);
    std::vector<FileSchema> schemas;
    schemas.reserve(variants_.size());
    for (const Variant& variant : variants_) {
      schemas.push_back(
          {AsWanted(*variant.columns->schema, partitions.fields), table_.files[variant.first_file].name()});
    }
    ARROW_ASSIGN_OR_RAISE(const SchemaPtr merged, MergeSchemas(schemas));
    arrow::FieldVector fields = merged->fields();
    table_.column_bytes.resize(fields.size());
    for (Variant& variant : variants_) {
      std::vector<int>& sources = variant.columns->sources;
      sources = MatchFields(fields, variant.columns->schema->fields());
      for (size_t i = 0; i < fields.size(); ++i) {
        if (sources[i] >= 0) table_.column_bytes[i] += variant.column_bytes[sources[i]];
      }
    }
    for (size_t i = 0; i < partitions.fields.size(); ++i) {
      fields.push_back(partitions.fields[i]);
      const int64_t directories = partitions.values.num_rows;
      table_.column_bytes.push_back(DecodedBytes(*partitions.values.columns[i], 0, directories) /
                                    directories * table_.rows);
    }
    // What footers say of types and layout may not hold for the user's types.
    table_.schema = arrow::schema(std::move(fields), declared_ ? nullptr : metadata_);
    table_.partition_values = partitions.values;
    return CheckDeclaredColumnsExist();
  }

 private:
  struct Variant {
    std::shared_ptr<FileColumns> columns;
    int64_t first_file = 0;
    std::vector<int64_t> column_bytes;
  };

  Variant& VariantOf(const SchemaPtr& schema, int64_t file) {
    if (latest_schema_ == nullptr || latest_schema_->fields() != schema->fields()) {
      const auto [found, is_new] = variant_indices_.try_emplace(schema->fingerprint(), variants_.size());
      if (is_new) {
        variants_.push_back({std::make_shared<FileColumns>(FileColumns{schema}), file,
                             std::vector<int64_t>(schema->num_fields())});
      }
      latest_schema_ = schema;
      latest_variant_ = found->second;
    }
    return variants_[latest_variant_];
  }

  void KeepAgreedMetadata(const std::shared_ptr<const arrow::KeyValueMetadata>& other) {
    if (variants_.empty()) {
      if (other != nullptr) metadata_ = other->Copy();
      return;
    }
    for (int64_t i = metadata_ ? metadata_->size() : 0; i-- > 0;) {
      const int partner = other ? other->FindKey(metadata_->key(i)) : -1;
      if (partner < 0 || other->value(partner) != metadata_->value(i)) ARROW_UNUSED(metadata_->Delete(i));
    }
  }

  // With the user's types, and without columns that directories also give: there, as in Spark, those win.
  SchemaPtr AsWanted(const arrow::Schema& stored, const arrow::FieldVector& partition_fields) const {
    const std::vector<int> levels = MatchFields(stored.fields(), partition_fields);
    const std::vector<int> declared =
        MatchFields(stored.fields(), declared_ ? declared_->fields() : arrow::FieldVector());
    arrow::FieldVector fields;
    for (int i = 0; i < stored.num_fields(); ++i) {
      if (levels[i] >= 0) continue;
      const bool retyped =
          declared[i] >= 0 && !declared_->field(declared[i])->type()->Equals(*stored.field(i)->type());
      fields.push_back(retyped ? arrow::field(stored.field(i)->name(), declared_->field(declared[i])->type())
                               : stored.field(i));
    }
    return arrow::schema(std::move(fields));
  }

  Status CheckDeclaredColumnsExist() const {
    if (declared_ == nullptr) return Status::OK();
    const std::vector<int> found = MatchFields(declared_->fields(), table_.schema->fields());
    const auto missing = std::ranges::find(found, -1);
    if (missing == found.end()) return Status::OK();
    return About("--schema",
                 FindColumn(*table_.schema, declared_->field(missing - found.begin())->name()).status());
  }

  TableContents& table_;
  const SchemaPtr declared_;
  std::vector<Variant> variants_;
  std::unordered_map<std::string, size_t> variant_indices_;
  SchemaPtr latest_schema_;
  size_t latest_variant_ = 0;
  std::shared_ptr<arrow::KeyValueMetadata> metadata_;
};

// A file that fails as what its name claims may be something else, which makes the better message.
Status ExplainFailure(const TableFile& file, const Status& failure) {
  if (failure.IsCancelled() || failure.IsOutOfMemory()) return failure;
  if (file.entry.size == 0) {
    return Status::Invalid(file.name(),
                           ": the file is empty, so its writer was probably cut short; remove or restore it");
  }
  const Result<Format> actual = SniffFormat(*file.storage, file.entry);
  if (actual.status().IsNotImplemented()) return actual.status();
  if (!actual.ok() || *actual == file.format || IsText(*actual)) return About(file.name(), failure);
  return Status::Invalid(file.name(), ": it was read as ", NameOf(file.format), " but holds ",
                         NameOf(*actual), "; rename it, or pass --input-format ", NameOf(*actual));
}

Status SurveyBinaryFiles(Job& job, const std::vector<TableFile>& files, Collector& collector) {
  ParquetSurveyor parquet(job);
  const auto survey = [&](const TableFile& file) -> Result<FileSurvey> {
    switch (file.format) {
      case Format::kParquet:
        return parquet.Survey(file);
      case Format::kOrc:
        return SurveyOrcFile(file);
      case Format::kArrow:
        return SurveyIpcFile(file);
      default:
        return FileSurvey();
    }
  };
  const int64_t wave = job.threads() * kFilesPerThreadAndWave;
  for (int64_t first = 0; first < std::ssize(files); first += wave) {
    std::vector<FileSurvey> surveys(std::min(wave, std::ssize(files) - first));
    ARROW_RETURN_NOT_OK(ForEachRequest(job, *files[first].storage, std::ssize(surveys), [&](int64_t i) {
      const Status status = CatchExceptions([&] { return survey(files[first + i]).Value(&surveys[i]); });
      return status.ok() ? status : ExplainFailure(files[first + i], status);
    }));
    for (int64_t i = 0; i < std::ssize(surveys); ++i) collector.Add(first + i, std::move(surveys[i]));
  }
  return Status::OK();
}

// A schema may also give the types of partition columns, which files do not hold.
TextOptions WithoutColumns(TextOptions options, const arrow::FieldVector& columns) {
  if (options.schema == nullptr) return options;
  const std::vector<int> partners = MatchFields(options.schema->fields(), columns);
  arrow::FieldVector fields;
  for (size_t i = 0; i < partners.size(); ++i) {
    if (partners[i] < 0) fields.push_back(options.schema->field(static_cast<int>(i)));
  }
  options.schema = arrow::schema(std::move(fields));
  return options;
}

Status SurveyTextFiles(Job& job, const std::vector<TableFile>& files, const TextOptions& options,
                       Collector& collector) {
  for (const bool json : {false, true}) {
    std::vector<const TableFile*> some;
    for (const TableFile& file : files) {
      if (!IsText(file.format) || (file.format == Format::kJson) != json) continue;
      // Even an archive of nothing has a few bytes.
      if (file.entry.size == 0 && HasCodecExtension(file.entry.path))
        return ExplainFailure(file, Status::OK());
      some.push_back(&file);
    }
    if (some.empty()) continue;
    Result<std::vector<FileSurvey>> surveys =
        json ? SurveyJsonFiles(job, some, options) : SurveyCsvFiles(job, some, options);
    if (!surveys.ok()) {
      const auto failed = std::ranges::find_if(some, [&](const TableFile* file) {
        return surveys.status().message().starts_with(file->name() + ": ");
      });
      return failed == some.end() ? surveys.status() : ExplainFailure(**failed, surveys.status());
    }
    for (size_t i = 0; i < some.size(); ++i) collector.Add(some[i] - files.data(), std::move((*surveys)[i]));
  }
  return Status::OK();
}

}  // namespace

Result<TableContents> SurveyTable(Job& job, std::vector<TableFile> files,
                                  std::span<const size_t> root_lengths, const ReadOptions& options) {
  ARROW_ASSIGN_OR_RAISE(const TextOptions text_options, TextOptions::Parse(options));
  TableContents table{.files = std::move(files)};
  ARROW_ASSIGN_OR_RAISE(
      const PartitionColumns partitions,
      FindPartitionColumns(table.files, root_lengths, text_options.schema.get(), job.settings().time_zone));
  Collector collector(table, text_options.schema);
  ARROW_RETURN_NOT_OK(SurveyBinaryFiles(job, table.files, collector));
  ARROW_RETURN_NOT_OK(
      SurveyTextFiles(job, table.files, WithoutColumns(text_options, partitions.fields), collector));
  ARROW_RETURN_NOT_OK(collector.Finish(partitions));
  return table;
}

}  // namespace croupier
