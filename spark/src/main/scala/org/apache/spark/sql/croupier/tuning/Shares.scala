package org.apache.spark.sql.croupier.tuning

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, ShuffleQueryStageExec}
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec

/** A read of a shuffle, and what each of its tasks fetches. */
private case class Shares(plan: SparkPlan, specs: Seq[ShufflePartitionSpec])

/** Spark can fetch no less than one map's block. So several tasks fetch the same block, and each keeps the
  * rows whose hash is its own. Row numbers would not do: a retried map may write its rows in another order.
  */
private object Shares {
  private val MostShares = 16
  private val Tolerance = 1.5

  /** Reads each spec, in several tasks if it is well above its target size. */
  def apply(stage: ShuffleQueryStageExec, targets: Seq[(ShufflePartitionSpec, Long)]): Shares = {
    val excess = targets.map { case (spec, target) =>
      spec -> bytesOfOnePartition(spec).toDouble / target.max(1)
    }
    val (large, fitting) = excess.partition(_._2 >= Tolerance)
    if (large.isEmpty || !canShare(stage)) {
      Shares(AQEShuffleReadExec(stage, targets.map(_._1)), targets.map(_._1))
    } else {
      // One count for all keeps the plan small.
      val count = (large.map(_._2).sum / large.size).round.min(MostShares).toInt
      val share = Pmod(rowHash(stage.output), Literal(count))
      val shared = large.map(_._1).map(divided(stage, _, count))
      val reads =
        (0 until count).map(i => FilterExec(EqualTo(share, Literal(i)), AQEShuffleReadExec(stage, shared)))
      val rest = Option.when(fitting.nonEmpty)(AQEShuffleReadExec(stage, fitting.map(_._1)))
      Shares(UnionExec(reads ++ rest), Seq.fill(count)(shared).flatten ++ fitting.map(_._1))
    }
  }

  /** The leading constant makes it independent of the hash that chose the partition. */
  def rowHash(columns: Seq[Attribute]): Expression =
    new Murmur3Hash(Literal(1) +: columns.filter(column => RowOrdering.isOrderable(column.dataType)))

  /** How a partial aggregate groups its rows depends on its memory. */
  private def canShare(stage: ShuffleQueryStageExec): Boolean =
    Repeatable(stage) && !stage.canonicalized.children.exists(_.isInstanceOf[BaseAggregateExec])

  private def bytesOfOnePartition(spec: ShufflePartitionSpec): Long = spec match {
    case piece: PartialReducerPartitionSpec                                  => piece.dataSize
    case CoalescedPartitionSpec(start, end, Some(bytes)) if end == start + 1 => bytes
    case _                                                                   => 0
  }

  private def divided(
      stage: ShuffleQueryStageExec,
      spec: ShufflePartitionSpec,
      count: Int
  ): ShufflePartitionSpec = spec match {
    case piece: PartialReducerPartitionSpec => piece.copy(dataSize = piece.dataSize / count)
    case whole: CoalescedPartitionSpec =>
      PartialReducerPartitionSpec(
        whole.startReducerIndex,
        0,
        stage.shuffle.numMappers,
        whole.dataSize.get / count
      )
    case _ => spec
  }
}
