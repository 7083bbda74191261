package org.apache.spark.sql.croupier.exec

import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.croupier.bridge.SubqueryValue
import org.apache.spark.sql.execution.{LeafExecNode, ScalarSubquery, SparkPlan}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}

/** One of Spark's nodes without its children, hidden from the rules that walk a plan. */
final case class Original private (node: SparkPlan) {

  /** Spark's later rules may swap these for reused ones, so a replacement shows them as its own. */
  def scalars: Seq[Expression] = node.expressions.flatMap(_.collect { case s: ScalarSubquery => s }).distinct
}

object Original {
  private case class Stub(output: Seq[Attribute]) extends LeafExecNode {
    override protected def doExecute(): RDD[InternalRow] = throw new IllegalStateException("a stub was run")
  }

  def of(node: SparkPlan): Original = Original(
    node.withNewChildren(node.children.map(child => Stub(child.output)))
  )
}

/** A native node that stands for one of Spark's, and takes its name, columns and identity from it. */
trait Replacement extends CroupierExec {
  def original: Original
  def scalars: Seq[Expression]

  /** The same node for other arguments. */
  protected def remake(original: Original, children: Seq[SparkPlan]): SparkPlan

  /** Spark's node, over this one's children. */
  @transient protected final lazy val stock: SparkPlan = original.node.withNewChildren(children)

  /** The same with the values of its subqueries. */
  protected final def resolved: SparkPlan = {
    val current = original.scalars.zip(scalars).toMap
    Replacement.withValues(stock, current(_).eval())
  }

  override def nodeName: String = s"Croupier${original.node.nodeName}"
  override lazy val output: Seq[Attribute] = stock.output
  override def outputPartitioning: Partitioning = stock.outputPartitioning
  override def deterministic: Boolean = stock.deterministic

  override def simpleString(maxFields: Int): String =
    s"Croupier${stock.simpleString(maxFields).stripPrefix("!")}"
  override def argString(maxFields: Int): String = simpleString(maxFields).stripPrefix(nodeName).trim

  override protected def doCanonicalize(): SparkPlan =
    remake(Original.of(stock.canonicalized), children.map(_.canonicalized))
}

object Replacement {
  def withValues(node: SparkPlan, valueOf: Expression => Any): SparkPlan =
    node.transformExpressions { case subquery: ScalarSubquery =>
      SubqueryValue(valueOf(subquery), subquery.dataType)
    }

  def metrics(spark: SparkContext, spills: Boolean): Map[String, SQLMetric] = Map(
    "numOutputRows" -> SQLMetrics.createMetric(spark, "number of output rows"),
    "time" -> SQLMetrics.createTimingMetric(spark, "native time")
  ) ++ Option.when(spills)("spillSize" -> SQLMetrics.createSizeMetric(spark, "spill size"))
}
