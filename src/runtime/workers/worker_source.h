// Tasks whose operators are a user's functions, which run in other processes because an interpreter can use
// only one core. The engine still schedules the tasks, feeds them, keeps what they spill and takes their
// output.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "columns/batch_stream.h"

namespace croupier {

struct WorkerStage {
  std::string program;               // only the workers understand it
  std::vector<SourcePtr> inputs;     // of chunks; the program says which splits a task reads
  std::vector<uint32_t> partitions;  // a task for each
  // A socket to an idle worker for each task that can run at once. They are borrowed, and after a failure
  // the workers are in no known state.
  std::vector<int> workers;
};

// Gives chunks. Its splits may be read once.
class WorkerSource final : public SplitSource {
 public:
  explicit WorkerSource(WorkerStage stage);

  const SchemaPtr& schema() const override;
  int64_t num_splits() const override { return std::ssize(stage_.partitions); }
  RowsAndBytes size(int64_t /*split*/) const override { return {}; }
  Result<StreamPtr> Open(int64_t split, TaskContext& task) const override;

  // What the first function to fail raised, as its worker described it. Empty if none did.
  std::string raised() const;

 private:
  class TaskStream;
  struct Worker {
    int socket = -1;
    bool has_program = false;
  };

  const WorkerStage stage_;
  mutable std::mutex mutex_;
  mutable std::vector<Worker> idle_;
  mutable std::string raised_;
};

}  // namespace croupier
