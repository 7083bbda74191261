package org.apache.spark.sql.croupier.tuning

import org.apache.spark.sql.catalyst.plans.physical.{HashPartitioning, SinglePartition}
import org.apache.spark.sql.croupier.exec.CroupierShuffleExchangeExec
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive._
import org.apache.spark.sql.execution.datasources.BucketingUtils
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS
import org.apache.spark.util.collection.BitSet

/** Some partitions' rows in more tasks than before. Task i has rows of partition `owners(i)` alone. */
private case class Pieces(plan: SparkPlan, owners: Seq[Int])

/** A leaf of a stage whose rows are partitioned by hash, and whose sizes are known. */
private sealed trait StageInput {
  def node: SparkPlan

  /** The partitions that each task reads at present. */
  def ranges: Seq[Range]
  def sizes: Sizes

  /** A task for each range. A bucketed table accepts only one range for each bucket, which may be empty. */
  def read(ranges: Seq[Range]): SparkPlan
  def cut(skews: Seq[Skew], cores: Int): Option[Pieces]
}

private object StageInput {
  def unapply(plan: SparkPlan): Option[StageInput] = plan match {
    case stage: ShuffleQueryStageExec if isSparksOwn(stage) => Some(new ShuffleInput(plan, stage, None))
    case read @ AQEShuffleReadExec(stage: ShuffleQueryStageExec, specs)
        if isSparksOwn(stage) && read.isCoalescedRead =>
      val ranges = specs.collect { case CoalescedPartitionSpec(start, end, _) => start until end }
      Some(new ShuffleInput(plan, stage, Some(ranges)))
    case scan: FileSourceScanExec if scan.bucketedScan && scan.optionalNumCoalescedBuckets.isEmpty =>
      Some(new BucketInput(scan))
    case _ => None
  }

  private def isSparksOwn(stage: ShuffleQueryStageExec): Boolean =
    stage.isMaterialized && stage.mapStats.isDefined && stage.shuffle.shuffleOrigin == ENSURE_REQUIREMENTS &&
      (stage.outputPartitioning.isInstanceOf[HashPartitioning] || stage.outputPartitioning == SinglePartition)

  def oneByOne(partitions: Seq[Int]): Seq[Range] = partitions.map(partition => partition until partition + 1)
}

private class ShuffleInput(val node: SparkPlan, stage: ShuffleQueryStageExec, merged: Option[Seq[Range]])
    extends StageInput {
  private val native = Some(stage.shuffle).collect { case exchange: CroupierShuffleExchangeExec => exchange }
  // A shuffle without maps has no statistics.
  private val bytes = stage.mapStats.fold(new Array[Long](stage.shuffle.numPartitions))(_.bytesByPartitionId)

  override val ranges: Seq[Range] = merged.getOrElse(StageInput.oneByOne(bytes.indices))

  /** Spark's own exchange counts only all rows together. */
  override def sizes: Sizes = {
    val rowsPerByte = stage.getRuntimeStatistics.rowCount.fold(0.0)(_.toDouble) / bytes.sum.max(1)
    Sizes(
      native.flatMap(_.rowsByPartition).getOrElse(bytes.map(size => (size * rowsPerByte).toLong)).toSeq,
      bytes.toSeq
    )
  }

  def spec(range: Range): ShufflePartitionSpec =
    CoalescedPartitionSpec(range.start, range.end, range.map(bytes).sum)

  override def read(ranges: Seq[Range]): SparkPlan = AQEShuffleReadExec(stage, ranges.map(spec))

  override def cut(skews: Seq[Skew], cores: Int): Option[Pieces] = {
    val targets = skews.flatMap { skew =>
      val total = bytes(skew.partition)
      // Each share fetches the whole block, so more of them than cores would only add work.
      byMaps(skew).map(_ -> total / skew.pieces.min(cores))
    }
    val shares = Shares(stage, targets)
    Some(
      Pieces(
        shares.plan,
        shares.specs.collect { case piece: PartialReducerPartitionSpec => piece.reducerIndex }
      )
    )
  }

  /** The engine's exchange reports more bytes than its blocks have, and the cuts go by the blocks. */
  private def byMaps(skew: Skew): Seq[PartialReducerPartitionSpec] = {
    val reported = bytes(skew.partition)
    val stored = native.flatMap(_.bytesByPartition).fold(reported)(_(skew.partition)).max(1)
    ShufflePartitionsUtil
      .createSkewPartitionSpecs(stage.shuffle.shuffleId, skew.partition, stored / skew.pieces)
      .map(_.map(piece => piece.copy(dataSize = (piece.dataSize.toDouble / stored * reported).toLong)))
      .getOrElse(Seq(PartialReducerPartitionSpec(skew.partition, 0, stage.shuffle.numMappers, reported)))
  }
}

private class BucketInput(val node: FileSourceScanExec) extends StageInput {
  private val buckets = node.outputPartitioning.numPartitions

  override val ranges: Seq[Range] = StageInput.oneByOne(0 until buckets)

  override def sizes: Sizes = {
    val files = node.selectedPartitions.toPartitionArray.toSeq
    val bytes = files.groupMapReduce(file => BucketingUtils.getBucketId(file.toPath.getName))(_.length)(_ + _)
    val estimates = (0 until buckets).map(b =>
      Estimate.ofFiles(node, bytes.get(Some(b)).filter(_ => isRead(b)).getOrElse(0L))
    )
    Sizes(estimates.map(_.rows.toLong), estimates.map(_.bytes.toLong))
  }

  override def read(ranges: Seq[Range]): SparkPlan = only(ranges.flatten)

  /** A bucket is read as plain files. Their number must be known now, before any pruning by a subquery. */
  override def cut(skews: Seq[Skew], cores: Int): Option[Pieces] = Option.when(node.subqueries.isEmpty) {
    val scans =
      skews.map(skew => skew.partition -> only(Seq(skew.partition)).copy(disableBucketedScan = true))
    val owners = scans.flatMap { case (bucket, scan) => Seq.fill(scan.inputRDD.getNumPartitions)(bucket) }
    Pieces(UnionExec(scans.map(_._2)), owners)
  }

  private def isRead(bucket: Int): Boolean = node.optionalBucketSet.forall(_.get(bucket))

  private def only(chosen: Seq[Int]): FileSourceScanExec = {
    val set = new BitSet(buckets)
    chosen.filter(isRead).foreach(set.set)
    node.copy(optionalBucketSet = Some(set))
  }
}
