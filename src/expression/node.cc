#include "expression/node.h"

namespace croupier {
namespace {

ExprNode::Form FormOf(const Expr& expr) {
  if (expr.is_column()) return ExprNode::Form::kColumn;
  if (expr.is_literal()) return ExprNode::Form::kLiteral;
  if (expr.is_call("and")) return ExprNode::Form::kAnd;
  if (expr.is_call("or")) return ExprNode::Form::kOr;
  if (expr.is_call("case")) return ExprNode::Form::kCase;
  return expr.is_call("coalesce") ? ExprNode::Form::kCoalesce : ExprNode::Form::kKernel;
}

}  // namespace

Result<ExprNode*> NodeGraph::Add(const ExprPtr& expr) {
  if (const auto found = known_.find(expr); found != known_.end()) {
    ++found->second->uses;
    return found->second;
  }
  ExprNode& node = nodes_.emplace_back();
  node.form = FormOf(*expr);
  node.expr = expr;
  node.uses = 1;
  node.cheap = ShapeOf(*expr->type()) <= Shape::kFixed;
  if (expr->is_column()) node.only_column = &node;
  ARROW_RETURN_NOT_OK(AddArguments(node));
  if (node.form == ExprNode::Form::kKernel) {
    ARROW_ASSIGN_OR_RAISE(node.kernel, expr->function().make_kernel(*expr, context_));
    if (expr->function().has(kStateful)) stateful_kernels_.push_back(&node.kernel);
  }
  if (expr->deterministic()) known_.emplace(expr, &node);
  return &node;
}

Status NodeGraph::AddArguments(ExprNode& node) {
  const Args args = node.form == ExprNode::Form::kAnd  ? Conjuncts(node.expr)
                    : node.form == ExprNode::Form::kOr ? Disjuncts(node.expr)
                                                       : node.expr->args();
  bool one_column = node.expr->deterministic();
  for (const ExprPtr& arg : args) {
    ARROW_ASSIGN_OR_RAISE(ExprNode * child, Add(arg));
    node.args.push_back(child);
    node.cheap &= child->cheap;
    if (arg->constant()) continue;
    one_column &= child->only_column != nullptr &&
                  (node.only_column == nullptr || node.only_column == child->only_column);
    node.only_column = child->only_column;
  }
  if (!one_column) node.only_column = nullptr;
  return Status::OK();
}

}  // namespace croupier
