// The rows of a plan node, as splits that have not been read yet: the tail of a stage that is being put
// together.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "columns/batch_stream.h"
#include "columns/sort_key.h"
#include "plan/logical_plan.h"
#include "runtime/query/step.h"

namespace croupier {

// The operators of one task.
struct Pipeline {
  TaskContext& task;
  int64_t memory;  // for each operator that holds rows
};

// Rows with equal keys lie in one split.
struct Clustering {
  enum class Hash { kInternal, kSpark };

  // For each key, the columns that have its value.
  std::vector<std::vector<ColumnId>> keys;
  Hash hash = Hash::kInternal;
  // Split i has the hash partitions from the previous end up to this one.
  std::vector<uint32_t> split_ends;

  static Clustering By(std::span<const ColumnId> columns, Hash hash, std::vector<uint32_t> split_ends);
  // For each key, its place among `columns`. Empty unless all are there.
  std::optional<std::vector<int>> PlacesIn(std::span<const ColumnId> columns) const;
};

struct Relation {
  using Open = std::function<Result<StreamPtr>(int64_t split, const Pipeline&)>;
  using Operator = std::function<Result<StreamPtr>(StreamPtr input, int64_t split, const Pipeline&)>;

  Attributes columns;
  std::vector<RowsAndBytes> sizes;  // of each split, of which there is at least one; mostly estimates
  Open open;
  // Task i reads the splits from the previous end up to this one. If empty, each split is a task.
  std::vector<int64_t> task_ends;
  StepPtr step;

  int holders = 0;     // the operators among which a task's memory is divided
  bool scans = false;  // its tasks read files
  SourcePtr stored;    // set while `open` does nothing but read this source
  std::optional<Clustering> clustering;
  bool fixed_splits = false;  // the query chose them

  static Relation Of(SourcePtr source, Attributes columns);

  int64_t num_splits() const { return std::ssize(sizes); }
  RowsAndBytes size() const;
  // Whether reading it again costs only a scan.
  bool is_cheap() const { return scans && holders == 0; }
  std::vector<int> Positions(std::span<const ColumnId> ids) const { return PositionsOf(columns, ids); }
  std::vector<SortKey> SortKeys(std::span<const OrderKey> keys) const;

  // Passes each split through an operator, whose output has these columns.
  void Apply(Attributes output, Operator apply);
  // As Apply, for an operator that holds rows.
  void ApplyHolding(Attributes output, Operator apply);
  // Keeps these of its columns, in this order.
  void Select(const Attributes& output);
  // Scales the splits' estimates as the optimizer expects a node to scale its input.
  void Scale(const RowsAndBytes& from, const RowsAndBytes& to);
  // Adds a step to the plan that EXPLAIN shows, over the present one and any others.
  void Describe(std::string text, std::vector<StepPtr> other_inputs = {});

  // Split i becomes the splits from the previous end up to ends[i].
  void MergeSplits(const std::vector<int64_t>& ends);
  // Makes each task one split.
  void MergeTasks();

  // One split for each task.
  SourcePtr ToSource() const;
};

// The splits of all, in order, with the columns of the first and no step.
Relation Append(std::vector<Relation> relations);

// Replaces some splits, given in order, each by the splits of a relation. Each must be a task of its own.
Relation ReplaceSplits(const Relation& relation, std::vector<std::pair<int64_t, Relation>> replacements);

}  // namespace croupier
