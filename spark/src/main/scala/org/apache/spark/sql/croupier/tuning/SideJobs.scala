package org.apache.spark.sql.croupier.tuning

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Expression, SortOrder}
import org.apache.spark.sql.catalyst.plans.logical.{LocalRelation, LogicalPlan}
import org.apache.spark.sql.catalyst.plans.physical.{HashPartitioning, Partitioning}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive._
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec

/** Completes plans over a skewed partition, and runs the small jobs that a rewrite must see the result of. */
private class SideJobs(session: SparkSession, val tasks: Int) {

  /** Adds the sorts that operators need, and the shuffles of those with one child. */
  def complete(plan: SparkPlan): SparkPlan = plan.transformUp { case node =>
    val needs = node.requiredChildDistribution.zip(node.requiredChildOrdering)
    node.withNewChildren(node.children.zip(needs).map { case (child, (distribution, ordering)) =>
      val count = distribution.requiredNumPartitions.getOrElse(tasks)
      val isPlaced = child.outputPartitioning.satisfies(distribution)
      SideJobs.sorted(
        if (isPlaced) child else ShuffleExchangeExec(distribution.createPartitioning(count), child),
        ordering
      )
    })
  }

  def shuffle(plan: SparkPlan, keys: Seq[Expression]): SparkPlan =
    ShuffleExchangeExec(HashPartitioning(keys, tasks), plan)

  def collect(plan: SparkPlan): Seq[InternalRow] = executable(plan).executeCollect().toSeq

  /** Lets Spark's planner choose the operators above `input`. */
  def collect(input: SparkPlan, query: LogicalPlan => LogicalPlan): Seq[InternalRow] =
    collect(
      session.sessionState.planner.plan(query(LogicalQueryStage(LocalRelation(input.output), input))).next()
    )

  /** Runs a shuffle now, so that its partitions can be read in any arrangement. */
  def materialize(plan: SparkPlan, partitioning: Partitioning): ShuffleInput = {
    val exchange = ShuffleExchangeExec(partitioning, complete(plan))
    val stage = TuningShims.runStage(executable(exchange), exchange.canonicalized)
    new ShuffleInput(stage, stage, None)
  }

  private def executable(plan: SparkPlan): SparkPlan = {
    val converted =
      ApplyColumnarRulesAndInsertTransitions(session.sessionState.columnarRules, outputsColumnar = false)
    CollapseCodegenStages()(converted(complete(plan)))
  }
}

private object SideJobs {
  def sorted(plan: SparkPlan, ordering: Seq[SortOrder]): SparkPlan =
    if (SortOrder.orderingSatisfies(plan.outputOrdering, ordering)) plan
    else SortExec(ordering, global = false, plan)
}
