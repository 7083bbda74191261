#include "plan/optimizer/estimator.h"

#include <arrow/util/string.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "columns/spark_types.h"
#include "columns/value_text.h"
#include "expression/literals.h"

namespace croupier {
namespace {

// The shares of rows that are assumed to pass where statistics say nothing.
constexpr double kEqualShare = 0.05;
constexpr double kPatternShare = 0.1;
constexpr double kOtherShare = 0.33;

constexpr double kVariableWidthBytes = 24;
constexpr double kMostRows = 1e15;

// A one-row column's stored number, so unscaled for a decimal.
std::optional<double> StoredNumber(const Column& value) {
  if (!value || value->GetNullCount() > 0) return std::nullopt;
  const arrow::DataType& type = *value->type;
  if (type.id() == arrow::Type::DOUBLE) return *value->GetValues<double>(1);
  if (type.id() == arrow::Type::FLOAT) return *value->GetValues<float>(1);
  if (!IsNumeric(type) && !IsDateOrTimestamp(type)) return std::nullopt;
  const int unused_bits = 128 - 8 * type.byte_width();
  Int128 number = 0;
  std::memcpy(&number, FixedValues(*value), type.byte_width());
  return static_cast<double>((number << unused_bits) >> unused_bits);
}

double GuessBytes(const arrow::DataType& type) {
  return type.bit_width() > 0 ? type.bit_width() / 8.0 : kVariableWidthBytes;
}

}  // namespace

Status Estimator::ReadStatistics(Job& job, const PlanPtr& plan) {
  std::vector<PlanPtr> scans;
  VisitUp(plan, [&](const PlanPtr& node) {
    if (node->As<ScanNode>()) scans.push_back(node);
  });
  for (const PlanPtr& node : scans) {
    const ScanNode& scan = *node->As<ScanNode>();
    ARROW_ASSIGN_OR_RAISE(const auto statistics, scan.table->Statistics(job, scan.columns));
    const double rows = std::max<double>(1, scan.table->size().rows);
    for (size_t i = 0; i < statistics.size(); ++i) {
      const ColumnStatistics& column = statistics[i];
      ColumnFacts facts{rows, column.decoded_bytes / rows, column.nulls.value_or(0) / rows, column.distinct};
      const std::optional<double> min = StoredNumber(column.min);
      const std::optional<double> max = StoredNumber(column.max);
      if (min && max && *min <= *max && std::isfinite(*max - *min)) {
        facts.range = {*min, *max};
        if (!facts.distinct && !IsFloating(*column.min->type))
          facts.distinct = std::min(rows, *max - *min + 1);
      }
      if (node->output[i].type->id() == arrow::Type::BOOL) facts.distinct = 2;
      const std::string name =
          arrow::internal::AsciiToLower(scan.table->schema()->field(scan.columns[i])->name());
      if (scan.distinct_values.contains(name))
        facts.distinct = std::max<double>(1, scan.distinct_values.at(name));
      facts_[node->output[i].id] = facts;
    }
  }
  return Status::OK();
}

double Estimator::Rows(const PlanPtr& plan) {
  if (const auto found = rows_.find(plan); found != rows_.end()) return found->second;
  for (const PlanPtr& input : plan->inputs) Rows(input);
  const double rows = std::clamp(CountRows(*plan), 1.0, kMostRows);
  DescribeNewColumns(*plan, rows);
  return rows_[plan] = rows;
}

RowsAndBytes Estimator::Size(const PlanPtr& plan) {
  const double rows = Rows(plan);
  double row_bytes = 0;
  for (const Attribute& column : plan->output) row_bytes += FactsOf(column.Ref()).bytes;
  return {std::llround(rows), std::llround(std::min(rows * row_bytes, 100 * kMostRows))};
}

Estimator::ColumnFacts Estimator::FactsOf(const ExprPtr& expr) const {
  const std::vector<ColumnId> columns = ReferencedColumns(expr);
  ColumnFacts facts{.table_rows = 1, .bytes = GuessBytes(*expr->type())};
  for (const ColumnId column : columns) {
    const auto found = facts_.find(column);
    if (found == facts_.end()) continue;
    if (expr->is_column()) return found->second;
    facts.table_rows = std::max(facts.table_rows, found->second.table_rows);
    if (columns.size() == 1) facts.distinct = found->second.distinct;
  }
  if (expr->constant()) facts.distinct = 1;
  return facts;
}

void Estimator::DescribeNewColumns(const Plan& plan, double rows) {
  for (size_t i = 0; i < plan.output.size(); ++i) {
    const Attribute& column = plan.output[i];
    if (facts_.contains(column.id)) continue;
    ColumnFacts facts{.table_rows = rows, .bytes = GuessBytes(*column.type)};
    if (const auto* project = plan.As<ProjectNode>(); project && project->exprs[i]->deterministic()) {
      facts = FactsOf(project->exprs[i]);
    } else if (plan.As<SharedNode>()) {
      facts = FactsOf(plan.input()->output[i].Ref());
    } else if (plan.As<UnionNode>()) {
      facts.bytes = FactsOf(plan.input()->output[i].Ref()).bytes;
    }
    facts_[column.id] = facts;
  }
}

double Estimator::CountRows(const Plan& plan) {
  constexpr double kElementsPerCollection = 4;
  if (const auto* scan = plan.As<ScanNode>()) return scan->table->size().rows;
  if (const auto* source = plan.As<SourceNode>()) return source->source->total_size().rows;
  if (plan.As<JoinNode>()) return JoinRows(plan);
  double rows = 0;
  for (const PlanPtr& input : plan.inputs) rows += Rows(input);
  if (const auto* filter = plan.As<FilterNode>()) {
    const auto* window = plan.input()->As<WindowNode>();
    return window && window->top_n ? rows : rows * Selectivity(filter->predicates);
  }
  if (const auto* aggregate = plan.As<AggregateNode>()) return Groups(aggregate->keys, rows);
  if (const auto* window = plan.As<WindowNode>(); window && window->top_n) {
    return std::min(rows, Groups(window->partition_by, rows) * *window->top_n);
  }
  if (const auto* limit = plan.As<LimitNode>(); limit && limit->limit)
    return std::min<double>(rows, *limit->limit);
  return plan.As<ExplodeNode>() ? rows * kElementsPerCollection : rows;
}

double Estimator::Groups(std::span<const ColumnId> keys, double rows) const {
  double groups = 1;
  for (const ColumnId key : keys) {
    const ColumnFacts& facts = facts_.at(key);
    groups = std::min(rows, groups * facts.distinct.value_or(facts.table_rows));
  }
  return groups;
}

double Estimator::JoinRows(const Plan& plan) {
  const JoinNode& join = *plan.As<JoinNode>();
  const double left = Rows(plan.inputs[0]);
  const double right = Rows(plan.inputs[1]);
  std::vector<Equality> keys;
  keys.reserve(join.keys.size());
  for (const JoinKey& key : join.keys) {
    keys.push_back({Expr::ColumnRef(key.left, arrow::null()), Expr::ColumnRef(key.right, arrow::null())});
  }
  const double pairs =
      left * right * JoinSelectivity(join.conditions, IdSetOf(plan.inputs[0]->output)) / KeyValues(keys);
  switch (join.kind) {
    case JoinKind::kInner:
      return pairs;
    case JoinKind::kLeft:
      return std::max(pairs, left);
    case JoinKind::kRight:
      return std::max(pairs, right);
    case JoinKind::kFull:
      return std::max({pairs, left, right});
    case JoinKind::kSemi:
      return std::min(pairs, left);
    case JoinKind::kAnti:
      return std::max(left - pairs, left * kOtherShare);
  }
  return pairs;
}

// The number of values that the keys range over. Most joins follow a foreign key, so it is taken to be at
// most the rows of the smaller table; that also covers keys of several columns that depend on each other.
double Estimator::KeyValues(std::span<const Equality> keys) const {
  double values = 1;
  double most = 1;
  for (const Equality& key : keys) {
    const ColumnFacts left = FactsOf(key.left);
    const ColumnFacts right = FactsOf(key.right);
    const double known = std::max(left.distinct.value_or(0), right.distinct.value_or(0));
    const double smaller_table = std::min(left.table_rows, right.table_rows);
    values *= known > 0 ? known : smaller_table;
    most = std::max(most, smaller_table);
  }
  return std::min(values, most);
}

double Estimator::JoinSelectivity(std::span<const ExprPtr> conditions, const IdSet& left_columns) const {
  std::vector<Equality> keys;
  std::vector<ExprPtr> others;
  for (const ExprPtr& condition : conditions) {
    if (const std::optional<Equality> key = SplitEquality(condition, left_columns)) {
      keys.push_back(*key);
    } else {
      others.push_back(condition);
    }
  }
  // The filters that an OR implies for each side have already been counted there.
  return std::max(Selectivity(others), others.empty() ? 1 : kOtherShare) / KeyValues(keys);
}

double Estimator::Selectivity(std::span<const ExprPtr> predicates) const {
  // Bounds on one column are not independent: each cuts a share off one end of its range.
  std::map<ColumnId, std::pair<double, double>> kept;
  double share = 1;
  for (const ExprPtr& predicate : predicates) {
    const bool is_upper = predicate->is_call("<") || predicate->is_call("<=");
    const bool is_bound = is_upper || predicate->is_call(">") || predicate->is_call(">=");
    const auto range = is_bound ? FactsOf(predicate->args()[0]).range : std::nullopt;
    const auto bound = range ? StoredNumber(predicate->args()[1]->value()) : std::nullopt;
    if (!bound || std::isnan(*bound) || range->first == range->second) {
      share *= Selectivity(predicate);
      continue;
    }
    const double cut = std::clamp((*bound - range->first) / (range->second - range->first), 0.0, 1.0);
    auto& [low, high] = kept.try_emplace(predicate->args()[0]->column(), 0, 1).first->second;
    if (is_upper) high = std::min(high, cut);
    if (!is_upper) low = std::max(low, cut);
  }
  for (const auto& [column, ends] : kept) {
    share *= std::max(ends.second - ends.first, 1 / facts_.at(column).distinct.value_or(1000));
  }
  return share;
}

double Estimator::Selectivity(const ExprPtr& predicate) const {
  if (predicate->is_literal()) return BoolValue(*predicate).value_or(false) ? 1 : 0;
  if (!predicate->is_call() || predicate->args().empty()) return 0.5;
  if (predicate->is_call("or")) {
    double rejected = 1;
    for (const ExprPtr& branch : Disjuncts(predicate)) rejected *= 1 - Selectivity(Conjuncts(branch));
    return 1 - rejected;
  }
  const ExprPtr& operand = predicate->args()[0];
  if (predicate->is_call("not")) return 1 - Selectivity(Conjuncts(operand));
  if (predicate->is_call("like")) return kPatternShare;
  const ColumnFacts facts = FactsOf(operand);
  const double one_value =
      facts.distinct ? 1 / std::max(1.0, *facts.distinct) : std::max(kEqualShare, 1 / facts.table_rows);
  if (predicate->is_call("=") || predicate->is_call("<=>")) return one_value;
  if (predicate->is_call("!=")) return 1 - one_value;
  if (predicate->is_call("in")) return std::min(1.0, one_value * (predicate->args().size() - 1));
  if (predicate->is_call("isnotnull")) return 1 - facts.null_share;
  // An outer join makes nulls that no footer knows of.
  return predicate->is_call("isnull") ? std::max(facts.null_share, kEqualShare) : kOtherShare;
}

}  // namespace croupier
