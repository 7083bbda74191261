package org.apache.spark.sql.croupier.translate

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeConstants.MICROS_PER_SECOND
import org.apache.spark.sql.croupier.bridge.Unsupported
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.types._

/** Dates, timestamps and intervals. The optimizer has already replaced the present time by a constant. */
private[translate] object Dates extends Family {
  val names: Map[Class[_], String] = Map(
    classOf[Year] -> "year",
    classOf[YearOfWeek] -> "year_of_week",
    classOf[Quarter] -> "quarter",
    classOf[Month] -> "month",
    classOf[DayOfMonth] -> "day",
    classOf[DayOfWeek] -> "dayofweek",
    classOf[WeekDay] -> "weekday",
    classOf[DayOfYear] -> "dayofyear",
    classOf[WeekOfYear] -> "weekofyear",
    classOf[DayName] -> "dayname",
    classOf[MonthName] -> "monthname",
    classOf[Hour] -> "hour",
    classOf[Minute] -> "minute",
    classOf[Second] -> "second",
    classOf[SecondWithFraction] -> "fractional_second",
    classOf[DateAdd] -> "date_add",
    classOf[DateSub] -> "date_sub",
    classOf[DateDiff] -> "datediff",
    classOf[AddMonths] -> "add_months",
    classOf[MonthsBetween] -> "months_between",
    classOf[LastDay] -> "last_day",
    classOf[TruncDate] -> "trunc",
    classOf[TruncTimestamp] -> "date_trunc",
    classOf[DateAddYMInterval] -> "+",
    classOf[TimestampAddYMInterval] -> "+",
    classOf[SubtractDates] -> "-",
    classOf[SubtractTimestamps] -> "-",
    classOf[UnixDate] -> "unix_date",
    classOf[DateFromUnixDate] -> "date_from_unix_date",
    classOf[UnixSeconds] -> "unix_seconds",
    classOf[UnixMillis] -> "unix_millis",
    classOf[UnixMicros] -> "unix_micros",
    classOf[MillisToTimestamp] -> "timestamp_millis",
    classOf[MicrosToTimestamp] -> "timestamp_micros",
    classOf[PreciseTimestampConversion] -> "retype",
    classOf[FromUTCTimestamp] -> "from_utc_timestamp",
    classOf[ToUTCTimestamp] -> "to_utc_timestamp"
  )

  val rewrite: PartialFunction[Expression, Expression] = {
    case e: SecondsToTimestamp if e.child.dataType.isInstanceOf[IntegralType] =>
      renamed(e, "timestamp_seconds")
    case e: NextDay  => renamed(e, mayFail("next_day", e.failOnError))
    case e: MakeDate => renamed(e, mayFail("make_date", e.failOnError))
    case e: MakeTimestamp if e.failOnError && e.timezone.isEmpty =>
      renamed(e, if (e.dataType == TimestampType) "make_timestamp" else "make_timestamp_ntz")
    case e: TimestampAdd             => EngineCall("timestampadd", Literal(e.unit) +: e.children, e.dataType)
    case e: TimestampDiff            => EngineCall("timestampdiff", Literal(e.unit) +: e.children, e.dataType)
    case e: ExtractANSIIntervalYears => extract("year", e)
    case e: ExtractANSIIntervalMonths  => extract("month", e)
    case e: ExtractANSIIntervalDays    => extract("day", e)
    case e: ExtractANSIIntervalHours   => extract("hour", e)
    case e: ExtractANSIIntervalMinutes => extract("minute", e)
    case e: ExtractANSIIntervalSeconds => extract("second", e)

    case e: DateFormatClass => format(e.left, e.right)
    case e: FromUnixTime =>
      val micros = call("wrapping_multiply", LongType, e.sec, Literal(MICROS_PER_SECOND))
      format(call("retype", TimestampType, micros), e.format)
    case e: GetTimestamp if e.left.dataType == StringType => parse(e, e.dataType)
    case e: UnixTime =>
      val instant = if (e.left.dataType == StringType) parse(e, TimestampType) else e.left
      call("to_unix_timestamp", LongType, instant)
  }

  private def extract(field: String, e: UnaryExpression) =
    call("extract", e.dataType, Literal(field), e.child)

  private def format(instant: Expression, pattern: Expression): Expression = {
    checkPattern(pattern, _ != LegacyBehaviorPolicy.LEGACY)
    call("date_format", StringType, instant, pattern)
  }

  private def parse(e: ToTimestamp, result: DataType): Expression = {
    checkPattern(e.right, _ == LegacyBehaviorPolicy.CORRECTED)
    val name = if (result == TimestampType) "to_timestamp" else "to_timestamp_ntz"
    call(mayFail(name, e.failOnError), result, e.left, e.right)
  }

  private def checkPattern(pattern: Expression, suits: LegacyBehaviorPolicy.Value => Boolean): Unit = {
    Unsupported.when(!pattern.isInstanceOf[Literal], "a datetime pattern is not a constant")
    val policy = SQLConf.get.legacyTimeParserPolicy
    Unsupported.when(!suits(policy), s"${SQLConf.LEGACY_TIME_PARSER_POLICY.key} is $policy")
  }
}
