package org.apache.spark.sql.croupier.tuning

import org.apache.spark.sql.croupier.CroupierConf
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive._
import org.apache.spark.sql.execution.exchange.{REBALANCE_PARTITIONS_BY_COL, ShuffleOrigin}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.util.Utils

/** Spark cuts a write's rebalanced partition only between maps. This cuts what one map wrote. */
private object SplitOversizedBlocks extends AQEShuffleReadRule {
  override protected def supportedShuffleOrigins: Seq[ShuffleOrigin] = Seq(REBALANCE_PARTITIONS_BY_COL)

  override def apply(plan: SparkPlan): SparkPlan = plan match {
    case _ if !isOn                                              => plan
    case AQEShuffleReadExec(stage: ShuffleQueryStageExec, specs) => split(stage, specs).getOrElse(plan)
    case stage: ShuffleQueryStageExec if stage.isMaterialized && stage.mapStats.isDefined =>
      val input = new ShuffleInput(stage, stage, None)
      split(stage, input.ranges.map(input.spec)).getOrElse(plan)
    case _ => plan.mapChildren(apply)
  }

  private def isOn: Boolean =
    CroupierConf.enabled(conf) && conf.getConf(
      SQLConf.ADAPTIVE_OPTIMIZE_SKEWS_IN_REBALANCE_PARTITIONS_ENABLED
    )

  private def split(stage: ShuffleQueryStageExec, specs: Seq[ShufflePartitionSpec]): Option[SparkPlan] =
    stage.advisoryPartitionSize.filter(_ => isSupported(stage.shuffle)).flatMap { target =>
      val shares = Shares(stage, specs.map(spec => spec -> target))
      Option.when(shares.specs.size > specs.size) {
        val why = s"one map wrote more than ${Utils.bytesToString(target)} for a partition"
        Tuning.decided("rebalance", s"${specs.size} tasks become ${shares.specs.size}: $why")
        shares.plan
      }
    }
}
