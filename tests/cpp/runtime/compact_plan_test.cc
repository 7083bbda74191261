#include <gmock/gmock.h>

#include "runtime/compact/plan.h"

namespace croupier {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

DirectoryPlan Plan(const std::vector<SizedFile>& files, int64_t most_rows = 0) {
  return PlanCompaction(files, {1000, most_rows});
}

TEST(CompactionPlan, MergesSmallFilesAroundGoodOnes) {
  EXPECT_THAT(Plan({{10, 5}, {800, 50}, {799, 50}, {1200, 50}}).groups, ElementsAre(ElementsAre(0, 2)));
}

TEST(CompactionPlan, LeavesWhatTheWriterMakes) {
  EXPECT_THAT(Plan({{900, 50}, {1150, 50}, {3, 1}}).groups, IsEmpty());
}

TEST(CompactionPlan, SplitsAnOversizedFileTogetherWithTheSmallOnes) {
  EXPECT_THAT(Plan({{1201, 50}}).groups, ElementsAre(ElementsAre(0)));
  EXPECT_THAT(Plan({{10, 5}, {5000, 50}}).groups, ElementsAre(ElementsAre(0, 1)));
}

TEST(CompactionPlan, NeverMixesKinds) {
  EXPECT_THAT(Plan({{10, 5, 0}, {10, 5, 1}, {10, 5, 0}, {10, 5, 2}, {10, 5, 1}}).groups,
              ElementsAre(ElementsAre(0, 2), ElementsAre(1, 4)));
}

TEST(CompactionPlan, LeavesFilesThatRewritingCannotImprove) {
  EXPECT_THAT(Plan({{5000, 1}, {700, 1}, {700, 1}}).groups, IsEmpty());
  EXPECT_THAT(Plan({{100, 50}, {100, 50}, {10, 5}}, /*most_rows=*/50).groups, IsEmpty());
}

TEST(CompactionPlan, DropsFilesWithoutRowsButNotTheLast) {
  EXPECT_THAT(Plan({{10, 0}, {1000, std::nullopt}, {10, 0}}).dropped, ElementsAre(0, 2));
  EXPECT_THAT(Plan({{10, 0}, {10, 0}}).dropped, ElementsAre(0));
}

}  // namespace
}  // namespace croupier
