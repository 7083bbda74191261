// Making and reading maps and structs. Looking up a key is in arrays.cc, with the other searches.
#include <unordered_set>

#include "columns/engine_types.h"
#include "columns/gather.h"
#include "columns/spark_text.h"
#include "expression/function.h"
#include "expression/kernels/nested.h"

namespace croupier {
namespace {

using arrow::Type;

Result<ExprPtr> BindNamedStruct(const Function&, const Args& args) {
  if (args.size() % 2 != 0) return Status::TypeError("it takes names and values in pairs");
  Args values;
  arrow::FieldVector fields;
  for (size_t i = 0; i < args.size(); i += 2) {
    ARROW_ASSIGN_OR_RAISE(const ExprPtr name, ConstantArgument(args[i], arrow::utf8(), "a field's name"));
    if (TypeId(args[i]) != Type::STRING || IsNullLiteral(*name))
      return Status::TypeError("a field's name must be a string");
    values.push_back(args[i + 1]);
    fields.push_back(arrow::field(std::string(*StringValue(*name)), args[i + 1]->type()));
  }
  return ApplyUnchecked("struct", std::move(values), arrow::struct_(fields));
}

Result<ExprPtr> BindStruct(const Function& function, Args args) {
  arrow::FieldVector fields;
  for (const ExprPtr& arg : args) {
    const bool named = arg->is_column() && !arg->name().empty();
    fields.push_back(
        arrow::field(named ? arg->name() : "col" + std::to_string(fields.size() + 1), arg->type()));
  }
  return function.Of(std::move(args), arrow::struct_(fields));
}

// A field of structs, or of the structs in lists or maps.
Column SelectField(const Column& column, int index, const TypePtr& type) {
  if (column->type->id() == Type::STRUCT) return FieldOf(column, index);
  return WithItems(column, type, FieldOf(column->child_data[0], index));
}

Result<ExprPtr> BindMapFromArrays(const Function& function, Args args) {
  if (TypeId(args[0]) != Type::LIST || TypeId(args[1]) != Type::LIST)
    return Status::TypeError("it takes two arrays");
  const TypePtr keys = args[0]->type()->field(0)->type();
  ARROW_RETURN_NOT_OK(CheckComparable(keys));
  return function.Of(args, arrow::map(keys, args[1]->type()->field(0)->type()));
}

Result<Column> MapFromArrays(const KernelCall& call) {
  const Lists keys(*call.args[0]);
  const Lists values(*call.args[1]);
  const Bits has_key = Bits::Valid(*keys.items(), keys.items()->length);
  const Column key_bytes = has_key.size() == 0 ? nullptr : ComparableBytes(keys.items());
  PoolArray<uint32_t> picked_values(0);
  const auto pick_keys = [&](int64_t row, PoolArray<uint32_t>& picked) {
    if (keys.size(row) != values.size(row)) return Fault::kOutOfRange;
    std::unordered_set<std::string_view> seen;
    for (uint32_t i = keys.begin(row); i < keys.end(row); ++i) {
      if (!has_key[i]) return Fault::kNullKey;
      if (!seen.insert(ByteValues(*key_bytes)[i]).second) return Fault::kDuplicateKey;
      picked.push_back(i);
      picked_values.push_back(values.begin(row) + i - keys.begin(row));
    }
    return Fault::kNone;
  };
  ARROW_ASSIGN_OR_RAISE(const Column maps, BuildLists(call, keys.items(), pick_keys));
  std::vector<Column> fields = {maps->child_data[0], Gather(values.items(), picked_values)};
  return WithItems(
      maps, call.type,
      MakeStructs(call.type->field(0)->type(), std::ssize(picked_values), nullptr, std::move(fields)));
}

Result<ExprPtr> BindMap(const Function&, const Args& args) {
  if (args.size() % 2 != 0) return Status::TypeError("it takes keys and values in pairs");
  Args parts[2];
  for (size_t i = 0; i < args.size(); ++i) parts[i % 2].push_back(args[i]);
  return Apply("map_from_arrays", {Call("array", parts[0]), Call("array", parts[1])});
}

void AddMapPart(FunctionCatalog& catalog, std::string_view name, int index) {
  const Binder bind = [index](const Function& function, const Args& args) -> Result<ExprPtr> {
    if (TypeId(args[0]) != Type::MAP) return Status::TypeError("it takes a map");
    return function.Of(args, arrow::list(args[0]->type()->field(0)->type()->field(index)->type()));
  };
  catalog.Add(
      name, {1, 1, bind},
      [index](const KernelCall& call) { return SelectField(call.args[0], index, call.type); }, kAnyType);
}

}  // namespace

Result<ExprPtr> GetField(ExprPtr value, std::string_view name) {
  const TypePtr type = value->type();
  if (type->id() == Type::MAP) return Apply("[]", {std::move(value), StringLiteral(name)});
  const TypePtr& structs = type->id() == Type::LIST ? type->field(0)->type() : type;
  if (structs->id() != Type::STRUCT) {
    return Status::Invalid("cannot take the field `", name, "` of ", value->ToString(), ", which is ",
                           SparkTypeName(*type));
  }
  ARROW_ASSIGN_OR_RAISE(const int index,
                        About(value->ToString(), FindColumn(arrow::Schema(structs->fields()), name)));
  const TypePtr& field = structs->field(index)->type();
  return ApplyUnchecked("field", {std::move(value), IntLiteral(index)},
                        structs == type ? field : arrow::list(field));
}

void AddMapsAndStructs(FunctionCatalog& catalog) {
  catalog.Add(
      "struct", {0, kAnyCount, BindStruct},
      [](const KernelCall& call) {
        return MakeStructs(call.type, call.rows, nullptr, {call.args.begin(), call.args.end()});
      },
      kCopiesArguments | kSeesNulls | kNeverNull | kAnyType);
  catalog.Add("named_struct", {0, kAnyCount, BindNamedStruct}, kAnyType);
  catalog.Add(
      "field", {},
      [](const KernelCall& call) {
        return SelectField(call.args[0], RowReader<int32_t>(*call.args[1])[0], call.type);
      },
      kInternal | kMakesNulls);

  catalog.Add("map", {0, kAnyCount, BindMap}, kAnyType);
  catalog.Add("map_from_arrays", {2, 2, BindMapFromArrays}, MapFromArrays, kMayFail | kAnyType);
  AddMapPart(catalog, "map_keys", 0);
  AddMapPart(catalog, "map_values", 1);
  catalog.Add("map_contains_key", {2, 2, [](const Function&, const Args& args) {
                                     return Apply("array_contains", {Apply("map_keys", {args[0]}), args[1]});
                                   }});
}

}  // namespace croupier
