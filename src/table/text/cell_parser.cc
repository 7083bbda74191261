#include "table/text/cell_parser.h"

#include <arrow/util/base64.h>

#include "base/units.h"
#include "columns/bytes_builder.h"
#include "columns/calendar.h"
#include "columns/match_fields.h"
#include "columns/spark_text.h"
#include "columns/spark_types.h"
#include "columns/time_zone.h"
#include "table/text/date_text.h"
#include "table/text/number_text.h"

namespace croupier {
namespace {

using arrow::Type;

bool MeansMissing(std::string_view text) {
  const std::string word = FoldCase(text);
  return word.empty() || word == "null" || word == "na" || word == "n/a" || word == "#n/a" || word == "\\n";
}

// `parse(text, value)` says whether the text is a value.
template <typename T, typename Parse>
class FixedParser final : public CellParser {
 public:
  FixedParser(TypePtr type, Parse parse) : type_(std::move(type)), parse_(std::move(parse)) {}

  std::optional<int64_t> Append(const CellColumn& cells) override {
    T* const values = values_.Extend(cells.length);
    uint8_t* const valid = validity_.Extend(cells.length);
    for (int64_t row = 0; row < cells.length; ++row) {
      const std::string_view text = cells[row].text();
      if (!text.empty() && (parse_(text, values[row]) || ParseTrimmed(text, values[row]))) continue;
      if (!text.empty() && !MeansMissing(TrimSpaces(text))) return row;
      values[row] = 0;
      valid[row] = 0;
    }
    return std::nullopt;
  }

  Column Finish() override {
    const int64_t length = validity_.size();
    BufferPtr values;
    if (type_->id() == Type::BOOL) {
      BitsBuilder bits;
      for (const T value : values_) bits.Append(value != 0);
      values = bits.Finish();
    } else {
      values = values_.Finish();
    }
    values_.clear();
    values_.reserve(length);
    return MakeColumn(type_, length, {validity_.FinishValidity(), std::move(values)});
  }

 private:
  [[gnu::noinline]] bool ParseTrimmed(std::string_view text, T& value) {
    return parse_(TrimSpaces(text), value);
  }

  const TypePtr type_;
  Parse parse_;
  PoolArray<T> values_{0};
  BitsBuilder validity_;
};

template <typename T, typename Parse>
std::unique_ptr<CellParser> MakeFixed(const TypePtr& type, Parse parse) {
  return std::make_unique<FixedParser<T, Parse>>(type, std::move(parse));
}

class BytesParser final : public CellParser {
 public:
  explicit BytesParser(TypePtr type) : type_(std::move(type)) {}

  std::optional<int64_t> Append(const CellColumn& cells) override {
    uint8_t* const valid = validity_.Extend(cells.length);
    const bool is_binary = type_->id() == Type::BINARY;
    for (int64_t row = 0; row < cells.length; ++row) {
      const Cell& cell = cells[row];
      valid[row] = cell.is_null() ? 0 : 1;
      if (is_binary) {
        const Result<std::string> bytes = arrow::util::base64_decode(cell.text());
        if (!bytes.ok()) return row;
        bytes_.Append(*bytes);
      } else {
        char* const out = bytes_.Reserve(cell.size);
        std::memcpy(out, cell.data, kSlackBytes / 2);
        if (cell.size > kSlackBytes / 2) std::memcpy(out, cell.data, cell.size);
        bytes_.Commit(out + cell.size);
      }
      bytes_.EndRow();
    }
    return std::nullopt;
  }

  Column Finish() override {
    Column column = bytes_.Finish(type_, validity_.FinishValidity());
    bytes_ = BytesBuilder(column->length);
    bytes_.Reserve(column->buffers[2]->size() * 9 / 8);
    return column;
  }

 private:
  const TypePtr type_;
  BytesBuilder bytes_{0};
  BitsBuilder validity_;
};

// Calls `use` with the number in the text, if there is one.
template <typename Use>
bool WithNumber(std::string_view text, char mark, const Use& use) {
  NumberText number;
  if (SplitNumber(text, number) && (number.mark == 0 || number.mark == mark)) return use(number);
  const std::string plain = WithoutGroupMarks(text, mark);
  return SplitNumber(plain, number) && (number.mark == 0 || number.mark == mark) && use(number);
}

std::optional<Int128> ParseExact(std::string_view text, char mark, DecimalDigits digits) {
  std::optional<Int128> value;
  WithNumber(text, mark, [&](const NumberText& number) {
    value = ToUnscaled(number, digits.precision, digits.scale);
    return true;
  });
  return value;
}

template <typename T>
std::unique_ptr<CellParser> MakeExact(const TypePtr& type, char mark) {
  const bool is_integer = !IsDecimal(*type);
  const DecimalDigits digits = is_integer ? DecimalDigits{kMaxDecimalDigits, 0} : DigitsOf(*type);
  return MakeFixed<T>(type, [=](std::string_view text, T& value) {
    if (uint64_t plain = 0; is_integer && ReadDigits(text, plain)) {
      value = static_cast<T>(plain);
      return static_cast<uint64_t>(value) == plain;
    }
    const std::optional<Int128> wide = ParseExact(text, mark, digits);
    value = static_cast<T>(wide.value_or(0));
    return wide == value;
  });
}

template <typename T>
std::unique_ptr<CellParser> MakeFloating(const TypePtr& type, char mark) {
  return MakeFixed<T>(type, [mark](std::string_view text, T& value) {
    std::optional<T> parsed;
    if (!WithNumber(text, mark,
                    [&](const NumberText& number) { return (parsed = ToFloating<T>(number)).has_value(); })) {
      parsed = SpecialFloat(text);
    }
    value = parsed.value_or(0);
    return parsed.has_value();
  });
}

std::optional<int32_t> DayIn(DateOrder order, const DateText& date) {
  if (order == DateOrder::kUnknown && date.day_first != date.month_first) return std::nullopt;
  return order == DateOrder::kMonthFirst ? date.month_first : date.day_first;
}

std::unique_ptr<CellParser> MakeDates(const TypePtr& type, DateOrder order) {
  return MakeFixed<int32_t>(type, [order](std::string_view text, int32_t& value) {
    DateText date;
    if (!SplitDate(text, date) || date.micros_of_day.value_or(0) != 0) return false;
    const std::optional<int32_t> day = DayIn(order, date);
    value = day.value_or(0);
    return day.has_value();
  });
}

std::unique_ptr<CellParser> MakeTimestamps(const TypePtr& type, DateOrder order, TimeZone zone) {
  return MakeFixed<int64_t>(type, [order, instants = IsInstant(*type), zone = std::move(zone)](
                                      std::string_view text, int64_t& value) mutable {
    DateText date;
    if (!SplitDate(text, date)) return false;
    const std::optional<int32_t> day = DayIn(order, date);
    if (!day || (!instants && date.offset_seconds.value_or(0) != 0)) return false;
    value = *day * kMicrosPerDay + date.micros_of_day.value_or(0);
    if (instants) {
      value -=
          kMicrosPerSecond * (date.offset_seconds ? *date.offset_seconds
                                                  : zone.OffsetOfLocal(FloorDiv(value, kMicrosPerSecond)));
    }
    return true;
  });
}

}  // namespace

BufferPtr BitsBuilder::Finish() {
  PoolArray<uint8_t> bits(CeilDiv(size(), 8));
  std::memset(flags_.Extend(8), 0, 8);
  for (size_t i = 0; i < bits.size(); ++i) {
    uint64_t flags;
    std::memcpy(&flags, &flags_[8 * i], sizeof(flags));
    bits[i] = (flags * 0x0102040810204080) >> 56;
  }
  flags_.clear();
  return bits.Finish();
}

BufferPtr BitsBuilder::FinishValidity() {
  if (!flags_.empty() && std::memchr(flags_.data(), 0, flags_.size()) != nullptr) return Finish();
  flags_.clear();
  return nullptr;
}

Result<std::unique_ptr<CellParser>> CellParser::Make(const TypePtr& type, Spelling spelling,
                                                     const std::string& time_zone) {
  const char mark = spelling.decimal_comma ? ',' : '.';
  switch (type->id()) {
    case Type::STRING:
    case Type::BINARY:
      return std::make_unique<BytesParser>(type);
    case Type::BOOL:
      return MakeFixed<int8_t>(type, [](std::string_view text, int8_t& value) {
        const std::optional<bool> word = text == "1" || text == "0" ? text == "1" : BooleanOf(text);
        value = word.value_or(false) ? 1 : 0;
        return word.has_value();
      });
    case Type::INT8:
      return MakeExact<int8_t>(type, mark);
    case Type::INT16:
      return MakeExact<int16_t>(type, mark);
    case Type::INT32:
      return MakeExact<int32_t>(type, mark);
    case Type::INT64:
    case Type::DECIMAL64:
      return MakeExact<int64_t>(type, mark);
    case Type::DECIMAL128:
      return MakeExact<Int128>(type, mark);
    case Type::FLOAT:
      return MakeFloating<float>(type, mark);
    case Type::DOUBLE:
      return MakeFloating<double>(type, mark);
    case Type::DATE32:
      return MakeDates(type, spelling.date_order);
    case Type::TIMESTAMP: {
      ARROW_ASSIGN_OR_RAISE(TimeZone zone, TimeZone::Find(time_zone));
      return MakeTimestamps(type, spelling.date_order, std::move(zone));
    }
    default:
      return UsageError("text cannot be read as " + SparkTypeName(*type) + "; give another type in --schema");
  }
}

Status CellDoesNotFit(const Cell& cell, const arrow::Field& field) {
  if (DateText date; IsDateOrTimestamp(*field.type()) && SplitDate(cell.text(), date) &&
                     date.day_first != date.month_first) {
    return Status::Invalid(
        "column ", field.name(), " holds ", ShowValue(cell.text()),
        "; say with --date-order dmy or --date-order mdy whether its day or its month is first");
  }
  return Status::Invalid("column ", field.name(), " holds ", ShowValue(cell.text()), ", which is no ",
                         SparkTypeName(*field.type()), "; correct it, or give another type with --schema");
}

}  // namespace croupier
