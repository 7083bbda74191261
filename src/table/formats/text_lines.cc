#include "table/formats/text_lines.h"

#include <arrow/type_traits.h>
#include <arrow/util/base64.h>

#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <set>

#include "columns/bytes_builder.h"
#include "columns/engine_types.h"
#include "columns/gather.h"
#include "columns/spark_text.h"
#include "columns/spark_types.h"
#include "columns/value_text.h"

namespace croupier {
namespace {

using arrow::Type;
using Speller = std::function<Result<Column>(const Column&)>;

// The text of each row of a column. A dictionary is spelled once for all the rows that use it.
class Spelled {
 public:
  static Result<Spelled> Of(const Column& column, const Speller& spell, std::string_view null_text) {
    const bool by_entry = IsEncoded(*column) && column->dictionary->length < column->length;
    ARROW_ASSIGN_OR_RAISE(Column text, spell(by_entry ? column->dictionary : Decode(column)));
    return Spelled(by_entry ? column : text, text, null_text);
  }

  std::string_view operator[](int64_t row) const {
    return valid_[row] ? values_[codes_ != nullptr ? codes_[row] : row] : null_text_;
  }

 private:
  Spelled(Column rows, Column text, std::string_view null_text)
      : rows_(std::move(rows)),
        text_(std::move(text)),
        valid_(*rows_),
        values_(*text_),
        codes_(IsEncoded(*rows_) ? rows_->GetValues<Code>(1) : nullptr),
        null_text_(null_text) {}

  Column rows_;
  Column text_;
  Validity valid_;
  ByteValues values_;
  const Code* codes_;
  std::string_view null_text_;
};

// Calls append(row, out) for each row that is not null.
template <typename Append>
Column MapRows(const arrow::ArrayData& column, const Append& append) {
  const Validity valid(column);
  BytesBuilder out(column.length);
  for (int64_t row = 0; row < column.length; ++row) {
    if (valid[row]) append(row, out);
    out.EndRow();
  }
  return out.Finish(arrow::utf8(), ValidityBuffer(column));
}

template <typename T>
Column SpellFloats(const arrow::ArrayData& column, std::string_view quote) {
  return MapRows(column, [&](int64_t row, BytesBuilder& out) {
    const T value = column.GetValues<T>(1)[row];
    if (!std::isfinite(value)) {
      out.Append(quote);
      out.Append(std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
      return out.Append(quote);
    }
    char* const begin = out.Reserve(kMaxValueText);
    // In plain notation a large value would show every digit of its binary form.
    constexpr auto kLeastLarge = static_cast<T>(int64_t{1} << std::numeric_limits<T>::digits);
    char* const limit = begin + kMaxValueText;
    char* const end = std::abs(value) < kLeastLarge
                          ? std::to_chars(begin, limit, value).ptr
                          : std::to_chars(begin, limit, value, std::chars_format::scientific).ptr;
    out.Commit(end);
    if (std::none_of(begin, end, [](char c) { return c == '.' || c > '9'; })) out.Append(".0");
  });
}

// Values that are not nested. `quote` goes around floats that are not finite.
Result<Column> SpellScalars(const Column& column, std::string_view quote) {
  if (column->type->id() == Type::DOUBLE) return SpellFloats<double>(*column, quote);
  if (column->type->id() == Type::FLOAT) return SpellFloats<float>(*column, quote);
  if (column->type->id() == Type::HALF_FLOAT) {
    ARROW_ASSIGN_OR_RAISE(const Column wide, ConvertColumn(column, arrow::float32()));
    return SpellFloats<float>(*wide, quote);
  }
  ARROW_ASSIGN_OR_RAISE(Column text, ToSparkText(column, "UTC"));
  if (column->type->id() != Type::TIMESTAMP) return text;
  return MapRows(*text, [values = ByteValues(*text), instant = IsInstant(*column->type)](int64_t row,
                                                                                         BytesBuilder& out) {
    char* const end =
        std::ranges::replace_copy(values[row], out.Reserve(values[row].size() + 1), ' ', 'T').out;
    *end = 'Z';
    out.Commit(end + (instant ? 1 : 0));
  });
}

// Which bytes need quotes or an escape.
class ByteSet {
 public:
  explicit ByteSet(std::string_view members, int all_below = 0) {
    std::fill_n(members_.begin(), all_below, 1);
    for (const char c : members) members_[static_cast<uint8_t>(c)] = 1;
  }
  bool Has(char c) const { return members_[static_cast<uint8_t>(c)] != 0; }
  bool AnyIn(std::string_view text) const {
    uint8_t any = 0;
    for (const char c : text) any |= members_[static_cast<uint8_t>(c)];
    return any != 0;
  }

 private:
  std::array<uint8_t, 256> members_ = {};
};

Result<Column> SpellCsv(const Column& column, const ByteSet& special) {
  if (column->type->id() != Type::STRING) return SpellScalars(column, "");
  return MapRows(*column, [&, values = ByteValues(*column)](int64_t row, BytesBuilder& out) {
    const std::string_view value = values[row];
    // Readers drop a space at either end, and a byte-order mark at the start of a file.
    if (!value.empty() && !special.AnyIn(value) && value.front() != ' ' && value.back() != ' ' &&
        value.front() != '\xef') {
      return out.Append(value);
    }
    char* at = out.Reserve(2 * value.size() + 2);
    *at++ = '"';
    for (const char c : value) {
      if (c == '"') *at++ = c;
      *at++ = c;
    }
    *at++ = '"';
    out.Commit(at);
  });
}

void AppendJsonString(std::string_view value, BytesBuilder& out) {
  static const ByteSet kEscaped("\"\\", ' ');
  constexpr std::string_view kShort = "\"\\\n\r\t";
  out.Append("\"");
  if (!kEscaped.AnyIn(value)) {
    out.Append(value);
  } else {
    for (const char c : value) {
      char* at = out.Reserve(6);
      if (!kEscaped.Has(c)) {
        *at++ = c;
      } else if (const size_t which = kShort.find(c); which != std::string_view::npos) {
        at = std::ranges::copy(std::array{'\\', "\"\\nrt"[which]}, at).out;
      } else {
        at = std::ranges::copy(std::array{'\\', 'u', '0', '0', "01"[c >> 4], "0123456789abcdef"[c & 15]}, at)
                 .out;
      }
      out.Commit(at);
    }
  }
  out.Append("\"");
}

Result<Column> SpellJson(const Column& column);

Result<Column> SpellJsonStrings(const Column& column) {
  ARROW_ASSIGN_OR_RAISE(const Column text, SpellScalars(column, ""));
  const bool is_binary = column->type->id() == Type::BINARY || column->type->id() == Type::FIXED_SIZE_BINARY;
  return MapRows(*text, [&, values = ByteValues(*text)](int64_t row, BytesBuilder& out) {
    AppendJsonString(is_binary ? arrow::util::base64_encode(values[row]) : values[row], out);
  });
}

// What goes before each value of an object, and the values.
struct JsonMembers {
  static Result<JsonMembers> Of(const arrow::FieldVector& fields, std::span<const Column> columns) {
    JsonMembers members;
    for (size_t i = 0; i < fields.size(); ++i) {
      BytesBuilder key(1);
      AppendJsonString(fields[i]->name(), key);
      key.EndRow();
      members.prefixes.push_back((i == 0 ? "" : ",") +
                                 std::string(ByteValues(*key.Finish(arrow::utf8(), nullptr))[0]) + ":");
      ARROW_ASSIGN_OR_RAISE(Spelled values, Spelled::Of(columns[i], SpellJson, "null"));
      members.values.push_back(std::move(values));
    }
    return members;
  }

  template <typename Append>
  void AppendRow(int64_t row, const Append& append) const {
    append("{");
    for (size_t i = 0; i < values.size(); ++i) {
      append(prefixes[i]);
      append(values[i][row]);
    }
    append("}");
  }

  std::vector<std::string> prefixes;
  std::vector<Spelled> values;
};

std::vector<Column> ChildrenOf(const arrow::ArrayData& column) {
  std::vector<Column> children;
  children.reserve(column.child_data.size());
  for (const Column& child : column.child_data)
    children.push_back(child->Slice(column.offset, column.length));
  return children;
}

Result<Column> SpellJsonLists(const arrow::ArrayData& column) {
  const bool is_map = column.type->id() == Type::MAP;
  const auto* offsets = column.GetValues<int32_t>(1);
  const Column items = column.child_data[0]->Slice(offsets[0], offsets[column.length] - offsets[0]);
  const std::vector<Column> parts = is_map ? ChildrenOf(*items) : std::vector<Column>{nullptr, items};
  ARROW_ASSIGN_OR_RAISE(const Spelled values, Spelled::Of(parts[1], SpellJson, "null"));
  ARROW_ASSIGN_OR_RAISE(const Spelled keys,
                        is_map ? Spelled::Of(parts[0], SpellJsonStrings, "\"\"") : values);
  return MapRows(column, [&](int64_t row, BytesBuilder& out) {
    out.Append(is_map ? "{" : "[");
    for (int64_t i = offsets[row]; i < offsets[row + 1]; ++i) {
      if (i > offsets[row]) out.Append(",");
      if (is_map) {
        out.Append(keys[i - offsets[0]]);
        out.Append(":");
      }
      out.Append(values[i - offsets[0]]);
    }
    out.Append(is_map ? "}" : "]");
  });
}

Result<Column> SpellJson(const Column& column) {
  const Type::type id = column->type->id();
  if (column->length == 0) return MakeNullColumn(arrow::utf8(), 0);
  if (id == Type::LIST || id == Type::MAP) return SpellJsonLists(*column);
  if (id == Type::STRUCT) {
    ARROW_ASSIGN_OR_RAISE(const JsonMembers members,
                          JsonMembers::Of(column->type->fields(), ChildrenOf(*column)));
    return MapRows(*column, [&](int64_t row, BytesBuilder& out) {
      members.AppendRow(row, [&](std::string_view text) { out.Append(text); });
    });
  }
  const bool is_bare = arrow::is_numeric(id) || arrow::is_decimal(id) || id == Type::BOOL;
  return is_bare ? SpellScalars(column, "\"") : SpellJsonStrings(column);
}

Status CheckJsonFields(const arrow::FieldVector& fields) {
  std::set<std::string_view> names;
  for (const auto& field : fields) {
    const arrow::DataType& type = *field->type();
    if (!names.insert(field->name()).second) {
      return Status::Invalid("column ", field->name(), " is there twice, which JSON cannot hold; rename one");
    }
    if (type.id() == Type::MAP && arrow::is_nested(type.field(0)->type()->field(0)->type()->id())) {
      return Status::TypeError("column ", field->name(),
                               " is a map whose keys are nested, which JSON cannot hold");
    }
    ARROW_RETURN_NOT_OK(CheckJsonFields(type.fields()));
  }
  return Status::OK();
}

}  // namespace

Status CheckCsvColumns(const arrow::Schema& schema) {
  for (const auto& field : schema.fields()) {
    const Type::type id = field->type()->id();
    if (arrow::is_nested(id) || id == Type::BINARY || id == Type::FIXED_SIZE_BINARY) {
      return Status::TypeError("column ", field->name(), " is ", SparkTypeName(*field->type()),
                               ", which CSV cannot hold; use --format json or parquet");
    }
  }
  return Status::OK();
}

Status CheckJsonColumns(const arrow::Schema& schema) { return CheckJsonFields(schema.fields()); }

Status AppendCsvHeader(const arrow::Schema& schema, char delimiter, PoolArray<char>& text) {
  Batch names{1};
  for (const auto& field : schema.fields()) {
    BytesBuilder name(1);
    name.Append(field->name());
    name.EndRow();
    names.columns.push_back(name.Finish(arrow::utf8(), nullptr));
  }
  return AppendCsvLines(names, delimiter, text);
}

Status AppendCsvLines(const Batch& batch, char delimiter, PoolArray<char>& text) {
  // With one column no delimiter shows, so a reader might take any of the usual ones for it.
  const ByteSet special(std::string("\"\r\n") + delimiter + (batch.columns.size() == 1 ? ",;|\t\x01" : ""));
  std::vector<Spelled> columns;
  for (const Column& column : batch.columns) {
    ARROW_ASSIGN_OR_RAISE(Spelled values,
                          Spelled::Of(column, [&](const Column& c) { return SpellCsv(c, special); }, ""));
    columns.push_back(std::move(values));
  }
  for (int64_t row = 0; row < batch.num_rows; ++row) {
    for (const Spelled& column : columns) {
      const std::string_view value = column[row];
      text.Append(value.data(), value.size());
      if (&column != &columns.back()) text.push_back(delimiter);
    }
    text.push_back('\n');
  }
  return Status::OK();
}

Status AppendJsonLines(const arrow::Schema& schema, const Batch& batch, PoolArray<char>& text) {
  ARROW_ASSIGN_OR_RAISE(const JsonMembers members, JsonMembers::Of(schema.fields(), batch.columns));
  for (int64_t row = 0; row < batch.num_rows; ++row) {
    members.AppendRow(row, [&](std::string_view part) { text.Append(part.data(), part.size()); });
    text.push_back('\n');
  }
  return Status::OK();
}

}  // namespace croupier
