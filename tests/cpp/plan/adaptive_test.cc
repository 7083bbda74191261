#include "plan/adaptive.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>

namespace croupier {
namespace {

class AdaptiveRules : public ::testing::Test {
 protected:
  Settings settings;
  const Capacity capacity{settings, 4, 64 * kMiB, 100 * kMiB};
};

TEST_F(AdaptiveRules, PartitionsGrowWithTheDataWhateverWasGuessed) {
  settings.shuffle_partitions = 2;
  EXPECT_EQ(InternalPartitions(capacity, {100'000'000, 10 * kGiB}), 1024);
  settings.adaptive = false;
  EXPECT_EQ(InternalPartitions(capacity, {100'000'000, 10 * kGiB}), 2);
}

TEST_F(AdaptiveRules, TinyPartitionsBecomeOneTask) {
  const ReadPlan plan = PlanReads(capacity, std::vector<RowsAndBytes>(256, {10, 100}));
  EXPECT_EQ(plan.split_ends, std::vector<uint32_t>{256});
  EXPECT_EQ(plan.why, "256 partitions with 2,560 rows, 25.0 KiB in all are read by 1 task");
}

TEST_F(AdaptiveRules, SkewInRowsOrBytesIsSplitAndReadAlone) {
  std::vector<RowsAndBytes> sizes(256, {1000, 100 * kKiB});
  sizes[9] = {1'000'000, 200 * kKiB};
  sizes[70] = {2000, 50 * kMiB};
  const std::vector<SkewedPartition> skewed = FindSkew(capacity, sizes);
  ASSERT_EQ(skewed.size(), 2);
  EXPECT_EQ(skewed[0].partition, 9);
  EXPECT_GE(skewed[1].pieces, capacity.threads);

  const ReadPlan plan = PlanReads(capacity, sizes, skewed);
  const auto split = std::ranges::find(plan.split_ends, 71) - plan.split_ends.begin();
  EXPECT_EQ(plan.split_ends[split - 1], 70);
  EXPECT_EQ(std::ranges::count(plan.task_ends, split), 1);
  EXPECT_EQ(std::ranges::count(plan.task_ends, split + 1), 1);

  settings.skew_threshold_bytes = 256 * kMiB;
  EXPECT_TRUE(FindSkew(capacity, sizes).empty());
}

TEST_F(AdaptiveRules, LargeButEvenPartitionsAreNotSkew) {
  EXPECT_TRUE(FindSkew(capacity, std::vector<RowsAndBytes>(4, {10'000'000, kGiB})).empty());
}

TEST(CutPartition, DividesEvenTheRowsOfOneMap) {
  const std::vector<int64_t> rows_by_map = {0, 2, 0, 7, 1};
  std::vector<std::array<int64_t, 4>> pieces;
  for (const auto [first, end, skip, rows] : CutPartition(rows_by_map, 3))
    pieces.push_back({first, end, skip, rows});
  EXPECT_EQ(pieces, (std::vector<std::array<int64_t, 4>>{{1, 4, 0, 4}, {3, 4, 2, 4}, {3, 5, 6, 2}}));
}

TEST_F(AdaptiveRules, ABroadcastMustFitMemoryOrTheThresholdUnlessHinted) {
  const RowsAndBytes probe{100'000'000, 10 * kGiB};
  const auto broadcasts = [&](int64_t bytes, SizeKind kind, bool hinted = false) {
    return ChooseBroadcast(capacity, {1000, bytes}, probe, kind, hinted).broadcasts;
  };
  EXPECT_TRUE(broadcasts(90 * kMiB, SizeKind::kEstimated));
  EXPECT_FALSE(broadcasts(110 * kMiB, SizeKind::kEstimated));
  settings.broadcast_threshold = -1;
  settings.adaptive_broadcast_threshold = kMiB;
  EXPECT_FALSE(broadcasts(kKiB, SizeKind::kEstimated));
  EXPECT_TRUE(broadcasts(kKiB, SizeKind::kExact));
  EXPECT_TRUE(broadcasts(50 * kMiB, SizeKind::kEstimated, true));
}

}  // namespace
}  // namespace croupier
