#include <gtest/gtest.h>

#include "base/pool_array.h"
#include "columns/bit_packing.h"
#include "columns/concatenate.h"
#include "columns/gather.h"
#include "columns/value_range.h"
#include "support/random_table.h"

namespace croupier::testing {
namespace {

TEST(Gather, AgreesWithArrowsTake) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Column column = RandomColumn(random, RandomType(random), 200);
    std::vector<uint32_t> rows(random() % 400);
    for (uint32_t& row : rows) row = random() % 200;
    ASSERT_TRUE(SameValues(Gather(column, rows), TakeRows(column, rows))) << "seed " << seed;
    ASSERT_TRUE(SameValues(Decode(column), column)) << "seed " << seed;
  }
}

TEST(Gather, TheNullRowGivesANull) {
  const std::vector<uint32_t> rows = {1, kNullRow, 0};
  EXPECT_TRUE(SameValues(GatherOrNull(ColumnFromJson(arrow::utf8(), R"(["a", "b"])"), rows),
                         ColumnFromJson(arrow::utf8(), R"(["b", null, "a"])")));
}

TEST(Concatenate, AgreesWithArrowAndKeepsTheDecodedSize) {
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const TestTable table = RandomTable(random, 1000);
    const Batch joined = Concatenate(table.batches);
    ASSERT_TRUE(SameRows(joined, Flatten(*table.schema, table.batches))) << "seed " << seed;
    ASSERT_EQ(DecodedBytes({&joined, 0, 400}) + DecodedBytes({&joined, 400, 600}), DecodedBytes(joined));
  }
}

template <typename T>
void CheckEveryWidth() {
  Random random(sizeof(T));
  for (int width = 0; width <= static_cast<int>(8 * sizeof(T)); ++width) {
    const auto base = static_cast<T>(random());
    std::vector<T> values(77);
    for (T& value : values) value = static_cast<T>(base + (width == 0 ? 0 : random() >> (64 - width)));
    PoolArray<uint8_t> packed(PackedBytes(80, width));
    PackBits(values.data(), values.size(), base, width, packed.data());
    const std::vector<uint8_t> exact(packed.begin(), packed.begin() + PackedBytes(values.size(), width));
    PoolArray<T> unpacked(values.size());
    UnpackBits<T>(exact, values.size(), base, width, unpacked.data());
    EXPECT_TRUE(std::ranges::equal(unpacked, values)) << "width " << width;
    EXPECT_EQ(RangeOf(values.data(), values.size()).least, std::ranges::min(values));
    EXPECT_EQ(RangeOf(values.data(), values.size()).most, std::ranges::max(values));
  }
}

TEST(BitPacking, RoundTripsAtEveryWidth) {
  CheckEveryWidth<uint8_t>();
  CheckEveryWidth<uint16_t>();
  CheckEveryWidth<uint32_t>();
  CheckEveryWidth<uint64_t>();
}

}  // namespace
}  // namespace croupier::testing
