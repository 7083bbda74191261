package org.apache.spark.sql.croupier.shuffle

import java.util.SplittableRandom

import scala.collection.mutable.ArrayBuffer

import org.apache.spark.{RangePartitioner, TaskContext}
import org.apache.spark.rdd.{PartitionPruningRDD, RDD}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{BoundReference, SortOrder, UnsafeProjection, UnsafeRow}
import org.apache.spark.sql.catalyst.expressions.codegen.LazilyGeneratedOrdering
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

/** Chooses range bounds by Spark's own rule, from a sample that skips over batches without reading them. */
object RangeBounds {
  private val MostKeys = 1e6
  private val Oversampling = 3

  /** `keys` has one column for each order. */
  def choose(keys: RDD[ColumnarBatch], orders: Seq[SortOrder], partitions: Int): Seq[UnsafeRow] = {
    if (partitions <= 1 || keys.getNumPartitions == 0) return Nil
    val types = orders.map(_.dataType).toArray
    val wanted = math.min(SQLConf.get.rangeExchangeSampleSizePerPartition.toDouble * partitions, MostKeys)
    val each = math.ceil(Oversampling * wanted / keys.getNumPartitions).toInt
    val samples = keys.mapPartitions(batches => Iterator(reservoir(batches, types, each))).collect()

    // A partition with far more than its share of the rows is sampled again, with room for its share.
    val total = samples.map(_._1).sum
    val shares = samples.map { case (rows, _) =>
      math.min(wanted * rows / math.max(total, 1), rows.toDouble).toInt
    }
    val large = shares.indices.filter(shares(_) > each)
    if (large.nonEmpty) {
      val resampled = PartitionPruningRDD
        .create(keys, large.toSet)
        .mapPartitionsWithIndex((i, batches) => Iterator(reservoir(batches, types, shares(large(i)))))
      large.zip(resampled.collect()).foreach { case (index, sample) => samples(index) = sample }
    }

    val weighted = ArrayBuffer.from(samples).flatMap { case (rows, sample) =>
      sample.map(key => (key: InternalRow, rows.toFloat / sample.length))
    }
    implicit val ordering: Ordering[InternalRow] = new LazilyGeneratedOrdering(
      orders.zipWithIndex.map { case (order, i) =>
        order.copy(child = BoundReference(i, order.dataType, true), sameOrderExpressions = Nil)
      }
    )
    if (weighted.isEmpty) Nil
    else
      RangePartitioner
        .determineBounds(weighted, math.min(partitions, weighted.size))
        .toSeq
        .map(_.asInstanceOf[UnsafeRow])
  }

  /** The number of rows, and `size` of them chosen evenly, by Li's algorithm L. */
  private def reservoir(
      batches: Iterator[ColumnarBatch],
      types: Array[DataType],
      size: Int
  ): (Long, Array[UnsafeRow]) = {
    val random = new SplittableRandom(TaskContext.getPartitionId())
    val toUnsafe = UnsafeProjection.create(types)
    val sample = ArrayBuffer.empty[UnsafeRow]
    var (seen, next, chance) = (0L, 0L, 1.0)
    for (batch <- batches) {
      while (next < seen + batch.numRows) {
        val key = toUnsafe(batch.getRow((next - seen).toInt)).copy()
        if (sample.size < size) sample += key else sample(random.nextInt(size)) = key
        next += 1
        if (sample.size == size) {
          chance *= math.pow(1 - random.nextDouble(), 1.0 / size)
          next += math.min(math.log(1 - random.nextDouble()) / math.log1p(-chance), 1e15).toLong
        }
      }
      seen += batch.numRows
    }
    (seen, sample.toArray)
  }
}
