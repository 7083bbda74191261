package org.apache.spark.sql.croupier.exec

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.croupier.bridge.TaskPlan
import org.apache.spark.sql.execution.{RowToColumnarTransition, SparkPlan}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.DataType

/** Turns the rows of one of Spark's nodes into the engine's columns. */
case class CroupierFromRowsExec(child: SparkPlan) extends CroupierExec with RowToColumnarTransition {
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering

  override lazy val metrics: Map[String, SQLMetric] = Replacement.metrics(sparkContext, spills = false)

  override protected def doPlan(): RDD[TaskPlan] = {
    val types = output.map(_.dataType)
    val (steps, counted) = (RowInput.steps(types), metrics)
    child.execute().mapPartitionsInternal { rows =>
      Iterator(TaskPlan(steps, service = Some(new OperatorRows(rows, types)), metrics = counted))
    }
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(newChild)
}

private final class OperatorRows(rows: Iterator[InternalRow], types: Seq[DataType])
    extends RowInput(rows, types) {
  override def runsOperators: Boolean = true
}
