// Cuts a task's rows into pieces that suit the file size, the record limit and the task's memory.
#include <algorithm>

#include "table/write/file_sequence.h"

namespace croupier {
namespace {

// A little above the rows that a task is given, so that it seldom ends with a sliver.
constexpr int64_t kMostPieceRows = 1'310'720;
constexpr int64_t kMostPieceBytes = 128 * kMiB;
// A piece this close to its size is ended, instead of being topped up with tiny pages.
constexpr double kFullShare = 0.9;

class SequenceSink final : public BatchSink {
 public:
  SequenceSink(std::shared_ptr<FileSequence> sequence, int64_t turn, std::optional<int64_t> first_row,
               TaskContext& task)
      : sequence_(std::move(sequence)),
        turn_(turn),
        next_row_(first_row),
        record_limit_(task.job.settings().max_records_per_file),
        memory_limit_(std::max(task.sink_memory() - task.batch_bytes() * 2 -
                                   sequence_->output().root().storage->output_buffer_bytes(),
                               task.sink_memory() / 4)),
        batches_(kBatchRows / 4, task.batch_bytes() / 2) {}

  Status Add(Batch batch) override {
    const std::optional<Batch> enough = batches_.Add(std::move(batch));
    return enough ? Encode(*enough) : Status::OK();
  }

  Status Finish() override {
    if (const std::optional<Batch> rest = batches_.Flush()) ARROW_RETURN_NOT_OK(Encode(*rest));
    ARROW_RETURN_NOT_OK(EndPiece());
    return sequence_->EndTurn(turn_);
  }

 private:
  Status Encode(const Batch& batch) {
    if (encoder_ == nullptr) {
      ARROW_ASSIGN_OR_RAISE(encoder_, sequence_->output().format().NewEncoder());
      overhead_bytes_ = encoder_->file_bytes();
    }
    if (record_limit_ > 0 && !next_row_) {
      ARROW_ASSIGN_OR_RAISE(next_row_, sequence_->RowsBefore(turn_));
    }
    for (int64_t offset = 0; offset < batch.num_rows;) {
      if (piece_.rows == 0)
        piece_limit_ = std::max(std::min(sequence_->NextPieceBytes(), kMostPieceBytes), 2 * overhead_bytes_);
      BatchRange rows{&batch, offset, batch.num_rows - offset};
      if (record_limit_ > 0) rows.length = std::min(rows.length, record_limit_ - *next_row_ % record_limit_);
      int64_t bytes = DecodedBytes(rows);
      const auto room =
          static_cast<int64_t>(static_cast<double>(piece_limit_ - encoder_->file_bytes()) / stored_share_);
      if (bytes > room) {
        rows.length = RowsWithin(rows, room);
        bytes = DecodedBytes(rows);
      }
      ARROW_RETURN_NOT_OK(encoder_->Add(batch.Slice(offset, rows.length)));
      offset += rows.length;
      piece_ += {rows.length, bytes};
      const auto file_bytes = static_cast<double>(encoder_->file_bytes());
      stored_share_ = std::max(
          (file_bytes - static_cast<double>(overhead_bytes_)) / static_cast<double>(piece_.bytes + 1), 0.01);
      const bool ends_file = record_limit_ > 0 && (*next_row_ += rows.length) % record_limit_ == 0;
      if (ends_file || piece_.rows >= kMostPieceRows ||
          file_bytes >= kFullShare * static_cast<double>(piece_limit_) ||
          encoder_->memory_bytes() >= memory_limit_) {
        ARROW_RETURN_NOT_OK(EndPiece());
      }
    }
    return Status::OK();
  }

  Status EndPiece() {
    if (std::exchange(piece_, {}).rows == 0) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(std::unique_ptr<Piece> piece, encoder_->Finish());
    return sequence_->Append(turn_, std::move(piece));
  }

  const std::shared_ptr<FileSequence> sequence_;
  const int64_t turn_;
  std::optional<int64_t> next_row_;
  const int64_t record_limit_;
  const int64_t memory_limit_;
  BatchCoalescer batches_;
  std::unique_ptr<PieceEncoder> encoder_;
  int64_t overhead_bytes_ = 0;  // of a piece without rows
  int64_t piece_limit_ = 0;
  RowsAndBytes piece_;
  double stored_share_ = 3;  // file bytes per decoded byte; until it is measured, as much as text can take
};

}  // namespace

SinkPtr MakeSequenceSink(std::shared_ptr<FileSequence> sequence, int64_t turn,
                         std::optional<int64_t> first_row, TaskContext& task) {
  return std::make_unique<SequenceSink>(std::move(sequence), turn, first_row, task);
}

}  // namespace croupier
