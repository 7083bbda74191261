package org.apache.spark.sql.croupier.rules

import org.apache.spark.sql.catalyst.plans.logical.{Aggregate, Join, LogicalPlan, RepartitionOperation, Sort}
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.{SparkPlan, SparkStrategy}

/** Spark drops a user's sort where a join happens to give that order, and the engine's joins do not. So this
  * marks the joins beneath each sort while the sort is still there. It plans nothing.
  */
object WantedOrder extends SparkStrategy {
  private val Mark = TreeNodeTag[Unit]("croupier.wantedOrder")

  override def apply(plan: LogicalPlan): Seq[SparkPlan] = {
    if (plan.isInstanceOf[Sort]) mark(plan)
    Nil
  }

  def mayMatter(join: SparkPlan): Boolean =
    !join.logicalLink.exists(link => link.isInstanceOf[Join] && link.getTagValue(Mark).isEmpty)

  private def mark(plan: LogicalPlan): Unit = plan match {
    case _: Aggregate | _: RepartitionOperation =>
    case _ =>
      if (plan.isInstanceOf[Join]) plan.setTagValue(Mark, ())
      plan.children.foreach(mark)
  }
}
