#include "table/write/file_sequence.h"

#include <arrow/io/interfaces.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <random>

#include "base/storage_path.h"

namespace croupier {
namespace {

constexpr auto kCancellationPoll = std::chrono::milliseconds(20);

std::string RandomUuid() {
  std::random_device random;
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:04x}{:08x}", random(), random() & 0xffff,
                     random() & 0xfff, (random() & 0x3fff) | 0x8000, random() & 0xffff, random());
}

int64_t ShareOf(int64_t bytes, double share) {
  return static_cast<int64_t>(static_cast<double>(bytes) * share);
}

}  // namespace

OutputFiles::OutputFiles(Job& job, Location root, std::unique_ptr<OutputFormat> format)
    : job_(job), root_(std::move(root)), format_(std::move(format)), write_id_(RandomUuid()) {}

void OutputFiles::Record(WrittenFile file) {
  const std::scoped_lock lock(mutex_);
  files_.push_back(std::move(file));
}

std::vector<WrittenFile> OutputFiles::TakeFiles() {
  std::ranges::sort(files_, {}, &WrittenFile::path);
  return std::move(files_);
}

FileSequence::FileSequence(OutputFiles& output, Destination destination, int64_t num_turns)
    : output_(output), destination_(std::move(destination)), num_turns_(num_turns) {}

int64_t FileSequence::NextPieceBytes() const {
  const int64_t target = output_.job().settings().target_file_size;
  if (num_turns_ > 1) return ShareOf(target, kPieceShare);
  const bool has_room = writer_ != nullptr && file_.bytes < ShareOf(target, kLargestFileShare - kPieceShare);
  return target - (has_room ? file_.bytes : output_.format().empty_file_bytes());
}

Status FileSequence::Append(int64_t turn, std::unique_ptr<Piece> piece) {
  {
    std::unique_lock lock(mutex_);
    if (turn != current_turn_) {
      if (auto memory = output_.job().shared_memory().TryReserve(piece->memory_bytes)) {
        early_turns_[turn].pieces.push_back({std::move(piece), std::move(*memory)});
        return Status::OK();
      }
      ARROW_RETURN_NOT_OK(WaitForTurn(turn, lock));
    }
  }
  return Write(*piece);
}

// The task that ends the current turn writes what later turns have parked, and only then hands over.
Status FileSequence::EndTurn(int64_t turn) {
  std::unique_lock lock(mutex_);
  if (turn != current_turn_) {
    early_turns_[turn].ended = true;
    return Status::OK();
  }
  int64_t next = turn + 1;
  for (auto early = early_turns_.find(next); early != early_turns_.end(); early = early_turns_.find(next)) {
    std::vector<Parked> pieces = std::exchange(early->second.pieces, {});
    if (pieces.empty()) {
      next += early->second.ended ? 1 : 0;
      early_turns_.erase(early);
      continue;
    }
    lock.unlock();
    for (Parked& parked : pieces) ARROW_RETURN_NOT_OK(Write(*std::exchange(parked, {}).piece));
    lock.lock();
  }
  current_turn_ = next;
  lock.unlock();
  turn_changed_.notify_all();
  return next == num_turns_ ? CloseFile() : Status::OK();
}

Result<int64_t> FileSequence::RowsBefore(int64_t turn) {
  std::unique_lock lock(mutex_);
  ARROW_RETURN_NOT_OK(WaitForTurn(turn, lock));
  return rows_written_;
}

Status FileSequence::WriteEmptyFile() {
  ARROW_RETURN_NOT_OK(OpenFile());
  return CloseFile();
}

Status FileSequence::WaitForTurn(int64_t turn, std::unique_lock<std::mutex>& lock) {
  while (!turn_changed_.wait_for(lock, kCancellationPoll, [&] { return current_turn_ == turn; })) {
    ARROW_RETURN_NOT_OK(output_.job().CheckCancelled());
  }
  return Status::OK();
}

Status FileSequence::Write(const Piece& piece) {
  const Settings& settings = output_.job().settings();
  const bool too_long =
      settings.max_records_per_file > 0 && file_.rows + piece.num_rows > settings.max_records_per_file;
  if (too_long || file_.bytes + piece.file_bytes > ShareOf(settings.target_file_size, kLargestFileShare)) {
    ARROW_RETURN_NOT_OK(CloseFile());
  }
  if (writer_ == nullptr) ARROW_RETURN_NOT_OK(OpenFile());
  file_.rows += piece.num_rows;
  file_.bytes += piece.file_bytes;
  rows_written_ += piece.num_rows;
  return writer_->Append(piece);
}

std::string FileSequence::NextFileName() const {
  const Settings& settings = output_.job().settings();
  const RowsAndBytes& size = destination_.size;
  const int64_t most_files =
      (settings.max_records_per_file > 0 ? size.rows / settings.max_records_per_file : 0) +
      std::min(size.rows, 2 * size.bytes / settings.target_file_size);
  const size_t digits = std::to_string(most_files).size();
  const bool as_partitions = destination_.number_files_as_partitions;
  // Spark puts a dot before the counter in directories and buckets, and a dash elsewhere.
  const bool plain = destination_.directory.empty() && !destination_.bucket;
  return fmt::format("{}part-{:0{}}-{}{}{}c{:0{}}{}",
                     destination_.named_for_hive ? fmt::format("{:06}_0_", *destination_.bucket) : "",
                     destination_.partition + (as_partitions ? files_opened_ : 0),
                     std::max<size_t>(5, as_partitions ? digits : 0), output_.write_id(),
                     destination_.bucket ? fmt::format("_{:05}", *destination_.bucket) : "",
                     plain ? '-' : '.', as_partitions ? 0 : files_opened_,
                     std::max<size_t>(3, as_partitions ? 0 : digits), output_.format().extension());
}

Status FileSequence::OpenFile() {
  file_ = {ChildPath(destination_.directory, NextFileName()), 0, output_.format().empty_file_bytes()};
  ++files_opened_;
  ARROW_ASSIGN_OR_RAISE(stream_,
                        output_.root().storage->OpenOutput(ChildPath(output_.root().path, file_.path)));
  return output_.format().OpenFile(stream_).Value(&writer_);
}

Status FileSequence::CloseFile() {
  if (writer_ == nullptr) return Status::OK();
  ARROW_RETURN_NOT_OK(writer_->Finish());
  writer_ = nullptr;
  ARROW_ASSIGN_OR_RAISE(file_.bytes, stream_->Tell());
  ARROW_RETURN_NOT_OK(std::exchange(stream_, nullptr)->Close());
  output_.Record(std::exchange(file_, {}));
  return Status::OK();
}

}  // namespace croupier
