package org.apache.spark.sql.croupier.tuning

import org.apache.spark.sql.catalyst.plans.LeftAnti
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.croupier.CroupierConf
import org.apache.spark.sql.execution.{FileSourceScanExec, FilterExec, ProjectExec, SparkPlan}
import org.apache.spark.sql.execution.aggregate.HashAggregateExec
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec
import org.apache.spark.sql.types.{DateType, IntegralType, StringType}

/** An anti join asks only whether a key is there, yet the driver would collect and index every repeat of it
  * on one thread. So each task drops its own repeats first. A semi join keeps its broadcast, which partition
  * pruning may share.
  */
private object ThinAntiJoinKeys extends Rule[SparkPlan] {
  override def apply(plan: SparkPlan): SparkPlan =
    if (!CroupierConf.enabled(conf)) plan
    else
      plan.transformUp {
        case join @ BroadcastHashJoinExec(_, _, LeftAnti, _, None, left, keys: BroadcastExchangeExec, _)
            if isScan(keys.child) && hasPlainKeys(keys) =>
          val columns = keys.output
          val distinct = HashAggregateExec(None, false, None, columns, Nil, Nil, 0, columns, keys.child)
          join.withNewChildren(Seq(left, keys.withNewChildren(Seq(distinct))))
      }

  private def isScan(plan: SparkPlan): Boolean = plan match {
    case _: FilterExec | _: ProjectExec => isScan(plan.children.head)
    case _                              => plan.isInstanceOf[FileSourceScanExec]
  }

  /** Equal values of these types are the same value. */
  private def hasPlainKeys(keys: SparkPlan): Boolean = keys.output.nonEmpty && keys.output.forall { column =>
    column.dataType.isInstanceOf[IntegralType] || column.dataType == DateType || column.dataType == StringType
  }
}
