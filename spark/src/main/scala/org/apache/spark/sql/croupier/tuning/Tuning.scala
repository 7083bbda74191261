package org.apache.spark.sql.croupier.tuning

import org.apache.spark.SparkConf
import org.apache.spark.internal.Logging
import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.croupier.CroupierConf
import org.apache.spark.sql.internal.SQLConf

/** The self-tuning rules. They rewrite Spark's own plans, before any node becomes native. */
object Tuning extends Logging {
  def inject(extensions: SparkSessionExtensions): Unit = {
    extensions.injectOptimizerRule(_ => RebalanceWrites)
    extensions.injectQueryStagePrepRule(new ChoosePartitionCounts(_))
    extensions.injectQueryStagePrepRule(_ => ThinAntiJoinKeys)
    extensions.injectQueryStageOptimizerRule(_ => SplitOversizedBlocks)
    extensions.injectQueryStageOptimizerRule(new SplitSkew(_))
  }

  /** Above 2,000 partitions Spark reports a map's blocks as their average, which hides skew. */
  def configure(conf: SparkConf): Unit = conf.setIfMissing("spark.shuffle.accurateBlockSkewedFactor", "2")

  private[tuning] def isOn(conf: SQLConf, switch: String): Boolean =
    CroupierConf.enabled(conf) && conf.getConfString(switch, "true").trim.toBoolean

  private[tuning] def decided(kind: String, why: => String): Unit = logInfo(s"Croupier $kind: $why")
}
