package org.apache.spark.sql.croupier.rules

import org.json4s.JValue

import org.apache.spark.sql.catalyst.optimizer.BuildRight
import org.apache.spark.sql.croupier.Shims
import org.apache.spark.sql.croupier.bridge.{Native, Unsupported}
import org.apache.spark.sql.croupier.exec._
import org.apache.spark.sql.croupier.files.CroupierWriteFilesExec
import org.apache.spark.sql.croupier.translate.{Joins, Operators}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.datasources.WriteFilesExec
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec
import org.apache.spark.sql.execution.joins._

/** Which native node stands for which of Spark's. */
private object Replacements {

  /** Makes the native node from native children. */
  type Make = Seq[SparkPlan] => SparkPlan

  /** None for a kind of node that is never native. Throws [[Unsupported]] if this one cannot be. */
  def of(node: SparkPlan): Option[Make] = {
    lazy val original = Original.of(node)
    lazy val blank = Replacement.withValues(node, _ => null)
    def check(steps: Seq[JValue], inputs: Seq[SparkPlan]): Unit =
      Native.check(steps, inputs.map(_.output), node.output)

    PartialFunction.condOpt(node) {
      case ShuffleExchangeExec(partitioning, child, origin, advisorySize) =>
        Shims.checkExchangeSettings(node.conf)
        Unsupported.when(original.scalars.nonEmpty, "its keys hold a subquery")
        new Router(direct = false, Map.empty).check(partitioning, child.output)
        children => CroupierShuffleExchangeExec(partitioning, children.head, origin, advisorySize)
      case _: SortMergeJoinExec | _: ShuffledHashJoinExec =>
        check(Seq(Joins.step(blank.asInstanceOf[BaseJoinExec], BuildRight)), node.children)
        children => CroupierShuffledJoinExec(original, original.scalars, children(0), children(1))
      case _: BroadcastHashJoinExec | _: BroadcastNestedLoopJoinExec =>
        val (probe, build) = Joins.oriented(node.children(0), node.children(1), Joins.broadcastSide(node))
        check(Seq(Joins.broadcastStep(blank.asInstanceOf[BaseJoinExec], 0)), Seq(probe, build))
        children => CroupierBroadcastJoinExec(original, original.scalars, children(0), children(1))
      case _: UnionExec | _: CoalesceExec =>
        node.children.foreach(child => check(Nil, Seq(child)))
        children => CroupierCombineExec(original, children)
      case write: WriteFilesExec =>
        CroupierWriteFilesExec.of(write, write.child)
        children => CroupierWriteFilesExec.of(write, children.head)
      case _ if Operators.steps.isDefinedAt(node) =>
        check(Operators.steps(blank), node.children)
        children => CroupierOperatorExec(original, original.scalars, children.head)
    }
  }

  /** The first rows of each partition, for a TakeOrderedAndProject over a native child. */
  def topRows(node: TakeOrderedAndProjectExec, child: SparkPlan): SparkPlan = {
    Native.check(
      Seq(Operators.sort(node.sortOrder, child.output, node.limit)),
      Seq(child.output),
      child.output
    )
    CroupierTopRowsExec(node.limit, node.sortOrder, child)
  }
}
