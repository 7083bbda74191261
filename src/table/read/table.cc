#include "table/read/table.h"

#include <map>
#include <mutex>
#include <numeric>
#include <set>

#include "base/storage_path.h"
#include "columns/positions.h"
#include "table/read/detect_format.h"
#include "table/read/listing.h"
#include "table/read/scan.h"
#include "table/read/statistics.h"
#include "table/read/table_contents.h"

namespace croupier {
namespace {

Result<uint32_t> BucketOf(const TableFile& file, uint32_t buckets) {
  const std::optional<uint32_t> id = BucketIdOf(file.entry.path);
  if (id && *id < buckets) return *id;
  return Status::Invalid(file.name(), ": the name has no bucket id below ", buckets);
}

class SurveyedTable final : public Table {
 public:
  explicit SurveyedTable(TableContents contents)
      : contents_(std::make_shared<const TableContents>(std::move(contents))) {}

  const SchemaPtr& schema() const override { return contents_->schema; }
  const std::vector<TableFile>& files() const override { return contents_->files; }
  const Batch& partition_values() const override { return contents_->partition_values; }
  RowsAndBytes size() const override {
    return {contents_->rows, std::reduce(contents_->column_bytes.begin(), contents_->column_bytes.end())};
  }

  Result<std::vector<ColumnStatistics>> Statistics(Job& job, std::span<const int> columns) const override {
    const std::scoped_lock lock(mutex_);
    std::vector<int> missing(columns.begin(), columns.end());
    std::erase_if(missing, [&](int column) { return statistics_.contains(column); });
    if (!missing.empty()) {
      ARROW_ASSIGN_OR_RAISE(const auto gathered, GatherStatistics(job, *contents_, missing));
      for (size_t i = 0; i < missing.size(); ++i) statistics_[missing[i]] = gathered[i];
    }
    std::vector<ColumnStatistics> statistics;
    for (const int column : columns) statistics.push_back(statistics_[column]);
    return statistics;
  }

  Status CheckBuckets(std::span<const int> columns, uint32_t buckets) const override {
    for (size_t i = 0; i < files().size(); ++i) {
      const FileContents& contents = contents_->contents[i];
      if (contents.segments.empty()) continue;
      ARROW_RETURN_NOT_OK(BucketOf(files()[i], buckets));
      for (const int column : columns) {
        const arrow::Field& field = *schema()->field(column);
        const int source = column < num_file_columns() ? contents.columns->sources[column] : -1;
        if (source < 0 || !contents.columns->schema->field(source)->type()->Equals(*field.type())) {
          return Status::Invalid(files()[i].name(), ": the bucket column ", field.name(),
                                 " is missing or has another type, which hashes differently");
        }
      }
    }
    return Status::OK();
  }

  Result<TableScan> Scan(Job& job, const ScanOptions& options) const override {
    TableScan scan;
    ARROW_ASSIGN_OR_RAISE(std::vector<FileShare> kept, SelectSegments(job, *contents_, options, scan.pruned));
    auto splits = std::make_shared<std::vector<Split>>(options.buckets);
    if (options.buckets == 0) {
      *splits = PlanSplits(kept, job.threads(), job.settings().max_partition_bytes);
    } else {
      for (FileShare& file : kept) {
        ARROW_ASSIGN_OR_RAISE(const uint32_t bucket, BucketOf(files()[file.file], options.buckets));
        (*splits)[bucket].push_back(std::move(file));
      }
    }
    scan.source = MakeScanSource(contents_, std::move(splits), options.columns);
    return scan;
  }

 private:
  const std::shared_ptr<const TableContents> contents_;
  mutable std::mutex mutex_;
  mutable std::map<int, ColumnStatistics> statistics_;
};

// Sets the formats of one input's files. A stray file of another format is more likely a mistake than data.
Status AssignFormats(Job& job, std::span<TableFile> files, const ReadOptions& options) {
  if (!options.format.empty()) {
    ARROW_ASSIGN_OR_RAISE(const Format format, ParseFormat(options.format));
    for (TableFile& file : files) file.format = format;
    return Status::OK();
  }
  ARROW_RETURN_NOT_OK(job.ParallelFor(std::ssize(files), [&](int64_t i) {
    return DetectFormat(*files[i].storage, files[i].entry).Value(&files[i].format);
  }));
  const auto family = [](const TableFile& file) {
    return file.format == Format::kTsv ? Format::kCsv : file.format;
  };
  const TableFile* first = nullptr;
  for (const TableFile& file : files) {
    if (file.entry.size == 0) continue;
    if (first == nullptr) first = &file;
    if (family(file) == family(*first)) continue;
    return Status::Invalid(first->name(), " is ", NameOf(first->format), " but ", file.name(), " is ",
                           NameOf(file.format), "; move one away, or pick the files with a glob such as '*.",
                           NameOf(IsText(first->format) ? file.format : first->format), "'");
  }
  return Status::OK();
}

Result<std::shared_ptr<const Table>> Survey(Job& job, std::vector<TableFile> files,
                                            std::span<const size_t> root_lengths,
                                            const ReadOptions& options) {
  ARROW_ASSIGN_OR_RAISE(TableContents contents, SurveyTable(job, std::move(files), root_lengths, options));
  return std::make_shared<SurveyedTable>(std::move(contents));
}

}  // namespace

Result<std::shared_ptr<const Table>> Table::Open(Job& job, const std::vector<std::string>& inputs,
                                                 const ReadOptions& options) {
  if (inputs.empty()) return UsageError("no input was given");
  std::vector<TableFile> files;
  std::vector<size_t> root_lengths;
  std::set<std::string> seen;
  for (const std::string& input : inputs) {
    // A shell's `table/*` also names markers and work in progress.
    if (const std::string name = LastName(input);
        inputs.size() > 1 && name.starts_with('_') && IsHiddenName(name) && !FormatOfName(name)) {
      if (name != "_SUCCESS") job.Notice("skipped " + input + ", as Spark does; name it alone to read it");
      continue;
    }
    ARROW_ASSIGN_OR_RAISE(ListedInput listed, ListInput(job, input));
    const size_t first = files.size();
    for (ListedFile& file : listed.files) {
      if (inputs.size() > 1 && !seen.insert(listed.storage->Display(file.entry.path)).second) {
        job.Notice("some files are named by more than one input; each is read once");
        continue;
      }
      files.push_back({listed.storage, std::move(file.entry)});
      root_lengths.push_back(file.root_length);
    }
    ARROW_RETURN_NOT_OK(AssignFormats(job, std::span(files).subspan(first), options));
  }
  if (files.empty()) return Status::Invalid("the inputs hold no data files");
  return Survey(job, std::move(files), root_lengths, options);
}

Result<std::shared_ptr<const Table>> Table::OpenFiles(Job& job, const std::shared_ptr<Storage>& storage,
                                                      const std::vector<FileEntry>& entries,
                                                      const ReadOptions& options) {
  std::vector<TableFile> files;
  files.reserve(entries.size());
  for (const FileEntry& entry : entries) files.push_back({storage, entry});
  ARROW_RETURN_NOT_OK(AssignFormats(job, files, options));
  return Survey(job, std::move(files), {}, options);
}

Result<SourcePtr> Table::ScanAll(Job& job) const {
  const ScanOptions options{.columns = FirstColumns(schema()->num_fields())};
  ARROW_ASSIGN_OR_RAISE(TableScan scan, Scan(job, options));
  return std::move(scan.source);
}

}  // namespace croupier
