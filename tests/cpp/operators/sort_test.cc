#include "operators/sort.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "columns/sort_rows.h"
#include "support/random_table.h"

namespace croupier::testing {
namespace {

std::vector<SortKey> RandomKeys(Random& random) {
  std::vector<SortKey> keys(1 + random() % 3);
  for (SortKey& key : keys) key = {static_cast<int>(1 + random() % 3), random() % 2 == 0, random() % 2 == 0};
  return keys;
}

std::vector<uint32_t> ReferenceOrder(const Batch& flat, const std::vector<SortKey>& keys) {
  std::vector<uint32_t> order(flat.num_rows);
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::stable_sort(order, [&](uint32_t a, uint32_t b) { return CompareRows(flat, a, b, keys) < 0; });
  return order;
}

TEST(SortRows, AgreesWithAStableComparisonSortAndWithEncodedKeys) {
  for (int seed = 0; seed < 150; ++seed) {
    Random random(seed);
    const TestTable table = RandomTable(random, 1500, false);
    const Batch& batch = table.batches[0];
    const Batch flat = Flatten(*table.schema, {batch});
    const std::vector<SortKey> keys = RandomKeys(random);
    const std::vector<uint32_t> order = ReferenceOrder(flat, keys);
    ASSERT_TRUE(std::ranges::equal(SortRows(batch, keys), order)) << "seed " << seed;

    const Column encoded = EncodeKeys(batch, keys);
    const ByteValues bytes(*encoded);
    for (size_t i = 1; i < order.size(); ++i) {
      ASSERT_EQ(bytes[order[i - 1]] <=> bytes[order[i]],
                CompareRows(flat, order[i - 1], order[i], keys) <=> 0)
          << "seed " << seed;
    }
  }
}

TEST(SortStream, SpillsAndMergesInSeveralPassesKeepingTiesInOrder) {
  for (int seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const TestTable table = RandomTable(random, 6000, false);
    const Batch flat = Flatten(*table.schema, table.batches);
    std::vector<Batch> small;
    for (const Batch& batch : table.batches) {
      for (int64_t row = 0; row < batch.num_rows; row += 500)
        small.push_back(batch.Slice(row, std::min<int64_t>(500, batch.num_rows - row)));
    }
    const std::vector<SortKey> keys = RandomKeys(random);
    Job job({}, 64 * kMiB);
    TaskContext task{job};
    const StreamPtr sorted =
        SortStream(StreamOf(small), table.schema, keys, seed % 2 == 0 ? 48 * kKiB : 256 * kKiB, task);
    ASSERT_TRUE(
        SameRows(Flatten(*table.schema, Collect(*sorted)), TakeRows(flat, ReferenceOrder(flat, keys))))
        << "seed " << seed;
    EXPECT_GT(task.metrics.spill_bytes, 0);
  }
}

}  // namespace
}  // namespace croupier::testing
