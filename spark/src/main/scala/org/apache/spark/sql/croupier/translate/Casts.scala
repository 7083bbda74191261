package org.apache.spark.sql.croupier.translate

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.croupier.bridge.Unsupported
import org.apache.spark.sql.errors.DataTypeErrors.{toSQLId, toSQLType}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

/** The engine's casts are ANSI's. Without ANSI mode most give null instead of failing, as try_cast does. */
private[translate] object Casts extends Family {
  val names: Map[Class[_], String] = Map.empty

  val rewrite: PartialFunction[Expression, Expression] = {
    case Cast(value, to: IntegralType, _, EvalMode.LEGACY) if truncates(value.dataType, to) =>
      if (value.dataType.isInstanceOf[StringType]) call("try_cast", to, call("whole_part", LongType, value))
      else call("wrapping_cast", to, value)
    case e @ Cast(value, to, _, mode) =>
      check(value.dataType, to, mode)
      renamed(e, mayFail("cast", mode == EvalMode.ANSI))

    case CheckOverflowInTableInsert(cast @ Cast(value, to, _, EvalMode.ANSI), column)
        if hasNoOtherFault(cast) =>
      val overflow = failure(
        "raise_overflow",
        to,
        "CAST_OVERFLOW_IN_TABLE_INSERT",
        "sourceType" -> toSQLType(value.dataType),
        "targetType" -> toSQLType(to),
        "columnName" -> toSQLId(column)
      )
      CaseWhen(
        Seq(IsNotNull(repeatable(value)) -> Coalesce(Seq(cast.copy(evalMode = EvalMode.TRY), overflow)))
      )

    // What show() prints.
    case ToPrettyString(value, zone)
        if value.dataType.isInstanceOf[AtomicType] && value.dataType != BinaryType =>
      Coalesce(Seq(Cast(value, StringType, zone, EvalMode.ANSI), Literal("NULL")))
  }

  private def isFloating(dataType: DataType) = dataType == FloatType || dataType == DoubleType

  private def hasNoOtherFault(cast: Cast) = (cast.child.dataType, cast.dataType) match {
    case (from, _: DecimalType) if isFloating(from) => false
    case (from, to) => from.isInstanceOf[NumericType] && to.isInstanceOf[NumericType]
  }

  private def truncates(from: DataType, to: IntegralType) = from match {
    case _: StringType | _: FractionalType => true
    case _ => from.isInstanceOf[IntegralType] && from.defaultSize > to.defaultSize
  }

  private def check(from: DataType, to: DataType, mode: EvalMode.Value): Unit = {
    def refuseWhen(condition: Boolean, why: String = ""): Unit =
      Unsupported.when(condition, s"a cast from ${from.sql} to ${to.sql} is not supported$why")
    def needsAnsi(condition: Boolean): Unit =
      refuseWhen(condition && mode == EvalMode.LEGACY, " without ANSI mode")
    def checkParts(parts: Seq[DataType]): Unit = {
      refuseWhen(SQLConf.get.getConf(SQLConf.LEGACY_COMPLEX_TYPES_TO_STRING), " in its legacy form")
      parts.foreach(check(_, to, mode))
    }
    (from, to) match {
      case _ if from == to || from == NullType =>
      case (ArrayType(a, _), ArrayType(b, _))  => check(a, b, mode)
      case (a: MapType, b: MapType) =>
        refuseWhen(!Cast.canUpCast(a.keyType, b.keyType))
        check(a.keyType, b.keyType, mode)
        check(a.valueType, b.valueType, mode)
      case (StructType(a), StructType(b)) =>
        a.lazyZip(b).foreach((x, y) => check(x.dataType, y.dataType, mode))
      case (ArrayType(element, _), _)              => checkParts(Seq(element))
      case (MapType(key, value, _), _)             => checkParts(Seq(key, value))
      case (StructType(fields), _)                 => checkParts(fields.toSeq.map(_.dataType))
      case (FloatType | DoubleType, _: StringType) => refuseWhen(true, ": the last digit depends on the JVM")
      case (FloatType | DoubleType, decimal: DecimalType) =>
        refuseWhen(!spellingIsKnown(decimal), ": the last digit depends on the JVM")
      case (FloatType | DoubleType, TimestampType) | (TimestampType, _: DecimalType) => refuseWhen(true)
      // Such a decimal can be small enough for scientific notation.
      case (decimal: DecimalType, _: StringType)               => needsAnsi(decimal.scale > 6)
      case (_: AnsiIntervalType, _: StringType)                =>
      case (_: AnsiIntervalType, _) | (_, _: AnsiIntervalType) => needsAnsi(true)
      case (_, integral: IntegralType)                         => needsAnsi(truncates(from, integral))
      case _                                                   =>
    }
  }

  /** Spark rounds a double's spelling. The engine spells as Java 17 does below 10^22, and later versions of
    * Java agree on numbers that are neither huge nor tiny.
    */
  private def spellingIsKnown(decimal: DecimalType): Boolean = {
    val wholeDigits = decimal.precision - decimal.scale
    if (Runtime.version().feature() == 17) wholeDigits <= 22 else wholeDigits <= 15 && decimal.scale <= 18
  }
}
