// The steps that filter, compute, repeat and order rows.
#include <nlohmann/json.hpp>

#include "columns/gather.h"
#include "columns/positions.h"
#include "columns/spark_types.h"
#include "fragment/computed_columns.h"
#include "operators/row_operators.h"
#include "operators/sort.h"
#include "operators/stepped_stream.h"
#include "operators/top_rows.h"

namespace croupier {
namespace {

// Gives each batch once for each projection.
class Expand final : public SteppedStream {
 public:
  Expand(StreamPtr input, std::vector<std::unique_ptr<Evaluator>> projections)
      : input_(std::move(input)), projections_(std::move(projections)) {}

 private:
  Result<StreamPtr> Step() override {
    if (next_ == 0) {
      ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, input_->Next());
      if (!batch) return nullptr;
      batch_ = std::move(*batch);
    }
    return projections_[std::exchange(next_, (next_ + 1) % projections_.size())]->Project(batch_).Map(Rows);
  }

  const StreamPtr input_;
  const std::vector<std::unique_ptr<Evaluator>> projections_;
  Batch batch_;
  size_t next_ = 0;
};

Result<Rows> OpenSelect(const Json& step, std::vector<Rows> inputs, const StepContext&) {
  std::vector<int> columns = DecodeColumns(step.at("columns"), *inputs[0].schema);
  return Select(std::move(inputs[0]), std::move(columns));
}

Result<Rows> OpenProject(const Json& step, std::vector<Rows> inputs, const StepContext& context) {
  ARROW_ASSIGN_OR_RAISE(auto exprs, DecodeExpressions(step.at("expressions"), *inputs[0].schema));
  return Project(std::move(inputs[0]), std::move(exprs), context);
}

Result<Rows> OpenFilter(const Json& step, std::vector<Rows> inputs, const StepContext& context) {
  Rows& rows = inputs[0];
  ARROW_ASSIGN_OR_RAISE(auto predicates, DecodePredicates(step.at("predicates"), *rows.schema));
  ARROW_ASSIGN_OR_RAISE(rows.stream, FilterStream(std::move(rows.stream), std::move(predicates),
                                                  FirstColumns(rows.schema->num_fields()), context.eval));
  return std::move(rows);
}

Result<Rows> OpenExpand(const Json& step, std::vector<Rows> inputs, const StepContext& context) {
  SchemaPtr schema;
  std::vector<std::unique_ptr<Evaluator>> projections;
  for (const Json& projection : step.at("projections")) {
    ARROW_ASSIGN_OR_RAISE(auto exprs, DecodeExpressions(projection, *inputs[0].schema));
    if (schema == nullptr) schema = SchemaOf(exprs);
    ARROW_RETURN_NOT_OK(CheckSameTypes(*SchemaOf(exprs), *schema));
    ARROW_ASSIGN_OR_RAISE(projections.emplace_back(), Evaluator::Make(std::move(exprs), context.eval));
  }
  if (schema == nullptr) return Status::Invalid("an expansion has no projections");
  return Rows{schema, std::make_unique<Expand>(std::move(inputs[0].stream), std::move(projections))};
}

// Its output is the kept columns, the position, and the element or the key and the value.
Result<Rows> OpenExplode(const Json& step, std::vector<Rows> inputs, const StepContext& context) {
  Rows& rows = inputs[0];
  std::vector<int> kept = DecodeColumns(step.at("kept"), *rows.schema);
  ARROW_ASSIGN_OR_RAISE(const auto collection,
                        AppendKeys(rows, Json::array({step.at("collection")}), context));
  const TypePtr& type = rows.schema->field(collection[0])->type();
  if (ShapeOf(*type) != Shape::kList) return Status::Invalid("only an array or a map can be exploded");
  std::vector<TypePtr> types;
  types.reserve(kept.size() + 3);
  for (const int column : kept) types.push_back(rows.schema->field(column)->type());
  types.push_back(arrow::int32());
  for (const auto& field : type->id() == arrow::Type::MAP ? type->field(0)->type()->fields() : type->fields())
    types.push_back(field->type());
  return Rows{SchemaOfTypes(types), ExplodeStream(std::move(rows.stream), collection[0], std::move(kept),
                                                  step.at("outer").get<bool>(), context.task)};
}

// Its keys number the expressions if it has any, and else the columns. With a limit it keeps only the first
// rows.
Result<Rows> OpenSort(const Json& step, std::vector<Rows> inputs, const StepContext& context) {
  Rows& rows = inputs[0];
  std::vector<int> output = FirstColumns(rows.schema->num_fields());
  std::vector<int> positions = output;
  if (step.contains("expressions")) {
    ARROW_ASSIGN_OR_RAISE(positions, AppendKeys(rows, step["expressions"], context));
  }
  std::vector<SortKey> keys = DecodeSortKeys(step.at("keys"), *SelectFields(*rows.schema, positions));
  for (SortKey& key : keys) key.column = positions[key.column];
  const auto limit = step.value("limit", int64_t{0});
  rows.stream =
      limit > 0 && !keys.empty()
          ? TopRowsStream(std::move(rows.stream), rows.schema, std::move(keys), limit, context.memory,
                          context.task)
          : SortStream(std::move(rows.stream), rows.schema, std::move(keys), context.memory, context.task);
  return Select(std::move(rows), std::move(output));
}

// The same layout in types whose order tells all values apart: maps have none, and the two zeros tie.
TypePtr Distinguishing(const TypePtr& type) {
  if (IsFloating(*type)) return type->byte_width() == 4 ? arrow::int32() : arrow::int64();
  arrow::FieldVector fields = type->fields();
  for (auto& field : fields) field = field->WithType(Distinguishing(field->type()));
  if (fields.empty()) return type;
  return ShapeOf(*type) == Shape::kList ? arrow::list(fields[0]) : arrow::struct_(fields);
}

Column ViewAs(const Column& column, const TypePtr& type) {
  if (ValueType(*column) == type) return column;
  Column view = Decode(column)->Copy();
  view->type = type;
  for (int child = 0; child < type->num_fields(); ++child)
    view->child_data[child] = ViewAs(view->child_data[child], type->field(child)->type());
  return view;
}

StreamPtr ViewAs(StreamPtr rows, const SchemaPtr& schema) {
  return MapStream(std::move(rows), [schema](Batch batch) {
    for (int column = 0; column < schema->num_fields(); ++column)
      batch.columns[column] = ViewAs(batch.columns[column], schema->field(column)->type());
    return batch;
  });
}

// Gives the rows in one order, whatever order they came in.
Result<Rows> OpenRepeatableOrder(const Json&, std::vector<Rows> inputs, const StepContext& context) {
  const SchemaPtr schema = inputs[0].schema;
  const SchemaPtr view = arrow::schema(Distinguishing(arrow::struct_(schema->fields()))->fields());
  StreamPtr sorted =
      SortStream(ViewAs(std::move(inputs[0].stream), view), view,
                 AscendingKeys(FirstColumns(view->num_fields())), context.memory, context.task);
  return Rows{schema, ViewAs(std::move(sorted), schema)};
}

Result<Rows> OpenLimit(const Json& step, std::vector<Rows> inputs, const StepContext&) {
  const auto offset = step.value("offset", int64_t{0});
  const auto limit = step.value("limit", INT64_MAX);
  if (offset < 0 || limit < 0) return Status::Invalid("a limit is negative");
  return Rows{inputs[0].schema, LimitStream(std::move(inputs[0].stream), offset, limit)};
}

constexpr std::array kSteps = {StepKind{"select", 1, false, OpenSelect},
                               StepKind{"project", 1, false, OpenProject},
                               StepKind{"filter", 1, false, OpenFilter},
                               StepKind{"expand", 1, false, OpenExpand},
                               StepKind{"explode", 1, false, OpenExplode},
                               StepKind{"sort", 1, true, OpenSort},
                               StepKind{"repeatable_order", 1, true, OpenRepeatableOrder},
                               StepKind{"limit", 1, false, OpenLimit}};

}  // namespace

std::span<const StepKind> RowSteps() { return kSteps; }

}  // namespace croupier
