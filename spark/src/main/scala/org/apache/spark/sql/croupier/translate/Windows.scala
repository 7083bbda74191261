package org.apache.spark.sql.croupier.translate

import org.json4s._

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.croupier.bridge.{Step, Unsupported}
import org.apache.spark.sql.execution.window.{WindowExec, WindowGroupLimitExec}
import org.apache.spark.sql.types._

/** Windows and the limits that Spark puts beneath them. Neither needs sorted input. */
object Windows {
  private val Rankings: Map[Class[_], String] = Map(
    classOf[RowNumber] -> "row_number",
    classOf[Rank] -> "rank",
    classOf[DenseRank] -> "dense_rank",
    classOf[PercentRank] -> "percent_rank",
    classOf[CumeDist] -> "cume_dist"
  )

  /** From the child's columns to the window's, which come sorted by partition and order. */
  def steps(window: WindowExec): Seq[JValue] = {
    val input = window.child.output
    val columns = new Columns(input)
    val functions =
      window.windowExpression.flatMap(_.collect { case function: WindowExpression => function }).distinct
    val step = Step(
      "window",
      Seq("kept" -> Step.numbers(columns.positions(input))) ++
        grouping(window.partitionSpec, window.orderSpec, columns) :+
        ("calls" -> JArray(functions.map(call(_, columns)).toList)): _*
    )
    val results = window.windowExpression.map(_.transformDown { case function: WindowExpression =>
      BoundReference(input.size + functions.indexOf(function), function.dataType, nullable = true)
    })
    Seq(columns.projection, step, Expressions.project(input ++ results, input))
  }

  /** These keep the input's order. They may let through more rows than Spark's node, which is safe because
    * the window and its filter always follow.
    */
  def groupLimitSteps(limit: WindowGroupLimitExec): Seq[JValue] = {
    val columns = new Columns(limit.child.output)
    val kept = columns.positions(limit.child.output)
    val step = Step(
      "group_limit",
      grouping(limit.partitionSpec, limit.orderSpec, columns) ++
        Seq(
          "limit" -> JLong(limit.limit.toLong),
          "dense" -> JBool(limit.rankLikeFunction.isInstanceOf[DenseRank])
        ): _*
    )
    Seq(columns.projection, step, Step.select(kept))
  }

  private def grouping(
      keys: Seq[Expression],
      order: Seq[SortOrder],
      columns: Columns
  ): Seq[(String, JValue)] = Seq(
    "keys" -> Step.numbers(columns.positions(keys)),
    "order" -> Step.sortKeys(order, columns.positions(order.map(_.child)))
  )

  private def call(window: WindowExpression, columns: Columns): JValue = {
    def described(arguments: Seq[Expression], fields: Seq[(String, JValue)]) =
      JObject(("columns" -> Step.numbers(columns.positions(arguments))) :: fields.toList)
    def plain(name: String, parameter: Int, arguments: Expression*) =
      described(arguments, Seq("function" -> JString(name), "parameter" -> JLong(parameter.toLong)))

    (window.windowFunction, window.windowSpec.frameSpecification) match {
      case (ranking, _) if Rankings.contains(ranking.getClass) => plain(Rankings(ranking.getClass), 1)
      case (NTile(IntegerLiteral(buckets)), _)                 => plain("ntile", buckets)
      // A lag's offset is negative.
      case (shift: FrameLessOffsetWindowFunction, _) if !shift.ignoreNulls =>
        val default = Seq(shift.default).filter(value => !value.foldable || value.eval() != null)
        plain("lead", offset(shift.offset), shift.input +: default: _*)
      case (AggregateExpression(function, _, false, None, _), frame: SpecifiedWindowFrame) =>
        checkExact(function, frame)
        val call = AggregateCall.of(function)
        val rows = frame.frameType == RowFrame
        val bounds = Seq("start" -> bound(frame.lower, rows), "end" -> bound(frame.upper, rows))
        described(call.arguments, call.fields ++ bounds :+ ("rows" -> JBool(rows)))
      case (other, _) => throw Unsupported(s"this use of ${other.prettyName} over a window is not supported")
    }
  }

  private def offset(rows: Expression): Int =
    if (rows.foldable && rows.dataType == IntegerType && rows.eval() != null) rows.eval().asInstanceOf[Int]
    else throw Unsupported("a window's offset is not a constant")

  private def bound(edge: Expression, rows: Boolean): JValue = edge match {
    case UnboundedPreceding | UnboundedFollowing => JNull
    case CurrentRow                              => JLong(0)
    case _ if rows                               => JLong(offset(edge).toLong)
    case _ => throw Unsupported("a RANGE frame with an offset is not supported")
  }

  /** Spark adds up each frame from its start, where the engine combines parts of frames. */
  private def checkExact(function: AggregateFunction, frame: SpecifiedWindowFrame): Unit = {
    val grows = frame.lower == UnboundedPreceding
    val roundsAlike = (function, function.children.headOption.map(_.dataType)) match {
      case (_: Sum, Some(FloatType | DoubleType)) | (_: Average, Some(FloatType | DoubleType | LongType)) =>
        grows
      case (_: CentralMomentAgg, _) => grows && frame.upper == UnboundedFollowing
      case (average: Average, Some(decimal: DecimalType)) if average.evalMode != EvalMode.ANSI =>
        val mayOverflow = decimal.precision + 10 > DecimalType.MAX_PRECISION
        Unsupported.when(mayOverflow, s"avg of ${decimal.sql} over a window needs ANSI mode")
        true
      case _ => true
    }
    Unsupported.when(
      !roundsAlike,
      s"${function.prettyName} over this frame could round otherwise than in Spark"
    )
  }
}
