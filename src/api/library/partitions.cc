#include <arrow/c/bridge.h>
#include <fmt/core.h>

#include "api/arrow_output.h"
#include "api/library/boundary.h"

namespace croupier {
namespace {

class OneSplit final : public SplitSource {
 public:
  OneSplit(SourcePtr whole, int64_t split) : whole_(std::move(whole)), split_(split) {}

  const SchemaPtr& schema() const override { return whole_->schema(); }
  int64_t num_splits() const override { return 1; }
  RowsAndBytes size(int64_t /*split*/) const override { return whole_->size(split_); }
  bool has_exact_rows() const override { return whole_->has_exact_rows(); }
  Result<StreamPtr> Open(int64_t /*split*/, TaskContext& task) const override {
    return whole_->Open(split_, task);
  }

 private:
  const SourcePtr whole_;
  const int64_t split_;
};

int64_t Existing(int64_t partition, int64_t count) {
  if (partition >= 0 && partition < count) return partition;
  throw Error(fmt::format("there is no partition {} among {}", partition, count));
}

}  // namespace

Partitions::Partitions(std::shared_ptr<const State> state) : state_(std::move(state)) {}

int64_t Partitions::size() const { return state_->rows->num_splits(); }

int64_t Partitions::num_rows(int64_t partition) const {
  return state_->rows->size(Existing(partition, size())).rows;
}

void Partitions::Export(int64_t partition, ArrowArrayStream* out) const {
  const auto rows = std::make_shared<OneSplit>(state_->rows, Existing(partition, size()));
  Check(arrow::ExportRecordBatchReader(StreamRows(state_->engine, rows), out));
}

void Partitions::ExportAll(ArrowArrayStream* out) const {
  Check(arrow::ExportRecordBatchReader(StreamRows(state_->engine, state_->rows), out));
}

}  // namespace croupier
