package org.apache.spark.sql.croupier.exec

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildRight}
import org.apache.spark.sql.catalyst.plans.LeftExistence
import org.apache.spark.sql.croupier.bridge.{Steps, TaskPlan}
import org.apache.spark.sql.croupier.translate.Joins
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, ShuffleQueryStageExec}
import org.apache.spark.sql.execution.joins.BaseJoinExec
import org.apache.spark.sql.execution.metric.SQLMetric

/** A sort-merge or shuffled hash join, run as a hash join that spills. Each task holds its smaller side. */
case class CroupierShuffledJoinExec(
    original: Original,
    scalars: Seq[Expression],
    left: SparkPlan,
    right: SparkPlan
) extends Replacement
    with BinaryExecNode {

  override lazy val metrics: Map[String, SQLMetric] = Replacement.metrics(sparkContext, spills = true)

  override protected def doPlan(): RDD[TaskPlan] = {
    val join = resolved.asInstanceOf[BaseJoinExec]
    val (leftPlans, rightPlans) = (Fragments.plans(left), Fragments.plans(right))
    val partitions = leftPlans.getNumPartitions
    // A semi or anti join can stop at a row's first match only while that row is the one probing.
    val handicap = if (LeftExistence.unapply(join.joinType).nonEmpty) 2 else 1
    val buildsLeft = bytesByPartition(left, partitions)
      .lazyZip(bytesByPartition(right, partitions))
      .map(_ * handicap < _)
      .toArray
    val (withLeft, withRight) =
      (Steps.of(Seq(Joins.step(join, BuildLeft))), Steps.of(Seq(Joins.step(join, BuildRight))))
    val counted = metrics
    leftPlans.zipPartitions(rightPlans)(_.zip(_)).mapPartitionsWithIndexInternal { (index, sides) =>
      sides.map { case (l, r) =>
        if (buildsLeft(index)) TaskPlan(withLeft, Seq(r, l), metrics = counted, partition = index)
        else TaskPlan(withRight, Seq(l, r), metrics = counted, partition = index)
      }
    }
  }

  private def bytesByPartition(side: SparkPlan, partitions: Int): Seq[Double] =
    measured(side).filter(_.size == partitions).getOrElse {
      val estimate = side.collectFirst(Function.unlift(_.logicalLink)).fold(0.0)(_.stats.sizeInBytes.toDouble)
      Seq.fill(partitions)(estimate / partitions)
    }

  /** What each partition reads from finished shuffles, where that says how large the side is. */
  private def measured(plan: SparkPlan): Option[Seq[Double]] = plan match {
    case stage: ShuffleQueryStageExec if stage.isMaterialized =>
      stage.mapStats.map(_.bytesByPartitionId.toSeq.map(_.toDouble))
    case read: AQEShuffleReadExec =>
      val sizes = read.partitionSpecs.collect {
        case CoalescedPartitionSpec(_, _, Some(bytes)) => bytes.toDouble
        case piece: PartialReducerPartitionSpec        => piece.dataSize.toDouble
      }
      Option.when(sizes.size == read.partitionSpecs.size)(sizes)
    case union: CroupierCombineExec => Some(union.children.flatMap(measured(_).getOrElse(Nil)))
    case join: CroupierShuffledJoinExec =>
      measured(join.left).zip(measured(join.right)).map { case (l, r) => l.lazyZip(r).map(_ + _) }
    case join: CroupierBroadcastJoinExec => measured(join.probeSide)
    case _ => if (plan.children.size == 1) measured(plan.children.head) else None
  }

  override protected def remake(original: Original, children: Seq[SparkPlan]): SparkPlan =
    CroupierShuffledJoinExec(original, Nil, children(0), children(1))

  override protected def withNewChildrenInternal(newLeft: SparkPlan, newRight: SparkPlan): SparkPlan =
    copy(left = newLeft, right = newRight)
}
