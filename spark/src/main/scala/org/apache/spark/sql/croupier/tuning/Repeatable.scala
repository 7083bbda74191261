package org.apache.spark.sql.croupier.tuning

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, QueryStageExec}
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec
import org.apache.spark.sql.execution.exchange.Exchange
import org.apache.spark.sql.execution.joins.BaseJoinExec
import org.apache.spark.sql.types.{DataType, DoubleType, FloatType}

/** Whether a plan gives the same rows each time, in whatever order. A rewrite that reads rows twice depends
  * on that, because a lost shuffle file may be computed again between the two reads.
  */
private object Repeatable {
  def apply(plan: SparkPlan): Boolean = isOrdered(plan) || (plan match {
    case _ if !plan.expressions.forall(_.deterministic) => false
    case stage: QueryStageExec         => apply(stage.canonicalized) // Spark's own nodes, not the native ones
    case cached: InMemoryTableScanExec => apply(cached.relation.cachedPlan.canonicalized)
    case aggregate: BaseAggregateExec =>
      aggregate.aggregateExpressions.forall(e => isExact(e.aggregateFunction)) && apply(aggregate.child)
    case _: ProjectExec | _: FilterExec | _: GenerateExec | _: ExpandExec | _: SortExec | _: UnionExec |
        _: CoalesceExec | _: BaseJoinExec | _: Exchange | _: AQEShuffleReadExec =>
      plan.children.forall(apply)
    case _ => false
  })

  /** Whether the result is the same for any order of the rows. */
  def isExact(function: AggregateFunction): Boolean = function match {
    case _: Count | _: Min | _: Max => true
    case _: Sum | _: Average        => !isFloating(function.dataType)
    case _                          => false
  }

  /** Whether the result shows the order of the rows, beyond rounding. */
  def showsOrder(function: AggregateFunction): Boolean = function match {
    case _: Count | _: Min | _: Max | _: Sum | _: Average | _: CentralMomentAgg | _: CollectSet |
        _: HyperLogLogPlusPlus | _: PercentileBase | _: ApproximatePercentile =>
      false
    case _ => true
  }

  def isFloating(dataType: DataType): Boolean =
    dataType.existsRecursively(t => t == FloatType || t == DoubleType)

  /** Rows that come in a fixed order also draw the same seeded random numbers. */
  private def isOrdered(plan: SparkPlan): Boolean = plan match {
    case _: FileSourceScanExec | _: BatchScanExec | _: RangeExec | _: LocalTableScanExec => true
    case _: ProjectExec | _: FilterExec | _: GenerateExec | _: SampleExec =>
      plan.expressions.forall(isSeeded) && plan.children.forall(isOrdered)
    case _ => false
  }

  private def isSeeded(expression: Expression): Boolean = expression match {
    case _: Rand | _: Randn | _: Uuid | _: MonotonicallyIncreasingID | _: SparkPartitionID => true
    case _: Nondeterministic                                                               => false
    case udf: UserDefinedExpression => udf.asInstanceOf[Expression].deterministic
    case _ =>
      expression.deterministic || (expression.children.exists(!_.deterministic) && expression.children.forall(
        isSeeded
      ))
  }
}
