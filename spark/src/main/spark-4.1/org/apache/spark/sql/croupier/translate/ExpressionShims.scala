package org.apache.spark.sql.croupier.translate

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum

/** The expressions that other versions of Spark spell otherwise. */
private[translate] object ExpressionShims extends Family {
  val names: Map[Class[_], String] = Map(classOf[TimestampAddInterval] -> "+")

  val rewrite: PartialFunction[Expression, Expression] = { case e @ CollationAwareMurmur3Hash(_, 42) =>
    renamed(e, "hash")
  }

  def addTime(start: Expression, interval: Expression): Expression = TimestampAddInterval(start, interval)
  def evalMode(e: BinaryArithmetic): EvalMode.Value = e.evalContext.evalMode
  def evalMode(e: Sum): EvalMode.Value = e.evalContext.evalMode
}
