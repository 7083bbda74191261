// A base for a source that has another's rows, and only says something more about them.
#pragma once

#include "columns/batch_stream.h"

namespace croupier {

class ForwardingSource : public SplitSource {
 public:
  // `schema`, if given, has the source's types.
  explicit ForwardingSource(SourcePtr source, const SchemaPtr& schema = nullptr)
      : source_(std::move(source)), schema_(schema ? schema : source_->schema()) {}

  const SchemaPtr& schema() const override { return schema_; }
  int64_t num_splits() const override { return source_->num_splits(); }
  RowsAndBytes size(int64_t split) const override { return source_->size(split); }
  bool has_exact_rows() const override { return source_->has_exact_rows(); }
  Result<StreamPtr> Open(int64_t split, TaskContext& task) const override {
    return source_->Open(split, task);
  }
  SourcePtr Reread(std::span<const int> columns) const override { return source_->Reread(columns); }

 private:
  const SourcePtr source_;
  const SchemaPtr schema_;
};

}  // namespace croupier
