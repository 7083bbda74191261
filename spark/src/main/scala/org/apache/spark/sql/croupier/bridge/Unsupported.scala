package org.apache.spark.sql.croupier.bridge

/** Keeps a plan node in Spark. Users read the reason in the explain output. */
final case class Unsupported(reason: String) extends RuntimeException(reason, null, false, false)

object Unsupported {
  def when(condition: Boolean, reason: => String): Unit = if (condition) throw Unsupported(reason)
}
