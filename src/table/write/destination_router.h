// A partitioner that gives each destination of a write (directory, partition and bucket) a shuffle
// partition of its own. Directories are not known beforehand, so destinations are numbered as they turn up.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/job.h"
#include "partition/partitioner.h"
#include "table/write/file_sequence.h"

namespace croupier {

inline constexpr uint32_t kMaxDestinations = 1U << 18;

class DestinationRouter final : public Partitioner {
 public:
  // Either partitioner may be null, and there may be no directory columns, but not all three.
  DestinationRouter(Job& job, const arrow::Schema& schema, std::vector<int> directory_columns,
                    PartitionerPtr partitions, PartitionerPtr buckets);

  uint32_t num_partitions() const override;
  Status Assign(const Batch& batch, int64_t first_row, std::span<uint32_t> ids) const override;

  // REQUIRES: Assign has given out `id`, and is no longer running
  Destination DestinationOf(uint32_t id) const;

 private:
  // Set if a partitioner alone decides the destination.
  const Partitioner* only_partitioner() const;
  Status AssignSome(const Batch& batch, int64_t first_row, std::span<uint32_t> ids) const;
  Status TooMany() const;

  Job& job_;
  const std::vector<int> directory_columns_;
  std::vector<std::string> directory_names_;
  const PartitionerPtr partitions_;
  const PartitionerPtr buckets_;
  // Destinations are dealt to the shuffle's groups in turn, so that they share one only when they must.
  const uint32_t ids_per_group_;

  mutable std::mutex mutex_;
  mutable std::unordered_map<std::string, uint32_t> directory_numbers_;
  mutable std::vector<const std::string*> directories_;
  mutable std::unordered_map<uint64_t, uint32_t> numbers_;  // by key: directory, partition and bucket
  mutable std::vector<uint64_t> keys_;
};

}  // namespace croupier
