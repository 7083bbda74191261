package org.apache.spark.sql.croupier.translate

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.croupier.bridge.Unsupported
import org.apache.spark.sql.types._

/** Arithmetic in all three modes. Logarithms, powers and trigonometry are left out, because the last digit of
  * the C library's may differ from Java's.
  */
private[translate] object Numbers extends Family {
  val names: Map[Class[_], String] = Map(
    classOf[BitwiseAnd] -> "&",
    classOf[BitwiseOr] -> "|",
    classOf[BitwiseXor] -> "^",
    classOf[BitwiseNot] -> "~",
    classOf[BitwiseCount] -> "bit_count",
    classOf[ShiftLeft] -> "<<",
    classOf[ShiftRight] -> ">>",
    classOf[ShiftRightUnsigned] -> ">>>",
    classOf[Ceil] -> "ceil",
    classOf[Floor] -> "floor",
    classOf[RoundCeil] -> "ceil",
    classOf[RoundFloor] -> "floor",
    classOf[Rint] -> "rint",
    classOf[Signum] -> "signum",
    classOf[Sqrt] -> "sqrt",
    classOf[ToDegrees] -> "degrees",
    classOf[ToRadians] -> "radians",
    classOf[Factorial] -> "factorial"
  )

  val rewrite: PartialFunction[Expression, Expression] = {
    case e: Add            => arithmetic(e, "add")
    case e: Subtract       => arithmetic(e, "subtract")
    case e: Multiply       => arithmetic(e, "multiply")
    case e: Divide         => renamed(e, if (isAnsi(e)) "/" else "try_divide")
    case e: Remainder      => renamed(e, mayFail("mod", isAnsi(e)))
    case e: Pmod           => renamed(e, mayFail("pmod", isAnsi(e)))
    case e: IntegralDivide => integralDivide(e)
    case e @ (UnaryMinus(DecimalExpression(35 | 36 | 37 | 38, _), _) |
        Abs(DecimalExpression(35 | 36 | 37 | 38, _), _)) =>
      throw Unsupported(s"Spark rounds ${e.prettyName} of a decimal to 34 digits")
    case UnaryMinus(value, false) if isIntegral(value) => wrappingNegative(value)
    case e: UnaryMinus                                 => renamed(e, "negative")
    case Abs(value, false) if isIntegral(value) =>
      Greatest(Seq(repeatable(value), wrappingNegative(value)))
    case e: Abs    => renamed(e, "abs")
    case e: Round  => round(e, "round", e.ansiEnabled)
    case e: BRound => round(e, "bround", e.ansiEnabled)

    case e @ UnscaledValue(DecimalExpression(digits, _)) if digits <= Decimal.MAX_LONG_DIGITS =>
      renamed(e, "retype")
    case e: MakeDecimal   => renamed(e, mayFail("make_decimal", !e.nullOnOverflow))
    case e: CheckOverflow => renamed(e, mayFail("cast", !e.nullOnOverflow))
    case e: CheckOverflowInSum if e.child.dataType == e.dataType =>
      checkedSum(e.child, e.nullOnOverflow, "try_sum")
    case e: DecimalDivideWithOverflowCheck =>
      val sum = checkedSum(e.left, e.nullOnOverflow, "try_avg")
      call(mayFail("decimal_quotient", !e.nullOnOverflow), e.dataType, sum, e.right)
  }

  private def isAnsi(e: BinaryArithmetic) = ExpressionShims.evalMode(e) == EvalMode.ANSI
  private def isIntegral(e: Expression) = e.dataType.isInstanceOf[IntegralType]

  private def wrappingNegative(value: Expression) =
    call("wrapping_subtract", value.dataType, Literal.default(value.dataType), value)

  private def arithmetic(e: BinaryArithmetic, name: String): Expression = {
    val neverLenient = e.dataType.isInstanceOf[AnsiIntervalType]
    ExpressionShims.evalMode(e) match {
      case EvalMode.LEGACY if isIntegral(e) => renamed(e, s"wrapping_$name")
      case mode => renamed(e, if (mode == EvalMode.ANSI || neverLenient) e.symbol else s"try_$name")
    }
  }

  private def integralDivide(e: IntegralDivide): Expression = (e.left.dataType, e.right.dataType) match {
    case (a: DecimalType, b: DecimalType) =>
      val digits = a.precision - a.scale + b.scale
      Unsupported.when(digits > Decimal.MAX_LONG_DIGITS, "div of these decimals can overflow a BIGINT")
      renamed(e, mayFail("div", isAnsi(e)))
    case (_: IntegralType, _) => renamed(e, if (isAnsi(e)) "div" else "wrapping_div")
    case _                    => throw Unsupported("div of intervals is not supported")
  }

  private def round(e: RoundBase, name: String, ansi: Boolean): Expression = {
    val mayWrap = !ansi && isIntegral(e) && !(e.right match {
      case IntegerLiteral(scale) => scale >= 0
      case _                     => false
    })
    Unsupported.when(mayWrap, s"$name of an integer to a negative scale needs ANSI mode")
    renamed(e, name)
  }

  /** The buffer of a group with rows holds null only if its sum has overflowed. */
  private def checkedSum(sum: Expression, nullOnOverflow: Boolean, alternative: String): Expression = {
    val overflow = failure(
      "raise_overflow",
      sum.dataType,
      "ARITHMETIC_OVERFLOW",
      "message" -> "Overflow in sum of decimals",
      "alternative" -> s" Use '$alternative' to tolerate overflow and return NULL instead.",
      "config" -> "\"spark.sql.ansi.enabled\""
    )
    if (nullOnOverflow) sum else Coalesce(Seq(sum, overflow))
  }
}
