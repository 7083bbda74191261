#include "expression/evaluator.h"

#include "columns/gather.h"
#include "expression/frame.h"

namespace croupier {
namespace {

// A constant string or array is not copied for each row.
Column Repeat(const Column& value, int64_t rows) {
  if (value->length == rows) return value;
  if (ShapeOf(*ValueType(*value)) <= Shape::kFixed || value->GetNullCount() > 0)
    return Broadcast(value, rows);
  return MakeEncodedColumn(Decode(value), rows, nullptr, PoolArray<Code>(rows, 0).Finish());
}

// Finds how many rows at a time keep an expression's values within a task's memory.
class Pacer {
 public:
  explicit Pacer(int64_t task_memory)
      : batch_bytes_(std::min(task_memory / 16, 8 * kMiB)),
        row_bytes_(std::min<int64_t>(task_memory / 4, INT32_MAX)) {}

  // Calls work(rows, max_bytes) on rows from `first` on, fewer after each capacity error. Returns how many.
  Result<int64_t> Step(const Batch& batch, int64_t first,
                       const std::function<Status(const Batch&, int64_t)>& work) {
    while (true) {
      const int64_t rows = std::min(batch.num_rows - first, rows_at_once_);
      const Status status = work(rows == batch.num_rows ? batch : batch.Slice(first, rows),
                                 rows == 1 ? row_bytes_ : batch_bytes_);
      if (status.ok()) {
        if (rows == rows_at_once_) rows_at_once_ += rows / 16 + 1;
        return rows;
      }
      if (!status.IsCapacityError() || rows == 1) return status;
      rows_at_once_ = rows / 2;
    }
  }

 private:
  int64_t batch_bytes_;
  int64_t row_bytes_;
  int64_t rows_at_once_ = INT32_MAX;
};

class GraphEvaluator final : public Evaluator {
 public:
  explicit GraphEvaluator(const EvalContext& context) : graph_(context), pacer_(context.task_memory) {}

  Status Add(const ExprPtr& expr) {
    // A second attempt would draw other random numbers.
    exact_ |= !expr->deterministic();
    return graph_.Add(expr).Value(&roots_.emplace_back());
  }

  Result<Batch> ProjectWithin(const Batch& batch, int64_t max_bytes) override {
    Batch result{batch.num_rows, {}};
    if (batch.num_rows == 0) {
      for (const ExprNode* root : roots_) result.columns.push_back(MakeNullColumn(root->expr->type(), 0));
      return result;
    }
    ARROW_RETURN_NOT_OK(Attempt(batch, max_bytes, [&](EvalFrame& frame) {
      result.columns.clear();
      for (ExprNode* root : roots_) {
        ARROW_ASSIGN_OR_RAISE(const Column value, frame.Compute(*root));
        if (value->length == 1) ARROW_RETURN_NOT_OK(frame.CheckRoom(VariableBytes(*value, batch.num_rows)));
        result.columns.push_back(Repeat(value, batch.num_rows));
      }
      return Status::OK();
    }));
    return result;
  }

  Result<PoolArray<uint32_t>> Select(const Batch& batch) override {
    std::vector<ExprNode*> conjuncts;
    for (ExprNode* root : roots_) {
      const std::span<ExprNode* const> parts =
          root->form == ExprNode::Form::kAnd ? std::span(root->args) : std::span(&root, 1);
      conjuncts.insert(conjuncts.end(), parts.begin(), parts.end());
    }
    PoolArray<uint32_t> selected(0);
    for (int64_t first = 0; first < batch.num_rows;) {
      Bits passing;
      const auto select = [&](const Batch& rows, int64_t max_bytes) {
        return Attempt(rows, max_bytes,
                       [&](EvalFrame& frame) { return frame.AllTrue(conjuncts).Value(&passing); });
      };
      ARROW_ASSIGN_OR_RAISE(const int64_t done, pacer_.Step(batch, first, select));
      if (done == batch.num_rows) return passing.Rows();
      for (const uint32_t row : passing.Rows()) selected.push_back(first + row);
      first += done;
    }
    return selected;
  }

 private:
  // Takes the fast way until that first fails, and the exact way from then on.
  Status Attempt(const Batch& batch, int64_t max_bytes, const std::function<Status(EvalFrame&)>& work) {
    std::vector<Kernel> before;
    for (const Kernel* kernel : graph_.stateful_kernels()) before.push_back(*kernel);
    while (true) {
      EvalFrame frame(batch, {exact_, max_bytes});
      Status status = work(frame);
      if (status.IsCapacityError()) {
        for (size_t i = 0; i < before.size(); ++i) *graph_.stateful_kernels()[i] = before[i];
      }
      if (status.ok() || status.IsCapacityError() || std::exchange(exact_, true)) return status;
    }
  }

  NodeGraph graph_;
  Pacer pacer_;
  std::vector<ExprNode*> roots_;
  bool exact_ = false;
};

class ProjectingStream final : public BatchStream {
 public:
  ProjectingStream(StreamPtr input, std::unique_ptr<Evaluator> evaluator, const TaskContext& task)
      : input_(std::move(input)), evaluator_(std::move(evaluator)), pacer_(task.memory) {}

  Result<std::optional<Batch>> Next() override {
    if (!batch_) {
      ARROW_ASSIGN_OR_RAISE(batch_, input_->Next());
      if (!batch_) return batch_;
      done_ = 0;
    }
    std::optional<Batch> result;
    const auto project = [&](const Batch& rows, int64_t max_bytes) {
      return evaluator_->ProjectWithin(rows, max_bytes).Value(&result);
    };
    ARROW_ASSIGN_OR_RAISE(const int64_t rows, pacer_.Step(*batch_, done_, project));
    done_ += rows;
    if (done_ == batch_->num_rows) batch_.reset();
    return result;
  }

 private:
  StreamPtr input_;
  std::unique_ptr<Evaluator> evaluator_;
  Pacer pacer_;
  std::optional<Batch> batch_;
  int64_t done_ = 0;
};

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param)
Result<std::unique_ptr<Evaluator>> Evaluator::Make(std::vector<ExprPtr> exprs, const EvalContext& context) {
  auto evaluator = std::make_unique<GraphEvaluator>(context);
  for (const ExprPtr& expr : exprs) ARROW_RETURN_NOT_OK(evaluator->Add(expr));
  return evaluator;
}

Result<Batch> Evaluator::Filter(const Batch& batch) {
  ARROW_ASSIGN_OR_RAISE(const PoolArray<uint32_t> rows, Select(batch));
  return std::ssize(rows) == batch.num_rows ? batch : Gather(batch, rows);
}

StreamPtr ProjectStream(StreamPtr input, std::unique_ptr<Evaluator> evaluator, const TaskContext& task) {
  return std::make_unique<ProjectingStream>(std::move(input), std::move(evaluator), task);
}

Result<Column> EvaluateConstant(const ExprPtr& expr, const EvalContext& context) {
  if (expr->is_literal()) return expr->value();
  ARROW_ASSIGN_OR_RAISE(const auto evaluator, Evaluator::Make({expr}, context));
  ARROW_ASSIGN_OR_RAISE(const Batch batch, evaluator->Project({1, {}}));
  return Retype(Decode(batch.columns[0]), expr->type());
}

}  // namespace croupier
