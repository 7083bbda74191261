package org.apache.spark.sql.croupier.exec

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.{Attribute, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.croupier.bridge.{Steps, TaskPlan}
import org.apache.spark.sql.croupier.translate.Operators
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.metric.SQLMetric

/** Keeps each partition's first rows, among which Spark's TakeOrderedAndProject then chooses. */
case class CroupierTopRowsExec(limit: Int, orders: Seq[SortOrder], child: SparkPlan)
    extends CroupierExec
    with UnaryExecNode {
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = orders

  override lazy val metrics: Map[String, SQLMetric] = Replacement.metrics(sparkContext, spills = true)

  override protected def doPlan(): RDD[TaskPlan] =
    Fragments.through(Fragments.plans(child), Steps.of(Seq(Operators.sort(orders, output, limit))), metrics)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}
