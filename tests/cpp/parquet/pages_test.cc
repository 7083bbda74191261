// Our page coders against libparquet's, in both directions.
#include <arrow/array.h>
#include <arrow/io/memory.h>
#include <gtest/gtest.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include <numeric>

#include "parquet/parquet_output.h"
#include "support/check.h"
#include "support/random_table.h"

namespace croupier::testing {
namespace {

using FilePtr = std::shared_ptr<arrow::io::BufferReader>;

FilePtr Write(const TestTable& table, const ParquetOutputOptions& options) {
  const auto output = Must(ParquetOutput::Make(table.schema, options));
  const auto encoder = Must(output->NewEncoder());
  for (const Batch& batch : table.batches) Must(encoder->Add(batch));
  const auto stream = Must(arrow::io::BufferOutputStream::Create());
  const auto writer = Must(output->OpenFile(stream));
  Must(writer->Append(Must(encoder->Finish())));
  Must(writer->Finish());
  return std::make_shared<arrow::io::BufferReader>(Must(stream->Finish()));
}

Batch Read(const FilePtr& file, bool native, int64_t memory, int64_t first_row, int64_t rows) {
  Job job({.parquet_native_pages = native}, memory);
  TaskContext task{job};
  const auto footer = Must(ParquetFooter::Read(file));
  std::vector<int> columns(footer->schema()->num_fields());
  std::iota(columns.begin(), columns.end(), 0);
  return Flatten(*footer->schema(),
                 Collect(*ReadRowGroup(file, footer, {0, first_row, rows}, columns, task)));
}

TEST(ParquetPages, EitherWriterAndEitherReaderGiveTheSameRows) {
  constexpr std::array kCodecs = {arrow::Compression::SNAPPY, arrow::Compression::UNCOMPRESSED,
                                  arrow::Compression::ZSTD, arrow::Compression::LZ4};
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const int64_t rows = seed % 20 == 0 ? 150'000 : 1 + static_cast<int64_t>(random() % 5000);
    const TestTable table = RandomTable(random, rows);
    const Batch expected = Flatten(*table.schema, table.batches);
    const auto first = static_cast<int64_t>(random() % rows);
    for (const bool native_writer : {true, false}) {
      const FilePtr file = Write(
          table,
          {.codec = kCodecs[seed % 4], .native_pages = native_writer, .delta_encodings = seed % 3 != 0});
      for (const bool native_reader : {true, false}) {
        SCOPED_TRACE(::testing::Message() << "seed " << seed << ", native writer " << native_writer
                                          << ", reader " << native_reader);
        ASSERT_TRUE(SameRows(Read(file, native_reader, 256 * kMiB, 0, rows), expected));
        ASSERT_TRUE(SameRows(Read(file, native_reader, 256 * kKiB, first, rows - first),
                             expected.Slice(first, rows - first)));
      }
    }
  }
}

TEST(ParquetPages, StatisticsAreLibparquetsExceptThatNaNLeavesNoBounds) {
  for (int seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const TestTable table = RandomTable(random, {RandomType(random, false, 0)}, 300);
    const auto statistics = [&](bool native) {
      return Must(ParquetFooter::Read(Write(table, {.native_pages = native})))
          ->metadata()
          ->RowGroup(0)
          ->ColumnChunk(1)
          ->statistics()
          ->Encode();
    };
    const parquet::EncodedStatistics ours = statistics(true);
    const parquet::EncodedStatistics theirs = statistics(false);
    const Column values = Flatten(*table.schema, table.batches).columns[1];
    const bool has_nan = !arrow::MakeArray(values)->Equals(arrow::MakeArray(TakeRows(values, [] {
      std::vector<uint32_t> all(300);
      std::iota(all.begin(), all.end(), 0U);
      return all;
    }())));
    SCOPED_TRACE(::testing::Message() << "seed " << seed << ", " << values->type->ToString());
    ASSERT_EQ(ours.null_count, theirs.null_count);
    ASSERT_EQ(ours.has_min, theirs.has_min && !has_nan);
    if (has_nan) continue;
    ASSERT_EQ(ours.min(), theirs.min());
    ASSERT_EQ(ours.max(), theirs.max());
  }
}

}  // namespace
}  // namespace croupier::testing
