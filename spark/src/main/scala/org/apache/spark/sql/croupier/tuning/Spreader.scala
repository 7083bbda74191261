package org.apache.spark.sql.croupier.tuning

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.aggregate.{CollectList, Final, PartialMerge}
import org.apache.spark.sql.croupier.tuning.Spreader.Attempt
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.aggregate._
import org.apache.spark.sql.execution.joins.ShuffledJoin
import org.apache.spark.sql.execution.window.{WindowExec, WindowGroupLimitExec}

/** What an operator gives for the skewed partitions, in several tasks.
  *
  * @param owners
  *   the partition that each task's rows belong to, unless they have been shuffled again
  * @param cheaper
  *   a plan that gives the same rows sooner, without some of the columns
  */
private case class Spread(plan: SparkPlan, owners: Option[Seq[Int]] = None, cheaper: Option[SparkPlan] = None)

/** Rebuilds a region's operators over pieces of some partitions, which are all skewed in the same input. */
private class Spreader(
    session: SparkSession,
    val region: Region,
    val skews: Seq[Skew],
    sizes: Sizes,
    cores: Int
) {
  val partitions: Seq[Int] = skews.map(_.partition)
  val partitionCount: Int = sizes.rows.size

  val jobs: SideJobs = {
    // These rows agree in their hash modulo the partition count. A common factor would keep them together.
    val wanted = skews.map(_.pieces).sum.min(Spreader.MostTasks)
    new SideJobs(session, Iterator.from(wanted).find(BigInt(_).gcd(partitionCount) == 1).get)
  }

  /** Each task's rows are in the order that the operator gave before. */
  def finished(plan: SparkPlan): Attempt[SparkPlan] = spread(plan).map { result =>
    val complete = jobs.complete(result.plan)
    plan match {
      // Spark cannot see that the ranges keep the window's order.
      case window: WindowExec
          if window.orderSpec.nonEmpty && plan.outputOrdering.size == window.requiredChildOrdering.head.size =>
        complete
      case _ => SideJobs.sorted(complete, plan.outputOrdering)
    }
  }

  def holdsSkewedInput(plan: SparkPlan): Boolean = plan.exists(_ eq region.inputs(skews.head.input).node)

  def mayPassTwice: Attempt[Unit] =
    Either.cond(skews.head.worthSecondPass, (), "a second pass would cost more")

  def spread(plan: SparkPlan): Attempt[Spread] = plan match {
    case StageInput(input) =>
      input
        .cut(skews, cores)
        .filter(pieces => pieces.owners.size > pieces.owners.distinct.size || !holdsSkewedInput(plan))
        .map(pieces => Spread(pieces.plan, Some(pieces.owners)))
        .toRight("its rows are in one block that cannot be shared")
    case sort: SortExec               => spread(sort.child) // whoever needs the order gets it back in the end
    case join: ShuffledJoin           => new SpreadJoin(this, join).result
    case aggregate: BaseAggregateExec => spreadAggregate(aggregate)
    case window: WindowExec =>
      for {
        _ <- mayPassTwice
        functions <- WindowFunctions.of(window)
        input <- spread(window.child)
        result <- new SpreadWindow(window, functions, input, jobs).result(partitions.map(sizes.rows).sum)
      } yield result
    case _: WindowGroupLimitExec => Left("a limit on ranks has dropped what it can")
    case _ =>
      spread(Region.inputOf(plan).get).map { input =>
        Spread(
          Region.withInput(plan, input.plan),
          input.owners,
          input.cheaper.filter(_ => plan.isInstanceOf[ProjectExec])
        )
      }
  }

  /** The shuffle that the aggregate needs is added in the end, and carries what its partial step leaves. */
  private def spreadAggregate(aggregate: BaseAggregateExec): Attempt[Spread] = {
    val functions = aggregate.aggregateExpressions.map(_.aggregateFunction)
    val below = aggregate.child match {
      case sort: SortExec => sort.child
      case other          => other
    }
    if (functions.exists(Repeatable.showsOrder) && aggregate.exists(_.isInstanceOf[WindowExec])) {
      Left("the aggregate may rely on a window's order")
    } else if (StageInput.unapply(below).isEmpty || aggregate.requiredChildDistributionExpressions.isEmpty) {
      spread(below).map(input => Spread(aggregate.withNewChildren(Seq(input.plan))))
    } else if (functions.exists(_.isInstanceOf[CollectList])) {
      Left("one task must hold a whole list")
    } else {
      for {
        _ <- mayPassTwice
        _ <- Either.cond(
          aggregate.aggregateExpressions.forall(e => e.mode == Final || e.mode == PartialMerge),
          (),
          "it has no partial step"
        )
        input <- spread(below)
      } yield Spread(aggregate.withNewChildren(Seq(mergeStates(aggregate, input.plan))))
    }
  }

  /** Merges the states within each piece, and gives states again. */
  private def mergeStates(aggregate: BaseAggregateExec, states: SparkPlan): SparkPlan = {
    val merging = aggregate.aggregateExpressions.map(_.copy(mode = PartialMerge))
    val buffers = merging.flatMap(_.aggregateFunction.aggBufferAttributes)
    val build = aggregate match {
      case _: HashAggregateExec       => HashAggregateExec.apply _
      case _: ObjectHashAggregateExec => ObjectHashAggregateExec.apply _
      case _                          => SortAggregateExec.apply _
    }
    build(
      None,
      false,
      None,
      aggregate.groupingExpressions,
      merging,
      buffers,
      aggregate.initialInputBufferOffset,
      states.output,
      states
    )
  }
}

private object Spreader {

  /** A result, or the reason why there is none. */
  type Attempt[T] = Either[String, T]

  private val MostTasks = 128
}
