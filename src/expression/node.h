// An expression made ready to run: equal parts are one node, and each call has its kernel.
#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "expression/function.h"

namespace croupier {

struct ExprNode {
  // Those that choose which rows their arguments see are the evaluator's own.
  enum class Form { kColumn, kLiteral, kKernel, kAnd, kOr, kCase, kCoalesce };

  Form form = Form::kKernel;
  ExprPtr expr;
  std::vector<ExprNode*> args;  // all the operands of a chain of AND or OR
  Kernel kernel;
  int uses = 0;
  // Works on fixed-width values only, so that computing unwanted rows costs less than picking the others.
  bool cheap = true;

  // Set if the value is a function of one column alone, and so can be computed on that column's dictionary.
  ExprNode* only_column = nullptr;
  // The last dictionary, and the value for each of its entries and then for null; null if that failed.
  Column dictionary;
  Column by_entry;
};

class NodeGraph {
 public:
  explicit NodeGraph(EvalContext context) : context_(std::move(context)) {}

  Result<ExprNode*> Add(const ExprPtr& expr);
  // The kernels whose state advances with each row.
  const std::vector<Kernel*>& stateful_kernels() const { return stateful_kernels_; }

 private:
  Status AddArguments(ExprNode& node);

  EvalContext context_;
  std::deque<ExprNode> nodes_;
  std::unordered_map<ExprPtr, ExprNode*, ExprHash, ExprEqual> known_;
  std::vector<Kernel*> stateful_kernels_;
};

}  // namespace croupier
