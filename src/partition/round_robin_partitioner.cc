#include "partition/partitioner.h"

namespace croupier {
namespace {

class RoundRobinPartitioner final : public Partitioner {
 public:
  explicit RoundRobinPartitioner(uint32_t num_partitions) : count_(num_partitions) {}

  uint32_t num_partitions() const override { return count_; }

  Status Assign(const Batch&, int64_t first_row, std::span<uint32_t> ids) const override {
    auto next = static_cast<uint32_t>(first_row % count_);
    for (uint32_t& id : ids) {
      id = next;
      next = next + 1 == count_ ? 0 : next + 1;
    }
    return Status::OK();
  }

 private:
  uint32_t count_;
};

}  // namespace

PartitionerPtr MakeRoundRobinPartitioner(uint32_t num_partitions) {
  return std::make_shared<RoundRobinPartitioner>(num_partitions);
}

}  // namespace croupier
