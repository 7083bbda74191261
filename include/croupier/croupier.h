// Croupier's C++ API: Spark's shuffle and partitioning, over files and Arrow streams.
//
// Data crosses by Arrow's C interfaces alone, so a program needs no Arrow library, or may have any. Failures
// are thrown as Error. All objects are cheap to copy and may be shared by threads, whose calls take turns.
// They and the streams that they export keep their context alive.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "croupier/arrow_c.h"
#include "croupier/options.h"

#pragma GCC visibility push(default)

namespace croupier {
inline namespace v1 {

// Its message names the file, column or option, and says what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct OutputFile {
  std::string path;  // relative to the table
  int64_t rows = 0;
  int64_t bytes = 0;
};

// Rows that have been computed, in memory or spilled. They can be read any number of times, also at once.
class Partitions {
 public:
  int64_t size() const;
  int64_t num_rows(int64_t partition) const;

  // These fill `out`, which the caller must release.
  void Export(int64_t partition, ArrowArrayStream* out) const;
  void ExportAll(ArrowArrayStream* out) const;

 private:
  friend class DataFrame;
  struct State;
  explicit Partitions(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

// A query, with the meanings of Spark's DataFrame. Expressions are Spark SQL. Each step is checked when it is
// added, and only Run, PartitionBy, Export and Write read rows.
class DataFrame {
 public:
  using Texts = std::vector<std::string>;

  DataFrame Select(const Texts& items) const;
  DataFrame Filter(const std::string& condition) const;
  DataFrame Aggregate(const Texts& keys, const Texts& aggregates) const;
  // On columns that both have. `how` is one of Spark's names, such as "left" or "left_anti".
  DataFrame Join(const DataFrame& right, const Texts& columns, const std::string& how = "inner") const;
  DataFrame Union(const DataFrame& other) const;
  // Without columns it compares whole rows.
  DataFrame DropDuplicates(const Texts& columns = {}) const;
  DataFrame OrderBy(const Texts& keys) const;
  DataFrame SortWithinPartitions(const Texts& keys) const;
  // By Spark's hash of the keys, or in turn if there are none.
  DataFrame Repartition(int partitions, const Texts& keys = {}) const;
  DataFrame RepartitionByRange(int partitions, const Texts& keys) const;
  DataFrame Limit(int64_t rows) const;

  // Lets Context::Sql use it under this name, in place of any view that has the name.
  void CreateView(const std::string& name) const;
  std::string Explain() const;
  // Fills `out`, which the caller must release.
  void ExportSchema(ArrowSchema* out) const;

  Partitions Run() const;
  // Shuffles the rows. Within a partition they keep their order.
  Partitions PartitionBy(const CustomPartitioner& partitioner) const;
  // Run().ExportAll(out)
  void Export(ArrowArrayStream* out) const;
  // Writes a table, all or nothing, as `croupier repartition` does.
  std::vector<OutputFile> Write(const std::string& directory, const OutputOptions& options = {}) const;

 private:
  friend class Context;
  struct State;
  explicit DataFrame(State state);

  std::shared_ptr<const State> state_;
};

// Settings, a memory budget, threads, and the views and tables of SQL.
class Context {
 public:
  explicit Context(const ContextOptions& options = {});

  // Each input is a file, a directory, a glob or a URI.
  DataFrame Read(const std::vector<std::string>& inputs, const InputOptions& options = {}) const;
  // Reads the stream to its end on this thread, and releases it, also after a failure. Batches are kept
  // without a copy while they fit the budget, and are spilled after that.
  DataFrame Import(ArrowArrayStream* stream) const;
  // Statements that are not queries run now. The result is that of the last one.
  DataFrame Sql(const std::string& statements) const;

  // As `croupier compact`. Returns the new files.
  std::vector<OutputFile> Compact(const std::string& directory,
                                  const std::string& target_file_size = "") const;

  // What --metrics writes, for all that the context has run.
  std::string MetricsJson() const;
  // What is worth knowing but is no error, such as that a setting is ignored. Each is returned once.
  std::vector<std::string> TakeNotices() const;

  // Makes the call that is running fail soon. Safe in a signal handler. Later calls work as usual.
  void Cancel() const;

 private:
  struct State;

  std::shared_ptr<const State> state_;
};

}  // namespace v1
}  // namespace croupier

#pragma GCC visibility pop
