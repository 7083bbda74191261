// The steps that aggregate rows or compute windows. None needs sorted input.
#include <nlohmann/json.hpp>

#include "columns/gather.h"
#include "columns/spark_types.h"
#include "fragment/step.h"
#include "fragment/unsafe_rows.h"
#include "operators/aggregate/aggregate.h"
#include "operators/top_rows.h"
#include "operators/window/window.h"

namespace croupier {
namespace {

std::vector<TypePtr> TypesAt(const arrow::Schema& schema, std::span<const int> columns) {
  std::vector<TypePtr> types;
  for (const int column : columns) types.push_back(schema.field(column)->type());
  return types;
}

bool SameTypes(std::span<const TypePtr> a, std::span<const TypePtr> b) {
  return std::ranges::equal(a, b, [](const TypePtr& x, const TypePtr& y) { return SameType(*x, *y); });
}

Result<std::vector<int>> DecodeKeys(const Json& positions, const arrow::Schema& schema) {
  std::vector<int> keys = DecodeColumns(positions, schema);
  ARROW_RETURN_NOT_OK(CheckOrderable(schema, AscendingKeys(keys)));
  return keys;
}

Result<AggregateFunction> DecodeAggregate(const Json& call, std::span<const TypePtr> arguments) {
  const std::string name = call.at("function");
  const std::optional<AggregateKind> kind = FindAggregate(name);
  if (!kind) return Status::Invalid("the engine has no function `", name, "`");
  if (kind != AggregateKind::kCount) {
    if (arguments.size() != 1) return Status::Invalid(name, " takes one argument");
    ARROW_ASSIGN_OR_RAISE(const TypePtr wanted, AggregateArgumentType(*kind, arguments[0]));
    if (!SameType(*wanted, *arguments[0])) return Status::Invalid(name, " needs its argument cast");
  }
  AggregateFunction function{.kind = *kind, .ignore_nulls = call.value("ignoreNulls", false)};
  if (kind == AggregateKind::kSum && call.value("lenient", false) && !IsFloating(*arguments[0]))
    function.overflow = IsDecimal(*arguments[0]) ? SumOverflow::kGivesNull : SumOverflow::kWraps;
  return function;
}

// It gives the keys, unless "keepsKeys" is false, and then each call's states. A "partial" one may give a
// group more than once.
Result<Rows> OpenAggregate(const Json& step, std::vector<Rows> inputs, const StepContext& context) {
  const arrow::Schema& input = *inputs[0].schema;
  const auto spec = std::make_shared<AggregateSpec>();
  ARROW_ASSIGN_OR_RAISE(spec->keys, DecodeKeys(step.at("keys"), input));
  spec->key_types = TypesAt(input, spec->keys);
  const bool partial = step.at("partial");
  const bool keeps_keys = partial || step.at("keepsKeys");
  std::vector<TypePtr> output = keeps_keys ? spec->key_types : std::vector<TypePtr>();

  for (const Json& described : step.at("calls")) {
    AggregateSpec::Call& call = spec->calls.emplace_back();
    for (const Json& type : described.at("types")) call.argument_types.push_back(DecodeType(type));
    ARROW_ASSIGN_OR_RAISE(call.function, DecodeAggregate(described, call.argument_types));
    call.columns = DecodeColumns(described.at("columns"), input);
    call.merges = described.at("merges");
    const std::vector<TypePtr> states = AggregateSpec::StateTypes(call);
    if (!SameTypes(TypesAt(input, call.columns), call.merges ? states : call.argument_types))
      return Status::Invalid("the columns of ", NameOf(call.function.kind),
                             " have other types than it takes");
    output.insert(output.end(), states.begin(), states.end());
  }

  StreamPtr rows = std::move(inputs[0].stream);
  return Rows{
      SchemaOfTypes(output),
      partial ? PartialAggregateStream(std::move(rows), spec, std::make_shared<StandDown>(), context.memory,
                                       context.task)
              : AggregateStream(std::move(rows), spec,
                                keeps_keys ? AggregateOutput::kStates : AggregateOutput::kStatesWithoutKeys,
                                context.memory, context.task)};
}

Column Unpack(const Column& packed, const TypePtr& type) {
  std::vector<std::string_view> rows(packed->length);
  for (int64_t row = 0; row < packed->length; ++row) rows[row] = ByteValues(*packed)[row];
  return DecodeUnsafeRows(rows, *SchemaOfTypes({type})).columns[0];
}

// Spark keeps a collected list as the bytes of a row. This turns "column" from that form to "type", or back.
Result<Rows> OpenRepack(const Json& step, std::vector<Rows> inputs, const StepContext&) {
  Rows& rows = inputs[0];
  const int column = DecodeColumn(step.at("column"), *rows.schema);
  const TypePtr type = DecodeType(step.at("type"));
  const bool packs = type->id() == arrow::Type::BINARY;
  if (!packs && rows.schema->field(column)->type()->id() != arrow::Type::BINARY)
    return Status::Invalid("only BINARY can be unpacked");
  ARROW_ASSIGN_OR_RAISE(SchemaPtr schema,
                        rows.schema->SetField(column, rows.schema->field(column)->WithType(type)));
  return Rows{std::move(schema), MapStream(std::move(rows.stream), [=](Batch batch) {
                const Column plain = Decode(batch.columns[column]);
                batch.columns[column] = packs ? EncodeUnsafeRows(plain) : Unpack(plain, type);
                return batch;
              })};
}

Result<WindowFunction> DecodeWindowFunction(const Json& call, std::span<const TypePtr> arguments) {
  if (const std::optional<WindowKind> kind = FindWindowFunction(call.at("function").get<std::string>()))
    return WindowFunction{.kind = *kind, .parameter = call.value("parameter", int64_t{1})};
  ARROW_ASSIGN_OR_RAISE(const AggregateFunction aggregate, DecodeAggregate(call, arguments));
  const auto bound = [&](const char* side) {
    return call.at(side).is_null() ? std::nullopt : std::optional(call[side].get<int64_t>());
  };
  return WindowFunction{.kind = WindowKind::kAggregate,
                        .aggregate = aggregate,
                        .frame = {call.at("rows"), bound("start"), bound("end")}};
}

// It gives the "kept" columns and then each call's result, sorted by partition and order.
Result<Rows> OpenWindow(const Json& step, std::vector<Rows> inputs, const StepContext& context) {
  const auto spec = std::make_shared<WindowSpec>();
  spec->schema = inputs[0].schema;
  ARROW_ASSIGN_OR_RAISE(spec->partition_by, DecodeKeys(step.at("keys"), *spec->schema));
  spec->order_by = DecodeSortKeys(step.at("order"), *spec->schema);
  spec->kept = DecodeColumns(step.at("kept"), *spec->schema);
  std::vector<TypePtr> output = TypesAt(*spec->schema, spec->kept);
  for (const Json& described : step.at("calls")) {
    WindowSpec::Call& call = spec->calls.emplace_back();
    call.arguments = DecodeColumns(described.at("columns"), *spec->schema);
    const std::vector<TypePtr> arguments = spec->ArgumentTypes(call);
    ARROW_ASSIGN_OR_RAISE(call.function, DecodeWindowFunction(described, arguments));
    output.push_back(WindowResultType(call.function, arguments));
  }
  return Rows{SchemaOfTypes(output),
              WindowStream(std::move(inputs[0].stream), spec, context.memory, context.task)};
}

// It drops only rows that are past the limit, but perhaps not all of those.
Result<Rows> OpenGroupLimit(const Json& step, std::vector<Rows> inputs, const StepContext& context) {
  Rows rows = std::move(inputs[0]);
  GroupLimit limit{.order = DecodeSortKeys(step.at("order"), *rows.schema),
                   .limit = step.at("limit"),
                   .dense = step.at("dense")};
  ARROW_ASSIGN_OR_RAISE(limit.groups, DecodeKeys(step.at("keys"), *rows.schema));
  if (!limit.order.empty() && limit.limit > 0 && limit.limit <= kMostGroupLimit)
    rows.stream = GroupLimitStream(std::move(rows.stream), std::move(limit), context.memory);
  return rows;
}

}  // namespace

std::span<const StepKind> AggregateSteps() {
  static constexpr StepKind kSteps[] = {{"aggregate", 1, true, OpenAggregate},
                                        {"repack", 1, false, OpenRepack}};
  return kSteps;
}

std::span<const StepKind> WindowSteps() {
  static constexpr StepKind kSteps[] = {{"window", 1, true, OpenWindow},
                                        {"group_limit", 1, true, OpenGroupLimit}};
  return kSteps;
}

}  // namespace croupier
