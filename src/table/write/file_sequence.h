// The files of one destination (a directory, partition and bucket), cut to the target size.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/job.h"
#include "base/storage.h"
#include "columns/batch_stream.h"
#include "table/formats/format.h"
#include "table/write/written_file.h"

namespace croupier {

// No file is larger than this share of the target size, unless one row is. All but the last of a sequence
// are larger than this less kPieceShare.
inline constexpr double kLargestFileShare = 1.15;
inline constexpr double kPieceShare = 0.25;

// What all files of one write share. Thread-safe.
class OutputFiles {
 public:
  OutputFiles(Job& job, Location root, std::unique_ptr<OutputFormat> format);

  Job& job() const { return job_; }
  const Location& root() const { return root_; }
  const OutputFormat& format() const { return *format_; }
  const std::string& write_id() const { return write_id_; }

  void Record(WrittenFile file);
  // Sorted by path. Call once, after all sequences have finished.
  std::vector<WrittenFile> TakeFiles();

 private:
  Job& job_;
  const Location root_;
  const std::unique_ptr<OutputFormat> format_;
  const std::string write_id_;
  std::mutex mutex_;
  std::vector<WrittenFile> files_;
};

struct Destination {
  std::string directory;  // relative and escaped: "day=2025-01-01/kind=a", or empty
  uint32_t partition = 0;
  std::optional<uint32_t> bucket;
  bool named_for_hive = false;  // which looks for the bucket at the beginning of a name
  // Each file takes the next partition number instead of the next file counter.
  bool number_files_as_partitions = false;
  // If known, so that file numbers get enough digits for names to sort in the order of rows.
  RowsAndBytes size;
};

// Several tasks may fill one sequence. Each holds a turn, numbered from 0, and their pieces land in the
// order of turns. A task that is early parks its pieces, or waits if memory is short; turns must therefore
// start in order, as Job::ParallelFor starts them. Thread-safe.
class FileSequence {
 public:
  FileSequence(OutputFiles& output, Destination destination, int64_t num_turns);

  OutputFiles& output() const { return output_; }

  // How large the next piece should be: the rest of a file where one task writes, else kPieceShare.
  int64_t NextPieceBytes() const;

  Status Append(int64_t turn, std::unique_ptr<Piece> piece);
  // Ending the last turn closes the last file. A sequence without pieces makes no file.
  Status EndTurn(int64_t turn);
  // Waits until all earlier turns have ended, and returns how many rows they wrote.
  Result<int64_t> RowsBefore(int64_t turn);

  // For a table without rows, which still needs a file to hold its schema.
  Status WriteEmptyFile();

 private:
  struct Parked {
    std::unique_ptr<Piece> piece;
    Reservation memory;
  };
  struct EarlyTurn {
    std::vector<Parked> pieces;
    bool ended = false;
  };

  Status WaitForTurn(int64_t turn, std::unique_lock<std::mutex>& lock);
  Status Write(const Piece& piece);
  std::string NextFileName() const;
  Status OpenFile();
  Status CloseFile();

  OutputFiles& output_;
  const Destination destination_;
  const int64_t num_turns_;

  std::mutex mutex_;
  std::condition_variable turn_changed_;
  int64_t current_turn_ = 0;
  std::map<int64_t, EarlyTurn> early_turns_;

  // Touched only by the thread that holds the current turn.
  std::shared_ptr<arrow::io::OutputStream> stream_;
  std::unique_ptr<FileWriter> writer_;
  WrittenFile file_;
  int64_t files_opened_ = 0;
  int64_t rows_written_ = 0;
};

// Encodes a task's rows into pieces of the right size for `sequence`, and ends its turn on Finish.
// `first_row` is the number of rows in earlier turns. If that is unknown and files have a record limit,
// the task waits for its turn before it encodes.
SinkPtr MakeSequenceSink(std::shared_ptr<FileSequence> sequence, int64_t turn,
                         std::optional<int64_t> first_row, TaskContext& task);

}  // namespace croupier
