package org.apache.spark.sql.croupier.tuning

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.plans.logical.{RepartitionOperation, Sort}
import org.apache.spark.sql.catalyst.plans.physical._
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadRule
import org.apache.spark.sql.execution.exchange.{ENSURE_REQUIREMENTS, ShuffleOrigin}
import org.apache.spark.sql.execution.window.WindowExec

/** Splits the skewed partitions that Spark has left, just before their stage starts. The operators that need
  * a partitioning become a union: one branch for the usual partitions, and others that spread the skewed
  * ones.
  *
  * As for any rule of this kind, Spark drops the result if it breaks a partitioning that the user asked for.
  */
private class SplitSkew(session: SparkSession) extends AQEShuffleReadRule {
  override protected def supportedShuffleOrigins: Seq[ShuffleOrigin] = Seq(ENSURE_REQUIREMENTS)

  override def apply(plan: SparkPlan): SparkPlan =
    if (Tuning.isOn(conf, "spark.croupier.hotKeys.enabled")) rewrite(plan)
    else plan

  private def rewrite(plan: SparkPlan): SparkPlan = {
    // Spark removes a repartition or a sort whose child already provides it.
    val asked = plan.logicalLink.toSeq.flatMap(_.children)
    if (plan.requiredChildDistribution.exists(needsPartitioning)) {
      Region.of(plan).flatMap(split(plan, _)).getOrElse(plan)
    } else if (plan.isInstanceOf[CoalesceExec] || asked.exists(_.isInstanceOf[RepartitionOperation])) {
      plan
    } else {
      val askedOrder = asked.exists(_.isInstanceOf[Sort])
      plan.withNewChildren(plan.children.zip(plan.requiredChildOrdering).map { case (child, required) =>
        val rewritten = rewrite(child)
        if (rewritten eq child) child
        else SideJobs.sorted(rewritten, if (askedOrder) child.outputOrdering else required)
      })
    }
  }

  private def needsPartitioning(distribution: Distribution): Boolean =
    distribution != UnspecifiedDistribution && !distribution.isInstanceOf[BroadcastDistribution]

  private def split(plan: SparkPlan, region: Region): Option[SparkPlan] = {
    val isOnePartition = region.inputs.exists(_.node.outputPartitioning == SinglePartition)
    if (isOnePartition && !keepsTotalOrder(plan)) return None
    val advice = new Advice(session.sparkContext, conf)
    val sizes = region.inputs.map(_.sizes)
    val groups = advice.skew(sizes).groupBy(skew => (skew.input, skew.worthSecondPass)).toSeq.sortBy(_._1)
    val branches = groups.flatMap { case (_, skews) =>
      val branch = new Spreader(session, region, skews, sizes(skews.head.input), advice.cores).finished(plan)
      val outcome =
        branch.fold(reason => s"stays whole, because $reason", _ => "is spread over several tasks")
      for (skew <- skews) Tuning.decided("split_skew", s"${skew.why}; in ${plan.nodeName} it $outcome")
      branch.toOption.map(_ -> skews.map(_.partition))
    }
    Option.when(branches.nonEmpty) {
      val spread = branches.flatMap(_._2).toSet
      // The long tasks come first, so that none of them starts last.
      val all = branches.map(_._1) ++ region.select(plan, !spread(_))
      if (all.size == 1) all.head else UnionExec(all)
    }
  }

  /** One sorted partition is a total order, which only the ranges of a window over all rows keep. */
  private def keepsTotalOrder(plan: SparkPlan): Boolean = plan match {
    case window: WindowExec => window.partitionSpec.isEmpty && window.orderSpec.nonEmpty
    case _                  => false
  }
}
