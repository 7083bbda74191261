#include "table/text/text_runs.h"

#include <algorithm>

namespace croupier {
namespace {

constexpr int64_t kChunkBytes = 4 * kMiB;
constexpr int64_t kLeastChunkBytes = 4 * kKiB;
// Chunks are read in waves, so that their findings never pile up.
constexpr int64_t kChunksPerThreadAndWave = 16;
// A wrong guess usually fails within a row or two, and then the next line is worth a try.
constexpr int kMostGuesses = 8;

struct Chunk {
  int64_t file = 0;
  int64_t begin = 0;
  int64_t stop = 0;

  std::unique_ptr<RowParser> observer;  // null unless it was read to its end
  int64_t end = 0;
  int64_t rows = 0;
};

class RunFinder {
 public:
  RunFinder(Job& job, std::span<TextFile> files,
            const std::function<std::unique_ptr<RowParser>(int64_t)>& observe)
      : job_(job), files_(files), observe_(observe) {}

  // For a chunk that is known to begin with a row.
  Status Read(Chunk& chunk) const {
    const TextFile& text = files_[chunk.file];
    ARROW_ASSIGN_OR_RAISE(
        const auto input,
        About(text.file->name(), TextInput::Open(*text.file, text.coding, chunk.begin, chunk.stop)));
    const Status status = Observe(*input, chunk);
    return status.ok() ? status : About(text.file->name(), input->WithLine(status));
  }

  // Leaves a chunk unread if no guess works: the fault may be real, but that is for Read to tell.
  Status Guess(Chunk& chunk) const {
    const TextFile& text = files_[chunk.file];
    for (int64_t guess = 0, from = chunk.begin - 1; guess < kMostGuesses; ++guess, from = chunk.begin) {
      ARROW_ASSIGN_OR_RAISE(const auto input, TextInput::Open(*text.file, text.coding, from, chunk.stop));
      input->set_row_limit(kChunkBytes);
      ARROW_RETURN_NOT_OK(input->SkipLine());
      chunk.begin = input->offset();
      const Status status = Observe(*input, chunk);
      if (!status.IsInvalid()) return status;
      if (chunk.rows > 0) break;
    }
    return Status::OK();
  }

 private:
  Status Observe(TextInput& input, Chunk& chunk) const {
    std::unique_ptr<RowParser> observer = observe_(chunk.file);
    chunk.rows = 0;
    while (!input.done()) {
      ARROW_RETURN_NOT_OK(job_.CheckCancelled());
      ARROW_ASSIGN_OR_RAISE(const int64_t rows, input.Feed(*observer, INT64_MAX, true));
      chunk.rows += rows;
    }
    observer->ReleaseWindow();
    chunk.observer = std::move(observer);
    chunk.end = input.offset();
    return Status::OK();
  }

  Job& job_;
  const std::span<TextFile> files_;
  const std::function<std::unique_ptr<RowParser>(int64_t)>& observe_;
};

std::vector<Chunk> CutIntoChunks(std::span<const TextFile> files, int64_t chunk_bytes) {
  std::vector<Chunk> chunks;
  for (int64_t i = 0; i < std::ssize(files); ++i) {
    int64_t begin = files[i].begin;
    if (files[i].can_split && files[i].coding.can_seek()) {
      for (; begin + chunk_bytes < files[i].file->entry.size; begin += chunk_bytes) {
        chunks.push_back({i, begin, begin + chunk_bytes});
      }
    }
    chunks.push_back({i, begin, kEndOfFile});
  }
  return chunks;
}

class TextStream final : public BatchStream {
 public:
  TextStream(std::unique_ptr<TextInput> input, std::unique_ptr<RowConverter> converter, int64_t most_rows,
             int64_t most_bytes)
      : input_(std::move(input)),
        converter_(std::move(converter)),
        most_rows_(most_rows),
        most_bytes_(most_bytes) {}

  Result<std::optional<Batch>> Next() override {
    const int64_t begin = input_->offset();
    int64_t rows = 0;
    while (!input_->done() && rows < most_rows_ && (rows == 0 || input_->offset() - begin < most_bytes_)) {
      const Result<int64_t> more = input_->Feed(*converter_, most_rows_ - rows, false);
      if (!more.ok()) return input_->WithLine(more.status());
      rows += *more;
    }
    if (rows == 0) return std::nullopt;
    return Batch{rows, converter_->Finish()};
  }

 private:
  const std::unique_ptr<TextInput> input_;
  const std::unique_ptr<RowConverter> converter_;
  const int64_t most_rows_;
  const int64_t most_bytes_;
};

int64_t CountLeaves(const arrow::DataType& type) {
  int64_t leaves = type.num_fields() == 0 ? 1 : 0;
  for (const auto& field : type.fields()) leaves += CountLeaves(*field->type());
  return leaves;
}

class TextReader final : public FileReader {
 public:
  TextReader(TextCoding coding, std::vector<int64_t> bounds, SchemaPtr schema, ConverterFactory convert)
      : coding_(std::move(coding)),
        bounds_(std::move(bounds)),
        schema_(std::move(schema)),
        convert_(std::move(convert)) {}

  Result<StreamPtr> Read(const TableFile& file, std::span<const FileSegment> segments,
                         std::vector<int> columns, TaskContext& task) const override {
    // Statistics never tell the runs of a text file apart, so those of one split are neighbours.
    ARROW_ASSIGN_OR_RAISE(auto input, TextInput::Open(file, coding_, bounds_[segments.front().index],
                                                      bounds_[segments.back().index + 1]));
    ARROW_ASSIGN_OR_RAISE(auto converter, convert_(columns, task.job.settings().time_zone));
    // A value can take eight bytes where its text takes one, or none.
    int64_t leaves = 1;
    for (const int column : columns) leaves += CountLeaves(*schema_->field(column)->type());
    const int64_t most_rows = std::clamp<int64_t>(task.batch_bytes() / (8 * leaves), 1, kBatchRows);
    return std::make_unique<TextStream>(std::move(input), std::move(converter), most_rows,
                                        task.batch_bytes());
  }

 private:
  const TextCoding coding_;
  const std::vector<int64_t> bounds_;
  const SchemaPtr schema_;
  const ConverterFactory convert_;
};

}  // namespace

Status FindRuns(Job& job, std::span<TextFile> files,
                const std::function<std::unique_ptr<RowParser>(int64_t)>& observe,
                const std::function<Status(int64_t, RowParser&)>& keep) {
  std::vector<Chunk> chunks =
      CutIntoChunks(files, std::clamp(job.settings().max_partition_bytes / 2, kLeastChunkBytes, kChunkBytes));
  for (TextFile& file : files) file.bounds = {file.begin};
  const RunFinder finder(job, files, observe);
  for (std::span<Chunk> left = chunks; !left.empty();) {
    const std::span<Chunk> wave =
        left.first(std::min<size_t>(left.size(), job.threads() * kChunksPerThreadAndWave));
    left = left.subspan(wave.size());
    ARROW_RETURN_NOT_OK(job.ParallelFor(std::ssize(wave), [&](int64_t i) {
      const TextFile& text = files[wave[i].file];
      return wave[i].begin == text.begin ? finder.Read(wave[i])
                                         : About(text.file->name(), finder.Guess(wave[i]));
    }));
    for (Chunk& chunk : wave) {
      TextFile& text = files[chunk.file];
      if (chunk.observer == nullptr || chunk.begin != text.bounds.back()) {
        chunk.begin = text.bounds.back();
        ARROW_RETURN_NOT_OK(finder.Read(chunk));
      }
      ARROW_RETURN_NOT_OK(
          About(text.file->name(), keep(chunk.file, *std::exchange(chunk.observer, nullptr))));
      const int64_t bytes = chunk.end - chunk.begin;
      if (chunk.rows > 0) {
        text.segments.push_back({.index = std::ssize(text.bounds) - 1,
                                 .rows = chunk.rows,
                                 .stored_bytes = text.coding.can_seek() ? bytes : text.file->entry.size,
                                 .decoded_bytes = bytes});
      }
      text.bounds.push_back(chunk.end);
    }
  }
  return Status::OK();
}

FileSurvey MakeTextSurvey(TextFile file, SchemaPtr schema, ConverterFactory convert) {
  auto reader = std::make_shared<TextReader>(std::move(file.coding), std::move(file.bounds), schema,
                                             std::move(convert));
  return {.schema = std::move(schema), .segments = std::move(file.segments), .reader = std::move(reader)};
}

}  // namespace croupier
