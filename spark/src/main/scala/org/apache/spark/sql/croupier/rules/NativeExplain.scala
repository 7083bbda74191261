package org.apache.spark.sql.croupier.rules

import org.apache.spark.sql.ExtendedExplainGenerator
import org.apache.spark.sql.croupier.CroupierConf
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.{AdaptiveSparkPlanExec, AdaptiveSparkPlanHelper}
import org.apache.spark.sql.execution.command.ExplainCommand
import org.apache.spark.sql.internal.SQLConf

/** Adds to Spark's explain output why nodes stay in Spark. An adaptive plan gets its native nodes only as its
  * stages start, so before that it also shows the plan as it would be.
  */
class NativeExplain extends ExtendedExplainGenerator with AdaptiveSparkPlanHelper {
  override def title: String = "native execution"

  override def generateExtendedInfo(plan: SparkPlan): String = plan.session.withActive(describe(plan))

  private def describe(plan: SparkPlan): String = CroupierConf.whyOff(SQLConf.get).getOrElse {
    plan match {
      case adaptive: AdaptiveSparkPlanExec if !adaptive.isFinalPlan && isForUser(plan) =>
        val expected = Conversion(ApplyColumnarRulesAndInsertTransitions(Nil, false)(adaptive.executedPlan))
        s"Expected plan:\n${expected.treeString}${reasons(expected)}"
      case _ => reasons(plan)
    }
  }

  /** Spark also explains each query as it runs, for its UI. */
  private def isForUser(plan: SparkPlan): Boolean =
    Option(plan.session.sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY))
      .flatMap(id => Option(SQLExecution.getQueryExecution(id.toLong)))
      .forall(_.logical.isInstanceOf[ExplainCommand])

  private def reasons(plan: SparkPlan): String = {
    val lines = collectWithSubqueries(plan)(Function.unlift { node =>
      node.getTagValue(Conversion.Reason).map(reason => s"${node.nodeName.trim} stays in Spark: $reason\n")
    })
    if (lines.isEmpty) "No node fell back.\n" else lines.distinct.mkString
  }
}
