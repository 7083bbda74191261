// The map side of an exchange whose blocks the scheduler stores and carries. The step gives a row for each
// block: its partition, its number of rows, their size as Spark's rows, and its bytes.
#include <nlohmann/json.hpp>

#include "columns/positions.h"
#include "columns/raw_bytes.h"
#include "fragment/computed_columns.h"
#include "fragment/unsafe_rows.h"
#include "operators/sort.h"
#include "operators/stepped_stream.h"
#include "partition/bounds_partitioner.h"
#include "shuffle/block.h"
#include "shuffle/shuffle.h"

namespace croupier {
namespace {

// Rows are divided a round at a time. A round is large enough for blocks of this size, if memory allows.
// Where the scheduler would have to put the blocks of several rounds in order, it is as large as can be.
constexpr int64_t kBlockBytes = 256 * kKiB;
constexpr int64_t kLeastRoundBytes = 16 * kMiB;

// These blocks may cross a network, so a smaller gain repays than for the engine's own.
constexpr double kLeastCodecSavings = 0.2;

// LZ4 stands in for the codecs that blocks lack.
BlockCodec CodecNamed(const std::string& name) {
  return name.empty() ? BlockCodec::kNone : ParseBlockCodec(name).ValueOr(BlockCodec::kLz4);
}

// Computes the keys, so that they need not be stored beside the rows.
class ExpressionPartitioner final : public Partitioner {
 public:
  ExpressionPartitioner(std::unique_ptr<Evaluator> keys, PartitionerPtr by_keys)
      : keys_(std::move(keys)), by_keys_(std::move(by_keys)) {}

  uint32_t num_partitions() const override { return by_keys_->num_partitions(); }

  Status Assign(const Batch& batch, int64_t first_row, std::span<uint32_t> ids) const override {
    ARROW_ASSIGN_OR_RAISE(const Batch keys, keys_->Project(batch));
    return by_keys_->Assign(keys, first_row, ids);
  }

 private:
  const std::unique_ptr<Evaluator> keys_;
  const PartitionerPtr by_keys_;
};

Result<PartitionerPtr> DecodePartitioner(const Json& step, const arrow::Schema& input,
                                         const EvalContext& context) {
  const auto count = step.at("partitions").get<int64_t>();
  if (count < 1 || count > kMaxPartitions)
    return Status::Invalid("it has more than ", kMaxPartitions, " partitions");
  if (!step.contains("keys")) return MakeRoundRobinPartitioner(count);
  ARROW_ASSIGN_OR_RAISE(std::vector<ExprPtr> keys, DecodeExpressions(step.at("keys"), input));
  const SchemaPtr schema = SchemaOf(keys);
  PartitionerPtr by_keys;
  if (step.contains("order")) {
    const std::vector<SortKey> order = DecodeSortKeys(step.at("order"), *schema);
    const Batch bounds = DecodeRows(step.at("bounds"), *schema);
    if (order.empty() || bounds.num_rows >= count)
      return Status::Invalid("the ranges are not those of the exchange");
    by_keys = MakeBoundsPartitioner(order, EncodeKeys(bounds, order));
  } else {
    ARROW_ASSIGN_OR_RAISE(by_keys, MakeHashPartitioner(*schema, FirstColumns(schema->num_fields()), count));
  }
  ARROW_ASSIGN_OR_RAISE(auto evaluator, Evaluator::Make(std::move(keys), context));
  return std::make_shared<ExpressionPartitioner>(std::move(evaluator), std::move(by_keys));
}

class BlockStream final : public SteppedStream {
 public:
  BlockStream(croupier::Rows input, PartitionerPtr partitioner, const Json& step, const StepContext& context)
      : input_(std::move(input)),
        partitioner_(std::move(partitioner)),
        next_row_(step.value("firstPartition", uint32_t{0})),
        in_order_(step.at("inOrder").get<bool>()),
        memory_(context.memory),
        task_(context.task),
        blocks_(CodecNamed(step.at("codec").get<std::string>()), BlockDictionaries::kSelfContained,
                kLeastCodecSavings) {}

 private:
  Result<StreamPtr> Step() override {
    if (round_ == nullptr || next_partition_ >= round_->num_partitions()) {
      round_ = nullptr;
      if (input_.stream == nullptr) return nullptr;
      ARROW_RETURN_NOT_OK(DivideRound());
    }
    const uint32_t group = round_->partitions_per_group();
    const uint32_t end = group == 1 ? round_->num_partitions() : next_partition_ + group;
    StreamPtr rows =
        round_->Read({std::exchange(next_partition_, end), end}, task_, /*append_partition_ids=*/true);
    if (group > 1) {
      const int ids = input_.schema->num_fields();
      ARROW_ASSIGN_OR_RAISE(SchemaPtr schema,
                            input_.schema->AddField(ids, arrow::field("partition", arrow::uint32())));
      rows = SortStream(std::move(rows), std::move(schema), {{ids}}, memory_ / 4, task_);
    }
    return MapStream(std::move(rows), [this](Batch batch) { return WriteBlocks(std::move(batch)); });
  }

  Status DivideRound() {
    round_ = std::make_unique<Shuffle>(task_.job, input_.schema, partitioner_, 1);
    next_partition_ = 0;
    const SinkPtr writer = round_->OpenWriter(0, next_row_, task_);
    const int64_t enough =
        std::min(in_order_ ? INT64_MAX : std::max(kLeastRoundBytes, kBlockBytes * round_->num_partitions()),
                 memory_ / 2);
    for (int64_t bytes = 0; bytes == 0 || bytes < enough;) {
      ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, input_.stream->Next());
      if (!batch) {
        input_.stream = nullptr;
        break;
      }
      next_row_ += batch->num_rows;
      bytes += DecodedBytes(*batch) + batch->num_rows * int64_t{sizeof(uint32_t)};
      ARROW_RETURN_NOT_OK(writer->Add(std::move(*batch)));
    }
    return writer->Finish();
  }

  // The last column holds each row's partition, in ascending order.
  Result<Batch> WriteBlocks(Batch batch) {
    const Column id_column = std::move(batch.columns.back());
    batch.columns.pop_back();
    const std::span ids(id_column->GetValues<uint32_t>(1), batch.num_rows);
    std::array<PoolArray<int64_t>, 3> numbers;
    PoolArray<int32_t> offsets(1, 0);
    PoolArray<uint8_t> bytes;
    for (auto first = ids.begin(); first != ids.end();) {
      const auto end = std::upper_bound(first, ids.end(), *first);
      const Batch rows = batch.Slice(first - ids.begin(), end - first);
      ARROW_RETURN_NOT_OK(blocks_.Write(rows, bytes));
      numbers[0].push_back(*first);
      numbers[1].push_back(rows.num_rows);
      numbers[2].push_back(UnsafeRowBytes(rows));
      CheckFitsOffsets(std::ssize(bytes));
      offsets.push_back(static_cast<int32_t>(bytes.size()));
      first = end;
    }
    Batch blocks{std::ssize(offsets) - 1};
    for (PoolArray<int64_t>& values : numbers)
      blocks.columns.push_back(MakeColumn(arrow::int64(), blocks.num_rows, {nullptr, values.Finish()}));
    blocks.columns.push_back(
        MakeColumn(arrow::binary(), blocks.num_rows, {nullptr, offsets.Finish(), bytes.Finish()}));
    return blocks;
  }

  croupier::Rows input_;
  const PartitionerPtr partitioner_;
  int64_t next_row_;
  const bool in_order_;
  const int64_t memory_;
  TaskContext& task_;
  std::unique_ptr<Shuffle> round_;
  uint32_t next_partition_ = 0;
  BlockWriter blocks_;
};

Result<Rows> OpenShuffle(const Json& step, std::vector<Rows> inputs, const StepContext& context) {
  ARROW_ASSIGN_OR_RAISE(PartitionerPtr partitioner, DecodePartitioner(step, *inputs[0].schema, context.eval));
  return Rows{SchemaOfTypes({arrow::int64(), arrow::int64(), arrow::int64(), arrow::binary()}),
              std::make_unique<BlockStream>(std::move(inputs[0]), std::move(partitioner), step, context)};
}

constexpr std::array kSteps = {StepKind{"shuffle", 1, true, OpenShuffle}};

}  // namespace

std::span<const StepKind> ShuffleSteps() { return kSteps; }

}  // namespace croupier
