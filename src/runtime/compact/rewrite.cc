#include "runtime/compact/rewrite.h"

#include <arrow/io/interfaces.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <deque>

#include "operators/sort.h"
#include "plan/write_plan.h"
#include "runtime/scheduler.h"
#include "table/formats/parquet_format.h"
#include "table/read/old_calendar.h"
#include "table/read/table.h"
#include "table/write/file_sequence.h"

namespace croupier {
namespace {

// Each group in a stage holds a schema, a list of splits and a writer's settings.
constexpr size_t kGroupsPerStage = 128;
constexpr int64_t kHealthyRows = 100'000;
constexpr int64_t kHealthyBytes = 8'000'000;
constexpr std::string_view kStorageKeys[] = {"ARROW:", "croupier.", "parquet.", "writer."};

bool IsHealthy(int64_t rows, int64_t bytes) { return rows >= kHealthyRows || bytes >= kHealthyBytes; }

// One task: a turn at its group's sequence of files.
struct Part {
  std::shared_ptr<FileSequence> sequence;
  int64_t turn = 0;
  int64_t first_row = 0;
  // It copies the row groups of one file, or else encodes a run of splits.
  const FileEntry* copied = nullptr;
  SourcePtr source;
  int64_t first_split = 0;
  int64_t num_splits = 0;
  std::vector<SortKey> sort_keys;
  int64_t rows = 0;
};

class PartSource final : public SplitSource {
 public:
  explicit PartSource(const std::vector<Part>& parts) : parts_(parts) {}

  // Groups differ in their columns, and each sink knows those of its own.
  const SchemaPtr& schema() const override { return no_schema_; }
  int64_t num_splits() const override { return std::ssize(parts_); }
  RowsAndBytes size(int64_t split) const override { return {parts_[split].rows, 0}; }

  Result<StreamPtr> Open(int64_t split, TaskContext& task) const override {
    const Part& part = parts_[split];
    StreamPtr rows = ChainStreams(part.num_splits,
                                  [&](int64_t i) { return part.source->Open(part.first_split + i, task); });
    if (part.sort_keys.empty()) return rows;
    return SortStream(std::move(rows), part.source->schema(), part.sort_keys, task.operator_memory(), task);
  }

 private:
  const std::vector<Part>& parts_;
  const SchemaPtr no_schema_ = arrow::schema(arrow::FieldVector());
};

// Is given no rows: it takes a file's row groups as they are.
class CopySink final : public BatchSink {
 public:
  CopySink(const Part& part, TaskContext& task) : part_(part), task_(task) {}

  Status Add(Batch /*batch*/) override { return Status::Invalid("a copying task takes no rows"); }

  Status Finish() override {
    const OutputFiles& output = part_.sequence->output();
    Storage& storage = *output.root().storage;
    const std::string name = storage.Display(part_.copied->path);
    ARROW_ASSIGN_OR_RAISE(const auto input, storage.OpenInput(*part_.copied));
    ARROW_ASSIGN_OR_RAISE(const auto footer, About(name, ParquetFooter::Read(input)));
    for (int index = 0; index < footer->num_row_groups(); ++index) {
      ARROW_RETURN_NOT_OK(task_.job.CheckCancelled());
      ARROW_ASSIGN_OR_RAISE(EncodedRowGroup copy,
                            About(name, ParquetOutputOf(output.format())->Copy(*input, *footer, index)));
      task_.metrics.rows += copy.num_rows;
      task_.metrics.input_bytes += copy.bytes;
      task_.job.progress().rows += copy.num_rows;
      ARROW_RETURN_NOT_OK(part_.sequence->Append(part_.turn, MakeParquetPiece(std::move(copy))));
    }
    return part_.sequence->EndTurn(part_.turn);
  }

 private:
  const Part& part_;
  TaskContext& task_;
};

// Keeps the footer entries on which the files agree, except those that describe how they were stored.
Result<OutputFormatOptions> FormatOptionsOf(const SchemaPtr& schema, Format format, const FileKind& kind) {
  const Layout layout{.bucket_by = kind.layout.bucket_by,
                      .buckets = kind.layout.buckets,
                      .sort_by = kind.layout.sort_by,
                      .format = format,
                      .codec = kind.codec};
  ARROW_ASSIGN_OR_RAISE(WritePlan plan, WritePlan::Make(schema, layout));
  if (schema->metadata() == nullptr) return plan.format_options;
  for (const auto& [key, value] : schema->metadata()->sorted_pairs()) {
    const auto starts_key = [&key](std::string_view prefix) { return key.starts_with(prefix); };
    if (std::ranges::none_of(kStorageKeys, starts_key))
      plan.format_options.footer_metadata.emplace_back(key, value);
  }
  return plan.format_options;
}

// Collects the tasks of some groups, and runs them as one stage.
class RewriteStage {
 public:
  RewriteStage(Job& job, Format format, const Location& staging)
      : job_(job), format_(format), staging_(staging) {}

  Status Add(const FileGroup& group) {
    ARROW_ASSIGN_OR_RAISE(const auto table, Table::OpenFiles(job_, staging_.storage, group.files));
    const SchemaPtr& schema = table->schema();
    ARROW_ASSIGN_OR_RAISE(const OutputFormatOptions options,
                          About(table->files().front().name(), FormatOptionsOf(schema, format_, group.kind)));
    ARROW_ASSIGN_OR_RAISE(auto format, OutputFormat::Make(job_, schema->RemoveMetadata(), options));
    OutputFiles& output = outputs_.emplace_back(job_, staging_, std::move(format));

    const size_t first = parts_.size();
    ARROW_RETURN_NOT_OK(options.sorted_by.empty() ? AddInOrder(group, *table, output.format())
                                                  : AddSorted(*table, options.sorted_by));
    const std::span<Part> parts = std::span(parts_).subspan(first);
    const Destination destination{.directory = group.directory,
                                  .partition = group.kind.bucket.value_or(0),
                                  .bucket = group.kind.bucket,
                                  .named_for_hive = group.kind.named_for_hive,
                                  .size = table->size()};
    const auto sequence = std::make_shared<FileSequence>(output, destination, std::ssize(parts));
    for (size_t turn = 0; turn < parts.size(); ++turn) {
      parts[turn].sequence = sequence;
      parts[turn].turn = turn;
      if (turn > 0) parts[turn].first_row = parts[turn - 1].first_row + parts[turn - 1].rows;
    }
    return Status::OK();
  }

  Status Run(std::vector<WrittenFile>& written) {
    const auto open_sink = [&](TaskContext& task) -> Result<SinkPtr> {
      const Part& part = parts_[task.index];
      if (part.copied != nullptr) return std::make_unique<CopySink>(part, task);
      return MakeSequenceSink(part.sequence, part.turn, part.first_row, task);
    };
    ARROW_RETURN_NOT_OK(RunStage(job_, {"compact", std::make_shared<PartSource>(parts_), open_sink}));
    for (OutputFiles& output : outputs_) std::ranges::move(output.TakeFiles(), std::back_inserter(written));
    return Status::OK();
  }

 private:
  Status AddSorted(const Table& table, std::vector<SortKey> keys) {
    ARROW_ASSIGN_OR_RAISE(const SourcePtr source, table.ScanAll(job_));
    parts_.push_back({.source = source,
                      .num_splits = source->num_splits(),
                      .sort_keys = std::move(keys),
                      .rows = table.size().rows});
    return Status::OK();
  }

  Status AddInOrder(const FileGroup& group, const Table& table, const OutputFormat& format) {
    std::vector<FileEntry> run;  // to be encoded together
    RowsAndBytes stored;
    for (size_t i = 0; i < group.files.size(); ++i) {
      const FileEntry& file = group.files[i];
      // A run that would end as a tiny row group takes the next file in.
      bool copy = run.empty() || IsHealthy(stored.rows, stored.bytes);
      const int64_t rows = table.files()[i].rows;
      if (copy) {
        ARROW_ASSIGN_OR_RAISE(copy, CanCopy(file, rows, format));
      }
      if (copy) {
        ARROW_RETURN_NOT_OK(AddRun(std::exchange(run, {})));
        parts_.push_back({.copied = &file, .rows = rows});
        stored = {};
      } else {
        run.push_back(file);
        stored += {rows, file.size};
      }
    }
    return run.size() == group.files.size() ? AddSplits(table) : AddRun(run);
  }

  Result<bool> CanCopy(const FileEntry& file, int64_t rows, const OutputFormat& format) const {
    const ParquetOutput* parquet = ParquetOutputOf(format);
    if (parquet == nullptr || !IsHealthy(rows, file.size) || job_.settings().max_records_per_file > 0)
      return false;
    ARROW_ASSIGN_OR_RAISE(const auto input, staging_.storage->OpenInput(file));
    ARROW_ASSIGN_OR_RAISE(const auto footer,
                          About(staging_.storage->Display(file.path), ParquetFooter::Read(input)));
    if (UsesOldCalendar(*footer)) return false;
    const int64_t most_bytes =
        std::min<int64_t>(kPieceShare * job_.settings().target_file_size, job_.task_memory() / 2);
    for (int index = 0; index < footer->num_row_groups(); ++index) {
      const auto row_group = footer->metadata()->RowGroup(index);
      int64_t bytes = 0;
      for (int leaf = 0; leaf < row_group->num_columns(); ++leaf)
        bytes += row_group->ColumnChunk(leaf)->total_compressed_size();
      if (!IsHealthy(row_group->num_rows(), bytes) || bytes > most_bytes || !parquet->CanCopy(*footer, index))
        return false;
    }
    return true;
  }

  Status AddRun(const std::vector<FileEntry>& files) {
    if (files.empty()) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(const auto table, Table::OpenFiles(job_, staging_.storage, files));
    return AddSplits(*table);
  }

  Status AddSplits(const Table& table) {
    ARROW_ASSIGN_OR_RAISE(const SourcePtr source, table.ScanAll(job_));
    for (int64_t split = 0; split < source->num_splits(); ++split) {
      parts_.push_back(
          {.source = source, .first_split = split, .num_splits = 1, .rows = source->size(split).rows});
    }
    return Status::OK();
  }

  Job& job_;
  const Format format_;
  const Location& staging_;
  std::deque<OutputFiles> outputs_;
  std::vector<Part> parts_;
};

}  // namespace

Result<std::vector<WrittenFile>> RewriteGroups(Job& job, Format format, std::span<const FileGroup> groups,
                                               const Location& staging) {
  std::vector<WrittenFile> written;
  for (size_t first = 0; first < groups.size(); first += kGroupsPerStage) {
    RewriteStage stage(job, format, staging);
    for (const FileGroup& group : groups.subspan(first, std::min(kGroupsPerStage, groups.size() - first))) {
      ARROW_RETURN_NOT_OK(stage.Add(group));
    }
    ARROW_RETURN_NOT_OK(stage.Run(written));
  }
  return written;
}

}  // namespace croupier
