// Making, reading and rearranging arrays.
#include <unordered_set>

#include "columns/gather.h"
#include "expression/coercion.h"
#include "expression/function.h"
#include "expression/kernels/nested.h"

namespace croupier {
namespace {

using arrow::Type;
using Picked = PoolArray<uint32_t>;

Result<TypePtr> ItemType(const ExprPtr& array) {
  if (TypeId(array) != Type::LIST) return Status::TypeError("it takes an array");
  return array->type()->field(0)->type();
}

// (array, others...) -> the array's type
Signature KeepsType(std::vector<TypePtr> others, bool compares, const Args& defaults = {}) {
  others.insert(others.begin(), nullptr);
  Signature signature = Takes(others, nullptr, defaults);
  signature.bind = [=](const Function& function, Args args) -> Result<ExprPtr> {
    ARROW_ASSIGN_OR_RAISE(const TypePtr item, ItemType(args[0]));
    if (compares) ARROW_RETURN_NOT_OK(CheckComparable(item));
    if (args.size() < others.size()) args.insert(args.end(), defaults.begin(), defaults.end());
    ARROW_RETURN_NOT_OK(CastEach(args, others));
    return function.Of(args, args[0]->type());
  };
  return signature;
}

void PickRange(uint32_t begin, uint32_t end, Picked& picked) {
  for (uint32_t i = begin; i < end; ++i) picked.push_back(i);
}

Result<ExprPtr> BindArray(const Function& function, Args args) {
  ARROW_ASSIGN_OR_RAISE(const TypePtr item, Unify(args));
  return function.Of(std::move(args), arrow::list(item));
}

Result<Column> MakeArray(const KernelCall& call) {
  const KernelCall never_null{call.name, call.type, {}, call.rows};
  if (call.args.empty())
    return BuildLists(never_null, MakeNullColumn(call.type->field(0)->type(), 0),
                      [](int64_t, Picked&) { return Fault::kNone; });
  const Stacked stacked(call.args);
  return BuildLists(never_null, stacked.values, [&](int64_t row, Picked& picked) {
    for (size_t i = 0; i < call.args.size(); ++i)
      picked.push_back(stacked.first[i] + RowMask(*call.args[i])(row));
    return Fault::kNone;
  });
}

Result<Column> Repeat(const KernelCall& call) {
  const RowReader<int32_t> counts(*call.args[1]);
  const Column& items = call.args[0];
  const int64_t most =
      call.max_bytes / std::max<int64_t>(4, DecodedBytes(*items, 0, items->length) / items->length);
  return BuildLists({call.name, call.type, call.args.subspan(1), call.rows, false, call.max_bytes}, items,
                    [&](int64_t row, Picked& picked) {
                      const int32_t count = std::max(0, counts[row]);
                      if (std::ssize(picked) + count > most) return Fault::kTooLarge;
                      std::fill_n(picked.Extend(count), count, RowMask(*items)(row));
                      return Fault::kNone;
                    });
}

Result<Column> Concat(const KernelCall& call) {
  std::vector<Lists> parts;
  std::vector<Column> items;
  for (const Column& arg : call.args) items.push_back(parts.emplace_back(*arg).items());
  const Stacked stacked(items);
  return BuildLists(call, stacked.values, [&](int64_t row, Picked& picked) {
    for (size_t i = 0; i < parts.size(); ++i)
      PickRange(stacked.first[i] + parts[i].begin(row), stacked.first[i] + parts[i].end(row), picked);
    return Fault::kNone;
  });
}

Result<Column> Flatten(const KernelCall& call) {
  const Lists outer(*call.args[0]);
  const Lists inner(*outer.items());
  const Validity valid(*outer.items());
  return BuildLists(call, inner.items(), [&](int64_t row, Picked& picked) {
    for (uint32_t i = outer.begin(row); i < outer.end(row); ++i) {
      if (!valid[i]) return Fault::kNull;
      PickRange(inner.begin(i), inner.end(i), picked);
    }
    return Fault::kNone;
  });
}

Result<Column> Slice(const KernelCall& call) {
  const Lists lists(*call.args[0]);
  const RowReader<int32_t> starts(*call.args[1]);
  const RowReader<int32_t> lengths(*call.args[2]);
  return BuildLists(call, lists.items(), [&](int64_t row, Picked& picked) {
    if (starts[row] == 0 || lengths[row] < 0) return Fault::kOutOfRange;
    const int64_t start = starts[row] + (starts[row] < 0 ? lists.size(row) : -1);
    if (start >= 0)
      PickRange(lists.begin(row) + start, lists.begin(row) + std::min(lists.size(row), start + lengths[row]),
                picked);
    return Fault::kNone;
  });
}

// The items of lists as keys that compare as they do, with nulls first.
class ItemKeys {
 public:
  explicit ItemKeys(const Column& items)
      : bytes_(items->length == 0 ? nullptr : ComparableBytes(items)),
        valid_(Bits::Valid(*items, items->length)) {}
  std::optional<std::string_view> operator[](int64_t i) const {
    return valid_[i] ? std::optional(ByteValues(*bytes_)[i]) : std::nullopt;
  }

 private:
  Column bytes_;
  Bits valid_;
};

// change(row, first, last) rearranges the row's items and returns their new end.
template <typename Change>
Result<Column> Rearrange(const KernelCall& call, const Lists& lists, Change change) {
  return BuildLists(call, lists.items(), [&](int64_t row, Picked& picked) {
    PickRange(lists.begin(row), lists.end(row), picked);
    picked.resize(change(row, picked.end() - lists.size(row), picked.end()) - picked.begin());
    return Fault::kNone;
  });
}

Result<Column> Reverse(const KernelCall& call) {
  return Rearrange(call, Lists(*call.args[0]), [](int64_t, uint32_t* first, uint32_t* last) {
    return std::ranges::reverse(first, last);
  });
}

Result<Column> Sort(const KernelCall& call) {
  const Lists lists(*call.args[0]);
  const ItemKeys keys(lists.items());
  const Bits ascending = Bits::Holding(true, *call.args[1], call.rows);
  return Rearrange(call, lists, [&](int64_t row, uint32_t* first, uint32_t* last) {
    std::stable_sort(first, last, [&](uint32_t a, uint32_t b) {
      return ascending[row] ? keys[a] < keys[b] : keys[b] < keys[a];
    });
    return last;
  });
}

Result<Column> Distinct(const KernelCall& call) {
  const Lists lists(*call.args[0]);
  const ItemKeys keys(lists.items());
  return Rearrange(call, lists, [&](int64_t, uint32_t* first, uint32_t* last) {
    std::unordered_set<std::optional<std::string_view>> seen;
    return std::remove_if(first, last, [&](uint32_t item) { return !seen.insert(keys[item]).second; });
  });
}

// One of `items` for each row: choose(row) gives its number, or a fault.
template <typename Choose>
Result<Column> ChooseItems(const KernelCall& call, const Column& items, Choose choose) {
  ResultRows valid(call);
  Picked chosen(call.rows, kNullRow);
  for (int64_t row = 0; row < call.rows; ++row) {
    const Checked<uint32_t> item = valid[row] ? choose(row) : Checked(kNullRow);
    if (item.fault != Fault::kNone) ARROW_RETURN_NOT_OK(valid.Reject(row, item.fault));
    if (valid[row]) chosen[row] = item.value;
  }
  return GatherOrNull(items, chosen);
}

Kernel ExtremeKernel(bool greatest) {
  return [greatest](const KernelCall& call) {
    const Lists lists(*call.args[0]);
    const ItemKeys keys(lists.items());
    return ChooseItems(call, lists.items(), [&](int64_t row) -> Checked<uint32_t> {
      uint32_t best = kNullRow;
      for (uint32_t i = lists.begin(row); i < lists.end(row); ++i) {
        if (keys[i] && (best == kNullRow || (greatest ? keys[best] < keys[i] : keys[i] < keys[best])))
          best = i;
      }
      return best;
    });
  };
}

// The number of the first item of the row's list that equals the row's needle.
class ItemSearch {
 public:
  ItemSearch(const Lists& lists, const Column& items, const Column& needles)
      : lists_(lists), keys_(items), needles_(needles), mask_(*needles) {}

  uint32_t Find(int64_t row) const { return FindKey(row, needles_[mask_(row)]); }
  uint32_t FindKey(int64_t row, std::optional<std::string_view> key) const {
    for (uint32_t i = lists_.begin(row); i < lists_.end(row); ++i) {
      if (keys_[i] == key) return i;
    }
    return kNullRow;
  }

 private:
  const Lists& lists_;
  ItemKeys keys_;
  ItemKeys needles_;
  RowMask mask_;
};

// For array_position and array_contains, which is null if it finds nothing but a null.
Result<Column> Search(const KernelCall& call) {
  const Lists lists(*call.args[0]);
  const ItemSearch search(lists, lists.items(), call.args[1]);
  const bool contains = call.type->id() == Type::BOOL;
  ResultRows valid(call);
  PoolArray<int64_t> positions(call.rows, 0);
  Bits found(call.rows, false);
  for (int64_t row = 0; row < call.rows; ++row) {
    if (const uint32_t item = search.Find(row); item != kNullRow) {
      positions[row] = item - lists.begin(row) + 1;
      found.Set(row);
    } else if (contains && search.FindKey(row, std::nullopt) != kNullRow) {
      ARROW_RETURN_NOT_OK(valid.Reject(row, Fault::kNull));
    }
  }
  return MakeColumn(call.type, call.rows, {valid.Finish(), contains ? found.Finish() : positions.Finish()});
}

Signature Searches(const TypePtr& result) {
  return {2, 2, [result](const Function& function, Args args) -> Result<ExprPtr> {
            ARROW_ASSIGN_OR_RAISE(const TypePtr item, ItemType(args[0]));
            ARROW_ASSIGN_OR_RAISE(const TypePtr common, CommonType(item, args[1]->type()));
            if (item->id() != Type::NA && (item->id() == Type::STRING) != (TypeId(args[1]) == Type::STRING)) {
              return Status::TypeError("the value must have the type of the items");
            }
            ARROW_RETURN_NOT_OK(CheckComparable(common));
            ARROW_RETURN_NOT_OK(CastEach(args, {arrow::list(common), common}));
            return function.Of(std::move(args), result);
          }};
}

Result<ExprPtr> BindElement(const Function& function, Args args) {
  if (const auto name = StringValue(*args[1]);
      name && function.name == "[]" && TypeId(args[0]) == Type::STRUCT) {
    return GetField(args[0], *name);
  }
  const bool is_map = TypeId(args[0]) == Type::MAP && function.name != "get";
  ARROW_ASSIGN_OR_RAISE(const TypePtr item, is_map ? args[0]->type()->field(0)->type() : ItemType(args[0]));
  ARROW_RETURN_NOT_OK(CastEach(args, {nullptr, is_map ? item->field(0)->type() : arrow::int32()}));
  return function.Of(std::move(args), is_map ? item->field(1)->type() : item);
}

// An index counts from 0, or else from 1 and back from -1. A missing key is always null.
Kernel ElementKernel(bool from_zero, Fault out_of_bounds) {
  return [=](const KernelCall& call) {
    const Lists lists(*call.args[0]);
    if (call.args[0]->type->id() == Type::MAP) {
      const ItemSearch search(lists, FieldOf(lists.items(), 0), call.args[1]);
      return ChooseItems(call, FieldOf(lists.items(), 1),
                         [&](int64_t row) { return Checked(search.Find(row)); });
    }
    const RowReader<int32_t> indices(*call.args[1]);
    return ChooseItems(call, lists.items(), [&](int64_t row) -> Checked<uint32_t> {
      if (!from_zero && indices[row] == 0) return Fault::kBadIndex;
      const int64_t index = indices[row] + (from_zero ? 0 : indices[row] < 0 ? lists.size(row) : -1);
      return index >= 0 && index < lists.size(row) ? Checked<uint32_t>(lists.begin(row) + index)
                                                   : out_of_bounds;
    });
  };
}

Result<ExprPtr> BindSize(const Function& function, Args args) {
  if (ShapeOf(*args[0]->type()) != Shape::kList && TypeId(args[0]) != Type::NA)
    return Status::TypeError("it takes an array or a map");
  return function.Of(std::move(args), arrow::int32());
}

Result<Column> Size(const KernelCall& call) {
  const Lists lists(*call.args[0]);
  PoolArray<int32_t> sizes(call.rows);
  for (int64_t row = 0; row < call.rows; ++row) sizes[row] = static_cast<int32_t>(lists.size(row));
  return MakeColumn(call.type, call.rows, {ValidityBuffer(*call.args[0]), sizes.Finish()});
}

Result<ExprPtr> BindItemOf(const Function& function, Args args) {
  ARROW_ASSIGN_OR_RAISE(TypePtr item, ItemType(args[0]));
  if (function.name != "flatten") ARROW_RETURN_NOT_OK(CheckComparable(item));
  if (function.name == "flatten" && item->id() != Type::LIST)
    return Status::TypeError("it takes an array of arrays");
  return function.Of(std::move(args), std::move(item));
}

Result<ExprPtr> BindRepeat(const Function& function, Args args) {
  ARROW_RETURN_NOT_OK(CastEach(args, {nullptr, arrow::int32()}));
  return function.Of(args, arrow::list(args[0]->type()));
}

}  // namespace

void AddArrays(FunctionCatalog& catalog) {
  catalog.Add("array", {0, kAnyCount, BindArray}, MakeArray,
              kCopiesArguments | kSeesNulls | kNeverNull | kAnyType);
  catalog.Add("array_repeat", {2, 2, BindRepeat}, Repeat, kSeesNulls | kAnyType);
  catalog.Add("array_concat", {}, Concat, kCopiesArguments | kInternal);
  catalog.Add("flatten", {1, 1, BindItemOf}, Flatten, kMakesNulls | kAnyType);
  catalog.Add("slice", KeepsType({arrow::int32(), arrow::int32()}, false), Slice, kMayFail | kAnyType);
  catalog.Add("array_reverse", KeepsType({}, false), Reverse, kInternal | kAnyType);
  catalog.Add("sort_array", KeepsType({arrow::boolean()}, true, {BoolLiteral(true)}), Sort, kAnyType);
  catalog.Add("array_distinct", KeepsType({}, true), Distinct, kAnyType);

  catalog.Add("size cardinality array_size", {1, 1, BindSize}, Size, kAnyType);
  catalog.Add("array_min", {1, 1, BindItemOf}, ExtremeKernel(false), kMakesNulls | kAnyType);
  catalog.Add("array_max", {1, 1, BindItemOf}, ExtremeKernel(true), kMakesNulls | kAnyType);
  catalog.Add("array_contains", Searches(arrow::boolean()), Search, kMakesNulls);
  catalog.Add("array_position", Searches(arrow::int64()), Search);

  const Signature element = {2, 2, BindElement};
  catalog.Add("[]", element, ElementKernel(true, Fault::kBadIndex), kMakesNulls | kMayFail | kAnyType);
  catalog.Add("get", element, ElementKernel(true, Fault::kNull), kMakesNulls | kAnyType);
  catalog.Add("element_at", element, ElementKernel(false, Fault::kBadIndex),
              kMakesNulls | kMayFail | kAnyType);
  catalog.Add("try_element_at", element, ElementKernel(false, Fault::kNull),
              kMakesNulls | kMayFail | kAnyType);
}

}  // namespace croupier
