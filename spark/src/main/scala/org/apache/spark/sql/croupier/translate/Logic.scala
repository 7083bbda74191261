package org.apache.spark.sql.croupier.translate

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero
import org.apache.spark.sql.types._

/** Predicates, conditions, hashes, and the wrappers that only guide Spark's planner. */
private[translate] object Logic extends Family {
  val names: Map[Class[_], String] = Map(
    classOf[And] -> "and",
    classOf[Or] -> "or",
    classOf[Not] -> "not",
    classOf[EqualTo] -> "=",
    classOf[EqualNullSafe] -> "<=>",
    classOf[LessThan] -> "<",
    classOf[LessThanOrEqual] -> "<=",
    classOf[GreaterThan] -> ">",
    classOf[GreaterThanOrEqual] -> ">=",
    classOf[In] -> "in",
    classOf[IsNull] -> "isnull",
    classOf[IsNotNull] -> "isnotnull",
    classOf[IsNaN] -> "isnan",
    classOf[NaNvl] -> "nanvl",
    classOf[If] -> "case",
    classOf[CaseWhen] -> "case",
    classOf[Coalesce] -> "coalesce",
    classOf[Greatest] -> "greatest",
    classOf[Least] -> "least",
    classOf[RaiseError] -> "raise",
    classOf[NormalizeNaNAndZero] -> "normalize",
    classOf[BloomFilterMightContain] -> "might_contain",
    classOf[Rand] -> "rand",
    classOf[SparkPartitionID] -> "spark_partition_id",
    classOf[MonotonicallyIncreasingID] -> "monotonically_increasing_id"
  )

  val rewrite: PartialFunction[Expression, Expression] = {
    case e: Alias                    => e.child
    case e: TaggingExpression        => e.child
    case e: DynamicPruningExpression => e.child
    case e: RuntimeReplaceable       => e.replacement
    case InSet(value, items)         => In(value, items.toSeq.map(Literal(_, value.dataType)))
    case e @ Murmur3Hash(_, 42)      => renamed(e, "hash")
    case e @ XxHash64(_, 42L)        => renamed(e, "xxhash64")
    case AtLeastNNonNulls(least, values) if values.nonEmpty =>
      val counts = values.map(value => call("cast", IntegerType, isPresent(value)))
      GreaterThanOrEqual(counts.reduce(call("+", IntegerType, _, _)), Literal(least))
  }

  private def isPresent(value: Expression): Expression = value.dataType match {
    case FloatType | DoubleType => And(IsNotNull(repeatable(value)), Not(IsNaN(value)))
    case _                      => IsNotNull(value)
  }
}
