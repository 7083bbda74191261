package org.apache.spark.sql.croupier.translate

import org.apache.spark.sql.catalyst.expressions.{CreateMap, Expression, Literal, Unevaluable}
import org.apache.spark.sql.croupier.bridge.Unsupported
import org.apache.spark.sql.types.DataType

/** A function of the engine's catalog. Translation rewrites each of Spark's expressions into these. */
private[translate] final case class EngineCall(name: String, children: Seq[Expression], dataType: DataType)
    extends Expression
    with Unevaluable {
  override def nullable: Boolean = true

  override protected def withNewChildrenInternal(newChildren: IndexedSeq[Expression]): EngineCall =
    copy(children = newChildren)
}

/** The translation of one family of expressions. */
private[translate] trait Family {

  /** Classes whose children are, in order, the arguments of the engine's function. */
  def names: Map[Class[_], String]

  /** Gives an expression of the same value that is closer to the engine's, or throws [[Unsupported]]. */
  def rewrite: PartialFunction[Expression, Expression]

  protected def call(name: String, result: DataType, args: Expression*): Expression =
    EngineCall(name, args, result)

  protected def renamed(e: Expression, name: String): Expression = EngineCall(name, e.children, e.dataType)

  /** The engine's try_ form of a function gives null where the plain one fails. */
  protected def mayFail(name: String, failOnError: Boolean): String = if (failOnError) name else s"try_$name"

  /** For a rewrite that mentions an argument more than once. */
  protected def repeatable(e: Expression): Expression = {
    Unsupported.when(!e.deterministic, "a random value would be computed twice")
    e
  }

  /** `function` is "raise" for Spark's runtime exception and "raise_overflow" for its arithmetic one. */
  protected def failure(
      function: String,
      result: DataType,
      condition: String,
      parameters: (String, String)*
  ): Expression = {
    val entries = parameters.flatMap { case (name, value) => Seq(Literal(name), Literal(value)) }
    val map = CreateMap(entries, useStringTypeWhenEmpty = true)
    call(function, result, Literal(condition), Literal(map.eval(), map.dataType))
  }
}
