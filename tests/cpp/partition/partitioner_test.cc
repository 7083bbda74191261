#include "partition/partitioner.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "columns/engine_types.h"
#include "columns/gather.h"
#include "columns/sort_rows.h"
#include "partition/spark_hash.h"
#include "support/check.h"
#include "support/random_table.h"

namespace croupier::testing {
namespace {

std::vector<uint32_t> Hashes(const Column& column) {
  std::vector<uint32_t> hashes(column->length, kSparkHashSeed);
  UpdateSparkHash(*column, hashes);
  return hashes;
}

int32_t HashOf(const TypePtr& type, const std::string& json) {
  return static_cast<int32_t>(Hashes(ColumnFromJson(type, json))[0]);
}

std::vector<uint32_t> Assign(const Partitioner& partitioner, const Batch& batch, int64_t first_row = 0) {
  std::vector<uint32_t> ids(batch.num_rows);
  Must(AssignChecked(partitioner, batch, first_row, ids));
  return ids;
}

std::vector<int> RangeSizes(const std::vector<int64_t>& values, uint32_t count) {
  const Batch batch{std::ssize(values),
                    {MakeColumn(arrow::int64(), std::ssize(values), {nullptr, arrow::Buffer::Wrap(values)})}};
  const std::vector<SortKey> keys = {{0}};
  const auto ranges = MakeRangePartitioner(keys, EncodeKeys(batch, keys), count);
  std::vector<int> sizes(ranges->num_partitions());
  for (const uint32_t id : Assign(*ranges, batch)) ++sizes[id];
  return sizes;
}

TEST(SparkHash, GivesSparksKnownValues) {
  EXPECT_EQ(HashOf(arrow::int32(), "[1]"), -559580957);
  EXPECT_EQ(HashOf(arrow::int64(), "[1]"), -1712319331);
  EXPECT_EQ(HashOf(arrow::int64(), "[null]"), 42);
  EXPECT_EQ(HashOf(arrow::float64(), "[NaN]"), -1281358385);
  EXPECT_EQ(HashOf(arrow::utf8(), R"(["é"])"), 2119106806);
  EXPECT_EQ(HashOf(DecimalType(18, 2), R"(["-1.23"])"), 1993430267);
  EXPECT_EQ(HashOf(DecimalType(20, 2), R"(["1.28"])"), -544401882);
}

// A struct of one field hashes as that field, but value by value, with no vector or dictionary shortcut.
TEST(SparkHash, FastPathsAgreeWithTheGeneralOne) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const TypePtr type = RandomType(random);
    const Column column = RandomColumn(random, type, 500);
    const Column wrapped =
        MakeColumn(arrow::struct_({arrow::field("a", type)}), 500, {nullptr}, {Decode(column)});
    ASSERT_EQ(Hashes(column), Hashes(wrapped)) << type->ToString();
  }
}

TEST(HashPartitioner, TakesTheNonNegativeRemainder) {
  Random random(1);
  const TestTable table = RandomTable(random, {}, 4000);
  const Batch batch = Flatten(*table.schema, table.batches);
  const std::vector<uint32_t> hashes = Hashes(batch.columns[0]);
  for (const int count : {1, 2, 3, 7, 64, 200, 99'991, 100'000}) {
    const std::vector<uint32_t> ids = Assign(*Must(MakeHashPartitioner(*table.schema, {0}, count)), batch);
    for (size_t row = 0; row < ids.size(); ++row)
      ASSERT_EQ(ids[row], (static_cast<int32_t>(hashes[row]) % count + count) % count);
  }
}

TEST(RoundRobinPartitioner, DependsOnlyOnTheRowNumber) {
  EXPECT_EQ(Assign(*MakeRoundRobinPartitioner(3), {4, {}}, 5), (std::vector<uint32_t>{2, 0, 1, 2}));
}

TEST(RangePartitioner, RangesAreOrderedAndDisjointForAnyKeys) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const TestTable table = RandomTable(random, 1000, false);
    const Batch flat = Flatten(*table.schema, table.batches);
    std::vector<SortKey> keys = {{1, seed % 2 == 0, seed % 3 == 0}, {2}};
    keys.resize(1 + random() % 2);
    const auto ranges = MakeRangePartitioner(keys, EncodeKeys(table.batches[0], keys), 1 + random() % 40);
    const std::vector<uint32_t> ids = Assign(*ranges, flat);
    const PoolArray<uint32_t> order = SortRows(flat, keys);
    for (size_t i = 1; i < order.size(); ++i) {
      const bool equal = CompareRows(flat, order[i - 1], order[i], keys) == 0;
      const uint32_t before = ids[order[i - 1]];
      ASSERT_TRUE(equal ? before == ids[order[i]]
                        : before + (ranges->HoldsOneKey(before) ? 1 : 0) <= ids[order[i]])
          << "seed " << seed;
    }
  }
}

TEST(RangePartitioner, StaysBalancedOnSortedInputAndAroundADominantKey) {
  std::vector<int64_t> values(1000);
  std::iota(values.begin(), values.end(), 0);
  EXPECT_EQ(RangeSizes(values, 4), (std::vector{250, 250, 250, 250}));
  std::fill(values.begin() + 100, values.begin() + 700, 100);
  EXPECT_EQ(RangeSizes(values, 5), (std::vector{100, 600, 100, 100, 100}));
}

}  // namespace
}  // namespace croupier::testing
