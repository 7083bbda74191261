#include "plan/builders.h"

#include <algorithm>

#include "columns/positions.h"

namespace croupier {
namespace {

Attributes NewColumns(const arrow::Schema& schema) {
  Attributes columns;
  for (const auto& field : schema.fields()) columns.push_back(Attribute::New(field->name(), field->type()));
  return columns;
}

std::vector<ExprPtr> RefsTo(const Attributes& columns) {
  std::vector<ExprPtr> refs;
  for (const Attribute& column : columns) refs.push_back(column.Ref());
  return refs;
}

}  // namespace

PlanPtr MakePlan(Plan::Node node, std::vector<PlanPtr> inputs, Attributes output) {
  auto plan = std::make_shared<Plan>(Plan{std::move(node), std::move(inputs), std::move(output)});
  for (const PlanPtr& input : plan->inputs) plan->depth = std::max(plan->depth, input->depth + 1);
  return plan;
}

PlanPtr MakeOver(PlanPtr input, Plan::Node node) {
  Attributes output = input->output;
  return MakePlan(std::move(node), {std::move(input)}, std::move(output));
}

PlanPtr WithInputs(const Plan& plan, std::vector<PlanPtr> inputs) {
  return MakePlan(plan.node, std::move(inputs), plan.output);
}

PlanPtr MakeScan(ScanNode scan) {
  Attributes output = NewColumns(*scan.table->schema());
  scan.columns = FirstColumns(output.size());
  return MakePlan(std::move(scan), {}, std::move(output));
}

PlanPtr MakeSource(SourcePtr source, std::string name) {
  const Attributes output = NewColumns(*source->schema());
  return MakePlan(SourceNode{std::move(source), std::move(name), FirstColumns(output.size())}, {}, output);
}

PlanPtr MakeFilter(PlanPtr input, std::vector<ExprPtr> predicates) {
  if (predicates.empty()) return input;
  return MakeOver(std::move(input), FilterNode{std::move(predicates)});
}

PlanPtr MakeJoin(JoinKind kind, PlanPtr left, PlanPtr right, std::vector<ExprPtr> conditions) {
  return MakeJoin({kind, std::move(conditions)}, std::move(left), std::move(right));
}

PlanPtr MakeJoin(JoinNode join, PlanPtr left, PlanPtr right) {
  const bool left_only = join.kind == JoinKind::kSemi || join.kind == JoinKind::kAnti;
  Attributes output = left_only ? left->output : Concatenated(left->output, right->output);
  return MakePlan(std::move(join), {std::move(left), std::move(right)}, std::move(output));
}

PlanPtr MakeAggregate(PlanPtr input, AggregateNode aggregate) {
  Attributes output;
  for (const int position : PositionsOf(input->output, aggregate.keys))
    output.push_back(input->output[position]);
  for (const AggregateCall& call : aggregate.calls) output.push_back(call.result);
  return MakePlan(std::move(aggregate), {std::move(input)}, std::move(output));
}

PlanPtr MakeDistinct(const PlanPtr& input) { return MakeOver(input, AggregateNode{IdsOf(input->output)}); }

PlanPtr MakeWindow(PlanPtr input, WindowNode window) {
  Attributes output = input->output;
  for (const WindowCall& call : window.calls) output.push_back(call.result);
  return MakePlan(std::move(window), {std::move(input)}, std::move(output));
}

PlanPtr MakeExplode(PlanPtr input, ExplodeNode explode) {
  Attributes output = input->output;
  if (explode.position) output.push_back(*explode.position);
  output = Concatenated(std::move(output), explode.values);
  return MakePlan(std::move(explode), {std::move(input)}, std::move(output));
}

PlanPtr MakeShared(PlanPtr input, std::string name, bool keep_ids) {
  Attributes output = keep_ids ? input->output : WithNewIds(input->output);
  return MakePlan(SharedNode{std::move(name)}, {std::move(input)}, std::move(output));
}

PlanPtr SelectColumns(PlanPtr input, const Attributes& columns) {
  const auto same = [](const Attribute& a, const Attribute& b) { return a.id == b.id && a.name == b.name; };
  if (std::ranges::equal(input->output, columns, same)) return input;
  return MakePlan(ProjectNode{RefsTo(columns)}, {std::move(input)}, columns);
}

PlanPtr RenameColumns(PlanPtr input, Attributes output) {
  ProjectNode project{RefsTo(input->output)};
  return MakePlan(std::move(project), {std::move(input)}, std::move(output));
}

Attributes WithNewIds(Attributes columns) {
  for (Attribute& column : columns) column = Attribute::New(column.name, column.type);
  return columns;
}

ColumnAdder::ColumnAdder(PlanPtr input)
    : input_(std::move(input)), exprs_(RefsTo(input_->output)), output_(input_->output) {
  for (size_t i = 0; i < exprs_.size(); ++i) known_.emplace(exprs_[i], output_[i]);
}

Attribute ColumnAdder::Add(const ExprPtr& expr) {
  constexpr size_t kLongestName = 60;
  if (const auto found = known_.find(expr); found != known_.end()) return found->second;
  const std::string text = expr->ToString();
  AddAs(expr, Attribute::New(text.size() <= kLongestName ? text : expr->name(), expr->type()));
  return output_.back();
}

void ColumnAdder::AddAs(ExprPtr expr, Attribute column) {
  known_.emplace(expr, column);
  exprs_.push_back(std::move(expr));
  output_.push_back(std::move(column));
}

PlanPtr ColumnAdder::Finish() const {
  if (output_.size() == input_->output.size()) return input_;
  return MakePlan(ProjectNode{exprs_}, {input_}, output_);
}

}  // namespace croupier
