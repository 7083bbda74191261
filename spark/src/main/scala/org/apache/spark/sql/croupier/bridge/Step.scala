package org.apache.spark.sql.croupier.bridge

import java.util.HexFormat

import org.json4s._

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._

/** Writes the JSON that the engine's `fragment` folder reads. */
object Step {
  def apply(op: String, fields: (String, JValue)*): JValue =
    JObject(("op" -> JString(op)) :: fields.toList)

  def project(expressions: Seq[JValue]): JValue =
    Step("project", "expressions" -> JArray(expressions.toList))

  def select(columns: Seq[Int]): JValue = Step("select", "columns" -> numbers(columns))

  def numbers(values: Seq[Int]): JValue = JArray(values.map(JLong(_)).toList)

  /** Each order's key is the column at the same place in `columns`. */
  def sortKeys(orders: Seq[SortOrder], columns: Seq[Int]): JValue =
    JArray(orders.zip(columns).toList.map { case (order, column) =>
      JObject(
        "column" -> JLong(column),
        "descending" -> JBool(order.direction == Descending),
        "nullsFirst" -> JBool(order.nullOrdering == NullsFirst)
      )
    })

  /** Throws [[Unsupported]] for a type that the engine does not share with Spark. */
  def dataType(dataType: DataType): JValue = dataType match {
    case NullType | BooleanType | ByteType | ShortType | IntegerType | LongType | FloatType | DoubleType |
        BinaryType | DateType | TimestampType | TimestampNTZType | _: AnsiIntervalType =>
      JString(dataType.typeName)
    case _: StringType if dataType == StringType    => JString("string")
    case decimal: DecimalType if decimal.scale >= 0 => JString(decimal.typeName)
    case ArrayType(element, _) => JObject("type" -> JString("array"), "elementType" -> this.dataType(element))
    case MapType(key, value, _) =>
      JObject("type" -> JString("map"), "keyType" -> this.dataType(key), "valueType" -> this.dataType(value))
    case StructType(fields) if fields.nonEmpty =>
      val described = fields.map(f => JObject("name" -> JString(f.name), "type" -> this.dataType(f.dataType)))
      JObject("type" -> JString("struct"), "fields" -> JArray(described.toList))
    case _ => throw Unsupported(s"the type ${dataType.sql} is not supported")
  }

  def types(columns: Seq[Expression]): JValue = JArray(columns.map(c => dataType(c.dataType)).toList)

  /** A Catalyst value of any supported type, or null. */
  def value(value: Any, dataType: DataType): JValue =
    row(
      InterpretedUnsafeProjection.createProjection(Seq(BoundReference(0, dataType, true)))(InternalRow(value))
    )

  def row(row: UnsafeRow): JValue = JString(HexFormat.of().withUpperCase().formatHex(row.getBytes))
}
