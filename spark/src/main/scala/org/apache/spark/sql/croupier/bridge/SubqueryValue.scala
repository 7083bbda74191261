package org.apache.spark.sql.croupier.bridge

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.LeafExpression
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.types.DataType

/** A scalar subquery's result. It is null while a plan is only checked, so support must not depend on it. */
final case class SubqueryValue(value: Any, dataType: DataType) extends LeafExpression with CodegenFallback {
  override def nullable: Boolean = true
  override def eval(input: InternalRow): Any = value
}
