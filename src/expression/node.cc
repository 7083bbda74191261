#include "expression/node.h"

namespace croupier {
namespace {

Node::Form FormOf(const Expr& expr) {
  if (expr.is_column()) return Node::Form::kColumn;
  if (expr.is_literal()) return Node::Form::kLiteral;
  if (expr.is_call("and")) return Node::Form::kAnd;
  if (expr.is_call("or")) return Node::Form::kOr;
  if (expr.is_call("case")) return Node::Form::kCase;
  return expr.is_call("coalesce") ? Node::Form::kCoalesce : Node::Form::kKernel;
}

}  // namespace

Result<Node*> NodeGraph::Add(const ExprPtr& expr) {
  if (const auto found = known_.find(expr); found != known_.end()) {
    ++found->second->uses;
    return found->second;
  }
  Node& node = nodes_.emplace_back();
  node.form = FormOf(*expr);
  node.expr = expr;
  node.uses = 1;
  node.cheap = ShapeOf(*expr->type()) <= Shape::kFixed;
  if (expr->is_column()) node.only_column = &node;
  ARROW_RETURN_NOT_OK(AddArguments(node));
  if (node.form == Node::Form::kKernel) {
    ARROW_ASSIGN_OR_RAISE(node.kernel, expr->function().make_kernel(*expr, context_));
    if (expr->function().has(kStateful)) stateful_kernels_.push_back(&node.kernel);
  }
  if (expr->deterministic()) known_.emplace(expr, &node);
  return &node;
}

Status NodeGraph::AddArguments(Node& node) {
  const Args args = node.form == Node::Form::kAnd  ? Conjuncts(node.expr)
                    : node.form == Node::Form::kOr ? Disjuncts(node.expr)
                                                   : node.expr->args();
  bool one_column = node.expr->deterministic();
  for (const ExprPtr& arg : args) {
    ARROW_ASSIGN_OR_RAISE(Node * child, Add(arg));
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
