package org.apache.spark.sql.croupier.translate

import org.json4s._

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.croupier.bridge.Unsupported
import org.apache.spark.sql.types._

/** One of the engine's aggregate functions. A lenient sum wraps an integer, and makes a decimal null. */
private[translate] final case class AggregateCall(
    function: String,
    arguments: Seq[Expression],
    ignoreNulls: Boolean = false,
    lenient: Boolean = false
) {
  def fields: Seq[(String, JValue)] =
    Seq("function" -> JString(function), "ignoreNulls" -> JBool(ignoreNulls), "lenient" -> JBool(lenient))
}

private[translate] object AggregateCall {

  /** The call whose result is that of `function`. */
  def of(function: AggregateFunction): AggregateCall = function match {
    case Count(values)             => AggregateCall("count", values.filter(mayBeNull))
    case Min(value)                => AggregateCall("min", Seq(value))
    case Max(value)                => AggregateCall("max", Seq(value))
    case First(value, ignoreNulls) => AggregateCall("first", Seq(value), ignoreNulls)
    case Last(value, ignoreNulls)  => AggregateCall("last", Seq(value), ignoreNulls)
    case sum: Sum =>
      val mode = ExpressionShims.evalMode(sum)
      Unsupported.when(
        mode == EvalMode.TRY && sum.dataType == LongType,
        "try_sum of integers is not supported"
      )
      AggregateCall("sum", Seq(summand(sum.child, sum.dataType)), lenient = mode != EvalMode.ANSI)
    case average: Average          => AggregateCall("avg", Seq(summand(average.child, DoubleType)))
    case StddevSamp(value, true)   => AggregateCall("stddev_samp", Seq(value))
    case StddevPop(value, _)       => AggregateCall("stddev_pop", Seq(value))
    case VarianceSamp(value, true) => AggregateCall("var_samp", Seq(value))
    case VariancePop(value, _)     => AggregateCall("var_pop", Seq(value))
    case list: CollectList         => AggregateCall("collect_list", Seq(list.child))
    case _ => throw Unsupported(s"the aggregate function ${function.prettyName} is not supported")
  }

  private def mayBeNull(value: Expression) = value.nullable || !value.isInstanceOf[Literal]

  private def summand(value: Expression, sumType: DataType): Expression = value.dataType match {
    case _: DecimalType => value
    case _: NumericType => Cast(value, sumType, None, EvalMode.ANSI)
    case other          => throw Unsupported(s"a sum or average of ${other.sql} is not supported")
  }
}
