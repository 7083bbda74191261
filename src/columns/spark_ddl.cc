// The half of spark_text.h that spells and reads types.
#include <arrow/util/string.h>

#include <algorithm>
#include <charconv>

#include "columns/engine_types.h"
#include "columns/spark_text.h"
#include "columns/spark_types.h"
#include "columns/value_text.h"

namespace croupier {
namespace {

using arrow::Type;
using arrow::internal::AsciiToUpper;

bool IsWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// The first name of each type is the one that Spark prints.
const std::vector<std::pair<std::string_view, TypePtr>>& PlainTypes() {
  static const std::vector<std::pair<std::string_view, TypePtr>> types = {
      {"BOOLEAN", arrow::boolean()},
      {"TINYINT", arrow::int8()},
      {"BYTE", arrow::int8()},
      {"SMALLINT", arrow::int16()},
      {"SHORT", arrow::int16()},
      {"INT", arrow::int32()},
      {"INTEGER", arrow::int32()},
      {"BIGINT", arrow::int64()},
      {"LONG", arrow::int64()},
      {"FLOAT", arrow::float32()},
      {"REAL", arrow::float32()},
      {"DOUBLE", arrow::float64()},
      {"STRING", arrow::utf8()},
      {"BINARY", arrow::binary()},
      {"DATE", arrow::date32()},
      {"TIMESTAMP", TimestampType()},
      {"TIMESTAMP_LTZ", TimestampType()},
      {"TIMESTAMP_NTZ", TimestampNtzType()},
      {"VOID", arrow::null()}};
  return types;
}

class DdlParser {
 public:
  explicit DdlParser(std::string_view text) : text_(text) {}

  Result<arrow::FieldVector> ReadFields(int depth) {
    arrow::FieldVector fields;
    do {
      ARROW_ASSIGN_OR_RAISE(const std::string name, ReadName());
      Accept(":");
      ARROW_ASSIGN_OR_RAISE(const TypePtr type, ReadType(depth));
      const bool required = Accept("NOT");
      if (required) ARROW_RETURN_NOT_OK(Expect("NULL"));
      fields.push_back(arrow::field(name, type, !required));
    } while (Accept(","));
    return fields;
  }

  Result<TypePtr> ReadType(int depth) {
    if (depth > kMaxNestingDepth) return Expected("a type with fewer levels of nesting");
    for (const auto& [name, type] : PlainTypes()) {
      if (Accept(name)) return type;
    }
    if (Accept("DECIMAL") || Accept("DEC") || Accept("NUMERIC")) return ReadDecimal();
    if (Accept("VARCHAR") || Accept("CHAR") || Accept("CHARACTER")) {
      ARROW_RETURN_NOT_OK(Expect("("));
      ARROW_RETURN_NOT_OK(ReadNumber("a length", 0, INT32_MAX));
      return Closed(")", arrow::utf8());
    }
    if (Accept("INTERVAL")) return ReadInterval();
    if (Accept("ARRAY")) {
      ARROW_RETURN_NOT_OK(Expect("<"));
      ARROW_ASSIGN_OR_RAISE(const TypePtr element, ReadType(depth + 1));
      return Closed(">", arrow::list(element));
    }
    if (Accept("MAP")) {
      ARROW_RETURN_NOT_OK(Expect("<"));
      ARROW_ASSIGN_OR_RAISE(const TypePtr key, ReadType(depth + 1));
      ARROW_RETURN_NOT_OK(Expect(","));
      ARROW_ASSIGN_OR_RAISE(const TypePtr value, ReadType(depth + 1));
      return Closed(">", arrow::map(key, value));
    }
    if (!Accept("STRUCT")) return Expected("a type such as INT, STRING or DECIMAL(12,2)");
    ARROW_RETURN_NOT_OK(Expect("<"));
    if (Accept(">")) return arrow::struct_(arrow::FieldVector{});
    ARROW_ASSIGN_OR_RAISE(const arrow::FieldVector fields, ReadFields(depth + 1));
    return Closed(">", arrow::struct_(fields));
  }

  Status ExpectEnd() { return Peek().empty() ? Status::OK() : Expected("the end"); }

 private:
  // A word or one other character; empty at the end.
  std::string_view Peek() {
    while (position_ < text_.size() && std::isspace(static_cast<unsigned char>(text_[position_])) != 0) {
      ++position_;
    }
    const std::string_view rest = text_.substr(position_);
    return rest.substr(0,
                       std::max<size_t>(1, std::ranges::find_if_not(rest, IsWordCharacter) - rest.begin()));
  }

  bool Accept(std::string_view token) {
    if (AsciiToUpper(Peek()) != token) return false;
    position_ += token.size();
    return true;
  }

  Status Expected(std::string_view what) {
    const std::string_view found = Peek();
    return Status::Invalid("expected ", what, " at position ", position_ + 1, " of '", text_, "', but found ",
                           found.empty() ? "the end" : "'" + std::string(found) + "'");
  }

  Status Expect(std::string_view token) {
    return Accept(token) ? Status::OK() : Expected("'" + std::string(token) + "'");
  }

  Result<TypePtr> Closed(std::string_view closer, TypePtr type) {
    ARROW_RETURN_NOT_OK(Expect(closer));
    return type;
  }

  Result<int> ReadNumber(const std::string& what, int low, int high) {
    const std::string_view word = Peek();
    int value = -1;
    const char* end = std::from_chars(word.data(), word.data() + word.size(), value).ptr;
    if (end != word.end() || value < low || value > high) {
      return Expected(what + " from " + std::to_string(low) + " to " + std::to_string(high));
    }
    position_ += word.size();
    return value;
  }

  Result<std::string> ReadName() {
    const std::string_view word = Peek();
    if (word != "`") {
      if (word.empty() || !IsWordCharacter(word[0])) return Expected("a name");
      position_ += word.size();
      return std::string(word);
    }
    std::string name;
    for (++position_; position_ < text_.size(); name += text_[position_++]) {
      if (text_[position_] != '`') continue;
      ++position_;
      if (!text_.substr(position_).starts_with('`')) return name;
    }
    return Expected("a closing backquote");
  }

  Result<TypePtr> ReadDecimal() {
    if (!Accept("(")) return DecimalType(10, 0);
    ARROW_ASSIGN_OR_RAISE(const int precision, ReadNumber("a precision", 1, kMaxDecimalDigits));
    ARROW_ASSIGN_OR_RAISE(const int scale, Accept(",") ? ReadNumber("a scale", 0, precision) : 0);
    return Closed(")", DecimalType(precision, scale));
  }

  Result<IntervalField> ReadIntervalField(int low, IntervalField high) {
    for (int i = low; i <= static_cast<int>(high); ++i) {
      const auto field = static_cast<IntervalField>(i);
      if (Accept(IntervalFieldsName({field, field}))) return field;
    }
    return Expected("an interval's fields, such as YEAR TO MONTH or DAY TO SECOND");
  }

  Result<TypePtr> ReadInterval() {
    ARROW_ASSIGN_OR_RAISE(const IntervalField first, ReadIntervalField(0, IntervalField::kSecond));
    if (!Accept("TO")) return IntervalType({first, first});
    const IntervalField finest =
        first <= IntervalField::kMonth ? IntervalField::kMonth : IntervalField::kSecond;
    ARROW_ASSIGN_OR_RAISE(const IntervalField last, ReadIntervalField(static_cast<int>(first) + 1, finest));
    return IntervalType({first, last});
  }

  std::string_view text_;
  size_t position_ = 0;
};

}  // namespace

std::string SparkTypeName(const arrow::DataType& type) {
  const auto name_of_field = [](const arrow::DataType& parent, int i) {
    return SparkTypeName(*parent.field(i)->type());
  };
  switch (type.id()) {
    case Type::DECIMAL32:
    case Type::DECIMAL64:
    case Type::DECIMAL128:
    case Type::DECIMAL256:
      return "DECIMAL(" + std::to_string(DigitsOf(type).precision) + "," +
             std::to_string(DigitsOf(type).scale) + ")";
    case Type::INTERVAL_MONTHS:
    case Type::DURATION:
      return "INTERVAL " + IntervalFieldsName(FieldsOf(type));
    case Type::TIME32:
    case Type::TIME64:
      return "TIME(6)";
    case Type::LIST:
      return "ARRAY<" + name_of_field(type, 0) + ">";
    case Type::MAP:
      return "MAP<" + name_of_field(*type.field(0)->type(), 0) + ", " +
             name_of_field(*type.field(0)->type(), 1) + ">";
    case Type::STRUCT: {
      std::string name = "STRUCT<";
      for (int i = 0; i < type.num_fields(); ++i) {
        name += (i > 0 ? ", " : "") + QuoteIdentifier(type.field(i)->name()) + ": " + name_of_field(type, i);
      }
      return name + ">";
    }
    default:
      break;
  }
  // The pointer owns nothing and does not outlive the call.
  const TypePtr spark_type = SparkTypeOf(TypePtr(TypePtr(), const_cast<arrow::DataType*>(&type)));
  if (spark_type.get() != &type) return SparkTypeName(*spark_type);
  for (const auto& [name, plain] : PlainTypes()) {
    if (plain->Equals(type)) return std::string(name);
  }
  return type.ToString();
}

std::string QuoteIdentifier(std::string_view name) {
  const bool plain =
      !name.empty() && (name[0] < '0' || name[0] > '9') && std::ranges::all_of(name, IsWordCharacter);
  if (plain) return std::string(name);
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + "`";
}

Result<SchemaPtr> ParseSparkSchema(std::string_view ddl) {
  DdlParser parser(ddl);
  ARROW_ASSIGN_OR_RAISE(arrow::FieldVector fields, parser.ReadFields(0));
  ARROW_RETURN_NOT_OK(parser.ExpectEnd());
  return arrow::schema(std::move(fields));
}

Result<TypePtr> ParseSparkType(std::string_view ddl) {
  DdlParser parser(ddl);
  ARROW_ASSIGN_OR_RAISE(TypePtr type, parser.ReadType(0));
  ARROW_RETURN_NOT_OK(parser.ExpectEnd());
  return type;
}

}  // namespace croupier
