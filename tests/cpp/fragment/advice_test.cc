#include "fragment/advice.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/units.h"

namespace croupier {
namespace {

using Json = nlohmann::json;

Json Ask(Json request, int64_t cores, const Json& settings = Json::object()) {
  request["cores"] = cores;
  request["settings"] = settings;
  return Advise(request).ValueOrDie();
}

int64_t Partitions(int64_t bytes, int64_t cores) {
  return Ask({{"question", "partitions"}, {"rows", 0}, {"bytes", bytes}}, cores).at("partitions");
}

// 32 partitions of 1 MiB, of which the fourth has `hot_rows`.
Json Input(int64_t hot_rows) {
  std::vector<int64_t> rows(32, 10'000);
  rows[3] = hot_rows;
  return {{"rows", rows}, {"bytes", std::vector<int64_t>(32, kMiB)}};
}

Json SkewOf(const std::vector<Json>& inputs) { return {{"question", "skew"}, {"inputs", inputs}}; }

TEST(Advice, PartitionsFollowTheBytesAndTheCores) {
  EXPECT_EQ(Partitions(kMiB, 2), 32);
  EXPECT_EQ(Partitions(kMiB, 100), 1024);
  EXPECT_EQ(Partitions(64 * kGiB, 2), 4096);
  EXPECT_EQ(Partitions(100'000 * kGiB, 2), 16384);
}

TEST(Advice, SkewInRowsAloneNamesTheInputToCut) {
  const Json advice = Ask(SkewOf({Input(10'000), Input(2'000'000)}), 2);
  ASSERT_EQ(advice.size(), 1);
  EXPECT_EQ(advice[0].at("partition"), 3);
  EXPECT_EQ(advice[0].at("input"), 1);
  EXPECT_GT(advice[0].at("pieces"), 2);
  EXPECT_EQ(advice[0].at("worthSecondPass"), true);
}

TEST(Advice, MildSkewIsSplitOnlyWhereThatIsCheapAndTheUserAllowsIt) {
  const Json mild = SkewOf({Input(40'000)});
  EXPECT_EQ(Ask(mild, 8).at(0).at("worthSecondPass"), false);
  EXPECT_TRUE(Ask(mild, 8, {{"spark.sql.adaptive.skewJoin.skewedPartitionFactor", "5"}}).empty());
}

}  // namespace
}  // namespace croupier
