// A query as an immutable tree of relational operators, which every front door builds and the runtime runs.
//
// Columns are named by ids, in expressions too, so a node means the same wherever its columns come to lie.
// A column keeps its id for as long as it is passed on unchanged, and no output holds an id twice. Filter,
// Join, Explode, Window and Aggregate may output any of the columns that they have, in any order.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "columns/batch_stream.h"
#include "expression/expression.h"
#include "operators/functions.h"
#include "table/read/table.h"

namespace croupier {

using ColumnId = int;

struct Attribute {
  ColumnId id = 0;
  std::string name;
  TypePtr type;

  // With an id that no other column has.
  static Attribute New(std::string name, TypePtr type);
  ExprPtr Ref() const { return Expr::ColumnRef(id, type, true, name); }
};
using Attributes = std::vector<Attribute>;

struct OrderKey {
  ColumnId column = 0;
  bool descending = false;
  bool nulls_first = !descending;

  bool operator==(const OrderKey&) const = default;
};

struct Plan;
using PlanPtr = std::shared_ptr<const Plan>;

struct ScanNode {
  std::shared_ptr<const Table> table;
  std::string name;
  std::vector<int> columns;  // for each output, its position in the table's schema; perhaps none
  // Over the output. Only for skipping files and row groups: a Filter above applies them to rows.
  std::vector<ExprPtr> filters;
  // What CREATE TABLE ... CLUSTERED BY declares, which files written by Spark do not record.
  std::vector<std::string> bucket_by;
  uint32_t buckets = 0;
  // What ANALYZE TABLE counted, by lower-case column name.
  std::map<std::string, int64_t> distinct_values;
};

// Rows that are ready to read: a cached table, VALUES, range().
struct SourceNode {
  SourcePtr source;
  std::string name;
  std::vector<int> columns;  // as in ScanNode
};

struct FilterNode {
  std::vector<ExprPtr> predicates;  // each sees only the rows that passed those before it
};

struct ProjectNode {
  std::vector<ExprPtr> exprs;  // one for each output
};

// A row for each element of an array, or each entry of a map.
struct ExplodeNode {
  ColumnId collection = 0;
  bool outer = false;  // a null or empty collection gives one row of nulls
  std::optional<Attribute> position;
  Attributes values;  // the element, or the key and the value
};

// A cross join is an inner join without keys. Semi and anti joins output left columns only.
enum class JoinKind { kInner, kLeft, kRight, kFull, kSemi, kAnti };

// In the order of Spark's priority.
enum class JoinHint { kBroadcast, kMerge, kShuffleHash, kReplicateNestedLoop, kNone };

// Both columns have one type.
struct JoinKey {
  ColumnId left = 0;
  ColumnId right = 0;
  bool null_safe = false;
};

struct JoinNode {
  JoinKind kind = JoinKind::kInner;
  // What a pair must satisfy besides the keys. Until the optimizer has run, this is the whole condition.
  std::vector<ExprPtr> conditions;
  // As written. The runtime weighs them, because it knows which strategies can run the join.
  JoinHint left_hint = JoinHint::kNone;
  JoinHint right_hint = JoinHint::kNone;
  // Set by the optimizer.
  std::vector<JoinKey> keys;
  bool build_left = false;  // the left side is estimated to be the smaller
};

// Arguments have been cast as operators/functions.h requires.
struct AggregateCall {
  AggregateFunction function;
  std::vector<ColumnId> args;
  Attribute result;
};

// Without keys it gives exactly one row; without calls it is DISTINCT. Keys keep their ids.
struct AggregateNode {
  std::vector<ColumnId> keys;
  std::vector<AggregateCall> calls;
};

struct WindowCall {
  WindowFunction function;
  std::vector<ColumnId> args;
  Attribute result;
};

struct WindowNode {
  std::vector<ColumnId> partition_by;
  std::vector<OrderKey> order_by;
  std::vector<WindowCall> calls;
  // If set, every call is row_number, rank or dense_rank, and a Filter above drops the rows for which the
  // first call exceeds this. They may be dropped sooner.
  std::optional<int64_t> top_n;
};

struct SortNode {
  std::vector<OrderKey> keys;
  bool global = true;  // false for SORT BY, which orders each partition
};

// Directly over a global Sort it is a top-N.
struct LimitNode {
  std::optional<int64_t> limit;
  int64_t offset = 0;
};

// UNION ALL of any number of inputs, whose columns match the output by position and have its types.
struct UnionNode {};

struct RepartitionNode {
  enum class Kind { kHash, kRange, kRoundRobin, kCoalesce, kRebalance };

  Kind kind = Kind::kHash;
  std::vector<OrderKey> keys;  // only a range minds the directions; a rebalance may have none
  std::optional<int64_t> partitions;
};

// Its input is computed once, however many Shared nodes point to it. Columns match by position.
struct SharedNode {
  std::string name;
};

struct Plan {
  using Node =
      std::variant<ScanNode, SourceNode, FilterNode, ProjectNode, ExplodeNode, JoinNode, AggregateNode,
                   WindowNode, SortNode, LimitNode, UnionNode, RepartitionNode, SharedNode>;

  Node node;
  std::vector<PlanPtr> inputs;
  Attributes output;
  RowsAndBytes estimate;  // of the output; set by the optimizer
  int depth = 0;          // the longest path down to a leaf

  // Null if the node is of another kind.
  template <typename T>
  const T* As() const {
    return std::get_if<T>(&node);
  }
  const PlanPtr& input() const { return inputs.front(); }
};

// -1 if the column is not there.
int PositionOf(const Attributes& columns, ColumnId id);
// REQUIRES: the columns are there.
std::vector<int> PositionsOf(const Attributes& columns, std::span<const ColumnId> ids);
// Turns the ids in `expr` into positions, ready to evaluate. REQUIRES: the columns are there.
ExprPtr BindColumns(const ExprPtr& expr, const Attributes& columns);

std::vector<ColumnId> IdsOf(const Attributes& columns);
Attributes Concatenated(Attributes first, const Attributes& second);
// Every field is nullable, and names may repeat.
SchemaPtr SchemaOf(const Attributes& columns);

}  // namespace croupier
