package org.apache.spark.sql.croupier.translate

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.types._

/** How the engine keeps the buffer of one of Spark's aggregate functions. Both sides of an exchange see
  * Spark's own buffer columns, so each side may run in either engine.
  *
  * @param calls
  *   each with the types of its states
  * @param toBuffer
  *   from the states of all calls
  * @param fromBuffer
  *   the reverse
  * @param packed
  *   whether the buffer is the one state, and the result, as the bytes of a row
  */
private[translate] final case class Accumulator(
    calls: Seq[(AggregateCall, Seq[DataType])],
    toBuffer: Seq[Expression] => Seq[Expression] = identity,
    fromBuffer: Seq[Expression] => Seq[Expression] = identity,
    packed: Boolean = false
)

private[translate] object Accumulator {
  def of(function: AggregateFunction): Accumulator = {
    val call = AggregateCall.of(function)
    val bufferTypes = function.aggBufferAttributes.map(_.dataType)
    val isDecimal = function.dataType.isInstanceOf[DecimalType]
    function match {
      // Spark reports the overflow of a decimal only when it evaluates the buffer.
      case _: Sum if isDecimal => Accumulator(Seq(call.copy(lenient = true) -> bufferTypes))
      case _: Average          => average(call.arguments, bufferTypes.head, isDecimal)
      case _: First | _: Last  => pick(call, function.dataType)
      case _: CollectList      => Accumulator(Seq(call -> Seq(function.dataType)), packed = true)
      case _                   => Accumulator(Seq(call -> bufferTypes))
    }
  }

  /** The buffer is a sum that starts at zero, and a count. */
  private def average(value: Seq[Expression], sumType: DataType, isDecimal: Boolean): Accumulator = {
    val sum = AggregateCall("sum", value, lenient = true)
    val count = AggregateCall("count", value) -> Seq(LongType)
    if (isDecimal) {
      Accumulator(
        Seq(sum -> Seq(sumType, BooleanType), count),
        states => Seq(states(0), states(2)),
        buffer => Seq(buffer(0), Literal(false), buffer(1))
      )
    } else {
      Accumulator(
        Seq(sum -> Seq(sumType), count),
        states => Seq(Coalesce(Seq(states(0), Literal(0.0))), states(1))
      )
    }
  }

  /** The buffer is a value and whether it is set. The engine's last state is null unless it is. */
  private def pick(call: AggregateCall, valueType: DataType): Accumulator = Accumulator(
    Seq(call -> (if (call.ignoreNulls) Seq(valueType) else Seq(valueType, ByteType))),
    states => Seq(states.head, IsNotNull(states.last)),
    buffer =>
      if (call.ignoreNulls) buffer.take(1) else Seq(buffer(0), CaseWhen(Seq(buffer(1) -> Literal(0.toByte))))
  )
}
