// The base of operators that produce their output in steps: a spilled partition, a run of keys, a window's
// chunk.
#pragma once

#include <utility>

#include "columns/batch_stream.h"

namespace croupier {

class SteppedStream : public BatchStream {
 public:
  Result<std::optional<Batch>> Next() final {
    while (!finished_) {
      if (step_ == nullptr) {
        ARROW_ASSIGN_OR_RAISE(step_, Step());
        finished_ = step_ == nullptr;
        continue;
      }
      ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, step_->Next());
      if (batch) return batch;
      step_ = nullptr;
    }
    return std::nullopt;
  }

 protected:
  // The next step's rows, which may be none, or null at the end. The previous step's stream is gone by now.
  // A stream may borrow from the operator, but must not use it in its destructor.
  virtual Result<StreamPtr> Step() = 0;

  static StreamPtr NoRows() { return StreamOf({}); }
  static StreamPtr Rows(Batch batch) { return StreamOf({std::move(batch)}); }

 private:
  StreamPtr step_;
  bool finished_ = false;
};

}  // namespace croupier
