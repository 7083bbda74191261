#include "operators/join/join.h"

#include <algorithm>
#include <string>

#include "columns/sort_key.h"
#include "operators/join/probe.h"
#include "operators/stepped_stream.h"

namespace croupier {
namespace {

// Keeps a table's columns within Arrow's offsets.
constexpr int64_t kMostTableBytes = kGiB;

struct TableJoinOptions {
  int64_t memory = 0;
  KeySearch search = KeySearch::kHash;
  // Which hash would divide the sides, or 0 if hashing is of no use.
  int spill_round = 0;
};

class TableJoin final : public SteppedStream {
 public:
  TableJoin(StreamPtr probe, StreamPtr build, JoinSpecPtr spec, TableJoinOptions options, TaskContext& task)
      : probe_(std::move(probe)),
        build_(std::move(build)),
        spec_(std::move(spec)),
        options_(options),
        task_(task) {}

 private:
  Result<StreamPtr> Step() override {
    if (table_ != nullptr) return LoneBuildRows(spec_, std::exchange(table_, nullptr), task_);
    if (build_parts_ != nullptr) return next_part_ < SpilledParts::kCount ? JoinPart(next_part_++) : nullptr;
    if (build_ == nullptr) return nullptr;

    ARROW_ASSIGN_OR_RAISE(std::vector<Batch> block, ReadBlock());
    const bool is_last = build_ == nullptr;
    if (!is_last && options_.spill_round > 0) return Divide(std::move(block));
    if (!is_last && probe_file_ == nullptr) ARROW_RETURN_NOT_OK(ParkProbeSide());
    table_ = std::make_shared<JoinTable>(*spec_, JoinBatches(std::move(block), *spec_->build.schema),
                                         options_.search);
    if (probe_file_ == nullptr) return ProbeStream(std::move(probe_), spec_, table_, task_);
    passes_.is_last = is_last;
    return ProbeStream(probe_file_->Stream(parked_probe_), spec_, table_, task_, &passes_);
  }

  // As many build rows as fit, and at least one batch. It drops build_ once that has no more.
  Result<std::vector<Batch>> ReadBlock() {
    std::vector<Batch> block;
    HeldBytes held;
    int64_t bytes = 0;
    while (true) {
      ARROW_RETURN_NOT_OK(task_.job.CheckCancelled());
      if (!read_ahead_) {
        ARROW_ASSIGN_OR_RAISE(read_ahead_, build_->Next());
      }
      if (!read_ahead_) {
        build_ = nullptr;
        return block;
      }
      // Joining the batches may decode them, and holds one column twice.
      bytes += std::max(held.Add(*read_ahead_), DecodedBytes(*read_ahead_)) * 2 +
               read_ahead_->num_rows * JoinTable::kBuildBytesPerRow;
      if (!block.empty() && bytes > std::min(options_.memory, 2 * kMostTableBytes)) return block;
      block.push_back(*std::exchange(read_ahead_, std::nullopt));
    }
  }

  Status ParkProbeSide() {
    probe_file_ = std::make_unique<SpillFile>(spec_->probe.schema, task_);
    return ForEachBatch(*std::exchange(probe_, nullptr), [&](const Batch& batch) {
      return probe_file_->Write(batch).Value(&parked_probe_.emplace_back());
    });
  }

  Result<StreamPtr> Divide(std::vector<Batch> block) {
    block.push_back(*std::exchange(read_ahead_, std::nullopt));
    build_parts_ =
        std::make_unique<SpilledParts>(spec_->build.schema, spec_->build.keys, options_.spill_round, task_);
    probe_parts_ =
        std::make_unique<SpilledParts>(spec_->probe.schema, spec_->probe.keys, options_.spill_round, task_);
    const auto add_to = [](SpilledParts& parts, StreamPtr rows) {
      return ForEachBatch(*rows, [&](const Batch& batch) { return parts.Add(batch); });
    };
    ARROW_RETURN_NOT_OK(add_to(*build_parts_, StreamOf(std::move(block))));
    ARROW_RETURN_NOT_OK(add_to(*build_parts_, std::move(build_)));
    ARROW_RETURN_NOT_OK(add_to(*probe_parts_, std::move(probe_)));
    return NoRows();
  }

  // A part's table is made of its smaller side, so a hot key on one side alone is never held.
  StreamPtr JoinPart(uint32_t part) {
    const bool swaps = probe_parts_->size(part).bytes < build_parts_->size(part).bytes;
    const SpilledParts& build = swaps ? *probe_parts_ : *build_parts_;
    const SpilledParts& probe = swaps ? *build_parts_ : *probe_parts_;
    int64_t rows = 0;
    for (uint32_t other = 0; other < SpilledParts::kCount; ++other) rows += build.size(other).rows;
    TableJoinOptions options = options_;
    options.spill_round = build.size(part).rows > rows * 0.9 ? 0 : options_.spill_round + 1;
    return std::make_unique<TableJoin>(probe.Read(part), build.Read(part),
                                       swaps ? std::make_shared<JoinSpec>(spec_->Swapped()) : spec_, options,
                                       task_);
  }

  StreamPtr probe_;
  StreamPtr build_;
  const JoinSpecPtr spec_;
  const TableJoinOptions options_;
  TaskContext& task_;
  std::optional<Batch> read_ahead_;
  JoinTablePtr table_;  // while it is being probed

  // When the sides have been divided by hash.
  std::unique_ptr<SpilledParts> build_parts_;
  std::unique_ptr<SpilledParts> probe_parts_;
  uint32_t next_part_ = 0;

  // When the build side is taken a block at a time.
  std::unique_ptr<SpillFile> probe_file_;
  std::vector<SpilledBatch> parked_probe_;
  ProbePasses passes_;
};

// Hands out a sorted stream in ranges of keys.
class SortedCursor {
 public:
  SortedCursor(StreamPtr input, std::span<const int> keys)
      : input_(std::move(input)), keys_(AscendingKeys(keys)) {}

  // The last key of the batch in hand; empty at the end.
  Result<std::optional<std::string>> LastKeyInHand() {
    ARROW_RETURN_NOT_OK(Fill());
    if (batch_.num_rows == 0) return std::nullopt;
    return std::string(ByteValues(*encoded_)[batch_.num_rows - 1]);
  }

  // The rows up to and including `bound`, or all that are left. The stream borrows this cursor.
  StreamPtr UpTo(std::optional<std::string> bound) {
    return std::make_unique<Range>(*this, std::move(bound));
  }

 private:
  class Range final : public BatchStream {
   public:
    Range(SortedCursor& cursor, std::optional<std::string> bound)
        : cursor_(cursor), bound_(std::move(bound)) {}
    Result<std::optional<Batch>> Next() override { return cursor_.Take(bound_); }

   private:
    SortedCursor& cursor_;
    const std::optional<std::string> bound_;
  };

  Status Fill() {
    if (next_ < batch_.num_rows) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, input_->Next());
    batch_ = std::move(batch).value_or(Batch{});
    encoded_ = batch_.num_rows > 0 ? EncodeKeys(batch_, keys_) : nullptr;
    next_ = 0;
    return Status::OK();
  }

  Result<std::optional<Batch>> Take(const std::optional<std::string>& bound) {
    ARROW_RETURN_NOT_OK(Fill());
    int64_t end = batch_.num_rows;
    for (int64_t within = next_; bound && within < end;) {
      const int64_t middle = (within + end) / 2;
      ByteValues(*encoded_)[middle] <= * bound ? within = middle + 1 : end = middle;
    }
    if (end == next_) return std::nullopt;
    const int64_t first = std::exchange(next_, end);
    return batch_.Slice(first, end - first);
  }

  const StreamPtr input_;
  const std::vector<SortKey> keys_;
  Batch batch_;
  Column encoded_;
  int64_t next_ = 0;
};

class MergeJoin final : public SteppedStream {
 public:
  MergeJoin(StreamPtr probe, StreamPtr build, JoinSpecPtr spec, int64_t memory, TaskContext& task)
      : probe_(std::move(probe), spec->probe.keys),
        build_(std::move(build), spec->build.keys),
        spec_(std::move(spec)),
        memory_(memory),
        task_(task) {}

 private:
  Result<StreamPtr> Step() override {
    if (build_ended_) return nullptr;
    ARROW_ASSIGN_OR_RAISE(const std::optional<std::string> bound, build_.LastKeyInHand());
    build_ended_ = !bound;
    return std::make_unique<TableJoin>(probe_.UpTo(bound), build_.UpTo(bound), spec_,
                                       TableJoinOptions{memory_, KeySearch::kMerge}, task_);
  }

  SortedCursor probe_;
  SortedCursor build_;
  const JoinSpecPtr spec_;
  const int64_t memory_;
  TaskContext& task_;
  bool build_ended_ = false;
};

}  // namespace

StreamPtr HashJoinStream(StreamPtr probe, StreamPtr build, JoinSpecPtr spec, int64_t memory,
                         TaskContext& task) {
  const TableJoinOptions options{memory, KeySearch::kHash, spec->build.keys.empty() ? 0 : 1};
  return std::make_unique<TableJoin>(std::move(probe), std::move(build), std::move(spec), options, task);
}

StreamPtr MergeJoinStream(StreamPtr probe, StreamPtr build, JoinSpecPtr spec, int64_t memory,
                          TaskContext& task) {
  return std::make_unique<MergeJoin>(std::move(probe), std::move(build), std::move(spec), memory, task);
}

}  // namespace croupier
