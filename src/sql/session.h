// Runs Spark SQL statements and logical plans on one job. Every front door sits on it.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runtime/query/run_query.h"
#include "runtime/write_table.h"
#include "sql/analyzer/analyzer.h"
#include "sql/catalog.h"

namespace croupier {

// What a statement comes to. Most have only one of these.
struct Answer {
  PlanPtr rows;      // not run yet
  std::string plan;  // from EXPLAIN, or from a write in a dry run
  std::optional<std::vector<WrittenFile>> written;
};

// Used by one thread. It must not outlive the job.
class Session {
 public:
  // In a dry run no query runs and no file changes, and a write answers with its plan.
  explicit Session(Job& job, bool dry_run = false);

  // The files are first read when a statement uses the name.
  Status AddTable(const std::string& name, TableDefinition table);

  // Reads the clock, and has files listed anew. Execute calls it.
  void BeginStatement();

  // `statement` is a child of the script's root.
  Result<Answer> Execute(const ScriptPtr& script, const Syntax& statement);
  // Whether the statement's answer is rows or a plan that was asked for.
  static bool HasResult(const Syntax& statement);

  // These take a plan that has not been optimized.
  Result<QueryResult> Run(const PlanPtr& plan);
  // Runs all of the plan, and keeps its rows in memory or spilled.
  Result<SourcePtr> Collect(const PlanPtr& plan, const std::string& name);
  Result<std::string> Explain(const PlanPtr& plan, bool analyze = false);
  // Also checks the request, but changes nothing.
  Result<std::string> ExplainWriting(const PlanPtr& plan, const WriteRequest& request);

  // As SET and RESET. An empty key resets all.
  Status Set(const std::string& key, const std::string& value);
  Status Reset(const std::string& key);

  const std::map<std::string, std::string>& changed_settings() const { return changed_settings_; }

  // If `may_run` is false, or in a dry run, it runs no query to fill a cache.
  Analyzer NewAnalyzer(bool may_run = true);

  Job& job() { return job_; }
  Catalog& catalog() { return catalog_; }
  bool dry_run() const { return dry_run_; }

 private:
  EvalContext context() const { return {job_.settings().time_zone, 0, now_micros_, job_.task_memory()}; }

  Job& job_;
  const bool dry_run_;
  Catalog catalog_;
  const Settings initial_settings_;
  std::map<std::string, std::string> changed_settings_;
  int64_t now_micros_;  // when the latest statement began
};

// The one column `plan`, with the text as its one row, as Spark gives an EXPLAIN.
PlanPtr PlanAsRows(const std::string& text);

}  // namespace croupier
