package org.apache.spark.sql.croupier.tuning

import scala.annotation.tailrec

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions
import org.apache.spark.sql.catalyst.plans.physical._
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.croupier.CroupierConf
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.exchange._
import org.apache.spark.sql.internal.SQLConf

/** Replaces the default of 200 partitions by a count that suits each shuffle's input and the cluster. It runs
  * again whenever a stage has finished, so later shuffles are sized from measured inputs.
  */
private class ChoosePartitionCounts(session: SparkSession) extends Rule[SparkPlan] {
  import ChoosePartitionCounts.Choice

  override def apply(plan: SparkPlan): SparkPlan = {
    val userChose = conf.contains(SQLConf.SHUFFLE_PARTITIONS.key) ||
      conf.contains(SQLConf.COALESCE_PARTITIONS_INITIAL_PARTITION_NUM.key)
    if (!CroupierConf.enabled(conf) || userChose || !conf.coalesceShufflePartitionsEnabled) return plan

    val stages = plan +: plan.collect { case exchange: Exchange => exchange.child }
    val choices = keepReuse(stages.flatMap(choose)).filter(_.partitions != conf.numShufflePartitions)
    val counts = choices.flatMap(choice => choice.shuffles.map(_.id -> choice.partitions)).toMap
    val tuned = plan.transformDown {
      case shuffle: ShuffleExchangeExec if counts.contains(shuffle.id) =>
        shuffle.copy(outputPartitioning = withCount(shuffle.outputPartitioning, counts(shuffle.id)))
    }
    if (choices.isEmpty || !ValidateRequirements.validate(tuned)) return plan
    for (choice <- choices)
      Tuning.decided("partitions", s"a stage reads ${choice.partitions} partitions: ${choice.why}")
    tuned
  }

  /** The shuffles that one stage reads may have to line up, so they get one count. */
  private def choose(stage: SparkPlan): Option[Choice] = {
    val (tunable, others) = inputsOf(stage).partition(isTunable)
    val shuffles = tunable.collect { case shuffle: ShuffleExchangeExec => shuffle }
    Option.when(shuffles.nonEmpty && !others.exists(fixesCount)) {
      val estimate = shuffles.map(Estimate.of).reduce(_ + _)
      val (partitions, why) = new Advice(session.sparkContext, conf).partitions(estimate)
      // The user's own shuffles decide which keys share a file, so they are never made coarser.
      val mayLower = !estimate.mayBeLarger && shuffles.forall(_.shuffleOrigin == ENSURE_REQUIREMENTS)
      Choice(shuffles, if (mayLower) partitions else partitions.max(conf.numShufflePartitions), why)
    }
  }

  private def inputsOf(plan: SparkPlan): Seq[SparkPlan] =
    if (plan.isInstanceOf[Exchange] || plan.children.isEmpty) Seq(plan) else plan.children.flatMap(inputsOf)

  private def isTunable(input: SparkPlan): Boolean = input match {
    case ShuffleExchangeExec(
          _: HashPartitioning | _: RangePartitioning | _: RoundRobinPartitioning,
          _,
          origin,
          _
        ) =>
      val hasOwnCount = origin match {
        case ENSURE_REQUIREMENTS | REPARTITION_BY_COL => false
        case REBALANCE_PARTITIONS_BY_COL | REBALANCE_PARTITIONS_BY_NONE =>
          input.logicalLink.collect { case r: RebalancePartitions => r }.exists(_.optNumPartitions.isDefined)
        case _ => true
      }
      !hasOwnCount && input.outputPartitioning.numPartitions == conf.numShufflePartitions
    case _ => false
  }

  private def fixesCount(input: SparkPlan): Boolean = input.outputPartitioning match {
    case _: UnknownPartitioning | _: RangePartitioning | _: RoundRobinPartitioning => false
    case SinglePartition | _: BroadcastPartitioning                                => false
    case _                                                                         => true
  }

  /** Spark runs equal shuffles once, so they must stay equal. */
  @tailrec
  private def keepReuse(choices: Seq[Choice]): Seq[Choice] = {
    val raised = choices.map { choice =>
      choices
        .filter(_.partitions > choice.partitions)
        .find(_.shuffles.exists(shuffle => choice.shuffles.exists(_.sameResult(shuffle))))
        .fold(choice)(larger =>
          Choice(choice.shuffles, larger.partitions, "it shares a shuffle with a larger stage")
        )
    }
    if (raised.map(_.partitions) == choices.map(_.partitions)) choices else keepReuse(raised)
  }

  private def withCount(partitioning: Partitioning, count: Int): Partitioning = partitioning match {
    case hash: HashPartitioning   => hash.copy(numPartitions = count)
    case range: RangePartitioning => range.copy(numPartitions = count)
    case _                        => RoundRobinPartitioning(count)
  }
}

private object ChoosePartitionCounts {
  private case class Choice(shuffles: Seq[ShuffleExchangeExec], partitions: Int, why: String)
}
