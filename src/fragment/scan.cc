// The "scan" step: reads the Parquet files that the scheduler names, one after another.
//
// A file that we might read differently from Spark, or cannot read at all, is left to the scheduler before
// any of its rows is passed on. The step's input then has the rows of that file and of all later ones.
#include "table/read/scan.h"

#include <parquet/metadata.h>

#include <deque>
#include <nlohmann/json.hpp>

#include "base/storage_local.h"
#include "columns/positions.h"
#include "columns/spark_types.h"
#include "fragment/scan_columns.h"
#include "fragment/scan_remote_file.h"
#include "parquet/encoded_chunk.h"
#include "parquet/library_errors.h"
#include "runtime/query/column_predicate.h"
#include "table/read/parquet_file.h"

namespace croupier {
namespace {

// What the files of one scan share.
struct Scan {
  TaskContext& task;
  Service& service;
  WantedColumns wanted;
  SchemaPtr schema;  // the wanted columns, then those that are constant in a file
  std::deque<ColumnPredicate> predicates;
  std::deque<BoundsTest> tests;  // of each predicate

  std::shared_ptr<const ParquetFooter> latest;  // whose schema the next file probably shares
  FoundColumns columns;                         // of that one
  int64_t unreported_bytes = 0;
  int64_t unreported_skips = 0;
};

// A row group belongs to the split that holds its middle. Another split of the file may be read by Spark, so
// this has to agree with parquet-java to the byte.
Result<bool> IsInSplit(const parquet::FileMetaData& file, const parquet::RowGroupMetaData& chunks,
                       const arrow::io::ReadRange& split) {
  const int64_t start = ChunkStart(*chunks.ColumnChunk(0));
  const auto holds_middle = [&](int64_t bytes) {
    const __int128_t middle = __int128_t{start} + bytes / 2;
    return middle >= split.offset && middle < split.offset + split.length;
  };
  if (chunks.total_compressed_size() != 0) return holds_middle(chunks.total_compressed_size());
  uint64_t sum = 0;
  for (int leaf = 0; leaf < chunks.num_columns(); ++leaf) {
    sum += chunks.ColumnChunk(leaf)->total_compressed_size();
  }
  // libparquet gives 0 both for a size that was left out and for one that was written so.
  const std::string& writer = file.writer_version().application_;
  const bool holds = holds_middle(static_cast<int64_t>(sum));
  if (writer == "parquet-mr" || writer == "impala" || holds == holds_middle(0)) return holds;
  return Status::Invalid("its row groups do not record their sizes");
}

class FileRows final : public BatchStream {
 public:
  FileRows(Scan& scan, Json file) : scan_(scan), file_(std::move(file)) {}

  Result<std::optional<Batch>> Next() override {
    Result<std::optional<Batch>> batch = Guarded([&] { return Read(); });
    if (batch.ok()) {
      has_given_rows_ = true;
      return batch;
    }
    ARROW_RETURN_NOT_OK(scan_.task.job.CheckCancelled());
    const Json request = {{"do", has_given_rows_ ? "fail" : "leave"}, {"why", batch.status().message()}};
    ARROW_RETURN_NOT_OK(scan_.service.Call(request, {}));
    if (has_given_rows_) return batch;
    return std::nullopt;
  }

 private:
  Result<std::optional<Batch>> Read() {
    if (rows_ == nullptr) ARROW_RETURN_NOT_OK(Open());
    ARROW_RETURN_NOT_OK(scan_.task.job.CheckCancelled());
    if (taken_ == stored_.num_rows) {
      ARROW_ASSIGN_OR_RAISE(std::optional<Batch> next, rows_->Next());
      if (!next) return std::nullopt;
      stored_ = std::move(*next);
      taken_ = 0;
    }
    const int64_t length = std::min(stored_.num_rows - taken_, most_rows_);
    const Batch stored = length == stored_.num_rows ? stored_ : stored_.Slice(taken_, length);
    taken_ += length;
    Batch batch{length};
    for (const ChildMap& column : scan_.columns.wanted) {
      const TypePtr& type = scan_.schema->field(static_cast<int>(batch.columns.size()))->type();
      ARROW_ASSIGN_OR_RAISE(batch.columns.emplace_back(), column.source < 0
                                                              ? MakeNullColumn(type, length)
                                                              : column.map(stored.columns[column.source]));
    }
    for (const Column& value : constants_) batch.columns.push_back(RepeatValue(value, 0, length));
    return batch;
  }

  Status Open() {
    ARROW_RETURN_NOT_OK(OpenInput());
    ARROW_ASSIGN_OR_RAISE(const auto footer,
                          ParquetFooter::Read(input_, scan_.latest.get(), ParquetFooter::Types::kStored));
    const parquet::FileMetaData& metadata = *footer->metadata();
    if (metadata.is_encryption_algorithm_set()) return Status::NotImplemented("it is encrypted");
    if (metadata.num_columns() == 0) return Status::NotImplemented("it has no columns");
    if (scan_.latest == nullptr || scan_.latest->schema() != footer->schema()) {
      ARROW_ASSIGN_OR_RAISE(scan_.columns, FindColumns(*footer, scan_.wanted, scan_.service));
      scan_.latest = footer;
    }
    footer_ = footer->Narrowed(scan_.columns.stored, scan_.columns.leaves);
    scan_.unreported_bytes += metadata.size();
    DescribeMadeUpColumns();

    std::vector<RowGroupRange> row_groups;
    for (int index = 0; index < metadata.num_row_groups(); ++index) {
      const auto chunks = metadata.RowGroup(index);
      if (chunks->num_rows() == 0) continue;
      ARROW_ASSIGN_OR_RAISE(const bool ours,
                            IsInSplit(metadata, *chunks, {file_.at("start"), file_.at("length")}));
      if (ours && MayPass(*chunks)) {
        row_groups.push_back({index, 0, chunks->num_rows()});
      } else if (ours) {
        ++scan_.unreported_skips;
      }
    }
    rows_ = ChainStreams(std::ssize(row_groups),
                         [this, row_groups](int64_t index) { return OpenRowGroup(row_groups[index]); });
    return Status::OK();
  }

  Status OpenInput() {
    if (file_.contains("path")) {
      ARROW_ASSIGN_OR_RAISE(
          input_, LocalStorage(scan_.task.job).OpenInput({.path = file_.at("path").get<std::string>()}));
    } else {
      input_ = remote_ = std::make_shared<RemoteFile>(scan_.service, file_.at("size"));
    }
    ARROW_ASSIGN_OR_RAISE(const int64_t size, input_->GetSize());
    return InMemoryIfSmall(input_, size).Value(&input_);
  }

  void DescribeMadeUpColumns() {
    int64_t row_bytes = 1;
    for (int column = 0; column < scan_.schema->num_fields(); ++column) {
      const TypePtr& type = scan_.schema->field(column)->type();
      if (column >= std::ssize(scan_.wanted.fields)) {
        constants_.push_back(DecodeValue(file_.at("constants").at(constants_.size()), type));
        row_bytes += DecodedBytes(*constants_.back(), 0, 1);
      } else if (scan_.columns.wanted[column].source < 0) {
        row_bytes += std::max(type->byte_width(), 4);
      }
    }
    most_rows_ = std::max<int64_t>(scan_.task.batch_bytes() / row_bytes, 1);
  }

  bool MayPass(const parquet::RowGroupMetaData& chunks) const {
    for (size_t index = 0; index < scan_.tests.size(); ++index) {
      if (!scan_.tests[index].MayPass(BoundsOf(chunks, scan_.predicates[index].column), chunks.num_rows())) {
        return false;
      }
    }
    return true;
  }

  ColumnBounds BoundsOf(const parquet::RowGroupMetaData& chunks, int wanted) const {
    const ChildMap& column = scan_.columns.wanted[wanted];
    if (column.source < 0) return {chunks.num_rows()};
    const arrow::Field& field = *footer_->schema()->field(column.source);
    const ColumnBounds stored =
        BoundsOfChunk(*chunks.ColumnChunk(footer_->leaves(column.source)[0]), field.type());
    if (stored.min == nullptr || (scan_.columns.rebased && IsDateOrTimestamp(*field.type()))) {
      return {stored.nulls};
    }
    // Every conversion that a scan makes keeps the order.
    const Result<Column> min = column.map(stored.min);
    const Result<Column> max = column.map(stored.max);
    return min.ok() && max.ok() ? ColumnBounds{stored.nulls, *min, *max} : ColumnBounds{stored.nulls};
  }

  StreamPtr OpenRowGroup(const RowGroupRange& rows) {
    const auto chunks = footer_->metadata()->RowGroup(rows.row_group);
    std::vector<arrow::io::ReadRange> ranges;
    for (const std::vector<int>& leaves : scan_.columns.leaves) {
      for (const int leaf : leaves) {
        const auto chunk = chunks->ColumnChunk(leaf);
        ranges.push_back({ChunkStart(*chunk), chunk->total_compressed_size()});
        scan_.unreported_bytes += ranges.back().length;
      }
    }
    if (remote_ != nullptr) remote_->Expect(std::move(ranges), scan_.task.source_memory() / 2);
    return ReadRowGroup(input_, footer_, rows, FirstColumns(scan_.columns.leaves.size()), scan_.task);
  }

  Scan& scan_;
  const Json file_;
  std::shared_ptr<RemoteFile> remote_;
  std::shared_ptr<arrow::io::RandomAccessFile> input_;
  std::shared_ptr<const ParquetFooter> footer_;
  std::vector<Column> constants_;
  int64_t most_rows_ = 0;
  StreamPtr rows_;
  Batch stored_;
  int64_t taken_ = 0;
  bool has_given_rows_ = false;
};

class ScanStream final : public BatchStream {
 public:
  ScanStream(std::unique_ptr<Scan> scan, StreamPtr left) : scan_(std::move(scan)), left_(std::move(left)) {
    StreamPtr rows = ChainStreams(1, [this](int64_t) -> Result<StreamPtr> {
      ARROW_ASSIGN_OR_RAISE(const Json files, scan_->service.Call({{"do", "start"}}, {}));
      return ChainStreams(files, [this](int64_t) { return OpenNextFile(); });
    });
    ours_ = JoinSmallBatches(std::move(rows), scan_->task.batch_bytes());
  }

  Result<std::optional<Batch>> Next() override {
    if (ours_ != nullptr) {
      ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, ours_->Next());
      const Json counts = {{"do", "count"},
                           {"rows", batch ? batch->num_rows : 0},
                           {"bytes", std::exchange(scan_->unreported_bytes, 0)},
                           {"skipped", std::exchange(scan_->unreported_skips, 0)}};
      ARROW_RETURN_NOT_OK(scan_->service.Call(counts, {}));
      if (batch) return batch;
      ours_ = nullptr;
    }
    return left_->Next();
  }

 private:
  Result<StreamPtr> OpenNextFile() {
    ARROW_ASSIGN_OR_RAISE(Json file, scan_->service.Call({{"do", "open"}}, {}));
    if (file.is_null()) return StreamOf({});  // it was left to the scheduler
    return std::make_unique<FileRows>(*scan_, std::move(file));
  }

  const std::unique_ptr<Scan> scan_;
  const StreamPtr left_;
  StreamPtr ours_;
};

Result<Rows> OpenScan(const Json& step, std::vector<Rows> inputs, const StepContext& context) {
  auto scan = std::make_unique<Scan>(Scan{context.task, context.service});
  const SchemaPtr schema = scan->schema = inputs[0].schema;
  scan->wanted = {{}, step.at("caseSensitive"), step.at("assumeNewCalendar")};
  for (const Json& column : step.at("columns")) {
    const TypePtr& type = schema->fields().at(scan->wanted.fields.size())->type();
    scan->wanted.fields.push_back(arrow::field(column.at("name"), type, !column.at("required").get<bool>()));
  }
  for (const Json& filter : step.at("filters")) {
    // These only skip row groups, so one that is not understood does no harm.
    const Result<ExprPtr> decoded = DecodeExpression(filter, *schema);
    std::optional<ColumnPredicate> predicate = decoded.ok() ? ToPredicate(**decoded) : std::nullopt;
    if (!predicate || predicate->column >= std::ssize(scan->wanted.fields)) continue;
    const TypePtr& type = schema->field(predicate->column)->type();
    if (type->num_fields() == 0) {
      scan->tests.emplace_back(scan->predicates.emplace_back(std::move(*predicate)), type);
    }
  }
  return Rows{schema, std::make_unique<ScanStream>(std::move(scan), std::move(inputs[0].stream))};
}

constexpr StepKind kSteps[] = {{"scan", 1, false, OpenScan}};

}  // namespace

std::span<const StepKind> ScanSteps() { return kSteps; }

}  // namespace croupier
