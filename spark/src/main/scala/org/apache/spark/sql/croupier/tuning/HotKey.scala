package org.apache.spark.sql.croupier.tuning

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.TypeUtils
import org.apache.spark.sql.execution.{FilterExec, LocalLimitExec, ProjectExec, SparkPlan}
import org.apache.spark.sql.types.IntegerType

/** A value of the first ordering column, after which a new range starts. `below` and `above` are values a
  * little way off. The rows next to the cut are filled in for the functions that need them.
  */
private case class Cut(
    below: Literal,
    at: Literal,
    above: Literal,
    lastRows: Seq[InternalRow] = Nil,
    firstRows: Seq[InternalRow] = Nil
)

/** A window's partition that is worth several tasks. Its cuts are in the window's order. */
private case class HotKey(values: Seq[Literal], cuts: Seq[Cut])

/** Finds hot keys, and places rows among their cuts. Equal values are never on both sides of a cut. */
private class KeyRanges(keys: Seq[Expression], order: SortOrder) {
  import KeyRanges._

  def sample(rows: SparkPlan, estimatedRows: Long, jobs: SideJobs): Seq[HotKey] = {
    val wanted = SamplesPerRange * jobs.tasks
    val narrow = ProjectExec((keys :+ order.child).map(Alias(_, "sampled")()), rows)
    val chosen = FilterExec(LessThan(Rand(0L), Literal(wanted.toDouble / estimatedRows.max(1))), narrow)
    val sample = jobs.collect(LocalLimitExec(wanted, chosen))
    val keyOf = InterpretedUnsafeProjection.createProjection(
      BindReferences.bindReferences[Expression](narrow.output.init, narrow.output)
    )
    sample.groupBy(keyOf(_).copy()).values.toSeq.sortBy(-_.size).flatMap { rowsOfKey =>
      val ranges = rowsOfKey.size * jobs.tasks / sample.size
      val values = keys.zipWithIndex.map { case (key, i) =>
        Literal(rowsOfKey.head.get(i, key.dataType), key.dataType)
      }
      Option.when(ranges > 1)(HotKey(values, cutsOf(rowsOfKey.map(_.get(keys.size, order.dataType)), ranges)))
    }
  }

  /** For a row of hot key k that is after i of `bounds(k)`, `choices(k)(i)`. For other rows, null. */
  def locate(hot: Seq[HotKey], bounds: Seq[Seq[Literal]], choices: Seq[Seq[Option[Int]]]): Expression =
    hot.lazyZip(bounds).lazyZip(choices).toSeq.foldRight[Expression](Literal(null, IntegerType)) {
      case ((key, itsBounds, itsChoices), otherwise) =>
        val found = search(
          itsBounds.map(isAfter),
          itsChoices.map(choice => Literal(choice.getOrElse(null), IntegerType))
        )
        keys.lazyZip(key.values).map(EqualNullSafe).reduceOption(And).fold(found)(If(_, found, otherwise))
    }

  private def isAfter(bound: Literal): Expression = {
    val beyond = if (order.isAscending) GreaterThan(order.child, bound) else LessThan(order.child, bound)
    if (order.nullOrdering == NullsLast) Or(IsNull(order.child), beyond) else beyond
  }

  private def cutsOf(sampled: Seq[Any], ranges: Int): Seq[Cut] = {
    val ascending = TypeUtils.getInterpretedOrdering(order.dataType)
    val sorted =
      sampled.filter(_ != null).sorted(if (order.isAscending) ascending else ascending.reverse).toIndexedSeq
    val step = sorted.size / ranges
    def at(index: Int) = Literal(sorted(index), order.dataType)
    val places = if (step == 0) Nil else (1 until ranges).map(_ * step)
    places
      .filter(place => !ascending.equiv(sorted(place), sorted((place + step).min(sorted.size - 1))))
      .map(place => Cut(at(place - step / Nearness), at(place), at(place + step / Nearness)))
  }
}

private object KeyRanges {
  private val SamplesPerRange = 200
  private val Nearness = 8

  /** The choice after the last test that holds, by bisection. Once a test fails, so must all later ones. */
  def search(tests: Seq[Expression], choices: Seq[Expression]): Expression =
    if (tests.isEmpty) choices.head
    else {
      val middle = tests.size / 2
      If(
        tests(middle),
        search(tests.drop(middle + 1), choices.drop(middle + 1)),
        search(tests.take(middle), choices)
      )
    }
}
