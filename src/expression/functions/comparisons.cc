// Comparisons, IN, BETWEEN, greatest and least. Spark's order is total, so all come down to = and <.
#include <unordered_set>

#include "columns/gather.h"
#include "columns/raw_bytes.h"
#include "expression/coercion.h"
#include "expression/functions/decimal.h"
#include "expression/kernels/nested.h"
#include "expression/kernels/value_kernel.h"

namespace croupier {
namespace {

using arrow::Type;

// A longer IN list goes into a hash set.
constexpr size_t kMostTriedInTurn = 16;

enum class Test { kEqual, kLess };

template <typename T>
Kernel TestKernel(Test test) {
  if constexpr (std::is_floating_point_v<T>) {
    // NOLINTBEGIN(misc-redundant-expression): only NaN differs from itself.
    if (test == Test::kEqual)
      return VectorKernel([](T a, T b) -> bool { return (a == b) | ((a != a) & (b != b)); });
    return VectorKernel([](T a, T b) -> bool { return (a < b) | ((a == a) & (b != b)); });
    // NOLINTEND(misc-redundant-expression)
  } else {
    if (test == Test::kEqual) return VectorKernel([](T a, T b) { return a == b; });
    return VectorKernel([](T a, T b) { return a < b; });
  }
}

// Whether values compare as the signed integers that they are stored as.
bool IsStoredInOrder(const arrow::DataType& type) {
  return IsIntegral(type) || IsDecimal(type) || IsDateOrTimestamp(type) || IsInterval(type);
}

bool IsShortString(const Column& constant) {
  return constant->length == 1 && ShapeOf(*constant->type) == Shape::kBytes &&
         ByteValues(*constant)[0].size() < 8;
}

// Each string's size and first seven bytes as one number, which equals a short string's only if the string
// does.
Column ShortKeys(const Column& column) {
  const ByteValues values(*column);
  const int32_t end = values.offsets[column->length];
  PoolArray<uint64_t> keys(column->length);
  for (int64_t row = 0; row < column->length; ++row) {
    const std::string_view text = values[row];
    const uint64_t word =
        end - values.offsets[row] >= 8 ? Load<uint64_t>(text.data()) : __builtin_bswap64(LeadingWord(text));
    const uint64_t size = std::min<uint64_t>(text.size(), 8);
    keys[row] = (word << 8 & (UINT64_MAX >> (56 - 8 * std::min<uint64_t>(size, 7)))) | size;
  }
  return MakeColumn(arrow::int64(), column->length, {ValidityBuffer(*column), keys.Finish()});
}

Kernel TestKernel(Test test, const arrow::DataType& type) {
  if (type.id() == Type::DOUBLE) return TestKernel<double>(test);
  if (type.id() == Type::FLOAT) return TestKernel<float>(test);
  if (type.id() == Type::BOOL) return TestKernel<int8_t>(test);
  if (IsStoredInOrder(type)) {
    if (type.byte_width() <= 4) return TestKernel<int32_t>(test);
    return type.byte_width() == 8 ? TestKernel<int64_t>(test) : TestKernel<Int128>(test);
  }
  return [test](KernelCall call) {
    if (test == Test::kEqual && IsShortString(call.args[1])) {
      const Column keys[] = {ShortKeys(call.args[0]), ShortKeys(call.args[1])};
      call.args = keys;
      return TestKernel<int64_t>(test)(call);
    }
    Column bytes[2];
    for (int i = 0; i < 2; ++i) {
      bytes[i] = ComparableBytes(call.args[i]);
      if (bytes[i] != call.args[i])
        bytes[i] = WithValidity(bytes[i], Bits::Valid(*call.args[i], bytes[i]->length));
    }
    call.args = bytes;
    if (test == Test::kLess)
      return RunRows(call, [](std::string_view a, std::string_view b) { return a < b; });
    return RunRows(call, [](std::string_view a, std::string_view b) { return a == b; });
  };
}

Result<Column> RunTest(const Kernel& test, const Column& a, const Column& b) {
  const Column args[] = {a, b};
  return test({"compare", arrow::boolean(), args, std::max(a->length, b->length)});
}

// Structs compare by position, so the fields of `type` take the names of those of `model`.
TypePtr WithFieldNames(const TypePtr& type, const arrow::DataType& model) {
  if (type->id() != Type::STRUCT || model.id() != Type::STRUCT || type->num_fields() != model.num_fields())
    return type;
  arrow::FieldVector fields;
  for (int i = 0; i < model.num_fields(); ++i) {
    fields.push_back(arrow::field(model.field(i)->name(),
                                  WithFieldNames(type->field(i)->type(), *model.field(i)->type())));
  }
  return arrow::struct_(fields);
}

Status UnifyComparable(Args& args) {
  for (ExprPtr& arg : args) {
    ARROW_ASSIGN_OR_RAISE(arg, Cast(arg, WithFieldNames(arg->type(), *args[0]->type())));
  }
  ARROW_ASSIGN_OR_RAISE(const TypePtr type, Unify(args));
  if (type->id() == Type::NA) return CastEach(args, std::vector(args.size(), arrow::boolean()));
  return CheckComparable(type);
}

Result<ExprPtr> BindComparison(const Function& function, Args args) {
  if (IsDecimalPair(args)) ARROW_RETURN_NOT_OK(PromoteToDecimals(args));
  ARROW_RETURN_NOT_OK(UnifyComparable(args));
  return function.Of(std::move(args), arrow::boolean());
}

KernelMaker ComparisonKernel(Test test, bool swapped, bool negated) {
  return [=](const Expr& expr, const EvalContext&) -> Result<Kernel> {
    return [=, kernel = TestKernel(test, *expr.args()[0]->type())](const KernelCall& call) -> Result<Column> {
      ARROW_ASSIGN_OR_RAISE(const Column result,
                            RunTest(kernel, call.args[swapped ? 1 : 0], call.args[swapped ? 0 : 1]));
      return negated ? BoolColumn(Bits::Holding(false, *result, call.rows), result->buffers[0]) : result;
    };
  };
}

Result<Kernel> NullSafeEqualKernel(const Expr& expr, const EvalContext&) {
  return
      [equal = TestKernel(Test::kEqual, *expr.args()[0]->type())](const KernelCall& call) -> Result<Column> {
        ARROW_ASSIGN_OR_RAISE(const Column result, RunTest(equal, call.args[0], call.args[1]));
        Bits same = Bits::Valid(*call.args[0], call.rows);
        same |= Bits::Valid(*call.args[1], call.rows);
        same.Invert();
        same |= Bits::Holding(true, *result, call.rows);
        return BoolColumn(std::move(same));
      };
}

// For a list that is long, constant and free of nulls.
Kernel SetKernel(const Column& items) {
  if (IsStoredInOrder(*items->type) && items->type->byte_width() <= 8) {
    auto set = std::make_shared<std::unordered_set<int64_t>>();
    for (int64_t i = 0; i < items->length; ++i) {
      set->insert(items->type->byte_width() == 8 ? RowReader<int64_t>(*items)[i]
                  : IsIntegral(*items->type)     ? *IntegerValue(*Expr::Literal(items->Slice(i, 1)))
                                                 : RowReader<int32_t>(*items)[i]);
    }
    return ValueKernel([set](int64_t value) { return set->contains(value); });
  }
  const Column keys = ComparableBytes(items);
  auto set = std::make_shared<std::unordered_set<std::string_view>>();
  for (int64_t i = 0; i < keys->length; ++i) set->insert(ByteValues(*keys)[i]);
  return [keys, set](const KernelCall& call) {
    const Column values = ComparableBytes(call.args[0]);
    return RunRows(call.Of(values, call.type), [&](std::string_view value) { return set->contains(value); });
  };
}

// The set is made on first use, when the items' values are known.
Result<Column> In(const KernelCall& call, Kernel& set) {
  Column value = call.args[0];
  std::vector<Column> items;
  std::ranges::copy_if(call.args.subspan(1), std::back_inserter(items),
                       [](const Column& item) { return item->GetNullCount() == 0; });
  const bool has_null = items.size() + 1 < call.args.size();
  if (!set && items.size() <= kMostTriedInTurn && !items.empty() &&
      std::ranges::all_of(items, IsShortString)) {
    value = ShortKeys(value);
    std::ranges::transform(items, items.begin(), ShortKeys);
  }
  const size_t most_tried = ShapeOf(*value->type) == Shape::kFixed ? kMostTriedInTurn : 2;
  if (!set && items.size() > most_tried) set = SetKernel(Decode(Stacked(items).values));

  const Kernel equal = TestKernel(Test::kEqual, *value->type);
  Bits found(call.rows, false);
  for (size_t i = 0; i < (set ? 1 : items.size()); ++i) {
    ARROW_ASSIGN_OR_RAISE(const Column matches,
                          set ? set(call.Of(value, call.type)) : RunTest(equal, value, items[i]));
    found |= Bits::Holding(true, *matches, call.rows);
  }
  Bits valid = Bits::Valid(*value, call.rows);
  if (has_null) valid &= found;
  return BoolColumn(std::move(found), valid.FinishValidity());
}

Result<ExprPtr> BindIn(const Function& function, Args args) {
  ARROW_RETURN_NOT_OK(UnifyComparable(args));
  if (std::all_of(args.begin() + 1, args.end(), [](const ExprPtr& item) { return item->constant(); })) {
    return function.Of(std::move(args), arrow::boolean());
  }
  if (!args[0]->deterministic()) return Status::TypeError("a random value needs a list of constants");
  Args tests;
  for (size_t i = 1; i < args.size(); ++i)
    tests.push_back(ApplyUnchecked("=", {args[0], args[i]}, arrow::boolean()));
  return AnyOf(tests);
}

Result<ExprPtr> BindBetween(const Function&, const Args& args) {
  // Two copies of a random value agree only if both are drawn for every row, which AND would not do.
  return Apply(args[0]->deterministic() ? "and" : "both",
               {Apply(">=", {args[0], args[1]}), Apply("<=", {args[0], args[2]})});
}

Result<ExprPtr> BindExtreme(const Function& function, Args args) {
  const auto is_string = [](const ExprPtr& arg) { return TypeId(arg) == Type::STRING; };
  const bool has_string = std::ranges::any_of(args, is_string);
  ARROW_ASSIGN_OR_RAISE(const TypePtr type, Unify(args));
  if (has_string && type->id() != Type::STRING)
    return Status::TypeError("strings do not mix with other types");
  ARROW_RETURN_NOT_OK(CheckComparable(type));
  return type->id() == Type::NA ? NullLiteral() : function.Of(std::move(args), type);
}

// Nulls are passed over, and of equal values the first is kept.
KernelMaker ExtremeKernel(bool greatest) {
  return [=](const Expr& expr, const EvalContext&) -> Result<Kernel> {
    return [=, less = TestKernel(Test::kLess, *expr.type())](const KernelCall& call) -> Result<Column> {
      Column best = call.args[0];
      for (const Column& next : call.args.subspan(1)) {
        ARROW_ASSIGN_OR_RAISE(const Column wins,
                              greatest ? RunTest(less, best, next) : RunTest(less, next, best));
        Bits kept = Bits::Valid(*best, call.rows);
        kept -= Bits::Holding(true, *wins, call.rows);
        Bits replaced = kept.Copy();
        replaced.Invert();
        const RowValues pieces[] = {{replaced.Rows(), next}, {kept.Rows(), best}};
        best = Decode(Assemble(call.type, call.rows, pieces));
      }
      return best;
    };
  };
}

}  // namespace

void AddComparisons(FunctionCatalog& catalog) {
  const Signature pair = {2, 2, BindComparison};
  catalog.Add("= ==", pair, ComparisonKernel(Test::kEqual, false, false), kAnyType);
  catalog.Add("!= <>", pair, ComparisonKernel(Test::kEqual, false, true), kAnyType);
  catalog.Add("<", pair, ComparisonKernel(Test::kLess, false, false), kAnyType);
  catalog.Add(">=", pair, ComparisonKernel(Test::kLess, false, true), kAnyType);
  catalog.Add(">", pair, ComparisonKernel(Test::kLess, true, false), kAnyType);
  catalog.Add("<=", pair, ComparisonKernel(Test::kLess, true, true), kAnyType);
  catalog.Add("<=> equal_null", pair, NullSafeEqualKernel, kAnyType | kSeesNulls | kNeverNull);
  catalog.Add(
      "in", {2, kAnyCount, BindIn},
      [set = Kernel()](const KernelCall& call) mutable { return In(call, set); }, kAnyType | kSeesNulls);
  catalog.Add("between", {3, 3, BindBetween}, kAnyType);
  catalog.Add("greatest", {2, kAnyCount, BindExtreme}, ExtremeKernel(true), kAnyType | kSeesNulls);
  catalog.Add("least", {2, kAnyCount, BindExtreme}, ExtremeKernel(false), kAnyType | kSeesNulls);
}

}  // namespace croupier
