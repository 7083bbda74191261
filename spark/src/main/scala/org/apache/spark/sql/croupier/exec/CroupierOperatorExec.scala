package org.apache.spark.sql.croupier.exec

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.{Expression, SortOrder}
import org.apache.spark.sql.croupier.bridge.{Steps, TaskPlan}
import org.apache.spark.sql.croupier.translate.Operators
import org.apache.spark.sql.execution.{SortExec, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.execution.window.WindowExec

/** Any operator with one input that works on each partition alone. */
case class CroupierOperatorExec(original: Original, scalars: Seq[Expression], child: SparkPlan)
    extends Replacement
    with UnaryExecNode {

  override def outputOrdering: Seq[SortOrder] = stock match {
    case _: BaseAggregateExec => Nil
    case window: WindowExec
        if !SortOrder.orderingSatisfies(child.outputOrdering, window.requiredChildOrdering.head) =>
      window.requiredChildOrdering.head
    case _ => stock.outputOrdering
  }

  override lazy val metrics: Map[String, SQLMetric] = Replacement.metrics(sparkContext, spills = holdsRows)

  def holdsRows: Boolean = original.node match {
    case _: BaseAggregateExec | _: WindowExec | _: SortExec => true
    case _                                                  => false
  }

  override protected def doPlan(): RDD[TaskPlan] =
    Fragments.through(Fragments.plans(child), Steps.of(Operators.steps(resolved)), metrics)

  override protected def remake(original: Original, children: Seq[SparkPlan]): SparkPlan =
    CroupierOperatorExec(original, Nil, children.head)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}
