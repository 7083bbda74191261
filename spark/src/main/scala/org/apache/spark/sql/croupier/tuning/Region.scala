package org.apache.spark.sql.croupier.tuning

import org.apache.spark.sql.catalyst.optimizer.BuildLeft
import org.apache.spark.sql.catalyst.plans.JoinType
import org.apache.spark.sql.catalyst.plans.logical.Sort
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.joins._
import org.apache.spark.sql.execution.window.{WindowExec, WindowGroupLimitExec}

/** Operators of one stage that treat each hash partition on its own, down to the stage's inputs. */
private class Region(val inputs: Seq[StageInput]) {
  private val hasBuckets = inputs.exists(_.isInstanceOf[BucketInput])

  /** A part of the region, for some partitions alone. Neighbours that shared a task still do. */
  def select(plan: SparkPlan, keep: Int => Boolean): Option[SparkPlan] = {
    val ranges = inputs.head.ranges.flatMap { range =>
      val starts = range.filter(p => keep(p) && (p == range.start || !keep(p - 1)))
      val runs = starts.map(start => start until (start until range.end).find(!keep(_)).getOrElse(range.end))
      if (runs.isEmpty && hasBuckets) Seq(range.start until range.start) else runs
    }
    def over(plan: SparkPlan): SparkPlan = plan match {
      case StageInput(input)  => input.read(ranges)
      case join: ShuffledJoin => Region.aligned(join, join.joinType, over(join.left), over(join.right))
      case _                  => Region.withInput(plan, over(Region.inputOf(plan).get))
    }
    Option.when(ranges.nonEmpty)(over(plan))
  }
}

private object Region {
  def of(plan: SparkPlan): Option[Region] =
    inputsOf(plan).filter(_.map(_.ranges).distinct.size == 1).map(new Region(_))

  private def inputsOf(plan: SparkPlan): Option[Seq[StageInput]] = plan match {
    case StageInput(input) => Some(Seq(input))
    // These depend on which task has a row.
    case _ if !plan.expressions.forall(_.deterministic) => None
    case join: ShuffledJoin if !join.isSkewJoin =>
      inputsOf(join.left).zip(inputsOf(join.right)).map { case (left, right) => left ++ right }
    case _ => inputOf(plan).flatMap(inputsOf)
  }

  /** The one partitioned child of an operator that may be part of a region. */
  def inputOf(plan: SparkPlan): Option[SparkPlan] = plan match {
    case join: BroadcastHashJoinExec => Some(streamedSide(join))
    case sort: SortExec =>
      Option.when(!sort.global && !sort.logicalLink.exists(_.isInstanceOf[Sort]))(sort.child)
    case _: ProjectExec | _: FilterExec | _: GenerateExec | _: ExpandExec | _: BaseAggregateExec |
        _: WindowExec | _: WindowGroupLimitExec =>
      plan.children.headOption
    case _ => None
  }

  def withInput(plan: SparkPlan, input: SparkPlan): SparkPlan = {
    val old = inputOf(plan).get
    plan.withNewChildren(plan.children.map(child => if (child eq old) input else child))
  }

  def streamedSide(join: BroadcastHashJoinExec): SparkPlan =
    if (join.buildSide == BuildLeft) join.right else join.left

  /** The join over sides whose tasks the caller has lined up, which Spark is told not to check. */
  def aligned(join: ShuffledJoin, joinType: JoinType, left: SparkPlan, right: SparkPlan): SparkPlan = {
    val copy = join match {
      case hash: ShuffledHashJoinExec =>
        hash.copy(joinType = joinType, left = left, right = right, isSkewJoin = true)
      case _ =>
        SortMergeJoinExec(
          join.leftKeys,
          join.rightKeys,
          joinType,
          join.condition,
          left,
          right,
          isSkewJoin = true
        )
    }
    copy.copyTagsFrom(join)
    copy
  }
}
