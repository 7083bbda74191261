#include "table/read/old_calendar.h"

#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>

#include "base/pool_array.h"
#include "columns/calendar.h"
#include "columns/time_zone.h"
#include "parquet/parquet_input.h"

namespace croupier {
namespace {

constexpr std::string_view kVersionKey = "org.apache.spark.version";
constexpr std::string_view kLegacyKey = "org.apache.spark.legacyDateTime";
constexpr std::string_view kLegacyInt96Key = "org.apache.spark.legacyINT96";
constexpr std::string_view kZoneKey = "org.apache.spark.timeZone";

constexpr int64_t kFirstGregorianDay = -141'427;  // 1582-10-15
constexpr int64_t kStartOf1900 = -2'208'988'800;

struct OldEncodings {
  bool int96 = false;
  bool others = false;
};

OldEncodings OldEncodingsOf(const arrow::Schema& schema) {
  const auto& metadata = schema.metadata();
  if (metadata == nullptr || !metadata->Contains(kVersionKey)) return {};
  // Spark, too, compares versions as text.
  const std::string version = *metadata->Get(kVersionKey);
  return {.int96 = version < "3.1.0" || metadata->Contains(kLegacyInt96Key),
          .others = version < "3.0.0" || metadata->Contains(kLegacyKey)};
}

// The day that has, in today's calendar, the year, month and day that `day` has in the Julian one.
int64_t RebaseDay(int64_t day) {
  if (day >= kFirstGregorianDay) return day;
  // With years that start in March, a leap day comes last and the months of both calendars line up.
  const int64_t since_year_0 = day + 719'470;
  const int64_t year = FloorDiv(4 * since_year_0 + 3, 1461);
  return day + 2 - FloorDiv(year, 100) + FloorDiv(year, 400);
}

template <typename T, typename Function>
Column Map(const arrow::ArrayData& column, const Function& function) {
  PoolArray<T> values(column.length);
  const Validity valid(column);
  for (int64_t i = 0; i < column.length; ++i) values[i] = valid[i] ? function(column.GetValues<T>(1)[i]) : 0;
  return MakeColumn(column.type, column.length, {ValidityBuffer(column), values.Finish()});
}

class Rebaser {
 public:
  explicit Rebaser(TimeZone zone) : zone_(std::move(zone)) {
    // Before 1900, Java's old classes give a zone its present standard offset.
    constexpr int64_t kJanuary2025 = 1'736'899'200;
    standard_offset_ =
        std::min(zone_.OffsetAt(kJanuary2025), zone_.OffsetAt(kJanuary2025 + 181 * kSecondsPerDay));
  }

  // `is_old` has a flag for each leaf, and is advanced past the column's.
  Column Rebase(const Column& column, std::vector<bool>::const_iterator& is_old) {
    Column result = column->Copy();
    if (IsEncoded(*column)) {
      result->dictionary = Rebase(column->dictionary, is_old);
    } else if (arrow::is_nested(column->type->id())) {
      for (Column& child : result->child_data) child = Rebase(child, is_old);
    } else if (*is_old++) {
      if (column->type->id() == arrow::Type::DATE32) return RebaseDates(*column);
      if (column->type->id() == arrow::Type::TIMESTAMP) return RebaseInstants(column);
    }
    return result;
  }

 private:
  Column RebaseInstants(const Column& column) {
    const auto& type = static_cast<const arrow::TimestampType&>(*column->type);
    if (type.timezone().empty()) return column;
    constexpr int64_t kPerSecond[] = {1, 1'000, 1'000'000, 1'000'000'000};
    const int64_t per_second = kPerSecond[type.unit()];
    return Map<int64_t>(*column, [&](int64_t value) {
      const int64_t seconds = FloorDiv(value, per_second);
      if (seconds >= kStartOf1900) return value;
      int64_t local = seconds + standard_offset_;
      const int64_t day = FloorDiv(local, kSecondsPerDay);
      local += (RebaseDay(day) - day) * kSecondsPerDay;
      return value + (local - zone_.OffsetOfLocal(local) - seconds) * per_second;
    });
  }

  TimeZone zone_;
  int64_t standard_offset_;
};

}  // namespace

Column RebaseDates(const arrow::ArrayData& dates) { return Map<int32_t>(dates, RebaseDay); }

bool UsesOldCalendar(const ParquetFooter& footer) {
  const OldEncodings old = OldEncodingsOf(*footer.schema());
  return old.int96 || old.others;
}

SchemaPtr WithoutCalendarMarks(const SchemaPtr& schema) {
  const OldEncodings old = OldEncodingsOf(*schema);
  if (!old.int96 && !old.others) return schema;
  const auto metadata = schema->metadata()->Copy();
  for (const std::string_view key : {kVersionKey, kLegacyKey, kLegacyInt96Key, kZoneKey}) {
    ARROW_UNUSED(metadata->Delete(key));
  }
  return schema->WithMetadata(metadata);
}

Result<StreamPtr> RebaseOldCalendar(StreamPtr rows, const ParquetFooter& footer, std::span<const int> columns,
                                    const std::string& session_zone) {
  if (!UsesOldCalendar(footer)) return rows;
  const OldEncodings old = OldEncodingsOf(*footer.schema());
  std::vector<bool> is_old;
  for (const int column : columns) {
    for (const int leaf : footer.leaves(column)) {
      const bool int96 = footer.metadata()->schema()->Column(leaf)->physical_type() == parquet::Type::INT96;
      is_old.push_back(int96 ? old.int96 : old.others);
    }
  }
  ARROW_ASSIGN_OR_RAISE(TimeZone zone,
                        TimeZone::Find(footer.schema()->metadata()->Get(kZoneKey).ValueOr(session_zone)));
  return MapStream(std::move(rows),
                   [rebaser = Rebaser(std::move(zone)), is_old](Batch batch) mutable -> Result<Batch> {
                     auto leaf = is_old.cbegin();
                     for (Column& column : batch.columns) column = rebaser.Rebase(column, leaf);
                     return batch;
                   });
}

}  // namespace croupier
