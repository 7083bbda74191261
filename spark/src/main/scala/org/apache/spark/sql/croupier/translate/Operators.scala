package org.apache.spark.sql.croupier.translate

import org.json4s._

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.croupier.bridge.{Step, Unsupported}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.window.{WindowExec, WindowGroupLimitExec}

/** The engine's steps for Spark's operators of one input. */
object Operators {

  /** Defined for the kinds of node that the engine has. It may still throw [[Unsupported]]. */
  val steps: PartialFunction[SparkPlan, Seq[JValue]] = {
    case FilterExec(condition, child) => Seq(filter(condition, child.output))
    case ProjectExec(columns, child) =>
      Seq(Expressions.project(columns, child.output))
    case node: SortExec           => Seq(sort(node.sortOrder, node.child.output))
    case LocalLimitExec(limit, _) => Seq(Step("limit", "limit" -> JLong(limit.toLong)))
    case GlobalLimitExec(end, _, offset) =>
      val limit = if (end < 0) Long.MaxValue else math.max(end - offset, 0).toLong
      Seq(Step("limit", "offset" -> JLong(offset.toLong), "limit" -> JLong(limit)))
    case ExpandExec(projections, _, child) =>
      Seq(Step("expand", "projections" -> JArray(projections.map(expressions(_, child.output)).toList)))
    case node: GenerateExec         => explode(node)
    case node: BaseAggregateExec    => Aggregates.steps(node)
    case node: WindowExec           => Windows.steps(node)
    case node: WindowGroupLimitExec => Windows.groupLimitSteps(node)
  }

  def expressions(all: Seq[Expression], input: Seq[Attribute]): JValue =
    JArray(all.map(Expressions.translate(_, input)).toList)

  def filter(condition: Expression, input: Seq[Attribute]): JValue =
    Step("filter", "predicates" -> expressions(Seq(condition), input))

  /** A limit of 0 is none. */
  def sort(orders: Seq[SortOrder], input: Seq[Attribute], limit: Int = 0): JValue = Step(
    "sort",
    "expressions" -> expressions(orders.map(_.child), input),
    "keys" -> Step.sortKeys(orders, orders.indices),
    "limit" -> JLong(limit.toLong)
  )

  private def explode(node: GenerateExec): Seq[JValue] = node.generator match {
    case generator: ExplodeBase =>
      val kept =
        node.requiredChildOutput.map(column => node.child.output.indexWhere(_.exprId == column.exprId))
      val step = Step(
        "explode",
        "collection" -> Expressions.translate(generator.child, node.child.output),
        "kept" -> Step.numbers(kept),
        "outer" -> JBool(node.outer)
      )
      if (generator.position) Seq(step)
      else Seq(step, Step.select((0 to node.output.size).filter(_ != kept.size)))
    case other => throw Unsupported(s"the generator ${other.prettyName} is not supported")
  }
}
