package org.apache.spark.sql.croupier.translate

import scala.util.Try

import org.json4s._
import org.json4s.jackson.JsonMethods

import org.apache.spark.{SparkArithmeticException, SparkException, SparkThrowable}
import org.apache.spark.sql.catalyst.{FunctionIdentifier, InternalRow}
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.{ArrayBasedMapData, GenericArrayData}
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

/** The engine's failures as Spark's exceptions. Where one row's call failed, Spark repeats that call, so the
  * exception's class, condition and parameters are its own.
  */
object Errors {
  private val FailedCall = """(?s)(.*)\n(\{"failedCall":[^\n]*)""".r
  private val Overflow = "[ARITHMETIC_OVERFLOW]"
  private val Utc = Some("UTC")

  /** `message` is from the engine's `DescribeFailure`. */
  def toSpark(message: String): Throwable = message match {
    case FailedCall(text, call) => repeat(JsonMethods.parse(call)).getOrElse(toSpark(text))
    case _ if message.contains(Overflow) =>
      QueryExecutionErrors.arithmeticOverflowError(message.replace(Overflow, "").trim)
    case _ => new SparkException(message)
  }

  private def repeat(call: JValue): Option[Throwable] = {
    val ansi = new SQLConf
    ansi.setConf(SQLConf.ANSI_ENABLED, true)
    SQLConf.withExistingConf(ansi) {
      val rebuilt = Try {
        val args =
          (call \ "args").children.map(arg => Literal(value(arg \ "value", typeOf(arg)), typeOf(arg)))
        expression((call \ "failedCall").values.toString, args, typeOf(call)).transformUp {
          case e: RuntimeReplaceable      => e.replacement
          case e: TimeZoneAwareExpression => e.withTimeZone(Utc.get)
        }
      }
      // Generated code words some errors otherwise than eval does.
      val projection = rebuilt.map(e => UnsafeProjection.create(Seq(e))).toOption
      projection.flatMap(project => Try(project(InternalRow.empty)).failed.toOption).filter(isUsersError)
    }
  }

  /** Anything else means that the call is not one of Spark's as it stands. */
  private def isUsersError(error: Throwable): Boolean = error match {
    case spark: SparkThrowable                                   => !spark.isInternalError
    case _: ArithmeticException | _: java.time.DateTimeException => true
    case _                                                       => false
  }

  private def expression(name: String, args: Seq[Expression], result: DataType): Expression =
    (name, result) match {
      case ("cast", _)            => Cast(args.head, result, Utc, EvalMode.ANSI)
      case ("[]", _)              => GetArrayItem(args(0), args(1), failOnError = true)
      case ("parse_timestamp", _) => GetTimestamp(args(0), args(1), result, timeZoneId = Utc)
      case ("local_time", _) =>
        MakeTimestamp(Year(args(0)), Month(args(0)), DayOfMonth(args(0)), args(1), args(2), args(3))
      case ("timestamp_add_months", _) => TimestampAddYMInterval(args(0), args(1))
      case ("timestamp_add_time", _)   => ExpressionShims.addTime(args(0), args(1))
      case ("regexp_replace", _)       => new RegExpReplace(args(0), args(1), args(2))
      case ("make_decimal", d: DecimalType) =>
        MakeDecimal(args.head, d.precision, d.scale, nullOnOverflow = false)
      case ("decimal_quotient", d: DecimalType) =>
        DecimalDivideWithOverflowCheck(args(0), args(1), d, null, false)
      case ("raise", _)          => RaiseError(args(0), args(1), result)
      case ("raise_overflow", _) => Overflowing(args(0), args(1))
      case _                     => FunctionRegistry.builtin.lookupFunction(FunctionIdentifier(name), args)
    }

  private final case class Overflowing(left: Expression, right: Expression)
      extends BinaryExpression
      with codegen.CodegenFallback {
    override def dataType: DataType = NullType

    override protected def nullSafeEval(condition: Any, parameters: Any): Any = {
      val texts = ArrayBasedMapData.toScalaMap(parameters.asInstanceOf[ArrayBasedMapData])
      throw new SparkArithmeticException(
        condition.toString,
        texts.map(p => p._1.toString -> p._2.toString),
        Array.empty,
        ""
      )
    }

    override protected def withNewChildrenInternal(newLeft: Expression, newRight: Expression): Expression =
      copy(newLeft, newRight)
  }

  private def typeOf(described: JValue): DataType = DataType.fromDDL((described \ "type").values.toString)

  private def value(described: JValue, dataType: DataType): Any = (described, dataType) match {
    case (JString(text), _)                     => Cast(Literal(text), dataType, Utc, EvalMode.ANSI).eval()
    case (JArray(items), ArrayType(element, _)) => new GenericArrayData(items.map(value(_, element)))
    case (JArray(fields), struct: StructType) =>
      InternalRow.fromSeq(fields.lazyZip(struct).map((f, s) => value(f, s.dataType)))
    case (JArray(entries), map: MapType) =>
      ArrayBasedMapData(
        entries.map(e => value(e(0), map.keyType)).toArray,
        entries.map(e => value(e(1), map.valueType)).toArray
      )
    case _ => null
  }
}
