// A DataFrame: an immutable query that is built step by step, with Spark's meanings.
//
// Expressions are Spark SQL text; names are plain text. Each step is checked when it is added, and nothing
// runs before an action. Call everything but engine() and schema() inside Engine::Run.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/engine.h"
#include "api/operations.h"
#include "runtime/query/run_query.h"

namespace croupier {

class Analyzer;
struct Derivation;
struct DerivedPlan;

// What Spark's DataFrameReader and DataFrameWriter collect.
struct SparkFiles {
  std::string format = "parquet";
  std::map<std::string, std::string> options;  // Spark's, in lower case; a write takes its "path" from here

  std::vector<std::string> paths;  // to read
  std::string schema;              // the DDL of what is read

  std::string mode = "error";  // or "ignore", "append" or "overwrite"
  Layout layout;               // only its directories, buckets and order
};

class Frame {
 public:
  using Texts = std::vector<std::string>;

  // Files are listed now.
  static Result<Frame> Read(const EnginePtr& engine, const TableInput& input);
  // The same with Spark's options and defaults: CSV is text without a header unless it is told otherwise.
  static Result<Frame> Read(const EnginePtr& engine, const SparkFiles& files);
  // The rows must bear reading more than once.
  static Result<Frame> Of(const EnginePtr& engine, SourcePtr rows);
  // Statements that are not queries run now. The frame has the rows of the last one, or no columns.
  static Result<Frame> Sql(const EnginePtr& engine, std::string text);

  const EnginePtr& engine() const { return engine_; }
  // In engine types.
  SchemaPtr schema() const;

  // For each column, an expression that means that very one, also after a join or another step.
  Texts References() const;
  // The same for a name, or for a field as in "a.b".
  Result<std::string> Reference(const Texts& path) const;

  // Each item is an expression with or without an alias, or a star.
  Result<Frame> Select(const Texts& items) const;
  // Each item replaces the columns that have its alias, or else comes last.
  Result<Frame> WithColumns(const Texts& items) const;
  // Drops the columns that have these names, or that these expressions mean. Others are passed over.
  Result<Frame> Drop(const Texts& names, const Texts& references = {}) const;
  // Takes a name for each column.
  Result<Frame> Rename(const Texts& names) const;
  Result<Frame> Alias(const std::string& qualifier) const;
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
  // Only a partitioning hint takes a count or keys. An unknown one is ignored, with a notice.
  Result<Frame> Hint(const std::string& name, std::optional<int64_t> partitions = {},
                     const Texts& keys = {}) const;

  // The rows are kept by the next action that needs them, in memory or spilled.
  void SetCached(bool cached) const;
  bool is_cached() const;

  // Runs every stage but the last.
  Result<QueryResult> Run() const;
  // Runs all stages. The rows are in memory or spilled, with a split for each partition.
  Result<SourcePtr> Keep() const;
  Result<std::string> Explain(bool analyze = false) const;
  Result<WriteOutcome> Write(const WriteOptions& options) const;
  Status Save(const SparkFiles& files) const;
  // Without a path, the files go to the session's warehouse.
  Status SaveAsTable(const std::string& name, const SparkFiles& files) const;
  Status InsertInto(const std::string& name, bool overwrite, bool by_name) const;
  // Lets SQL use the frame under this name.
  Status CreateView(const std::string& name, bool replace) const;

 private:
  using Step = std::function<Result<DerivedPlan>(Analyzer&, std::vector<DerivedPlan>)>;

  static Result<Frame> Derive(const EnginePtr& engine, const std::vector<Frame>& inputs, Step step);
  // `opened` is the input, or null. It is opened again if a write drops rows that were cached from it.
  static Result<Frame> Scan(const EnginePtr& engine, const TableInput& input,
                            std::shared_ptr<const Table> opened);
  // For a step over this frame alone, whose text was made for it: errors give no position.
  Result<Frame> Then(std::function<Status(Analyzer&, DerivedPlan&)> change) const;
  Result<Frame> Project(const Texts& items, const std::string& clauses) const;
  Result<PlanPtr> Analyze(bool may_run) const;
  Result<QueryResult> Run(const PlanPtr& plan) const;
  Result<WriteOutcome> Write(const WriteRequest& request, bool auto_compact) const;

  EnginePtr engine_;
  std::shared_ptr<const Derivation> derivation_;
  // For an aggregate, makes it again with a further clause, which may use other aggregates.
  std::function<Result<Frame>(const std::string& clause)> regroup_;
};

}  // namespace croupier
