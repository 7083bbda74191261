package org.apache.spark.sql.croupier.translate

import org.json4s._

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke
import org.apache.spark.sql.catalyst.util.DateTimeUtils
import org.apache.spark.sql.croupier.bridge.{Step, SubqueryValue, Unsupported}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{DataType, TimestampType}

/** Spark's expressions as the JSON that the engine's `DecodeExpression` reads. */
object Expressions {

  /** The engine recurses on the stack of a JVM thread. */
  private val MaxDepth = 200

  private val families = Seq(Logic, Numbers, Casts, Strings, Dates, Collections, ExpressionShims)
  private val names = families.flatMap(_.names).toMap
  private val rewrite = families.map(_.rewrite).reduce(_ orElse _)

  /** Throws [[Unsupported]] unless the engine gives exactly Spark's values. */
  def translate(expression: Expression, input: Seq[Attribute]): JValue = encode(expression, input, 0)

  def project(expressions: Seq[Expression], input: AttributeSeq): JValue =
    Step.project(expressions.map(encode(_, input, 0)))

  private def encode(expression: Expression, input: AttributeSeq, depth: Int): JValue = {
    Unsupported.when(depth > MaxDepth, s"an expression is more than $MaxDepth levels deep")
    val dataType = "type" -> Step.dataType(expression.dataType)
    def constant(value: Any) = JObject(dataType, "value" -> Step.value(value, expression.dataType))
    expression match {
      case column: BoundReference => JObject("column" -> JLong(column.ordinal.toLong))
      case column: AttributeReference =>
        Unsupported.when(input.indexOf(column.exprId) < 0, s"${column.name} is not a column of the input")
        JObject("column" -> JLong(input.indexOf(column.exprId).toLong))
      case Literal(value, _)       => constant(value)
      case SubqueryValue(value, _) => constant(value)
      case EngineCall(name, args, _) =>
        JObject(
          dataType,
          "call" -> JString(name),
          "args" -> JArray(args.map(encode(_, input, depth + 1)).toList)
        )
      case _ =>
        checkTimeZone(expression)
        encode(rewrite.applyOrElse(expression, byName), input, depth)
    }
  }

  private def byName(e: Expression): Expression = names.get(e.getClass) match {
    case Some(name) => EngineCall(name, e.children, e.dataType)
    case None =>
      throw Unsupported(e match {
        case udf: UserDefinedExpression => s"the user-defined function ${udf.name} is not supported"
        case invoke: StaticInvoke       => s"the function ${invoke.functionName} is not supported"
        case _ if e.children.isEmpty || e.prettyName.isEmpty => s"${e.nodeName} is not supported"
        case _ => s"this use of ${e.prettyName} is not supported"
      })
  }

  /** The engine has one zone for a task, where an expression keeps the one that it was analyzed in. */
  private def checkTimeZone(expression: Expression): Unit = expression match {
    case cast: Cast if !hasInstant(cast.dataType) && !hasInstant(cast.child.dataType) =>
    case e: TimeZoneAwareExpression if e.timeZoneId.isDefined =>
      val session = DateTimeUtils.getZoneId(SQLConf.get.sessionLocalTimeZone)
      Unsupported.when(
        e.zoneId.normalized != session.normalized,
        s"${e.prettyName} works in the time zone ${e.zoneId}, which is not the session's"
      )
    case _ =>
  }

  private def hasInstant(dataType: DataType): Boolean = dataType.existsRecursively(_ == TimestampType)
}
