#include "table/read/parquet_file.h"

#include <arrow/array/util.h>
#include <arrow/io/memory.h>
#include <arrow/scalar.h>
#include <parquet/arrow/reader.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include <cmath>

#include "base/memory_pool.h"
#include "columns/engine_types.h"
#include "parquet/parquet_input.h"
#include "table/read/old_calendar.h"

namespace croupier {
namespace {

using FooterPtr = std::shared_ptr<const ParquetFooter>;

constexpr int64_t kSmallFileBytes = 1 * kMiB;

// A parsed footer is many times its stored size.
int64_t FooterMemory(const parquet::FileMetaData& metadata) {
  return 2 * kKiB + 2 * int64_t{metadata.size()} +
         kKiB * metadata.num_columns() * (1 + metadata.num_row_groups());
}

Result<Column> BoundAsColumn(const std::shared_ptr<arrow::Scalar>& bound, const TypePtr& type) {
  if (bound == nullptr || !bound->is_valid) return Status::Invalid("no bound");
  ARROW_ASSIGN_OR_RAISE(const auto array, arrow::MakeArrayFromScalar(*bound, 1, EnginePool()));
  if (arrow::is_floating(type->id())) {
    ARROW_ASSIGN_OR_RAISE(const Column wide, ConvertColumn(array->data(), arrow::float64()));
    if (std::isnan(wide->GetValues<double>(1)[0])) return Status::Invalid("NaN bounds nothing");
  }
  return ConvertColumn(array->data(), type);
}

class ParquetReader final : public FileReader {
 public:
  ParquetReader(FooterPtr footer, Reservation memory)
      : footer_(std::move(footer)), memory_(std::move(memory)) {}

  bool can_split_segments() const override { return true; }

  Result<StreamPtr> Read(const TableFile& file, std::span<const FileSegment> segments,
                         std::vector<int> columns, TaskContext& task) const override {
    ARROW_ASSIGN_OR_RAISE(auto input, file.storage->OpenInput(file.entry));
    ARROW_ASSIGN_OR_RAISE(input, InMemoryIfSmall(std::move(input), file.entry.size));
    ARROW_ASSIGN_OR_RAISE(const FooterPtr footer, footer_ ? footer_ : ParquetFooter::Read(input));
    if (footer->metadata()->num_row_groups() <= segments.back().index ||
        (!columns.empty() && footer->schema()->num_fields() <= columns.back())) {
      return Status::IOError("the file changed while it was being read");
    }
    StreamPtr rows = ChainStreams(std::ssize(segments), [=, &task](int64_t i) -> Result<StreamPtr> {
      const FileSegment& segment = segments[i];
      return ReadRowGroup(input, footer, {static_cast<int>(segment.index), segment.first_row, segment.rows},
                          columns, task);
    });
    return RebaseOldCalendar(std::move(rows), *footer, columns, task.job.settings().time_zone);
  }

  Result<std::vector<std::vector<ColumnBounds>>> Bounds(const TableFile& file,
                                                        std::span<const int> columns) const override {
    FooterPtr footer = footer_;
    if (footer == nullptr) {
      ARROW_ASSIGN_OR_RAISE(const auto input, file.storage->OpenInput(file.entry));
      ARROW_ASSIGN_OR_RAISE(footer, ParquetFooter::Read(input));
    }
    const bool rebased = UsesOldCalendar(*footer);
    std::vector<std::vector<ColumnBounds>> bounds(footer->num_row_groups());
    ARROW_RETURN_NOT_OK(CatchExceptions([&] {
      for (int index = 0; index < footer->num_row_groups(); ++index) {
        const auto row_group = footer->metadata()->RowGroup(index);
        for (const int column : columns) {
          const TypePtr& type = footer->schema()->field(column)->type();
          const bool usable = !arrow::is_nested(type->id()) && !(rebased && arrow::is_temporal(type->id()));
          bounds[index].push_back(
              usable ? BoundsOfChunk(*row_group->ColumnChunk(footer->leaves(column)[0]), type)
                     : ColumnBounds());
        }
      }
      return Status::OK();
    }));
    return bounds;
  }

 private:
  const FooterPtr footer_;  // null if memory was short
  const Reservation memory_;
};

void MeasureRowGroups(const ParquetFooter& footer, int64_t file_size, FileSurvey& survey) {
  survey.column_bytes.resize(footer.schema()->num_fields());
  int64_t total_bytes = 0;
  std::vector<int> one_column(1);
  for (int index = 0; index < footer.num_row_groups(); ++index) {
    FileSegment segment{.index = index, .rows = footer.RowGroupSize(index, {}).rows};
    for (int column = 0; column < footer.schema()->num_fields(); ++column) {
      one_column[0] = column;
      const int64_t bytes = footer.RowGroupSize(index, one_column).bytes;
      survey.column_bytes[column] += bytes;
      segment.decoded_bytes += bytes;
    }
    total_bytes += segment.decoded_bytes;
    if (segment.rows > 0) survey.segments.push_back(segment);
  }
  // Writers need not record a row group's stored size, so the file's is shared out.
  for (FileSegment& segment : survey.segments) {
    const double share = static_cast<double>(segment.decoded_bytes) / std::max<double>(total_bytes, 1);
    segment.stored_bytes = std::llround(share * static_cast<double>(file_size));
  }
}

}  // namespace

// libparquet withholds the statistics of writers that are known to have got them wrong.
ColumnBounds BoundsOfChunk(const parquet::ColumnChunkMetaData& chunk, const TypePtr& type) {
  ColumnBounds bounds;
  const std::shared_ptr<parquet::Statistics> statistics = chunk.is_stats_set() ? chunk.statistics() : nullptr;
  if (statistics == nullptr) return bounds;
  if (statistics->HasNullCount()) bounds.nulls = statistics->null_count();
  std::shared_ptr<arrow::Scalar> min;
  std::shared_ptr<arrow::Scalar> max;
  if (!statistics->HasMinMax() || type->id() == arrow::Type::HALF_FLOAT ||
      !parquet::arrow::StatisticsAsScalars(*statistics, &min, &max).ok()) {
    return bounds;
  }
  const Result<Column> low = BoundAsColumn(min, type);
  const Result<Column> high = BoundAsColumn(max, type);
  if (low.ok() && high.ok()) bounds = {bounds.nulls, *low, *high};
  return bounds;
}

Result<std::shared_ptr<arrow::io::RandomAccessFile>> InMemoryIfSmall(
    std::shared_ptr<arrow::io::RandomAccessFile> input, int64_t size) {
  if (size > kSmallFileBytes) return input;
  ARROW_ASSIGN_OR_RAISE(BufferPtr bytes, input->ReadAt(0, size));
  return std::make_shared<arrow::io::BufferReader>(std::move(bytes));
}

Result<FileSurvey> ParquetSurveyor::Survey(const TableFile& file) {
  ARROW_ASSIGN_OR_RAISE(const auto input, file.storage->OpenInput(file.entry));
  FooterPtr like;
  {
    const std::scoped_lock lock(mutex_);
    like = latest_;
  }
  ARROW_ASSIGN_OR_RAISE(const FooterPtr footer, ParquetFooter::Read(input, like.get()));
  if (like == nullptr || like->schema() != footer->schema()) {
    const std::scoped_lock lock(mutex_);
    latest_ = footer;
  }
  FileSurvey survey{.schema = WithoutCalendarMarks(footer->schema())};
  MeasureRowGroups(*footer, file.entry.size, survey);
  MemoryBudget& budget = job_.shared_memory();
  std::optional<Reservation> memory =
      budget.TryReserve(FooterMemory(*footer->metadata()), budget.limit() * 3 / 4);
  survey.reader = memory ? std::make_shared<ParquetReader>(footer, std::move(*memory))
                         : std::make_shared<ParquetReader>(nullptr, Reservation());
  return survey;
}

}  // namespace croupier
