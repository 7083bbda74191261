#include "sql/analyzer/generator.h"

#include "columns/spark_text.h"
#include "plan/builders.h"

namespace croupier {

bool IsGenerator(std::string_view name) {
  return name == "explode" || name == "explode_outer" || name == "posexplode" || name == "posexplode_outer";
}

Result<Generator> Generator::Bind(Binder& binder, const Syntax& call, const std::vector<std::string>& names) {
  const std::string function = Lower(NameIn(*call.Find(Tag::kName)));
  if (!IsGenerator(function)) return Unsupported(call, "the table function " + function);
  ARROW_ASSIGN_OR_RAISE(const std::vector<ExprPtr> args, binder.BindList(*call.Find(Tag::kArguments)));
  if (args.size() != 1 || ShapeOf(*args[0]->type()) != Shape::kList) {
    return ErrorAt(call, function + " takes one array or map" +
                             (args.size() == 1 ? ", not " + SparkTypeName(*args[0]->type()) : ""));
  }
  const TypePtr& element = args[0]->type()->field(0)->type();
  Attributes columns = {Attribute::New("col", element)};
  if (args[0]->type()->id() == arrow::Type::MAP) {
    columns = {Attribute::New("key", element->field(0)->type()),
               Attribute::New("value", element->field(1)->type())};
  }
  const bool has_position = function.starts_with("pos");
  if (has_position) columns.insert(columns.begin(), Attribute::New("pos", arrow::int32()));
  if (!names.empty() && names.size() != columns.size()) {
    return ErrorAt(call, function + " gives " + FormatCount(columns.size(), "column") + " but has " +
                             FormatCount(names.size(), "alias", "aliases"));
  }
  for (size_t i = 0; i < names.size(); ++i) columns[i].name = names[i];

  Generator generator{args[0], {.outer = function.ends_with("outer") || call.Has(Tag::kOuter)}, &call};
  if (has_position) generator.node.position = columns[0];
  generator.node.values.assign(columns.begin() + (has_position ? 1 : 0), columns.end());
  return generator;
}

Attributes Generator::columns() const {
  return node.position ? Concatenated({*node.position}, node.values) : node.values;
}

Result<PlanPtr> Generator::Apply(Binder& binder, PlanPtr plan) const {
  ARROW_ASSIGN_OR_RAISE(plan, binder.JoinSubqueries(std::move(plan), {&collection, 1}));
  ColumnAdder adder(std::move(plan));
  ExplodeNode explode = node;
  explode.collection = adder.Add(collection).id;
  plan = MakeExplode(adder.Finish(), std::move(explode));
  ARROW_RETURN_NOT_OK(CheckDepth(*plan, *syntax));
  return plan;
}

}  // namespace croupier
