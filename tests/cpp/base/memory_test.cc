#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/memory_budget.h"
#include "base/memory_pool.h"
#include "base/pool_array.h"
#include "base/units.h"

namespace croupier {
namespace {

TEST(EnginePool, BlocksKeepTheirBytesWhileOthersAreFreedAndReleased) {
  const int64_t before = EnginePool()->bytes_allocated();
  std::mt19937 random(1);
  std::vector<PoolArray<uint8_t>> blocks(40);
  for (int step = 0; step < 600; ++step) {
    const auto index = static_cast<uint8_t>(random() % blocks.size());
    ASSERT_EQ(std::string_view(reinterpret_cast<char*>(blocks[index].data()), blocks[index].size()),
              std::string(blocks[index].size(), static_cast<char>(index + 1)));
    blocks[index] = PoolArray<uint8_t>(random() % (step % 8 == 0 ? 5 * kMiB : 64 * kKiB), index + 1);
    if (step % 50 == 0) EnginePool()->ReleaseUnused();
  }
  blocks.clear();
  EXPECT_EQ(EnginePool()->bytes_allocated(), before);
}

TEST(MemoryBudget, RefusesWhatDoesNotFitUntilItIsReturned) {
  MemoryBudget budget(100);
  auto first = budget.TryReserve(70);
  EXPECT_FALSE(budget.TryReserve(31));
  EXPECT_FALSE(budget.TryReserve(20, 11));
  first.reset();
  EXPECT_TRUE(budget.TryReserve(100));
}

TEST(ParseSize, ReadsSparksSpellingsAndNoOthers) {
  EXPECT_EQ(*ParseSize("512m"), 512 * kMiB);
  EXPECT_EQ(*ParseSize("64MB"), 64 * kMiB);
  EXPECT_EQ(*ParseSize("2GiB"), 2 * kGiB);
  EXPECT_EQ(*ParseSize("100"), 100);
  for (const char* wrong : {"", "m", "-1m", "1.5g", "12x", "99999999999t"})
    EXPECT_TRUE(IsUsageError(ParseSize(wrong).status())) << wrong;
}

}  // namespace
}  // namespace croupier
