package org.apache.spark.sql.croupier.files

import org.json4s._

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns
import org.apache.spark.sql.croupier.bridge.{Step, Unsupported}
import org.apache.spark.sql.croupier.translate.Expressions
import org.apache.spark.sql.execution.{FileSourceScanExec, ScalarSubquery}
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions

/** The steps that read some columns of a scan. The first takes the rows of the files that are left to Spark,
  * as `input`: the columns that files store, then those that are constant in a file.
  */
private[files] final case class ScanStep(
    scan: FileSourceScanExec,
    columns: Seq[Attribute],
    withFilters: Boolean
) {
  private val conf = scan.relation.sparkSession.sessionState.conf
  private val wanted = AttributeSet(columns)

  val input: Seq[Attribute] = scan.output.filter(wanted.contains)

  val calendars: Calendars = {
    val options = new ParquetOptions(scan.relation.options, conf)
    Calendars(options.datetimeRebaseModeInRead, options.int96RebaseModeInRead)
  }

  def steps: Seq[JValue] = {
    val stored = scan.requiredSchema.zip(scan.output).collect {
      case (field, attribute) if wanted.contains(attribute) =>
        // Spark's reader supplies a default value, or raises its error, for a file that lacks the column.
        val hasDefault = field.metadata.contains(ResolveDefaultColumns.EXISTS_DEFAULT_COLUMN_METADATA_KEY)
        JObject("name" -> JString(field.name), "required" -> JBool(hasDefault || !field.nullable))
    }
    val read = Step(
      "scan",
      "columns" -> JArray(stored.toList),
      "caseSensitive" -> JBool(conf.caseSensitiveAnalysis),
      "assumeNewCalendar" -> JBool(calendars.assumeNew),
      "filters" -> JArray(if (withFilters && conf.parquetFilterPushDown) filters.toList else Nil)
    )
    val order = columns.map(column => input.indexWhere(_.exprId == column.exprId))
    if (order == input.indices) Seq(read) else Seq(read, Step.select(order))
  }

  private def filters: Seq[JValue] =
    scan.dataFilters.filter(_.references.subsetOf(wanted)).flatMap(bareComparison).flatMap { filter =>
      try Some(Expressions.translate(filter, input))
      catch { case _: Unsupported => None }
    }

  /** The filter as a column against literals, in that order, which is what statistics can answer. */
  private def bareComparison(filter: Expression): Option[Expression] =
    filter.transform { case subquery: ScalarSubquery => subquery.toLiteral } match {
      case LessThan(value: Literal, column: Attribute)           => Some(GreaterThan(column, value))
      case LessThanOrEqual(value: Literal, column: Attribute)    => Some(GreaterThanOrEqual(column, value))
      case GreaterThan(value: Literal, column: Attribute)        => Some(LessThan(column, value))
      case GreaterThanOrEqual(value: Literal, column: Attribute) => Some(LessThanOrEqual(column, value))
      case Equality(value: Literal, column: Attribute)           => Some(EqualNullSafe(column, value))
      case StartsWith(column: Attribute, prefix: Literal)        => Some(GreaterThanOrEqual(column, prefix))
      case other if other.children.headOption.exists(_.isInstanceOf[Attribute]) =>
        Option.when(other.children.tail.forall(_.isInstanceOf[Literal]))(other)
      case _ => None
    }
}
