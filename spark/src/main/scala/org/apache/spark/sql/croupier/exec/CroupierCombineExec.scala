package org.apache.spark.sql.croupier.exec

import org.apache.spark.rdd.{RDD, SQLPartitioningAwareUnionRDD}
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning
import org.apache.spark.sql.croupier.bridge.TaskPlan
import org.apache.spark.sql.execution.{CoalesceExec, SparkPlan}

/** A union or a coalesce, which only regroups its children's partitions. */
case class CroupierCombineExec(original: Original, children: Seq[SparkPlan]) extends Replacement {
  override def scalars: Seq[Expression] = Nil

  override protected def doPlan(): RDD[TaskPlan] = {
    val inputs = children.map(Fragments.plans).filter(_.getNumPartitions > 0)
    def concatenated(plans: RDD[TaskPlan]) = Fragments.concatenated(plans, output.map(_.dataType))
    (stock, outputPartitioning) match {
      case (CoalesceExec(1, _), _) if inputs.isEmpty =>
        concatenated(sparkContext.parallelize(Seq.empty[TaskPlan], 1))
      case _ if inputs.isEmpty              => sparkContext.emptyRDD[TaskPlan]
      case (CoalesceExec(partitions, _), _) => concatenated(inputs.head.coalesce(partitions))
      case (_, _: UnknownPartitioning)      => sparkContext.union(inputs)
      case (_, shared) =>
        concatenated(new SQLPartitioningAwareUnionRDD(sparkContext, inputs, shared.numPartitions))
    }
  }

  override protected def remake(original: Original, children: Seq[SparkPlan]): SparkPlan =
    CroupierCombineExec(original, children)

  override protected def withNewChildrenInternal(newChildren: IndexedSeq[SparkPlan]): SparkPlan =
    copy(children = newChildren)
}
