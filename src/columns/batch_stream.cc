#include "columns/batch_stream.h"

#include "columns/concatenate.h"

namespace croupier {
namespace {

class FunctionStream final : public BatchStream {
 public:
  using Function = std::function<Result<std::optional<Batch>>()>;
  explicit FunctionStream(Function next) : next_(std::move(next)) {}

  Result<std::optional<Batch>> Next() override {
    while (next_) {
      ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, next_());
      if (!batch) next_ = nullptr;
      if (batch && batch->num_rows > 0) return batch;
    }
    return std::nullopt;
  }

 private:
  Function next_;
};

}  // namespace

RowsAndBytes SplitSource::total_size() const {
  RowsAndBytes total;
  for (int64_t split = 0; split < num_splits(); ++split) total += size(split);
  return total;
}

StreamPtr StreamOf(std::vector<Batch> batches) {
  return std::make_unique<FunctionStream>([batches = std::move(batches), next = size_t{0}]() mutable {
    return next < batches.size() ? std::optional(std::move(batches[next++])) : std::nullopt;
  });
}

StreamPtr MapStream(StreamPtr input, std::function<Result<Batch>(Batch)> function) {
  return std::make_unique<FunctionStream>([input = std::shared_ptr(std::move(input)),
                                           function = std::move(function)]() -> Result<std::optional<Batch>> {
    ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, input->Next());
    if (!batch) return std::nullopt;
    return function(std::move(*batch));
  });
}

StreamPtr ChainStreams(int64_t count, std::function<Result<StreamPtr>(int64_t)> open) {
  return std::make_unique<FunctionStream>(
      [count, open = std::move(open), next = int64_t{0},
       current = std::shared_ptr<BatchStream>()]() mutable -> Result<std::optional<Batch>> {
        while (current != nullptr || next < count) {
          if (current == nullptr) {
            ARROW_ASSIGN_OR_RAISE(current, open(next++));
          }
          ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, current->Next());
          if (batch) return batch;
          current = nullptr;
        }
        return std::nullopt;
      });
}

Status ForEachBatch(BatchStream& stream, const std::function<Status(Batch)>& visit) {
  while (true) {
    ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, stream.Next());
    if (!batch) return Status::OK();
    ARROW_RETURN_NOT_OK(visit(std::move(*batch)));
  }
}

std::optional<Batch> BatchCoalescer::Add(Batch batch) {
  held_.rows += batch.num_rows;
  if (held_.rows < enough_.rows) held_.bytes += std::max(DecodedBytes(batch), RetainedBytes(batch) / 2);
  batches_.push_back(std::move(batch));
  return held_.rows >= enough_.rows || held_.bytes >= enough_.bytes ? Flush() : std::nullopt;
}

std::optional<Batch> BatchCoalescer::Flush() {
  if (batches_.empty()) return std::nullopt;
  held_ = {};
  return Concatenate(std::exchange(batches_, {}));
}

int64_t RowsWithin(const BatchRange& rows, int64_t bytes) {
  int64_t length = rows.length;
  while (length > 1) {
    const int64_t size = DecodedBytes({rows.batch, rows.offset, length});
    if (size <= bytes) break;
    const double share = static_cast<double>(std::max<int64_t>(bytes, 0)) / static_cast<double>(size);
    length = std::max<int64_t>(1, static_cast<int64_t>(static_cast<double>(length) * share * 0.95));
  }
  return length;
}

}  // namespace croupier
