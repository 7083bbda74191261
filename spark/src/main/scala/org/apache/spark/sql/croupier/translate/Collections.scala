package org.apache.spark.sql.croupier.translate

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.croupier.bridge.Unsupported
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

/** Arrays, maps and structs. */
private[translate] object Collections extends Family {
  val names: Map[Class[_], String] = Map(
    classOf[CreateArray] -> "array",
    classOf[CreateNamedStruct] -> "named_struct",
    classOf[ArrayRepeat] -> "array_repeat",
    classOf[Flatten] -> "flatten",
    classOf[Slice] -> "slice",
    classOf[ArrayContains] -> "array_contains",
    classOf[ArrayPosition] -> "array_position",
    classOf[ArrayMin] -> "array_min",
    classOf[ArrayMax] -> "array_max",
    classOf[ArrayJoin] -> "array_join",
    classOf[GetMapValue] -> "[]",
    classOf[MapKeys] -> "map_keys",
    classOf[MapValues] -> "map_values"
  )

  val rewrite: PartialFunction[Expression, Expression] = {
    case e: GetStructField       => call("field", e.dataType, e.child, Literal(e.ordinal))
    case e: GetArrayStructFields => call("field", e.dataType, e.child, Literal(e.ordinal))
    case e: GetArrayItem         => renamed(e, if (e.failOnError) "[]" else "get")
    case e: ElementAt if e.defaultValueOutOfBound.isEmpty => renamed(e, mayFail("element_at", e.failOnError))
    case e @ Size(_, false)                               => renamed(e, "size")
    case Size(collection, true) => Coalesce(Seq(Size(collection, false), Literal(-1)))
    case e: Sequence if e.start.dataType.isInstanceOf[IntegralType] || e.start.dataType == DateType =>
      renamed(e, "sequence")
    case e: SortArray     => withoutFloats(e, "sort_array", e.dataType)
    case e: ArrayDistinct => withoutFloats(e, "array_distinct", e.dataType)
    case e: CreateMap     => map(e, "map", e.dataType)
    case e: MapFromArrays => map(e, "map_from_arrays", e.dataType)
  }

  /** Whether these functions tell -0.0 from 0.0 depends on the path that Spark's code takes. */
  private def withoutFloats(e: Expression, name: String, compared: DataType): Expression = {
    val hasFloats = compared.existsRecursively(part => part == FloatType || part == DoubleType)
    Unsupported.when(hasFloats, s"$name of floating-point values is not supported")
    renamed(e, name)
  }

  private def map(e: Expression, name: String, result: MapType): Expression = {
    val policy = SQLConf.get.getConf(SQLConf.MAP_KEY_DEDUP_POLICY).toString
    Unsupported.when(policy != "EXCEPTION", s"${SQLConf.MAP_KEY_DEDUP_POLICY.key} is $policy")
    withoutFloats(e, name, result.keyType)
  }
}
