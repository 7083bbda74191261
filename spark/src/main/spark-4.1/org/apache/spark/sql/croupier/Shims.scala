package org.apache.spark.sql.croupier

import org.apache.spark.{PartitionIdPassthrough, ShuffleDependency}
import org.apache.spark.rdd.RDD
import org.apache.spark.serializer.Serializer
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.croupier.bridge.Unsupported
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.internal.SQLConf

/** What exchanges need that differs between versions of Spark. */
object Shims {
  def checkExchangeSettings(conf: SQLConf): Unit = Unsupported.when(
    conf.shuffleOrderIndependentChecksumEnabled || conf.shuffleChecksumMismatchFullRetryEnabled,
    "order-independent shuffle checksums are computed over Spark's rows"
  )

  /** Each record's key is its partition. */
  def shuffleDependency(
      records: RDD[Product2[Int, InternalRow]],
      partitions: Int,
      serializer: Serializer,
      metrics: Map[String, SQLMetric],
      direct: Boolean
  ): ShuffleDependency[Int, InternalRow, InternalRow] = new ShuffleDependency(
    records,
    new PartitionIdPassthrough(partitions),
    serializer,
    shuffleWriterProcessor =
      if (direct) new DirectWriter(metrics) else ShuffleExchangeExec.createShuffleWriteProcessor(metrics)
  )
}
