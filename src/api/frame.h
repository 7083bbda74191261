// A DataFrame: an immutable query that is built step by step, with Spark's meanings.
//
// Expressions are Spark SQL text; names are plain text. Each step is checked when it is added, and nothing
// runs before an action. Call everything but engine() and schema() inside Engine::Run.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/engine.h"
#include "api/operations.h"
#include "runtime/query/run_query.h"

namespace croupier {

class Frame {
 public:
  using Texts = std::vector<std::string>;

  // Files are listed now.
  static Result<Frame> Read(const EnginePtr& engine, const TableInput& input);
  // The rows must bear reading more than once.
  static Result<Frame> Of(const EnginePtr& engine, SourcePtr rows);
  // Statements that are not queries run now. The frame has the rows of the last one, or no columns.
  static Result<Frame> Sql(const EnginePtr& engine, std::string text);

  const EnginePtr& engine() const { return engine_; }
  // In engine types.
  SchemaPtr schema() const;

  // Each item is an expression with or without an alias, or a star.
  Result<Frame> Select(const Texts& items) const;
  Result<Frame> Filter(const std::string& condition) const;
  // The keys and then the aggregates, as items. `grouping` is "", "ROLLUP" or "CUBE".
  Result<Frame> Aggregate(const Texts& keys, const Texts& aggregates, const std::string& grouping = "") const;
  // `how` is one of Spark's names, such as "inner" or "left_anti". Give a condition, common columns or
  // neither.
  Result<Frame> Join(const Frame& right, const std::string& how, const std::string& condition,
                     const Texts& columns = {}) const;
  // `operation` is "UNION ALL", "UNION", "INTERSECT" or "EXCEPT".
  Result<Frame> Combine(const std::string& operation, const Frame& other) const;
  // Keeps one row for each value of these columns, or of all.
  Result<Frame> DropDuplicates(const std::optional<Texts>& names = {}) const;
  // Keys are as in ORDER BY.
  Result<Frame> Sort(const Texts& keys, bool global = true) const;
  Result<Frame> Repartition(RepartitionNode::Kind kind, std::optional<int64_t> partitions,
                            const Texts& keys = {}) const;
  Result<Frame> Limit(LimitNode limit) const;

  // Runs every stage but the last.
  Result<QueryResult> Run() const;
  Result<std::string> Explain() const;
  Result<WriteOutcome> Write(const WriteOptions& options) const;
  // Lets SQL use the frame under this name.
  Status CreateView(const std::string& name, bool replace) const;

 private:
  struct Node;

  EnginePtr engine_;
  std::shared_ptr<Node> node_;
};

}  // namespace croupier
