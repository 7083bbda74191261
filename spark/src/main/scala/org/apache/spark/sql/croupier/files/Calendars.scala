package org.apache.spark.sql.croupier.files

import java.nio.{ByteBuffer, ByteOrder}

import org.apache.spark.sql.execution.datasources.DataSourceUtils

/** The rebase modes of a read, which say how to count days in a file that Spark did not write. */
private[files] final case class Calendars(datetimeMode: String, int96Mode: String) {
  def assumeNew: Boolean = datetimeMode == "CORRECTED" && int96Mode == "CORRECTED"

  /** `footer` gives a footer entry, or null. These change the values in place, or throw Spark's refusal. */
  def rebaseDays(bytes: ByteBuffer, footer: String => String): Unit = {
    val mode = DataSourceUtils.datetimeRebaseSpec(footer, datetimeMode).mode
    val rebase = DataSourceUtils.createDateRebaseFuncInRead(mode, "Parquet")
    val days = bytes.order(ByteOrder.nativeOrder()).asIntBuffer()
    for (row <- 0 until days.limit()) days.put(row, rebase(days.get(row)))
  }

  def rebaseInstants(bytes: ByteBuffer, footer: String => String, int96: Boolean): Unit = {
    val spec =
      if (int96) DataSourceUtils.int96RebaseSpec(footer, int96Mode)
      else DataSourceUtils.datetimeRebaseSpec(footer, datetimeMode)
    val rebase =
      DataSourceUtils.createTimestampRebaseFuncInRead(spec, if (int96) "Parquet INT96" else "Parquet")
    val micros = bytes.order(ByteOrder.nativeOrder()).asLongBuffer()
    for (row <- 0 until micros.limit()) micros.put(row, rebase(micros.get(row)))
  }
}
