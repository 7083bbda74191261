package org.apache.spark.sql.croupier.bridge

import java.nio.ByteBuffer

import org.json4s.JValue

/** The JVM's side of one native operator in one task: its input, its files or its committer. */
trait Service {

  /** `bytes` is native memory, valid only during the call. What this throws fails the task. */
  def call(request: JValue, bytes: ByteBuffer): JValue

  /** Whether calls run Spark's own operators, which need a share of the task's memory. */
  def runsOperators: Boolean = false

  /** Called once when the native work has ended, in whatever way. */
  def close(): Unit = ()
}
