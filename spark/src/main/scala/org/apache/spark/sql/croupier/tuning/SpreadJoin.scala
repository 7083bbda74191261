package org.apache.spark.sql.croupier.tuning

import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.catalyst.plans.physical._
import org.apache.spark.sql.catalyst.util.UnsafeRowUtils
import org.apache.spark.sql.croupier.tuning.Spreader.Attempt
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.aggregate.HashAggregateExec
import org.apache.spark.sql.execution.joins.{ShuffledJoin, SortMergeJoinExec}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{AtomicType, NumericType}

/** Joins each piece of the skewed side with the whole partition of the other side.
  *
  * No piece can tell that a row of the other side has no match at all. Where the join must know, a second
  * pass lists the other side's matched rows, by the values that decide a match, and that side is joined with
  * the list. Values are used because row numbers could change in a retry.
  */
private class SpreadJoin(spreader: Spreader, join: ShuffledJoin) {
  import spreader.{jobs, partitions}

  private val skewedIsLeft = !spreader.holdsSkewedInput(join.right)
  private def skewedFirst[T](left: T, right: T): (T, T) = if (skewedIsLeft) (left, right) else (right, left)
  private val (skewed, other) = skewedFirst(unsorted(join.left), unsorted(join.right))
  private val (skewedKeys, otherKeys) = skewedFirst(join.leftKeys, join.rightKeys)

  def result: Attempt[Spread] =
    if (!join.conf.getConf(SQLConf.SKEW_JOIN_ENABLED)) Left(s"${SQLConf.SKEW_JOIN_ENABLED.key} is false")
    else
      spreader.spread(skewed).flatMap {
        case Spread(plan, Some(owners), _) if needsNoSecondPass =>
          readable(other)
            .map(whole => Spread(joined(join.joinType, plan, repeated(whole, plan, owners)), Some(owners)))
        case Spread(plan, Some(owners), _) => inTwoPasses(plan, owners).map(Spread(_))
        case Spread(plan, None, _) =>
          Right(
            Spread(
              joined(join.joinType, jobs.shuffle(plan, skewedKeys), jobs.shuffle(selected(other), otherKeys))
            )
          )
      }

  private def needsNoSecondPass: Boolean = join.joinType match {
    case _: InnerLike => true
    case FullOuter    => false
    case RightOuter   => !skewedIsLeft
    case _            => skewedIsLeft
  }

  private def inTwoPasses(pieces: SparkPlan, owners: Seq[Int]): Attempt[SparkPlan] = for {
    _ <- spreader.mayPassTwice
    _ <- Either.cond(join.joinType != LeftSingle, (), "a subquery must see all of its rows")
    _ <- Either.cond(Repeatable(skewed) && Repeatable(other), (), "a retry might change its rows")
    _ <- Either.cond(
      conditionColumns.forall(decidesByValue),
      (),
      "equal values might differ for the condition"
    )
    withoutNulls <- if (hasNullKeys) peelNullKeys.map(Some(_)) else Right(None)
    whole <- withoutNulls.fold(readable(other))(peeled => materialized(peeled._2))
  } yield {
    def copies = repeated(whole, pieces, owners)
    def marked(joinType: JoinType) =
      joinWithMatches(joinType, whole.read(StageInput.oneByOne(partitions)), copies, pieces)
    val pairing = if (join.joinType != FullOuter) Inner else if (skewedIsLeft) LeftOuter else RightOuter
    join.joinType match {
      case LeftExistence(joinType) => marked(joinType)
      case _ =>
        UnionExec(Seq(joined(pairing, pieces, copies), padded(marked(LeftAnti))) ++ withoutNulls.map(_._1))
    }
  }

  /** `rows` against the values of those of its `copies` that match in some piece. */
  private def joinWithMatches(
      joinType: JoinType,
      rows: SparkPlan,
      copies: SparkPlan,
      pieces: SparkPlan
  ): SparkPlan = {
    val values = otherKeys ++ conditionColumns.flatMap(c =>
      Seq(Coalesce(Seq(c, Literal.default(c.dataType))), IsNull(c))
    )
    val needed = AttributeSet(skewedKeys ++ join.condition)
    val narrow = ProjectExec(pieces.output.filter(needed.contains), pieces)
    val matched =
      SortMergeJoinExec(otherKeys, skewedKeys, LeftSemi, join.condition, copies, narrow, isSkewJoin = true)
    val listed = ProjectExec(values.map(Alias(_, "matched")()), matched)
    val distinct = HashAggregateExec(None, false, None, listed.output, Nil, Nil, 0, listed.output, listed)
    SortMergeJoinExec(
      values,
      listed.output,
      joinType,
      None,
      jobs.shuffle(rows, values),
      jobs.shuffle(distinct, listed.output)
    )
  }

  private def conditionColumns: Seq[Attribute] = other.output.filter(AttributeSet(join.condition).contains)

  /** Zero equals minus zero, which comparisons and arithmetic cannot tell apart, but other functions can. */
  private def decidesByValue(column: Attribute): Boolean = {
    def isPlain(expression: Expression) = expression match {
      case _: LeafExpression | _: BinaryOperator | _: Not | _: IsNull | _: IsNotNull | _: Abs => true
      case cast: Cast => cast.dataType.isInstanceOf[NumericType]
      case _          => !expression.references.contains(column)
    }
    column.dataType.isInstanceOf[AtomicType] && RowOrdering.isOrderable(column.dataType) &&
    UnsafeRowUtils.isBinaryStable(column.dataType) &&
    !(Repeatable.isFloating(column.dataType) && join.condition.exists(_.exists(!isPlain(_))))
  }

  /** Only a full join still has both sides' null keys, and they all hash alike. */
  private def hasNullKeys: Boolean = {
    val nullPartition =
      HashPartitioning(Seq(Literal(null)), spreader.partitionCount).partitionIdExpression.eval()
    join.joinType == FullOuter && otherKeys.exists(_.nullable) && partitions.contains(nullPartition)
  }

  /** The output for the other side's null keys, which match nothing, and its remaining rows. */
  private def peelNullKeys: Attempt[(SparkPlan, SparkPlan)] = spreader.spread(other).map { rows =>
    val hasKey = otherKeys.map(IsNotNull).reduce(And)
    (padded(FilterExec(Not(hasKey), rows.plan)), FilterExec(hasKey, rows.plan))
  }

  private def padded(rows: SparkPlan): SparkPlan = ProjectExec(
    join.output.map(c =>
      if (rows.outputSet.contains(c)) c else Alias(Literal(null, c.dataType), c.name)(c.exprId)
    ),
    rows
  )

  private def joined(joinType: JoinType, skewedSide: SparkPlan, otherSide: SparkPlan): SparkPlan = {
    val (left, right) = skewedFirst(skewedSide, otherSide)
    Region.aligned(join, joinType, left, right)
  }

  /** An inner join insists that its sides report the same count, and a union reports none. */
  private def repeated(whole: ShuffleInput, pieces: SparkPlan, owners: Seq[Int]): SparkPlan = {
    val read = whole.read(StageInput.oneByOne(owners))
    if (pieces.outputPartitioning.numPartitions == owners.size) read else UnionExec(Seq(read))
  }

  /** A side that is computed in this stage is computed once, so that every piece meets the same rows. */
  private def readable(side: SparkPlan): Attempt[ShuffleInput] = side match {
    case StageInput(input: ShuffleInput) => Right(input)
    case _                               => materialized(selected(side))
  }

  private def materialized(rows: SparkPlan): Attempt[ShuffleInput] =
    hashedBy(other.outputPartitioning)
      .map(keys => jobs.materialize(rows, HashPartitioning(keys, spreader.partitionCount)))
      .toRight("the other side is not partitioned by hash")

  private def hashedBy(partitioning: Partitioning): Option[Seq[Expression]] = partitioning match {
    case hash: HashPartitioningLike  => Some(hash.expressions)
    case PartitioningCollection(all) => all.flatMap(hashedBy).headOption
    case _                           => None
  }

  private def selected(side: SparkPlan): SparkPlan = spreader.region.select(side, partitions.toSet).get

  private def unsorted(side: SparkPlan): SparkPlan = side match {
    case sort: SortExec => sort.child
    case _              => side
  }
}
