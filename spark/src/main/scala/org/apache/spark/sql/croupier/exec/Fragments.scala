package org.apache.spark.sql.croupier.exec

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.croupier.bridge.{NativeTask, Steps, TaskPlan}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, ShuffleQueryStageExec}
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

/** Joins native nodes into one pipeline, also across the nodes that Spark puts around an exchange. */
object Fragments {
  def isNative(plan: SparkPlan): Boolean = plan match {
    case read: AQEShuffleReadExec     => isNative(read.child)
    case stage: ShuffleQueryStageExec => isNative(stage.plan)
    case reused: ReusedExchangeExec   => isNative(reused.child)
    case _                            => plan.isInstanceOf[CroupierExec]
  }

  /** Spark hands on whatever RDD a native node gave it, so the plans can be taken out of that. */
  def plans(native: SparkPlan): RDD[TaskPlan] = native match {
    case ours: CroupierExec => ours.plans()
    case _                  => native.executeColumnar().asInstanceOf[NativeBatches].plans
  }

  /** Passes each partition through `steps`. */
  def through(
      input: RDD[TaskPlan],
      steps: Steps,
      metrics: Map[String, SQLMetric] = Map.empty
  ): RDD[TaskPlan] =
    input.mapPartitionsWithIndexInternal { (index, plans) =>
      plans.map(plan => TaskPlan(steps, Seq(plan), metrics = metrics, partition = index))
    }

  /** Makes one plan of each partition's several. */
  def concatenated(input: RDD[TaskPlan], types: Seq[DataType]): RDD[TaskPlan] = {
    val none = Steps.of(Nil)
    input.mapPartitionsInternal { plans =>
      val first = plans.nextOption().getOrElse(RowInput.plan(Iterator.empty, types))
      Iterator(TaskPlan(none, Seq(first), laterInputs = Some(plans)))
    }
  }
}

/** Runs each partition's plan. */
final class NativeBatches(@transient val plans: RDD[TaskPlan], types: Seq[DataType])
    extends RDD[ColumnarBatch](plans) {
  override protected def getPartitions: Array[Partition] = firstParent[TaskPlan].partitions

  override def compute(split: Partition, context: TaskContext): Iterator[ColumnarBatch] =
    firstParent[TaskPlan].iterator(split, context).flatMap(NativeTask.batches(_, types))
}
