#include "shuffle/shuffle.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/metrics.h"
#include "runtime/exchange.h"
#include "shuffle/block.h"
#include "support/check.h"
#include "support/random_table.h"

namespace croupier::testing {
namespace {

class IdModulo final : public Partitioner {
 public:
  IdModulo(uint32_t count, uint32_t modulus) : count_(count), modulus_(modulus) {}
  uint32_t num_partitions() const override { return count_; }
  uint32_t Of(int64_t id) const { return id * 7919 % modulus_; }
  Status Assign(const Batch& batch, int64_t, std::span<uint32_t> ids) const override {
    for (size_t row = 0; row < ids.size(); ++row) ids[row] = Of(batch.columns[0]->GetValues<int64_t>(1)[row]);
    return Status::OK();
  }

 private:
  uint32_t count_;
  uint32_t modulus_;
};

TEST(Block, SelfContainedBlocksSurviveConcatenationInAnyOrder) {
  for (int seed = 0; seed < 80; ++seed) {
    Random random(seed);
    TestTable table = RandomTable(random, 2000);
    std::ranges::shuffle(table.batches, random);
    PoolArray<uint8_t> bytes;
    BlockWriter writer(static_cast<BlockCodec>(seed % 4), BlockDictionaries::kSelfContained);
    for (const Batch& batch : table.batches) Must(writer.Write(batch, bytes));
    std::span<const uint8_t> rest = bytes;
    for (const Batch& batch : table.batches)
      ASSERT_TRUE(SameRows(Must(ReadBlock(rest, *table.schema)), batch)) << "seed " << seed;
    EXPECT_TRUE(rest.empty());
  }
}

TEST(Block, AnyChangedOrMissingByteIsNoticed) {
  Random random(3);
  const TestTable table = RandomTable(random, 40);
  PoolArray<uint8_t> bytes;
  Must(BlockWriter(BlockCodec::kLz4, BlockDictionaries::kSelfContained).Write(table.batches[0], bytes));
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::span<const uint8_t> cut(bytes.data(), at);
    EXPECT_TRUE(ReadBlock(cut, *table.schema).status().IsIOError());
    bytes[at] ^= 4;
    std::span<const uint8_t> changed = bytes;
    EXPECT_TRUE(ReadBlock(changed, *table.schema).status().IsIOError());
    bytes[at] ^= 4;
  }
}

TEST(Shuffle, AnyRangeOfPartitionsAndMapsHasItsRowsAndItsExactSize) {
  int seed = 0;
  for (const int64_t memory : {256 * kMiB, 4 * kMiB, 128 * kKiB}) {
    for (const uint32_t count : {1, 7, 1024, 1025, 100'000}) {
      Random random(++seed);
      const TestTable table = RandomTable(random, 12'000);
      const Batch flat = Flatten(*table.schema, table.batches);
      Job job({}, memory);
      const auto partitioner = std::make_shared<IdModulo>(count, count);
      auto shuffle = Must(RunShuffle(job, "test", SourceOf(table), partitioner));
      if (memory != 4 * kMiB) {
        EXPECT_EQ(job.metrics().Total(&TaskMetrics::spill_bytes) > 0, memory < kMiB);
      }
      for (int trial = 0; trial < 4; ++trial) {
        const auto first = static_cast<uint32_t>(trial == 0 ? 0 : random() % count);
        ShuffleRange range{
            first, trial == 0 ? count : first + 1 + static_cast<uint32_t>(random() % (count - first))};
        if (trial >= 2)
          range = {range.first_partition, range.end_partition, 1,
                   1 + static_cast<int64_t>(random() % table.batches.size())};
        std::vector<uint32_t> expected;
        for (int64_t map = 0, id = 0; map < shuffle->num_maps(); ++map) {
          for (const int64_t end = id + table.batches[map].num_rows; id < end; ++id) {
            const uint32_t partition = partitioner->Of(id);
            if (map >= range.first_map && map < range.end_map && partition >= first &&
                partition < range.end_partition)
              expected.push_back(id);
          }
        }
        std::ranges::stable_sort(
            expected, {}, [&](uint32_t id) { return partitioner->Of(id) / shuffle->partitions_per_group(); });

        TaskContext task{job};
        const std::vector<Batch> batches = Collect(*shuffle->Read(range, task));
        ASSERT_TRUE(SameRows(Flatten(*table.schema, batches), TakeRows(flat, expected))) << "seed " << seed;
        EXPECT_EQ(Must(shuffle->Measure(range)).rows, std::ssize(expected));
        if (trial == 0) {
          EXPECT_EQ(Must(shuffle->Measure(range)).bytes,
                    job.metrics().Total(&TaskMetrics::shuffle_write_bytes));
          EXPECT_EQ(task.metrics.shuffle_read_bytes, job.metrics().Total(&TaskMetrics::shuffle_write_bytes));
        }
      }
      shuffle = nullptr;
      EXPECT_EQ(job.shared_memory().bytes_in_use(), 0);
    }
  }
}

TEST(Shuffle, CountsRowsThatHaveNoColumns) {
  Job job({}, 64 * kKiB);
  const auto shuffle =
      Must(RunShuffle(job, "test", SourceOf({arrow::schema(arrow::FieldVector()), {{60'001, {}}}}),
                      MakeRoundRobinPartitioner(3000)));
  TaskContext task{job};
  EXPECT_EQ(Flatten(*shuffle->schema(), Collect(*shuffle->Read({0, 2}, task))).num_rows, 41);
}

TEST(Shuffle, RefusesAPartitionThatDoesNotExist) {
  Random random(1);
  Job job({}, 64 * kMiB);
  const Status status =
      RunShuffle(job, "test", SourceOf(RandomTable(random, 100)), std::make_shared<IdModulo>(3, 4)).status();
  EXPECT_EQ(status.message(), "the partitioner chose partition 3, but it has only 3");
}

}  // namespace
}  // namespace croupier::testing
