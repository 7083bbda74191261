package org.apache.spark.sql.croupier.translate

import scala.collection.mutable

import org.json4s.JValue

import org.apache.spark.sql.catalyst.expressions.{Alias, Attribute, Expression}

/** Gathers what a step needs as columns, each once, for a projection before it. */
private[translate] final class Columns(input: Seq[Attribute]) {
  private val columns = mutable.ArrayBuffer.empty[Expression]

  def positions(expressions: Seq[Expression]): Seq[Int] = expressions.map {
    case Alias(value, _) => position(value)
    case value           => position(value)
  }

  def projection: JValue = Expressions.project(columns.toSeq, input)

  private val known = mutable.Map.empty[Expression, Int]

  private def position(value: Expression): Int = {
    def added = (columns += value).size - 1
    if (value.deterministic) known.getOrElseUpdate(value, added) else added
  }
}
