// Computes nodes for one set of rows: a batch, some rows of another frame, or a dictionary's entries.
#pragma once

#include <span>
#include <unordered_map>

#include "expression/kernels/nested.h"
#include "expression/node.h"

namespace croupier {

class EvalFrame {
 public:
  struct Options {
    // Unless this is set, a node may be computed for rows that do not reach it, which is faster. An error
    // then proves nothing.
    bool exact = false;
    int64_t max_bytes = INT32_MAX;
  };

  // REQUIRES: the batch has rows, and outlives the frame.
  EvalFrame(const Batch& batch, Options options) : batch_(&batch), rows_(batch.num_rows), options_(options) {}

  // A value for each row or one for all, perhaps encoded.
  Result<Column> Compute(ExprNode& node);

  // Fails with a capacity error if several rows would take too many bytes.
  Status CheckRoom(int64_t bytes) const;

  // The rows for which all are true.
  Result<Bits> AllTrue(std::span<ExprNode* const> predicates);

 private:
  struct Truth {
    Bits is_true;
    Bits is_false;
  };

  EvalFrame(EvalFrame& parent, std::span<const uint32_t> picked)
      : parent_(&parent), picked_(picked), rows_(std::ssize(picked)), options_(parent.options_) {}

  bool Knows(const ExprNode& node) const;
  Result<Column> ComputeAnew(ExprNode& node);
  // Null if that is not possible or not worth it.
  Result<Column> ComputeOnDictionary(ExprNode& node);

  bool BetterForAllRows(const ExprNode& node, int64_t wanted) const;
  Result<RowValues> ComputeFor(ExprNode& node, const Bits& rows);
  Result<Truth> Test(ExprNode& predicate, const Bits& rows);

  Result<Column> RunKernel(ExprNode& node);
  Status ComputeArgumentsLazily(ExprNode& node, std::vector<Column>& values);
  Result<Column> Merge(const ExprNode& node, std::span<const RowValues> pieces) const;
  Result<Column> Connect(ExprNode& node);
  Result<Column> ChooseCase(ExprNode& node);
  Result<Column> Coalesce(ExprNode& node);

  const Batch* batch_ = nullptr;
  EvalFrame* parent_ = nullptr;
  std::span<const uint32_t> picked_;  // of the parent's rows
  int64_t rows_;
  Options options_;
  std::unordered_map<const ExprNode*, Column> values_;  // of nodes with several uses
};

}  // namespace croupier
