#include "columns/spark_text.h"

#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>

#include <charconv>

#include "columns/bytes_builder.h"
#include "columns/calendar.h"
#include "columns/gather.h"
#include "columns/time_zone.h"
#include "columns/value_text.h"

namespace croupier {
namespace {

using arrow::Type;

// Calls append(row, text) for each row that is not null.
template <typename Append>
Column SpellRows(const arrow::ArrayData& column, Append append) {
  const Validity valid(column);
  BytesBuilder text(column.length);
  for (int64_t row = 0; row < column.length; ++row) {
    if (valid[row]) append(row, text);
    text.EndRow();
  }
  return text.Finish(arrow::utf8(), ValidityBuffer(column));
}

template <typename T, typename Write>
Column SpellValues(const arrow::ArrayData& column, Write write) {
  const uint8_t* values = FixedValues(column);
  return SpellRows(column, [&](int64_t row, BytesBuilder& text) {
    T value;
    std::memcpy(&value, values + row * sizeof(T), sizeof(T));
    text.Commit(write(value, text.Reserve(kMaxValueText)));
  });
}

template <typename T>
Column SpellIntegers(const arrow::ArrayData& column) {
  return SpellValues<T>(column, [](T value, char* out) { return std::to_chars(out, out + 20, value).ptr; });
}

// Any width and scale, slowly.
Column SpellUnusualDecimals(const arrow::ArrayData& column, int scale) {
  const int width = column.type->byte_width();
  return SpellRows(column, [&](int64_t row, BytesBuilder& text) {
    const uint8_t* value = FixedValues(column) + row * width;
    const bool negative = value[width - 1] >= 0x80;
    uint8_t wide[32];
    std::memset(wide, negative ? 0xff : 0, sizeof(wide));
    std::memcpy(wide, value, width);
    std::string digits = arrow::Decimal256(wide).ToIntegerString().substr(negative ? 1 : 0);
    if (scale > 0) {
      digits.insert(0, std::max<int>(0, scale + 1 - static_cast<int>(digits.size())), '0');
      digits.insert(digits.size() - scale, ".");
    } else if (digits != "0") {
      digits.append(-scale, '0');
    }
    if (negative) text.Append("-");
    text.Append(digits);
  });
}

Column SpellDecimals(const arrow::ArrayData& column) {
  const int scale = DigitsOf(*column.type).scale;
  if (!IsDecimal(*column.type) || scale < 0 || scale > kMaxDecimalDigits) {
    return SpellUnusualDecimals(column, scale);
  }
  const auto write = [scale](Int128 value, char* out) { return WriteDecimal(value, scale, out); };
  return column.type->id() == Type::DECIMAL64 ? SpellValues<int64_t>(column, write)
                                              : SpellValues<Int128>(column, write);
}

template <typename ArrowType>
int64_t UnitsPerSecond(const arrow::DataType& type) {
  constexpr int64_t kPerSecond[] = {1, 1'000, 1'000'000, 1'000'000'000};
  return kPerSecond[static_cast<const ArrowType&>(type).unit()];
}

Result<Column> SpellTimestamps(const arrow::ArrayData& column, const std::string& time_zone) {
  TimeZone zone;
  if (IsInstant(*column.type)) {
    ARROW_ASSIGN_OR_RAISE(zone, TimeZone::Find(time_zone));
  }
  const int64_t per_second = UnitsPerSecond<arrow::TimestampType>(*column.type);
  return SpellValues<int64_t>(column, [&](int64_t value, char* out) {
    const int64_t instant = FloorDiv(value, per_second);
    const int64_t seconds = FloorMod(instant, kSecondsPerDay) + zone.OffsetAt(instant);
    out = WriteDate(FloorDiv(instant, kSecondsPerDay) + FloorDiv(seconds, kSecondsPerDay), out);
    *out++ = ' ';
    return WriteTimeOfDay(FloorMod(seconds, kSecondsPerDay), FloorMod(value, per_second), per_second, out);
  });
}

template <typename T>
Column SpellTimes(const arrow::ArrayData& column) {
  const int64_t per_second = UnitsPerSecond<arrow::TimeType>(*column.type);
  return SpellValues<T>(column, [&](T value, char* out) {
    const int64_t seconds = FloorMod(FloorDiv(value, per_second), kSecondsPerDay);
    return WriteTimeOfDay(seconds, FloorMod(value, per_second), per_second, out);
  });
}

// The text of each field of a struct column.
class FieldTexts {
 public:
  Status Add(const Column& field, const std::string& time_zone) {
    return ToSparkText(field, time_zone).Value(&texts_.emplace_back());
  }
  Status AddFields(const arrow::ArrayData& parent, const std::string& time_zone) {
    for (const Column& field : parent.child_data) {
      ARROW_RETURN_NOT_OK(Add(field->Slice(parent.offset, parent.length), time_zone));
    }
    return Status::OK();
  }

  void AppendRow(int64_t row, std::string_view separator, BytesBuilder& out) const {
    for (const Column& text : texts_) {
      if (&text != texts_.data()) out.Append(separator);
      out.Append(Validity(*text)[row] ? ByteValues(*text)[row] : "null");
    }
  }

 private:
  std::vector<Column> texts_;
};

Result<Column> SpellStructs(const arrow::ArrayData& column, const std::string& time_zone) {
  FieldTexts fields;
  ARROW_RETURN_NOT_OK(fields.AddFields(column, time_zone));
  return SpellRows(column, [&](int64_t row, BytesBuilder& text) {
    text.Append("{");
    fields.AppendRow(row, ", ", text);
    text.Append("}");
  });
}

Result<Column> SpellLists(const arrow::ArrayData& column, const std::string& time_zone) {
  const bool is_map = column.type->id() == Type::MAP;
  const auto* offsets = column.GetValues<int32_t>(1);
  const Column used = column.child_data[0]->Slice(offsets[0], offsets[column.length] - offsets[0]);
  FieldTexts items;
  ARROW_RETURN_NOT_OK(is_map ? items.AddFields(*used, time_zone) : items.Add(used, time_zone));
  return SpellRows(column, [&](int64_t row, BytesBuilder& text) {
    text.Append(is_map ? "{" : "[");
    for (int64_t i = offsets[row]; i < offsets[row + 1]; ++i) {
      if (i > offsets[row]) text.Append(", ");
      items.AppendRow(i - offsets[0], " -> ", text);
    }
    text.Append(is_map ? "}" : "]");
  });
}

}  // namespace

Result<Column> ToSparkText(const Column& column, const std::string& time_zone) {
  const arrow::ArrayData& data = *column;
  if (data.length == 0) return BytesBuilder(0).Finish(arrow::utf8(), nullptr);
  if (IsEncoded(data)) {
    if (data.dictionary->length >= data.length) return ToSparkText(Decode(column), time_zone);
    const Column spelled = data.Copy();
    ARROW_ASSIGN_OR_RAISE(spelled->dictionary, ToSparkText(data.dictionary, time_zone));
    spelled->type = arrow::dictionary(arrow::uint16(), arrow::utf8());
    return Decode(spelled);
  }
  const arrow::DataType& type = *data.type;
  const auto floating = [](auto value, char* out) { return WriteFloating(value, out); };
  switch (type.id()) {
    case Type::NA:
      return MakeNullColumn(arrow::utf8(), data.length);
    case Type::STRING:
      return column;
    case Type::BINARY: {
      Column text = data.Copy();
      text->type = arrow::utf8();
      return text;
    }
    case Type::FIXED_SIZE_BINARY:
      return SpellRows(data, [&, width = size_t(type.byte_width())](int64_t row, BytesBuilder& text) {
        text.Append({reinterpret_cast<const char*>(FixedValues(data)) + row * width, width});
      });
    case Type::BOOL:
      return SpellRows(data, [&](int64_t row, BytesBuilder& text) {
        text.Append(GetBit(data.buffers[1]->data(), data.offset + row) ? "true" : "false");
      });
    case Type::INT8:
      return SpellIntegers<int8_t>(data);
    case Type::INT16:
      return SpellIntegers<int16_t>(data);
    case Type::INT32:
      return SpellIntegers<int32_t>(data);
    case Type::INT64:
      return SpellIntegers<int64_t>(data);
    case Type::UINT8:
      return SpellIntegers<uint8_t>(data);
    case Type::UINT16:
      return SpellIntegers<uint16_t>(data);
    case Type::UINT32:
      return SpellIntegers<uint32_t>(data);
    case Type::UINT64:
      return SpellIntegers<uint64_t>(data);
    case Type::HALF_FLOAT:
      return SpellValues<uint16_t>(data, [](uint16_t bits, char* out) {
        return WriteFloating(arrow::util::Float16::FromBits(bits).ToFloat(), out);
      });
    case Type::FLOAT:
      return SpellValues<float>(data, floating);
    case Type::DOUBLE:
      return SpellValues<double>(data, floating);
    case Type::DECIMAL32:
    case Type::DECIMAL64:
    case Type::DECIMAL128:
    case Type::DECIMAL256:
      return SpellDecimals(data);
    case Type::DATE32:
      return SpellValues<int32_t>(data, WriteDate);
    case Type::DATE64:
      return SpellValues<int64_t>(data, [](int64_t millis, char* out) {
        return WriteDate(FloorDiv(millis, kSecondsPerDay * 1000), out);
      });
    case Type::TIMESTAMP:
      return SpellTimestamps(data, time_zone);
    case Type::TIME32:
      return SpellTimes<int32_t>(data);
    case Type::TIME64:
      return SpellTimes<int64_t>(data);
    case Type::INTERVAL_MONTHS:
      return SpellValues<int32_t>(data, [fields = FieldsOf(type)](int32_t months, char* out) {
        return WriteYearMonthInterval(months, fields, out);
      });
    case Type::DURATION:
      return SpellValues<int64_t>(data, [&, fields = FieldsOf(type)](int64_t units, char* out) {
        return WriteDayTimeInterval(units, UnitsPerSecond<arrow::DurationType>(type), fields, out);
      });
    case Type::STRUCT:
      return SpellStructs(data, time_zone);
    case Type::LIST:
    case Type::MAP:
      return SpellLists(data, time_zone);
    default:
      return Status::Invalid("values of type ", type.ToString(), " have no text form");
  }
}

}  // namespace croupier
