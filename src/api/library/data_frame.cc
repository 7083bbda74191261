#include <arrow/c/bridge.h>

#include "api/library/boundary.h"
#include "columns/engine_types.h"
#include "runtime/exchange.h"
#include "runtime/partition_splits.h"

namespace croupier {
namespace {

// `step` is a method of Frame that makes another.
template <typename Step, typename... Arguments>
Frame Add(const Frame& frame, Step step, const Arguments&... arguments) {
  return Call(*frame.engine(), [&] { return (frame.*step)(arguments...); });
}

void CheckSameContext(const Frame& frame, const Frame& other) {
  if (frame.engine() != other.engine()) throw Error("the data frames belong to different contexts");
}

}  // namespace

DataFrame::DataFrame(State state) : state_(std::make_shared<State>(std::move(state))) {}

DataFrame DataFrame::Select(const Texts& items) const {
  return DataFrame({Add(state_->frame, &Frame::Select, items)});
}

DataFrame DataFrame::Filter(const std::string& condition) const {
  return DataFrame({Add(state_->frame, &Frame::Filter, condition)});
}

DataFrame DataFrame::Aggregate(const Texts& keys, const Texts& aggregates) const {
  return DataFrame({Add(state_->frame, &Frame::Aggregate, keys, aggregates, std::string())});
}

DataFrame DataFrame::Join(const DataFrame& right, const Texts& columns, const std::string& how) const {
  CheckSameContext(state_->frame, right.state_->frame);
  return DataFrame({Add(state_->frame, &Frame::Join, right.state_->frame, how, std::string(), columns)});
}

DataFrame DataFrame::Union(const DataFrame& other) const {
  CheckSameContext(state_->frame, other.state_->frame);
  return DataFrame({Add(state_->frame, &Frame::Combine, std::string("UNION ALL"), other.state_->frame)});
}

DataFrame DataFrame::DropDuplicates(const Texts& columns) const {
  const auto names = columns.empty() ? std::nullopt : std::optional(columns);
  return DataFrame({Add(state_->frame, &Frame::DropDuplicates, names)});
}

DataFrame DataFrame::OrderBy(const Texts& keys) const {
  return DataFrame({Add(state_->frame, &Frame::Sort, keys, /*global=*/true)});
}

DataFrame DataFrame::SortWithinPartitions(const Texts& keys) const {
  return DataFrame({Add(state_->frame, &Frame::Sort, keys, /*global=*/false)});
}

DataFrame DataFrame::Repartition(int partitions, const Texts& keys) const {
  const auto kind = keys.empty() ? RepartitionNode::Kind::kRoundRobin : RepartitionNode::Kind::kHash;
  return DataFrame({Add(state_->frame, &Frame::Repartition, kind, partitions, keys)});
}

DataFrame DataFrame::RepartitionByRange(int partitions, const Texts& keys) const {
  return DataFrame(
      {Add(state_->frame, &Frame::Repartition, RepartitionNode::Kind::kRange, partitions, keys)});
}

DataFrame DataFrame::Limit(int64_t rows) const {
  return DataFrame({Add(state_->frame, &Frame::Limit, LimitNode{rows})});
}

void DataFrame::CreateView(const std::string& name) const {
  const Frame& frame = state_->frame;
  Call(*frame.engine(), [&] { return frame.CreateView(name, /*replace=*/true); });
}

std::string DataFrame::Explain() const {
  const Frame& frame = state_->frame;
  return Call(*frame.engine(), [&] { return frame.Explain(); });
}

void DataFrame::ExportSchema(ArrowSchema* out) const {
  Check(arrow::ExportSchema(*DeclaredSchema(*state_->frame.schema()), out));
}

Partitions DataFrame::Run() const {
  const Frame& frame = state_->frame;
  SourcePtr rows = Call(*frame.engine(), [&] { return frame.Keep(); });
  return Partitions(std::make_shared<Partitions::State>(Partitions::State{frame.engine(), std::move(rows)}));
}

Partitions DataFrame::PartitionBy(const CustomPartitioner& partitioner) const {
  const Frame& frame = state_->frame;
  const PartitionerPtr adapted = Check(AdaptPartitioner(partitioner, *frame.schema()));
  SourcePtr rows = Call(*frame.engine(), [&]() -> Result<SourcePtr> {
    ARROW_ASSIGN_OR_RAISE(const QueryResult result, frame.Run());
    ARROW_ASSIGN_OR_RAISE(auto shuffle,
                          RunShuffle(frame.engine()->job(), "partition", result.source, adapted));
    return SplitByPartition(std::move(shuffle));
  });
  return Partitions(std::make_shared<Partitions::State>(Partitions::State{frame.engine(), std::move(rows)}));
}

void DataFrame::Export(ArrowArrayStream* out) const { Run().ExportAll(out); }

std::vector<OutputFile> DataFrame::Write(const std::string& directory, const OutputOptions& options) const {
  const Frame& frame = state_->frame;
  const WriteOptions write{.output = directory,
                           .by = options.by,
                           .range_by = options.range_by,
                           .partitions = OptionText(options.partitions),
                           .partition_by = options.partition_by,
                           .bucket_by = options.bucket_by,
                           .buckets = OptionText(options.buckets),
                           .sort_by = options.sort_by,
                           .target_file_size = options.target_file_size,
                           .max_records_per_file = OptionText(options.max_records_per_file),
                           .mode = options.mode,
                           .format = options.format,
                           .compression = options.compression,
                           .partitioner = options.partitioner
                                              ? Check(AdaptPartitioner(*options.partitioner, *frame.schema()))
                                              : nullptr};
  return FilesOf(Call(*frame.engine(), [&] { return frame.Write(write); }));
}

}  // namespace croupier
