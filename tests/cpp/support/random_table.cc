#include "support/random_table.h"

#include <arrow/array.h>
#include <arrow/array/concatenate.h>
#include <arrow/compute/api_vector.h>
#include <arrow/json/from_string.h>
#include <arrow/type_traits.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/pool_array.h"
#include "columns/engine_types.h"
#include "columns/raw_bytes.h"
#include "support/check.h"

namespace croupier::testing {
namespace {

using arrow::Type;

template <typename T>
T Pick(Random& random, const std::vector<T>& choices) {
  return choices[random() % choices.size()];
}

BufferPtr RandomBits(Random& random, int64_t count, int percent_set) {
  PoolArray<uint8_t> bits(count / 8 + 1, 0);
  for (int64_t i = 0; i < count; ++i)
    bits[i / 8] |= static_cast<int>(static_cast<int>(random() % 100) < percent_set) << (i % 8);
  return bits.Finish();
}

__int128_t RandomNumber(Random& random, const arrow::DataType& type, int shift) {
  const __int128_t number = static_cast<int64_t>(random()) >> shift;
  if (type.id() == Type::TIME64) return static_cast<uint64_t>(number) % 86'400'000'000;
  if (arrow::is_floating(type.id())) {
    const double edge = Pick<double>(random, {0.0, -0.0, NAN, -NAN, INFINITY, -INFINITY});
    const double value = shift % 2 == 0 && random() % 10 == 0 ? edge : static_cast<double>(number) / 7;
    return type.id() == Type::FLOAT ? std::bit_cast<uint32_t>(static_cast<float>(value))
                                    : std::bit_cast<uint64_t>(value);
  }
  if (!arrow::is_decimal(type.id())) return number;
  __int128_t limit = 1;
  for (int digit = 0; digit < static_cast<const arrow::DecimalType&>(type).precision(); ++digit) limit *= 10;
  return number * (static_cast<int64_t>(random()) >> shift) % limit;
}

std::vector<BufferPtr> RandomStrings(Random& random, int64_t rows, bool binary) {
  const auto prefix = Pick<std::string>(random, {"", "", "https://example.test/a/rather/long/path/"});
  const int longest = Pick<int>(random, {2, 12, 70});
  const std::vector<std::string> letters = {std::string(1, '\0'), "\1", "a", "b", "z", binary ? "\xff" : "é"};
  PoolArray<int32_t> offsets(1, 0);
  PoolArray<char> chars;
  for (int64_t row = 0; row < rows; ++row) {
    std::string value = random() % 50 == 0 ? "" : prefix;
    for (uint64_t count = random() % longest; count > 0; --count) value += letters[random() % letters.size()];
    chars.Append(value.data(), value.size());
    offsets.push_back(static_cast<int32_t>(chars.size()));
  }
  return {offsets.Finish(), chars.Finish()};
}

Column PlainColumn(Random& random, const TypePtr& type, int64_t rows, bool nullable) {
  const int percent_valid = nullable ? Pick<int>(random, {100, 100, 100, 95, 95, 50, 50, 0}) : 100;
  std::vector<BufferPtr> buffers = {RandomBits(random, rows, percent_valid)};
  std::vector<Column> children;
  const Shape shape = ShapeOf(*type);
  if (shape == Shape::kBits) {
    buffers.push_back(RandomBits(random, rows, 50));
  } else if (shape == Shape::kBytes) {
    std::ranges::copy(RandomStrings(random, rows, type->id() == Type::BINARY), std::back_inserter(buffers));
  } else if (shape == Shape::kList) {
    PoolArray<int32_t> offsets(1, 0);
    for (int64_t row = 0; row < rows; ++row) {
      offsets.push_back(offsets.back() +
                        (GetBit(buffers[0]->data(), row) ? static_cast<int32_t>(random() % 3) : 0));
    }
    children.push_back(
        PlainColumn(random, type->field(0)->type(), offsets.back(), type->field(0)->nullable()));
    buffers.push_back(offsets.Finish());
  } else if (shape == Shape::kStruct) {
    for (const auto& field : type->fields())
      children.push_back(PlainColumn(random, field->type(), rows, field->nullable()));
  } else {
    const int shift = static_cast<int>(random() % 3 == 0 ? 0 : random() % 64);
    PoolArray<uint8_t> values;
    for (int64_t row = 0; row < rows; ++row) {
      const __int128_t number = RandomNumber(random, *type, shift);
      values.Append(&number, type->byte_width());
    }
    buffers.push_back(values.Finish());
  }
  return MakeColumn(type, rows, std::move(buffers), std::move(children));
}

Column Decoded(const Column& column) {
  if (!IsEncoded(*column)) return column;
  const arrow::DictionaryArray array(column);
  return Must(arrow::compute::Take(*array.dictionary(), *array.indices()))->data();
}

template <typename T>
int Sign(const T& a, const T& b) {
  return static_cast<int>(b < a) - static_cast<int>(a < b);
}

int CompareValues(const arrow::ArrayData& column, int64_t a, int64_t b) {
  if (column.IsNull(a) || column.IsNull(b)) return Sign(column.IsValid(a), column.IsValid(b));
  const Type::type id = column.type->id();
  switch (ShapeOf(*column.type)) {
    case Shape::kBits:
      return Sign(GetBit(column.buffers[1]->data(), column.offset + a),
                  GetBit(column.buffers[1]->data(), column.offset + b));
    case Shape::kBytes:
      return Sign(ByteValues(column)[a], ByteValues(column)[b]);
    case Shape::kStruct:
      for (const Column& child : column.child_data) {
        if (const int order = CompareValues(*child, column.offset + a, column.offset + b)) return order;
      }
      return 0;
    case Shape::kList: {
      const auto* at = column.GetValues<int32_t>(1);
      for (int32_t i = 0; at[a] + i < at[a + 1] && at[b] + i < at[b + 1]; ++i) {
        if (const int order = CompareValues(*column.child_data[0], at[a] + i, at[b] + i)) return order;
      }
      return Sign(at[a + 1] - at[a], at[b + 1] - at[b]);
    }
    default:
      break;
  }
  const int width = column.type->byte_width();
  const uint8_t* x = FixedValues(column) + a * width;
  const uint8_t* y = FixedValues(column) + b * width;
  if (id == Type::FIXED_SIZE_BINARY) return Sign(std::memcmp(x, y, width), 0);
  if (width == 16) return Sign(Load<__int128_t>(x), Load<__int128_t>(y));
  if (arrow::is_floating(id)) {
    const double p = width == 4 ? Load<float>(x) : Load<double>(x);
    const double q = width == 4 ? Load<float>(y) : Load<double>(y);
    return std::isnan(p) || std::isnan(q) ? Sign(std::isnan(p), std::isnan(q)) : Sign(p, q);
  }
  return WithUnsigned(width, [&]<typename T>(T) {
    using Signed = std::make_signed_t<T>;
    return arrow::is_unsigned_integer(id) ? Sign(Load<T>(x), Load<T>(y))
                                          : Sign(Load<Signed>(x), Load<Signed>(y));
  });
}

class TableSource final : public SplitSource {
 public:
  explicit TableSource(TestTable table) : table_(std::move(table)) {}

  const SchemaPtr& schema() const override { return table_.schema; }
  int64_t num_splits() const override { return std::ssize(table_.batches); }
  RowsAndBytes size(int64_t split) const override {
    return {table_.batches[split].num_rows, DecodedBytes(table_.batches[split])};
  }
  bool has_exact_rows() const override { return true; }
  Result<StreamPtr> Open(int64_t split, TaskContext&) const override {
    return StreamOf({table_.batches[split]});
  }

 private:
  TestTable table_;
};

}  // namespace

TypePtr RandomType(Random& random, bool with_maps, int depth) {
  const uint64_t kind = depth > 0 ? random() % 12 : 3;
  const auto child = [&] { return RandomType(random, with_maps, depth - 1); };
  if (kind == 0) return arrow::list(arrow::field("element", child()));
  if (kind == 1) return arrow::struct_({arrow::field("a", child()), arrow::field("b", child())});
  if (kind == 2 && with_maps) return arrow::map(arrow::utf8(), child());
  return Pick<TypePtr>(random, {arrow::boolean(),
                                arrow::int8(),
                                arrow::uint8(),
                                arrow::int16(),
                                arrow::uint16(),
                                arrow::int32(),
                                arrow::uint32(),
                                arrow::int64(),
                                arrow::uint64(),
                                arrow::float32(),
                                arrow::float64(),
                                arrow::utf8(),
                                arrow::utf8(),
                                arrow::utf8(),
                                arrow::binary(),
                                arrow::fixed_size_binary(5),
                                arrow::date32(),
                                arrow::time64(arrow::TimeUnit::MICRO),
                                arrow::timestamp(arrow::TimeUnit::MICRO, "UTC"),
                                arrow::timestamp(arrow::TimeUnit::NANO),
                                DecimalType(7, 2),
                                DecimalType(18, 4),
                                DecimalType(23, 0),
                                DecimalType(38, 10)});
}

Column RandomColumn(Random& random, const TypePtr& type, int64_t rows) {
  const auto offset = static_cast<int64_t>(random() % 2 == 0 ? 0 : random() % 20);
  const int64_t total = rows + offset;
  if (random() % 2 == 0) return PlainColumn(random, type, total, true)->Slice(offset, rows);
  const Column entries = PlainColumn(random, type, Pick<int64_t>(random, {1, 5, 300}), false);
  const uint64_t run = random() % 4 == 0 ? 100 : 1;
  PoolArray<Code> codes(total);
  for (int64_t row = 0; row < total; ++row)
    codes[row] = row > 0 && random() % run != 0 ? codes[row - 1] : random() % entries->length;
  const Column encoded = MakeEncodedColumn(
      entries, total, RandomBits(random, total, Pick<int>(random, {100, 80})), codes.Finish());
  return (random() % 3 == 0 ? Decoded(encoded) : encoded)->Slice(offset, rows);
}

TestTable RandomTable(Random& random, const std::vector<TypePtr>& types, int64_t rows) {
  arrow::FieldVector fields = {arrow::field("id", arrow::int64(), false)};
  for (const TypePtr& type : types)
    fields.push_back(arrow::field("c" + std::to_string(fields.size() - 1), type));
  TestTable table{arrow::schema(fields), {}};
  for (int64_t done = 0; done < rows; done += table.batches.back().num_rows) {
    const int64_t length =
        std::min(rows - done, 1 + static_cast<int64_t>(random() % std::min(rows / 2 + 1, kBatchRows)));
    PoolArray<int64_t> ids(length);
    std::iota(ids.begin(), ids.end(), done);
    Batch& batch = table.batches.emplace_back(
        Batch{length, {MakeColumn(arrow::int64(), length, {nullptr, ids.Finish()})}});
    for (const TypePtr& type : types) batch.columns.push_back(RandomColumn(random, type, length));
  }
  return table;
}

TestTable RandomTable(Random& random, int64_t rows, bool with_maps) {
  std::vector<TypePtr> types(3 + random() % 4);
  for (TypePtr& type : types) type = RandomType(random, with_maps);
  return RandomTable(random, types, rows);
}

Column ColumnFromJson(const TypePtr& type, const std::string& json) {
  return Must(arrow::json::ArrayFromJSONString(type, json))->data();
}

SourcePtr SourceOf(TestTable table) { return std::make_shared<TableSource>(std::move(table)); }

std::vector<Batch> Collect(BatchStream& stream) {
  std::vector<Batch> batches;
  while (std::optional<Batch> batch = Must(stream.Next())) batches.push_back(std::move(*batch));
  return batches;
}

Batch Flatten(const arrow::Schema& schema, const std::vector<Batch>& batches) {
  Batch whole;
  for (const Batch& batch : batches) whole.num_rows += batch.num_rows;
  for (int index = 0; index < schema.num_fields(); ++index) {
    arrow::ArrayVector parts = {Must(arrow::MakeEmptyArray(schema.field(index)->type()))};
    for (const Batch& batch : batches) {
      Must(arrow::MakeArray(batch.columns[index])->ValidateFull());
      parts.push_back(arrow::MakeArray(Decoded(batch.columns[index])));
    }
    whole.columns.push_back(Must(arrow::Concatenate(parts))->data());
  }
  return whole;
}

Column TakeRows(const Column& column, const std::vector<uint32_t>& rows) {
  const arrow::UInt32Array indices(std::ssize(rows), arrow::Buffer::Wrap(rows));
  return Must(arrow::compute::Take(*arrow::MakeArray(Decoded(column)), indices))->data();
}

Batch TakeRows(const Batch& batch, const std::vector<uint32_t>& rows) {
  Batch taken{std::ssize(rows), {}};
  for (const Column& column : batch.columns) taken.columns.push_back(TakeRows(column, rows));
  return taken;
}

Batch OrderById(const Batch& batch) {
  std::vector<uint32_t> rows(batch.num_rows);
  for (uint32_t row = 0; row < rows.size(); ++row)
    rows.at(batch.columns[0]->GetValues<int64_t>(1)[row]) = row;
  return TakeRows(batch, rows);
}

::testing::AssertionResult SameValues(const Column& actual, const Column& expected) {
  Must(arrow::MakeArray(actual)->ValidateFull());
  const auto ours = arrow::MakeArray(Decoded(actual));
  const auto theirs = arrow::MakeArray(Decoded(expected));
  if (ours->Equals(theirs, arrow::EqualOptions().nans_equal(true).signed_zeros_equal(false)))
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << ours->type()->ToString() << " differs:\n"
                                       << ours->ToString() << "\nfrom\n"
                                       << theirs->ToString();
}

::testing::AssertionResult SameRows(const Batch& actual, const Batch& expected) {
  if (actual.num_rows != expected.num_rows || actual.columns.size() != expected.columns.size()) {
    return ::testing::AssertionFailure()
           << actual.num_rows << " rows of " << actual.columns.size() << " columns, not " << expected.num_rows
           << " of " << expected.columns.size();
  }
  for (size_t index = 0; index < actual.columns.size(); ++index) {
    if (auto same = SameValues(actual.columns[index], expected.columns[index]); !same)
      return same << "\nin column " << index;
  }
  return ::testing::AssertionSuccess();
}

int CompareRows(const Batch& batch, int64_t a, int64_t b, const std::vector<SortKey>& keys) {
  for (const SortKey& key : keys) {
    const arrow::ArrayData& column = *batch.columns[key.column];
    const bool flips = column.IsNull(a) || column.IsNull(b) ? !key.nulls_first : key.descending;
    if (const int order = CompareValues(column, a, b)) return flips ? -order : order;
  }
  return 0;
}

}  // namespace croupier::testing
