package org.apache.spark.sql.croupier.exec

import org.json4s.JLong

import org.apache.spark.TaskContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.{Expression, IsNotNull}
import org.apache.spark.sql.catalyst.optimizer.BuildLeft
import org.apache.spark.sql.catalyst.plans.LeftExistence
import org.apache.spark.sql.croupier.bridge.{Step, Steps, TaskPlan}
import org.apache.spark.sql.croupier.translate.{Joins, Operators}
import org.apache.spark.sql.execution.{BinaryExecNode, BroadcastRows, SparkPlan}
import org.apache.spark.sql.execution.joins.{BaseJoinExec, BroadcastHashJoinExec}
import org.apache.spark.sql.execution.metric.SQLMetric

/** Spark still makes the broadcast, so that it can reuse it and prune partitions with it. */
case class CroupierBroadcastJoinExec(
    original: Original,
    scalars: Seq[Expression],
    left: SparkPlan,
    right: SparkPlan
) extends Replacement
    with BinaryExecNode {

  private def buildSide = Joins.broadcastSide(original.node)
  def probeSide: SparkPlan = if (buildSide == BuildLeft) right else left
  private def broadcastSide: SparkPlan = if (buildSide == BuildLeft) left else right

  override lazy val metrics: Map[String, SQLMetric] = Replacement.metrics(sparkContext, spills = true)

  override protected def doPlan(): RDD[TaskPlan] = {
    val join = resolved.asInstanceOf[BaseJoinExec]
    val broadcast = broadcastSide.executeBroadcast[Any]()
    val probe = (join, new BroadcastRows(broadcast.value)) match {
      // NOT IN lets no row pass a null, and lets a null pass only an empty set.
      case (notIn: BroadcastHashJoinExec, rows) if notIn.isNullAwareAntiJoin && !rows.isEmpty =>
        val narrow =
          if (rows.hasNullKey) Step("limit", "limit" -> JLong(0))
          else Operators.filter(IsNotNull(notIn.leftKeys.head), left.output)
        Fragments.through(Fragments.plans(left), Steps.of(Seq(narrow)))
      case _ => Fragments.plans(probeSide)
    }
    val table = BroadcastTables.newId()
    val shared = Steps.of(Seq(Joins.broadcastStep(join, table)))
    val spilling = Steps.of(Seq(Joins.step(join, buildSide)))
    val (types, counted) = (broadcastSide.output.map(_.dataType), metrics)
    val onePerKey = join.condition.isEmpty && LeftExistence.unapply(join.joinType).nonEmpty
    probe.mapPartitionsWithIndexInternal { (index, plans) =>
      plans.map { plan =>
        val rows = new BroadcastRows(broadcast.value)
        val steps = if (BroadcastTables.lease(table, rows.bytes, TaskContext.get())) shared else spilling
        TaskPlan(
          steps,
          Seq(plan, RowInput.plan(rows.iterator(onePerKey), types)),
          metrics = counted,
          partition = index
        )
      }
    }
  }

  override protected def remake(original: Original, children: Seq[SparkPlan]): SparkPlan =
    CroupierBroadcastJoinExec(original, Nil, children(0), children(1))

  override protected def withNewChildrenInternal(newLeft: SparkPlan, newRight: SparkPlan): SparkPlan =
    copy(left = newLeft, right = newRight)
}
