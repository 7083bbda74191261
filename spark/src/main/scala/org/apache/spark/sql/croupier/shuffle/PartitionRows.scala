package org.apache.spark.sql.croupier.shuffle

import org.apache.spark.util.AccumulatorV2

/** Counts the rows of each partition of a shuffle. A map that has to run again is counted again. */
final class PartitionRows(partitions: Int) extends AccumulatorV2[(Int, Long), Array[Long]] {
  private var counts = Array.emptyLongArray // until there is something to count, so that tasks start small

  override def isZero: Boolean = counts.isEmpty
  override def reset(): Unit = counts = Array.emptyLongArray
  override def value: Array[Long] = if (isZero) new Array[Long](partitions) else counts

  override def add(rows: (Int, Long)): Unit = {
    counts = value
    counts(rows._1) += rows._2
  }

  override def merge(other: AccumulatorV2[(Int, Long), Array[Long]]): Unit = if (!other.isZero) {
    counts = value
    val added = other.value
    for (partition <- counts.indices) counts(partition) += added(partition)
  }

  override def copy(): PartitionRows = {
    val copied = new PartitionRows(partitions)
    copied.merge(this)
    copied
  }
}
