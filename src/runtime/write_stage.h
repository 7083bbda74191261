// The last stage of a write: each task reads its rows, sorts them if asked, and fills files.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "plan/write_plan.h"
#include "table/write/destination_router.h"
#include "table/write/file_sequence.h"

namespace croupier {

// Rows that are read, and sorted, as one.
struct RowRun {
  std::function<Result<StreamPtr>(TaskContext&)> open;
  RowsAndBytes size;
  bool needs_sort = false;
};

class WriteStage {
 public:
  WriteStage(const WritePlan& plan, OutputFiles& output) : plan_(plan), output_(output) {}

  // The destination gets the runs in order. `task_ends` says where they are divided among tasks.
  void AddDestination(Destination destination, std::vector<RowRun> runs, const std::vector<size_t>& task_ends,
                      bool has_exact_rows = true);

  // One task for several destinations. A last column gives each row's id in `router`, which must outlive
  // the stage.
  void AddMixedDestinations(RowRun run, const DestinationRouter& router);

  // File bytes per decoded byte, measured by encoding the first `bytes` of the run.
  Result<double> MeasureStoredShare(const RowRun& run, int64_t bytes) const;

  // Runs the tasks added so far, and forgets them.
  Status Run();

 private:
  class Source;

  struct Task {
    std::vector<RowRun> runs;
    const DestinationRouter* router = nullptr;
    Destination destination;
    int64_t turn = 0;
    std::optional<int64_t> first_row;
    std::shared_ptr<FileSequence> shared_sequence;  // null if the task has the destination to itself
  };

  StreamPtr Arrange(StreamPtr rows, bool needs_sort, bool has_ids, TaskContext& task) const;

  const WritePlan& plan_;
  OutputFiles& output_;
  std::vector<Task> tasks_;
};

}  // namespace croupier
