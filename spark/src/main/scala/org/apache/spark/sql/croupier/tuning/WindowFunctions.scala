package org.apache.spark.sql.croupier.tuning

import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.util.UnsafeRowUtils
import org.apache.spark.sql.croupier.tuning.Spreader.Attempt
import org.apache.spark.sql.execution.window.WindowExec
import org.apache.spark.sql.types.{DataType, DecimalType, IntegerType, LongType}

/** What a window function needs to know about the rows outside its own range. */
private sealed trait Need

private object Need {

  /** The aggregate of all rows of the key. */
  case class Total(aggregate: AggregateExpression) extends Need

  /** The aggregate of the earlier ranges, which `merge` puts before a value of this one. */
  case class Earlier(aggregate: AggregateExpression, merge: (Expression, Expression) => Expression)
      extends Need

  /** This many rows on either side. */
  case class Neighbours(rows: Int) extends Need
}

private case class WindowFunctions(needs: Seq[(WindowExpression, Need)]) {
  val neighbours: Int = needs.collect { case (_, Need.Neighbours(rows)) => rows }.maxOption.getOrElse(0)
}

private object WindowFunctions {
  private val MostNeighbours = 100

  def of(window: WindowExec): Attempt[WindowFunctions] = {
    val functions =
      window.windowExpression.flatMap(_.collect { case function: WindowExpression => function }).distinct
    val needs = functions.map { function =>
      function -> need(function, window.orderSpec).filter(
        _.isInstanceOf[Need.Total] || window.orderSpec.nonEmpty
      )
    }
    needs.find(_._2.isEmpty) match {
      case Some((function, _)) => Left(s"${function.sql} cannot be computed in ranges")
      case None if !window.partitionSpec.forall(key => UnsafeRowUtils.isBinaryStable(key.dataType)) =>
        Left("its key has a collation")
      case None => Right(WindowFunctions(needs.map { case (function, need) => function -> need.get }))
    }
  }

  private def need(expression: WindowExpression, order: Seq[SortOrder]): Option[Need] =
    (expression.windowFunction, expression.windowSpec.frameSpecification) match {
      case (_: RowNumber | _: Rank, _) =>
        Some(Need.Earlier(Count(Literal(1)).toAggregateExpression(), add(IntegerType)))
      case (_: DenseRank, _) =>
        val values = Count(CreateStruct(order.map(_.child))).toAggregateExpression(isDistinct = true)
        Some(Need.Earlier(values, add(IntegerType)))
      case (offset: FrameLessOffsetWindowFunction, _) if offset.ignoreNulls => None
      case (_, SpecifiedWindowFrame(RowFrame, Distance(lower), Distance(upper))) =>
        Some(Need.Neighbours(lower.max(upper)))
      case (
            aggregate @ AggregateExpression(function, _, false, None, _),
            SpecifiedWindowFrame(_, UnboundedPreceding, upper)
          ) =>
        (function, upper) match {
          case (_: DeclarativeAggregate, UnboundedFollowing) if !Repeatable.showsOrder(function) =>
            Some(Need.Total(aggregate))
          case (_: Min, CurrentRow)   => Some(Need.Earlier(aggregate, (a, b) => Least(Seq(a, b))))
          case (_: Max, CurrentRow)   => Some(Need.Earlier(aggregate, (a, b) => Greatest(Seq(a, b))))
          case (_: Count, CurrentRow) => Some(Need.Earlier(aggregate, add(LongType)))
          case (sum: Sum, CurrentRow) if addsExactly(sum) => Some(Need.Earlier(aggregate, add(sum.dataType)))
          case _                                          => None
        }
      case _ => None
    }

  private def addsExactly(sum: Sum): Boolean =
    sum.evalContext.evalMode != EvalMode.TRY && (sum.dataType match {
      case decimal: DecimalType => decimal.precision < DecimalType.MAX_PRECISION
      case other                => other == LongType
    })

  /** The sum of no rows is null. */
  private def add(result: DataType)(earlier: Expression, own: Expression): Expression = {
    def as(value: Expression, dataType: DataType) =
      if (value.dataType == dataType) value else Cast(value, dataType)
    Coalesce(Seq(Add(earlier, as(own, earlier.dataType)), earlier, own).map(as(_, result)))
  }

  private object Distance {
    def unapply(bound: Expression): Option[Int] = bound match {
      case CurrentRow => Some(0)
      case _ if bound.foldable && bound.dataType == IntegerType =>
        Option(bound.eval()).map(_.asInstanceOf[Int].toLong.abs).filter(_ <= MostNeighbours).map(_.toInt)
      case _ => None
    }
  }
}
