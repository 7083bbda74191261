package org.apache.spark.sql.croupier.exec

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.croupier.bridge.TaskPlan
import org.apache.spark.sql.execution.{ColumnarToRowExec, SparkPlan}
import org.apache.spark.sql.vectorized.ColumnarBatch

/** A plan node that the engine runs. Neighbouring nodes run as one pipeline, started by the topmost. */
trait CroupierExec extends SparkPlan {

  /** One element for each partition. */
  protected def doPlan(): RDD[TaskPlan]

  /** Like `execute`, it first waits for the node's subqueries. */
  final def plans(): RDD[TaskPlan] = executeQuery(doPlan())

  final override def supportsColumnar: Boolean = true

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] =
    new NativeBatches(doPlan(), output.map(_.dataType))

  override protected def doExecute(): RDD[InternalRow] = ColumnarToRowExec(this).execute()
}
