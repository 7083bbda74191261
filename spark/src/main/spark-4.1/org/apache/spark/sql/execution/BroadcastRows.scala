package org.apache.spark.sql.execution

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.execution.joins._

/** The rows of a join's broadcast value, for Croupier. Spark shows its tables only to this package. */
final class BroadcastRows(value: Any) {

  /** Only a table for NOT IN says so, and it then keeps no rows. */
  def hasNullKey: Boolean = value == HashedRelationWithAllNullKeys

  def isEmpty: Boolean = value == EmptyHashedRelation

  def bytes: Long = value match {
    case table: HashedRelation => table.estimatedSize
    case _ => iterator(onePerKey = false).map(_.asInstanceOf[UnsafeRow].getSizeInBytes + 16L).sum
  }

  /** Each row may overwrite the one before. `onePerKey` allows it to leave out a key's further rows. */
  def iterator(onePerKey: Boolean): Iterator[InternalRow] = value match {
    case _ if isEmpty || hasNullKey => Iterator.empty
    case table: LongHashedRelation =>
      val own = table.asReadOnlyCopy()
      val keys = own.keys().map(_.getLong(0))
      if (onePerKey) keys.map(own.getValue(_)) else keys.flatMap(own.get(_))
    case table: HashedRelation => table.asReadOnlyCopy().valuesWithKeyIndex().map(_.getValue)
    case rows                  => rows.asInstanceOf[Array[InternalRow]].iterator
  }
}
