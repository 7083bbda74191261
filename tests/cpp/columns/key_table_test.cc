#include "columns/key_table.h"

#include <gtest/gtest.h>

#include <map>

#include "columns/key_hash.h"
#include "columns/sketches.h"
#include "support/random_table.h"

namespace croupier::testing {
namespace {

Batch Numbers(int64_t count, const std::function<int64_t(int64_t)>& number_of) {
  PoolArray<int64_t> values(count);
  for (int64_t row = 0; row < count; ++row) values[row] = number_of(row);
  return {count, {MakeColumn(arrow::int64(), count, {nullptr, values.Finish()})}};
}

TEST(KeyTable, NumbersAndHashesKeysOfAnyTypeAsTheirOrderGroupsThem) {
  for (int seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    std::vector<TypePtr> types(1 + random() % 3);
    std::vector<int> columns;
    for (TypePtr& type : types) {
      type = RandomType(random, false);
      columns.push_back(static_cast<int>(columns.size()) + 1);
    }
    const TestTable table = RandomTable(random, types, 3000);
    KeyTable keys;
    std::map<std::string, std::pair<uint32_t, uint64_t>> known;
    for (const Batch& batch : table.batches) {
      const Column encoded = EncodeKeys(batch, AscendingKeys(columns));
      const RowNumbers before = keys.Find(batch.Select(columns));
      const uint32_t size_before = keys.size();
      const RowNumbers ids = keys.Insert(batch.Select(columns));
      const PoolArray<uint64_t> hashes = HashKeys(batch.Select(columns));
      for (int64_t row = 0; row < batch.num_rows; ++row) {
        const auto [id, hash] =
            known.try_emplace(std::string(ByteValues(*encoded)[row]), known.size(), hashes[row])
                .first->second;
        ASSERT_EQ(ids[row], id);
        ASSERT_EQ(hashes[row], hash);
        ASSERT_EQ(before[row], id < size_before ? id : kNullRow);
      }
    }
    EXPECT_EQ(keys.size(), known.size());
  }
}

TEST(KeyTable, TellsNullsApartInMoreColumnsThanAWordHasBits) {
  const Column values = ColumnFromJson(arrow::int32(), "[0, 0, 0]");
  Batch keys{3, std::vector(70, values)};
  keys.columns[2] = ColumnFromJson(arrow::int32(), "[0, null, 0]");
  keys.columns[66] = ColumnFromJson(arrow::int32(), "[0, 0, null]");
  KeyTable table;
  table.Insert(keys);
  EXPECT_EQ(table.size(), 3);
}

TEST(DistinctSketch, EstimatesWithinThreePercentAndMerges) {
  for (const int64_t distinct : {1, 10, 1000, 40'000, 1'000'000}) {
    DistinctSketch first;
    DistinctSketch second;
    first.Add(HashKeys(Numbers(distinct, [](int64_t row) { return row / 2; })));
    second.Add(HashKeys(Numbers(distinct, [](int64_t row) { return row; })));
    first.Merge(second);
    EXPECT_NEAR(first.Estimate(), distinct, 0.03 * distinct);
  }
  EXPECT_EQ(DistinctSketch().Estimate(), 0);
}

TEST(HotKeySketch, FindsAKeyThatArrivesLateAmongManyRareOnes) {
  HotKeySketch sketch(64);
  HotKeySketch late(64);
  const Batch rare = Numbers(90'000, [](int64_t row) { return row + 100; });
  const Batch mixed = Numbers(10'000, [](int64_t row) { return row % 2 == 0 ? 7 : -row; });
  sketch.Add(rare, HashKeys(rare));
  late.Add(mixed, HashKeys(mixed));
  sketch.Merge(late);

  const std::vector<HotKey> hot = sketch.Hottest(0.02);
  ASSERT_EQ(hot.size(), 1);
  EXPECT_EQ(hot[0].key.columns[0]->GetValues<int64_t>(1)[0], 7);
  EXPECT_LE(hot[0].rows, 5000);
  EXPECT_GE(hot[0].rows + sketch.error(), 5000);
  EXPECT_LE(sketch.error(), sketch.rows() / 64);
}

}  // namespace
}  // namespace croupier::testing
