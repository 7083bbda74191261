#include "fragment/scan_columns.h"

#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "columns/engine_types.h"
#include "columns/match_fields.h"
#include "columns/spark_types.h"
#include "table/read/old_calendar.h"

namespace croupier {
namespace {

using arrow::Type;
using FieldPtr = std::shared_ptr<arrow::Field>;

bool IsTimestampIn(const arrow::DataType& type, arrow::TimeUnit::type unit) {
  return type.id() == Type::TIMESTAMP && static_cast<const arrow::TimestampType&>(type).unit() == unit;
}

// Whether Spark takes the stored bytes as they are.
bool OnlyRenames(const arrow::DataType& stored, const arrow::DataType& wanted) {
  if (stored.Equals(wanted)) return true;
  switch (wanted.id()) {
    case Type::STRING:
    case Type::BINARY:
      return ShapeOf(stored) == Shape::kBytes;
    case Type::TIMESTAMP:
      return IsTimestampIn(stored, arrow::TimeUnit::MICRO);
    case Type::INT64:  // for spark.sql.legacy.parquet.nanosAsLong
      return IsTimestampIn(stored, arrow::TimeUnit::NANO);
    case Type::INTERVAL_MONTHS:
      return stored.id() == Type::INT32;
    case Type::DURATION:
      return stored.id() == Type::INT64;
    default:
      return false;
  }
}

// Whether Spark converts the values, and loses nothing.
bool Widens(const TypePtr& stored, const arrow::DataType& wanted) {
  const TypePtr usual = SparkTypeOf(stored);
  if (IsIntegral(wanted)) return IsIntegral(*usual) && usual->byte_width() <= wanted.byte_width();
  if (IsDecimal(wanted)) {
    if (stored->id() == Type::UINT64) return usual->Equals(wanted);
    if (!IsDecimal(*stored) && stored->id() != Type::INT32 && stored->id() != Type::INT64) return false;
    const DecimalDigits from = DigitsOf(*stored);
    const DecimalDigits to = DigitsOf(wanted);
    return to.scale >= from.scale && to.precision - to.scale >= from.precision - from.scale;
  }
  switch (wanted.id()) {
    case Type::DOUBLE:
      return stored->id() == Type::FLOAT || (IsIntegral(*stored) && stored->byte_width() <= 4);
    case Type::BINARY:
      return stored->id() == Type::FIXED_SIZE_BINARY;
    case Type::TIMESTAMP:
      return IsTimestampIn(*stored, arrow::TimeUnit::MILLI) ||
             (stored->id() == Type::DATE32 && !IsInstant(wanted));
    default:
      return false;
  }
}

// Where calendars differ depends on Java's time zone rules, so the scheduler moves the values, or refuses
// them. None after 1970 ever moves.
template <typename T>
Result<Column> Rebase(const Column& column, const Json& request, Service& service) {
  PoolArray<T> values = ValuesOrZero<T>(*column);
  if (std::ranges::none_of(values, [](T value) { return value < 0; })) return column;
  ARROW_RETURN_NOT_OK(
      service.Call(request, {reinterpret_cast<uint8_t*>(values.data()), values.size() * sizeof(T)}));
  return MakeColumn(column->type, column->length, {ValidityBuffer(*column), values.Finish()});
}

bool IsAscii(const FieldPtr& field) {
  return std::ranges::all_of(field->name(), [](uint8_t byte) { return byte < 0x80; });
}

// The part of a stored field that is needed, and how it becomes the wanted one.
struct Match {
  FieldPtr stored;
  std::vector<int> leaves;
  ColumnMap map;
};

struct Matches {
  arrow::FieldVector stored;  // in the file's order
  std::vector<std::vector<int>> leaves;
  std::vector<ChildMap> wanted;
};

class Matcher {
 public:
  Matcher(const ParquetFooter& footer, const WantedColumns& wanted, Service& service)
      : case_sensitive_(wanted.case_sensitive), service_(service) {
    if (const auto& entries = footer.schema()->metadata()) {
      for (const auto& [key, value] : entries->sorted_pairs()) {
        if (key.starts_with("org.apache.spark.") && !key.ends_with(".metadata")) spark_entries_[key] = value;
      }
    }
    rebased_ = spark_entries_.contains("org.apache.spark.version") ? UsesOldCalendar(footer)
                                                                   : !wanted.assume_new_calendar;
  }

  bool rebased() const { return rebased_; }

  // `partners` has, for each of `wanted`, its place in `stored` or -1.
  Result<Matches> MatchAll(const arrow::FieldVector& stored, int first_leaf, const arrow::FieldVector& wanted,
                           const std::vector<int>& partners) const {
    std::vector<int> wanted_by(stored.size(), -1);
    for (int index = 0; index < std::ssize(wanted); ++index) {
      if (partners[index] >= 0 && std::exchange(wanted_by[partners[index]], index) >= 0) {
        return Status::Invalid("column '", wanted[index]->name(), "' is asked for twice");
      }
    }
    Matches matches{.wanted = std::vector<ChildMap>(wanted.size())};
    for (size_t place = 0; place < stored.size(); ++place) {
      if (const int index = wanted_by[place]; index >= 0) {
        ARROW_ASSIGN_OR_RAISE(Match match, MatchField(stored[place], first_leaf, wanted[index]->type()));
        matches.wanted[index] = {static_cast<int>(matches.stored.size()), std::move(match.map)};
        matches.stored.push_back(std::move(match.stored));
        matches.leaves.push_back(std::move(match.leaves));
      }
      first_leaf += CountLeaves(*stored[place]->type());
    }
    return matches;
  }

  Result<std::vector<int>> PartnersByName(const arrow::FieldVector& stored,
                                          const arrow::FieldVector& wanted) const {
    constexpr int kAmbiguous = -2;
    const auto key = [&](const FieldPtr& field) {
      return case_sensitive_ ? field->name() : FoldCase(field->name());
    };
    std::unordered_map<std::string, int> places;
    for (int place = 0; place < std::ssize(stored); ++place) {
      if (const auto [entry, added] = places.try_emplace(key(stored[place]), place); !added) {
        entry->second = kAmbiguous;
      }
    }
    // Spark also ignores the case of letters outside ASCII.
    const bool may_miss = !case_sensitive_ && !std::ranges::all_of(stored, IsAscii);
    std::vector<int> partners;
    for (const FieldPtr& field : wanted) {
      const auto found = places.find(key(field));
      const int place = partners.emplace_back(found == places.end() ? -1 : found->second);
      if (place == kAmbiguous) return Status::Invalid("several columns are named '", field->name(), "'");
      if (place < 0 && (may_miss || !IsAscii(field) || !field->nullable())) {
        return Status::Invalid("no column is named exactly '", field->name(), "'");
      }
    }
    return partners;
  }

 private:
  static Status Mismatch(const arrow::Field& stored, const arrow::DataType& wanted) {
    return Status::TypeError("column '", stored.name(), "' is stored as ", stored.type()->ToString(),
                             " and wanted as ", wanted.ToString());
  }

  Result<Match> MatchField(const FieldPtr& stored, int first_leaf, const TypePtr& wanted,
                           bool is_map_entry = false) const {
    const arrow::DataType& type = *stored->type();
    if (wanted->num_fields() == 0) {
      ARROW_ASSIGN_OR_RAISE(ColumnMap map, MatchLeaf(*stored, wanted));
      return Match{stored, {first_leaf}, MapValues(std::move(map))};
    }
    if (type.id() != wanted->id()) return Mismatch(*stored, *wanted);
    if (type.id() != Type::STRUCT) {
      ARROW_ASSIGN_OR_RAISE(Match element, MatchField(type.field(0), first_leaf, wanted->field(0)->type(),
                                                      type.id() == Type::MAP));
      return Match{stored->WithType(WithChildren(type, {element.stored})), std::move(element.leaves),
                   MapChildren(wanted, {{0, std::move(element.map)}})};
    }
    std::vector<int> partners = {0, 1};  // writers name a map's key and value as they like
    if (!is_map_entry) {
      ARROW_ASSIGN_OR_RAISE(partners, PartnersByName(type.fields(), wanted->fields()));
    }
    ARROW_ASSIGN_OR_RAISE(Matches fields, MatchAll(type.fields(), first_leaf, wanted->fields(), partners));
    if (fields.stored.empty()) return Mismatch(*stored, *wanted);
    Match match{
        stored->WithType(arrow::struct_(fields.stored)), {}, MapChildren(wanted, std::move(fields.wanted))};
    for (const std::vector<int>& leaves : fields.leaves)
      std::ranges::copy(leaves, back_inserter(match.leaves));
    return match;
  }

  Result<ColumnMap> MatchLeaf(const arrow::Field& stored, const TypePtr& wanted) const {
    const bool is_date = stored.type()->id() == Type::DATE32;
    ColumnMap convert;
    if (OnlyRenames(*stored.type(), *wanted)) {
      convert = [wanted](const Column& column) { return Reinterpret(column, wanted); };
    } else if (Widens(stored.type(), *wanted) && !(rebased_ && is_date)) {
      convert = [wanted](const Column& column) { return ConvertColumn(column, wanted); };
    } else {
      return Mismatch(stored, *wanted);
    }
    if (!rebased_ || !(is_date || IsInstant(*wanted))) return convert;
    const Json request = {
        {"do", "rebase"}, {"int96", IsInt96(stored)}, {"days", is_date}, {"footer", spark_entries_}};
    return ColumnMap([convert, request, is_date,
                      &service = service_](const Column& column) -> Result<Column> {
      ARROW_ASSIGN_OR_RAISE(const Column values, convert(column));
      return is_date ? Rebase<int32_t>(values, request, service) : Rebase<int64_t>(values, request, service);
    });
  }

  const bool case_sensitive_;
  Service& service_;
  Json spark_entries_ = Json::object();
  bool rebased_ = false;
};

}  // namespace

Result<FoundColumns> FindColumns(const ParquetFooter& footer, const WantedColumns& wanted, Service& service) {
  const Matcher matcher(footer, wanted, service);
  const arrow::FieldVector& stored = footer.schema()->fields();
  ARROW_ASSIGN_OR_RAISE(const std::vector<int> partners, matcher.PartnersByName(stored, wanted.fields));
  ARROW_ASSIGN_OR_RAISE(Matches matches, matcher.MatchAll(stored, 0, wanted.fields, partners));
  return FoundColumns{arrow::schema(std::move(matches.stored)), std::move(matches.leaves),
                      std::move(matches.wanted), matcher.rebased()};
}

}  // namespace croupier
