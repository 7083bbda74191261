// Splits, pruning, statistics and buckets, over files that libparquet wrote.
#include <arrow/array/array_base.h>
#include <arrow/io/file.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <gmock/gmock.h>
#include <parquet/arrow/writer.h>

#include "columns/engine_types.h"
#include "columns/spark_text.h"
#include "support/file_tree.h"
#include "table/read/listing.h"
#include "table/read/splits.h"
#include "table/read/table.h"

namespace croupier {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Texts = std::vector<std::string>;

class ScanTest : public ::testing::Test {
 protected:
  // One column, v, in row groups of two rows.
  void Save(const std::string& name, const TypePtr& type, const std::string& json, bool statistics = true) {
    root_.Write({{name, ""}});
    const auto table =
        arrow::Table::Make(arrow::schema({{"v", type}}), {*arrow::json::ArrayFromJSONString(type, json)});
    parquet::WriterProperties::Builder properties;
    if (!statistics) properties.disable_statistics();
    const auto out = *arrow::io::FileOutputStream::Open(root_ / name);
    ASSERT_TRUE(
        parquet::arrow::WriteTable(*table, arrow::default_memory_pool(), out, 2, properties.build()).ok());
    ASSERT_TRUE(out->Close().ok());
  }

  std::shared_ptr<const Table> Open() { return *Table::Open(job_, {root_ / "."}, {}); }

  static Column Values(const TypePtr& type, const std::string& json) {
    const TypePtr engine_type = (*EngineSchema(arrow::Schema({arrow::field("", type)})))->field(0)->type();
    return *ConvertColumn((*arrow::json::ArrayFromJSONString(type, json))->data(), engine_type);
  }

  static void AppendTexts(const Column& column, Texts& texts) {
    const Column text = *ToSparkText(column, "UTC");
    for (int64_t i = 0; i < text->length; ++i)
      texts.emplace_back(Validity(*text)[i] ? ByteValues(*text)[i] : "null");
  }

  // The first column of some splits.
  Texts Read(const SplitSource& source, int64_t first = 0, int64_t count = INT64_MAX) {
    Texts texts;
    for (int64_t split = first; split < source.num_splits() && split - first < count; ++split) {
      TaskContext task{job_};
      const size_t before = texts.size();
      const Status status = ForEachBatch(**source.Open(split, task), [&](const Batch& batch) {
        AppendTexts(batch.columns[0], texts);
        return Status::OK();
      });
      EXPECT_TRUE(status.ok()) << status;
      EXPECT_EQ(texts.size() - before, source.size(split).rows);
    }
    return texts;
  }

  Texts Passing(const ColumnPredicate& predicate) {
    return Read(*Open()->Scan(job_, {.columns = {0}, .predicates = {predicate}})->source);
  }

  testing::TreeRoot root_;
  Job job_{Settings{.threads = 2}, kGiB};
};

TEST_F(ScanTest, RangesSetsAndNullTestsSkipRowGroups) {
  const TypePtr& type = arrow::int64();
  Save("a.parquet", type, "[1, 2, 3, null, 5, 9, null, null]");
  EXPECT_THAT(Passing({.min = Values(type, "[3]")}), ElementsAre("3", "null", "5", "9"));
  EXPECT_THAT(Passing({.min = Values(type, "[3]"), .min_inclusive = false}), ElementsAre("5", "9"));
  EXPECT_THAT(Passing({.max = Values(type, "[3]"), .max_inclusive = false}), ElementsAre("1", "2"));
  EXPECT_THAT(Passing({.one_of = Values(type, "[7, 4, null, 0]")}), ElementsAre("5", "9"));
  EXPECT_THAT(Passing({.null_passes = true, .values_pass = false}), ElementsAre("3", "null", "null", "null"));
  EXPECT_THAT(Passing({.min = Values(type, "[10]")}), ElementsAre());
  EXPECT_THAT(Open()->Scan(job_, {.predicates = {{}}})->pruned, HasSubstr("1 of 4 row groups"));
}

TEST_F(ScanTest, NaNIsGreatestThoughStatisticsLeaveItOut) {
  const TypePtr& type = arrow::float64();
  Save("a.parquet", type, "[1, NaN, -0.0, -0.0, 5, 6]");
  EXPECT_THAT(Passing({.min = Values(type, "[100]")}), ::testing::Contains("NaN"));
  EXPECT_THAT(Passing({.one_of = Values(type, "[NaN]")}), ::testing::Contains("NaN"));
  EXPECT_THAT(Passing({.one_of = Values(type, "[0.0]")}), ElementsAre("-0.0", "-0.0"));
}

TEST_F(ScanTest, BoundsFollowEachTypesOwnOrder) {
  const auto expect_last_two = [&](const TypePtr& type, const std::string& values, const std::string& least) {
    Save("a.parquet", type, values);
    const Texts all = Passing({});
    EXPECT_THAT(Passing({.min = Values(type, least)}), ElementsAre(all[2], all[3])) << type->ToString();
  };
  expect_last_two(arrow::uint32(), "[1, 2, 3, 4000000000]", "[3000000000]");
  expect_last_two(arrow::uint64(), "[1, 2, 3, 18446744073709551615]", "[9223372036854775808]");
  expect_last_two(arrow::decimal128(5, 2), R"(["-9.00", "-1.00", "-0.50", "2.00"])", R"(["0.00"])");
  expect_last_two(arrow::decimal128(30, 2), R"(["-9.00", "-1.00", "-0.50", "2.00"])", R"(["0.00"])");
  expect_last_two(arrow::utf8(), R"(["a", "z", "b", "é"])", R"(["zz"])");
  expect_last_two(arrow::timestamp(arrow::TimeUnit::MILLI, "UTC"), "[-5, 1, 2, 3000]", "[2000]");
  expect_last_two(arrow::date32(), "[-5, 1, 2, 3000]", "[2000]");
}

TEST_F(ScanTest, FilesWithoutStatisticsAreReadAndNarrowerOnesSkipped) {
  Save("a.parquet", arrow::int32(), "[1, 2]");
  Save("b.parquet", arrow::int64(), "[3, 4]", false);
  EXPECT_THAT(Passing({.min = Values(arrow::int64(), "[5000000000]")}), ElementsAre("3", "4"));
  const ColumnStatistics statistics = (*Open()->Statistics(job_, std::vector{0}))[0];
  EXPECT_EQ(statistics.min, nullptr);
  EXPECT_EQ(statistics.nulls, std::nullopt);
}

TEST_F(ScanTest, PartitionsAreSkippedAndCounted) {
  Save("p=1/a.parquet", arrow::int32(), "[7, null]");
  Save("p=2/a.parquet", arrow::int64(), "[-3]");
  Save("p=__HIVE_DEFAULT_PARTITION__/a.parquet", arrow::int64(), "[9]");
  const auto table = Open();
  EXPECT_THAT(Read(*table->Scan(job_, {.columns = {0}, .partitions = {false, true, true}})->source),
              ElementsAre("-3", "9"));
  EXPECT_THAT(Passing({.column = 1, .max = Values(arrow::int32(), "[1]")}), ElementsAre("7", "null"));
  EXPECT_THAT(Read(*(*table->ScanAll(job_))->Reread(std::vector{1})), ElementsAre("1", "1", "2", "null"));

  const std::vector<ColumnStatistics> statistics = *table->Statistics(job_, std::vector{0, 1});
  Texts bounds;
  for (const Column& bound : {statistics[0].min, statistics[0].max, statistics[1].max})
    AppendTexts(bound, bounds);
  EXPECT_THAT(bounds, ElementsAre("-3", "9", "2"));
  EXPECT_EQ(statistics[0].nulls, 1);
  EXPECT_EQ(statistics[1].distinct, 2);
}

TEST_F(ScanTest, EachBucketIsOneSplit) {
  Save("part-0-x_00002.c000.snappy.parquet", arrow::int64(), "[1]");
  Save("part-1-x_00000.c000.snappy.parquet", arrow::int64(), "[2]");
  Save("part-2-x_00002.c000.snappy.parquet", arrow::int64(), "[3]");
  const SourcePtr source = Open()->Scan(job_, {.columns = {0}, .buckets = 3})->source;
  EXPECT_THAT(Read(*source, 0, 1), ElementsAre("2"));
  EXPECT_THAT(Read(*source, 1, 1), ElementsAre());
  EXPECT_THAT(Read(*source, 2, 1), ElementsAre("1", "3"));
  EXPECT_TRUE(Open()->CheckBuckets(std::vector{0}, 3).ok());
  EXPECT_THAT(Open()->CheckBuckets(std::vector{0}, 2).message(), HasSubstr("no bucket id"));
  Save("part-3-x_00001.c000.snappy.parquet", arrow::int32(), "[4]");
  EXPECT_THAT(Open()->CheckBuckets(std::vector{0}, 3).message(), HasSubstr("hashes differently"));
}

TEST_F(ScanTest, FootersThatDoNotFitAreReadAgain) {
  const auto hog = job_.shared_memory().TryReserve(job_.shared_memory().limit());
  Save("a.parquet", arrow::int64(), "[1, 2, 3, 4]");
  job_.mutable_settings().max_partition_bytes = 1;
  EXPECT_THAT(Passing({.min = Values(arrow::int64(), "[3]")}), ElementsAre("3", "4"));
  EXPECT_EQ((*Open()->ScanAll(job_))->num_splits(), 4);
}

TEST(BucketIdOf, TakesTheLastNumberBetweenAnUnderscoreAndADot) {
  EXPECT_EQ(BucketIdOf("t_7/part-00001-a_1_00012.c000.parquet"), 12);
  EXPECT_EQ(BucketIdOf("000003_0"), 0);
  EXPECT_EQ(BucketIdOf("t_7/part-00001-a_3x-c000.parquet"), std::nullopt);
}

std::vector<int64_t> SplitRows(int64_t files, const FileSegment& segment, int threads, int64_t max_bytes) {
  std::vector<FileShare> shares;
  shares.reserve(files);
  for (int64_t file = 0; file < files; ++file) shares.push_back({file, {segment}, true});
  std::vector<int64_t> rows;
  int64_t position = 0;
  for (const Split& split : PlanSplits(shares, threads, max_bytes)) {
    const int64_t begin = position;
    for (const FileShare& share : split) {
      for (const FileSegment& part : share.segments) {
        EXPECT_EQ(share.file * segment.rows + part.first_row, position);
        position += part.rows;
      }
    }
    rows.push_back(position - begin);
  }
  EXPECT_EQ(position, files * segment.rows);
  return rows;
}

TEST(PlanSplits, PacksSmallFilesAndCutsLargeRowGroupsInOrder) {
  using ::testing::Each;
  EXPECT_THAT(SplitRows(2000, {.rows = 2500, .stored_bytes = 100'000}, 2, 128 * kMiB), Each(625'000));
  EXPECT_THAT(SplitRows(100, {.rows = 1500, .stored_bytes = 10'000}, 64, 128 * kMiB), ElementsAre(150'000));
  EXPECT_THAT(SplitRows(10, {.rows = 10, .stored_bytes = 400}, 2, 1000), Each(20));
  EXPECT_THAT(SplitRows(1, {.rows = 50'000'000, .stored_bytes = kGiB}, 2, 128 * kMiB),
              Each(::testing::Lt(1'100'000)));
  EXPECT_THAT(SplitRows(1, {.rows = 16'000, .stored_bytes = kGiB}, 2, 128 * kMiB), Each(1000));
  EXPECT_THAT(SplitRows(0, {}, 2, kMiB), ElementsAre(0));
}

}  // namespace
}  // namespace croupier
