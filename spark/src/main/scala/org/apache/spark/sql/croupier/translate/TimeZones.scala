package org.apache.spark.sql.croupier.translate

import java.time.{DateTimeException, Instant, ZoneId}

/** Gives the engine the JVM's time zone rules. An executor's system may have other rules, or none. */
object TimeZones {
  private val End = Instant.parse("2500-01-03T00:00:00Z")

  /** Called from native code, in the form of `TimeZone::RuleSource`. */
  def rules(region: String): Array[Long] =
    try {
      val rules = ZoneId.of(region).getRules
      val start = Instant.parse("0001-01-01T00:00:00Z")
      val changes = Iterator
        .iterate(rules.nextTransition(start))(change => rules.nextTransition(change.getInstant))
        .takeWhile(change => change != null && change.getInstant.isBefore(End))
        .flatMap(change => Seq(change.toEpochSecond, change.getOffsetAfter.getTotalSeconds.toLong))
      rules.getOffset(start).getTotalSeconds.toLong +: changes.toArray
    } catch { case _: DateTimeException => Array.empty }
}
