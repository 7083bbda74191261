// The public C++ API, with Arrow's own library on the other side of the C interfaces.
#include <arrow/array/array_primitive.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "croupier/croupier.h"

namespace croupier {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::vector<int64_t> FirstColumn(ArrowArrayStream& stream) {
  std::vector<int64_t> values;
  for (const auto& batch :
       arrow::ImportRecordBatchReader(&stream).ValueOrDie()->ToRecordBatches().ValueOrDie()) {
    const arrow::Int64Array column(batch->column_data(0));
    values.insert(values.end(), column.raw_values(), column.raw_values() + column.length());
  }
  return values;
}

std::vector<int64_t> FirstColumn(const DataFrame& frame) {
  ArrowArrayStream stream{};
  frame.Export(&stream);
  return FirstColumn(stream);
}

std::vector<int64_t> FirstColumn(const Partitions& partitions, int64_t partition) {
  ArrowArrayStream stream{};
  partitions.Export(partition, &stream);
  return FirstColumn(stream);
}

// Sends each row to the partition that its column `to` names.
CustomPartitioner AsTold(uint32_t partitions) {
  return {partitions, {"TO"}, [](const ArrowSchema& schema, const ArrowArray& rows, std::span<uint32_t> ids) {
            ASSERT_EQ(schema.n_children, 1);
            ASSERT_STREQ(schema.children[0]->format, "l");
            const ArrowArray& column = *rows.children[0];
            std::copy_n(static_cast<const int64_t*>(column.buffers[1]) + column.offset, ids.size(),
                        ids.begin());
          }};
}

class Library : public ::testing::Test {
 protected:
  ~Library() override { std::filesystem::remove_all(output_); }

  const Context context_{{.memory = "256m", .threads = 2}};
  const DataFrame rows_ = context_.Sql("SELECT id, id % 3 AS `to` FROM range(8)");
  const std::string output_ = ::testing::TempDir() + "library-" + std::to_string(getpid());
};

TEST_F(Library, StepsBuildAQuery) {
  const DataFrame totals = rows_.Union(rows_).DropDuplicates().Aggregate({"`to`"}, {"sum(id) AS total"});
  const DataFrame joined = rows_.Filter("id > 2").Join(totals, {"to"}).Select({"total * 10 + id AS n"});
  EXPECT_THAT(FirstColumn(joined.OrderBy({"n DESC"}).Limit(3)), ElementsAre(127, 124, 96));
  joined.CreateView("joined");
  EXPECT_THAT(FirstColumn(context_.Sql("SELECT count(*) FROM joined")), ElementsAre(5));
}

TEST_F(Library, HashPartitionsAreThoseOfSql) {
  const Partitions partitions = rows_.Repartition(5, {"id"}).SortWithinPartitions({"id"}).Run();
  ASSERT_EQ(partitions.size(), 5);
  for (int64_t partition = 0; partition < 5; ++partition) {
    EXPECT_EQ(FirstColumn(partitions, partition),
              FirstColumn(rows_.Filter("pmod(hash(id), 5) = " + std::to_string(partition))));
  }
  EXPECT_THROW(partitions.num_rows(5), Error);
}

TEST_F(Library, ACustomPartitionerPlacesRowsInMemoryAndInFiles) {
  const Partitions partitions = rows_.PartitionBy(AsTold(4));
  EXPECT_THAT(FirstColumn(partitions, 1), ElementsAre(1, 4, 7));
  EXPECT_EQ(partitions.num_rows(3), 0);

  EXPECT_EQ(rows_.Write(output_, {.partitioner = AsTold(4), .sort_by = "id DESC"}).size(), 3);
  EXPECT_THAT(FirstColumn(context_.Read({output_ + "/part-00001*"})), ElementsAre(7, 4, 1));
}

TEST_F(Library, AFaultyPartitionerFailsTheCallAndWritesNothing) {
  struct Mine {};
  const CustomPartitioner throws{2, {}, [](auto&&...) { throw Mine(); }};  // NOLINT(*-exception-baseclass)
  EXPECT_THROW(rows_.PartitionBy(throws), Mine);
  EXPECT_THROW(rows_.Write(output_, {.partitioner = throws}), Mine);
  EXPECT_THAT([&] { rows_.Write(output_, {.partitioner = AsTold(2)}); },
              ThrowsMessage<Error>(HasSubstr("chose partition 2")));
  EXPECT_THROW(rows_.PartitionBy({2, {}, [](auto&&...) {}}), Error);
  EXPECT_THROW(rows_.PartitionBy({2}), Error);
  EXPECT_THROW(rows_.PartitionBy(AsTold(0)), Error);
  EXPECT_FALSE(std::filesystem::exists(output_));
}

TEST_F(Library, AStreamOutlivesItsContextAndFeedsAnother) {
  ArrowArrayStream stream{};
  Context().Sql("SELECT id FROM range(200000)").Export(&stream);
  const DataFrame imported = context_.Import(&stream);
  EXPECT_EQ(stream.release, nullptr);
  EXPECT_THAT(FirstColumn(imported.Aggregate({}, {"sum(id)"})), ElementsAre(19'999'900'000));
  EXPECT_THROW(context_.Import(&stream), Error);
}

TEST_F(Library, CancellingEndsOnlyTheRunningCall) {
  CustomPartitioner cancels = AsTold(3);
  cancels.assign = [&](const ArrowSchema&, const ArrowArray&, std::span<uint32_t> ids) {
    std::ranges::fill(ids, 0);
    context_.Cancel();
  };
  EXPECT_THAT([&] { rows_.Write(output_, {.partitioner = cancels}); },
              ThrowsMessage<Error>(HasSubstr("cancelled")));
  EXPECT_EQ(FirstColumn(rows_).size(), 8);
}

TEST_F(Library, AnOptionLastsForOneCall) {
  EXPECT_EQ(rows_.Write(output_, {.partitions = 1, .max_records_per_file = 2}).size(), 4);
  EXPECT_EQ(context_.Compact(output_).size(), 1);
  EXPECT_EQ(rows_.Write(output_, {.partitions = 1, .mode = "overwrite"}).size(), 1);
}

TEST(LibraryContext, ReportsItsStagesAndWhatItIgnores) {
  const Context context({.conf = {{"spark.executor.instances", "4"}}});
  EXPECT_THAT(context.TakeNotices(), ElementsAre(HasSubstr("spark.executor.instances")));
  context.Sql("SELECT id FROM range(9)").Repartition(2, {"id"}).Run();
  EXPECT_THAT(context.MetricsJson(), HasSubstr("shuffle_write_bytes"));
}

TEST_F(Library, ErrorsNameTheirCause) {
  EXPECT_THAT([&] { rows_.Select({"absent"}); }, ThrowsMessage<Error>(HasSubstr("absent")));
  EXPECT_THAT([&] { context_.Read({output_}); }, ThrowsMessage<Error>(HasSubstr(output_)));
  EXPECT_THAT([&] { rows_.Union(Context().Sql("SELECT 1, 2")); },
              ThrowsMessage<Error>(HasSubstr("different contexts")));
  EXPECT_THAT([] { Context({.memory = "plenty"}); }, ThrowsMessage<Error>(HasSubstr("memory")));
  EXPECT_THROW(rows_.Repartition(0), Error);
  EXPECT_THROW(rows_.Limit(-1), Error);
}

}  // namespace
}  // namespace croupier
