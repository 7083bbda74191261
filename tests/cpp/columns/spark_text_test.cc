#include "columns/spark_text.h"

#include <gmock/gmock.h>

#include <chrono>

#include "columns/calendar.h"
#include "columns/spark_types.h"
#include "columns/time_zone.h"
#include "support/text_columns.h"

namespace croupier::testing {
namespace {

using ::testing::HasSubstr;

std::string Spell(const TypePtr& type, std::string_view json, const std::string& zone = "UTC") {
  return RowsAsText(ColumnFromJson(type, json), zone);
}

TEST(SparkText, FloatingPointIsSpelledAsJavaDoes) {
  EXPECT_EQ(Spell(arrow::float64(), "[0, -0.0, 100, 9999999, 1e7, 0.001, 0.00099, 2e23, 5e-324, 1.1e18]"),
            "0.0|-0.0|100.0|9999999.0|1.0E7|0.001|9.9E-4|1.9999999999999998E23|4.9E-324|1.1E18");
  EXPECT_EQ(Spell(arrow::float32(), "[0.1, 123456792, 2147483648, null]"),
            "0.1|1.23456792E8|2.14748365E9|null");
}

TEST(SparkText, TypesThatSparkLacksLoseNothing) {
  EXPECT_EQ(Spell(arrow::uint64(), "[18446744073709551615]"), "18446744073709551615");
  EXPECT_EQ(Spell(arrow::timestamp(arrow::TimeUnit::NANO), "[-1]"), "1969-12-31 23:59:59.999999999");
  EXPECT_EQ(Spell(arrow::time32(arrow::TimeUnit::MILLI), "[3723400]"), "01:02:03.4");
  EXPECT_EQ(Spell(arrow::decimal256(50, 45), R"(["-0.000000000000000000000000000000000000000000012"])"),
            "-0.000000000000000000000000000000000000000000012");
}

TEST(SparkText, SlicesOfNestedColumns) {
  const TypePtr type = *ParseSparkType("ARRAY<STRUCT<a: INT, m: MAP<STRING, INT>>>");
  const Column column = ColumnFromJson(type, R"([[[1, []]], [[2, [["k", null]]], null], null, []])");
  EXPECT_EQ(RowsAsText(column->Slice(1, 3)), "[{2, {k -> null}}, null]|null|[]");
}

TEST(SparkText, ZonesKeepTheirRulesInFarYears) {
  EXPECT_EQ(
      Spell(TimestampType(), R"(["2300-01-15T12:00:00Z", "2300-07-15T12:00:00Z", "0001-01-01T00:00:00Z"])",
            "America/Los_Angeles"),
      "2300-01-15 04:00:00|2300-07-15 05:00:00|0000-12-31 16:07:02");
  EXPECT_EQ(Spell(TimestampType(), "[9223372036854775807, -9223372036854775808]", "+01:00"),
            "+294247-01-10 05:00:54.775807|-290308-12-21 20:59:05.224192");
}

TEST(TimeZone, GapsAndOverlapsTakeTheEarlierOffset) {
  TimeZone zone = *TimeZone::Find("Europe/Berlin");
  const auto half_past_two = [](CivilDate date) { return DaysFromCivil(date) * kSecondsPerDay + 9000; };
  EXPECT_EQ(zone.OffsetOfLocal(half_past_two({2021, 3, 28})), 3600);
  EXPECT_EQ(zone.OffsetOfLocal(half_past_two({2021, 10, 31})), 7200);
}

TEST(TimeZone, ReadsOffsetsAndRefusesPaths) {
  EXPECT_EQ(TimeZone::Find("GMT+5:30")->OffsetAt(0), 19800);
  EXPECT_EQ(TimeZone::Find("-0330")->OffsetAt(0), -12600);
  for (const char* name :
       {"", "+19:00", "+1:", "Mars/Olympus", "/etc/localtime", "Europe/../UTC", "Europe"}) {
    EXPECT_TRUE(IsUsageError(TimeZone::Find(name).status())) << name;
  }
}

TEST(Calendar, AgreesWithChrono) {
  for (int days = -800'000; days < 800'000; days += 13) {
    const std::chrono::year_month_day expected{std::chrono::sys_days(std::chrono::days(days))};
    const CivilDate date = CivilFromDays(days);
    ASSERT_EQ(std::tuple(date.year, date.month, date.day),
              std::tuple(int(expected.year()), unsigned(expected.month()), unsigned(expected.day())));
    ASSERT_EQ(DaysFromCivil(date), days);
  }
}

TEST(SparkDdl, NamesReadBack) {
  for (const char* name : {"DECIMAL(38,0)", "MAP<STRING, ARRAY<TIMESTAMP_NTZ>>",
                           "STRUCT<`a``b c`: VOID, d: DATE>", "INTERVAL HOUR TO SECOND", "INTERVAL YEAR"}) {
    EXPECT_EQ(SparkTypeName(**ParseSparkType(name)), name);
  }
  EXPECT_EQ(SparkTypeName(*arrow::list(arrow::uint32())), "ARRAY<BIGINT>");
}

TEST(SparkDdl, ErrorsNameThePosition) {
  EXPECT_THAT(ParseSparkSchema("id long, x DECIMAL(39)").status().message(), HasSubstr("position 20"));
  EXPECT_THAT(ParseSparkSchema("`id int").status().message(), HasSubstr("backquote"));
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "ARRAY<";
  EXPECT_THAT(ParseSparkType(deep).status().message(), HasSubstr("nesting"));
}

}  // namespace
}  // namespace croupier::testing
