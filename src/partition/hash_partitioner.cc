#include <algorithm>
#include <bit>

#include "partition/partitioner.h"
#include "partition/spark_hash.h"

namespace croupier {
namespace {

class HashPartitioner final : public Partitioner {
 public:
  HashPartitioner(std::vector<int> keys, uint32_t num_partitions)
      : keys_(std::move(keys)), count_(num_partitions) {}

  uint32_t num_partitions() const override { return count_; }

  Status Assign(const Batch& batch, int64_t, std::span<uint32_t> ids) const override {
    std::ranges::fill(ids, kSparkHashSeed);
    for (const int key : keys_) UpdateSparkHash(*batch.columns[key], ids);
    const uint32_t count = count_;
    if (std::has_single_bit(count)) {
      for (uint32_t& id : ids) id &= count - 1;
      return Status::OK();
    }
    // Spark takes the non-negative remainder of the signed hash. Adding 2^31 makes the hash unsigned, two
    // multiplications give its remainder, and the remainder of 2^31 is taken off again.
    const uint64_t inverse = UINT64_MAX / count + 1;
    const uint32_t excess = (1U << 31) % count;
    for (uint32_t& id : ids) {
      const uint64_t fraction = inverse * (id ^ (1U << 31));
      const auto remainder = static_cast<uint32_t>(static_cast<__uint128_t>(fraction) * count >> 64);
      id = remainder - excess + (remainder < excess ? count : 0);
    }
    return Status::OK();
  }

 private:
  std::vector<int> keys_;
  uint32_t count_;
};

}  // namespace

Result<PartitionerPtr> MakeHashPartitioner(const arrow::Schema& schema, std::vector<int> keys,
                                           uint32_t num_partitions) {
  for (const int key : keys) ARROW_RETURN_NOT_OK(CheckHashable(*schema.field(key)));
  return std::make_shared<HashPartitioner>(std::move(keys), num_partitions);
}

}  // namespace croupier
