package org.apache.spark.sql.croupier

import java.io.{File, IOException, InputStream}
import java.nio.channels.FileChannel
import java.nio.file.StandardOpenOption.{CREATE, READ, WRITE}

import scala.collection.mutable.ArrayBuffer
import scala.util.Using

import org.apache.spark._
import org.apache.spark.internal.config._
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.serializer.SerializerManager
import org.apache.spark.shuffle._
import org.apache.spark.shuffle.sort.SortShuffleManager
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.croupier.shuffle.Block
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.metric.{
  SQLMetric,
  SQLShuffleReadMetricsReporter,
  SQLShuffleWriteMetricsReporter
}
import org.apache.spark.storage.{BlockId, ShuffleBlockBatchId, ShuffleBlockId}
import org.apache.spark.util.Utils

/** Where Spark's stock manager only keeps plain files, blocks go into those files and come back without
  * passing through its writers and its codec. Spark still commits, serves, moves and deletes the files.
  */
object DirectShuffle {
  def isPossible: Boolean = {
    val env = SparkEnv.get
    env.shuffleManager.getClass == classOf[SortShuffleManager] &&
    env.conf.get(SHUFFLE_IO_PLUGIN_CLASS) == SHUFFLE_IO_PLUGIN_CLASS.defaultValueString &&
    !env.conf.get(IO_ENCRYPTION_ENABLED) && !env.conf.get(PUSH_BASED_SHUFFLE_ENABLED)
  }
}

final class DirectWriter(metrics: Map[String, SQLMetric]) extends ShuffleWriteProcessor {
  private case class Extent(partition: Int, offset: Long, size: Long)

  override def write(
      records: Iterator[_],
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      mapIndex: Int,
      context: TaskContext
  ): MapStatus = {
    val env = SparkEnv.get
    val written = new SQLShuffleWriteMetricsReporter(context.taskMetrics().shuffleWriteMetrics, metrics)
    // The manager learns which files to delete only when it is asked for a writer.
    env.shuffleManager
      .getWriter[Any, Any](dependency.shuffleHandle, mapId, context, written)
      .stop(success = false)
    val resolver = env.shuffleManager.shuffleBlockResolver.asInstanceOf[IndexShuffleBlockResolver]
    val Seq(arrived, ordered) =
      Seq.fill(2)(resolver.createTempFile(resolver.getDataFile(dependency.shuffleId, mapId)))
    try {
      val extents = append(records.asInstanceOf[Iterator[(Int, Block)]], arrived, written)
      val began = System.nanoTime()
      val sorted = extents.sortBy(_.partition)
      if (sorted != extents) copy(sorted, arrived, ordered)
      val sizes = new Array[Long](dependency.partitioner.numPartitions)
      extents.foreach(extent => sizes(extent.partition) += extent.size)
      // Blocks carry their own checksums. If another attempt has won, this replaces the sizes by its own.
      resolver.writeMetadataFileAndCommit(
        dependency.shuffleId,
        mapId,
        sizes,
        Array.empty,
        if (sorted == extents) arrived else ordered
      )
      written.incWriteTime(System.nanoTime() - began)
      MapStatus(env.blockManager.shuffleServerId, sizes, mapId)
    } finally Seq(arrived, ordered).foreach(_.delete())
  }

  private def append(
      blocks: Iterator[(Int, Block)],
      file: File,
      written: ShuffleWriteMetricsReporter
  ): Seq[Extent] =
    Using.resource(FileChannel.open(file.toPath, CREATE, WRITE)) { out =>
      val extents = ArrayBuffer.empty[Extent]
      var end = 0L
      for ((partition, block) <- blocks) {
        val (began, parts) = (System.nanoTime(), Array(block.header, block.bytes))
        val size = parts.map(_.remaining.toLong).sum
        while (block.bytes.hasRemaining) out.write(parts)
        if (extents.lastOption.exists(_.partition == partition))
          extents(extents.size - 1) = extents.last.copy(size = extents.last.size + size)
        else extents += Extent(partition, end, size)
        end += size
        written.incBytesWritten(size)
        written.incRecordsWritten(1)
        written.incWriteTime(System.nanoTime() - began)
      }
      extents.toSeq
    }

  private def copy(extents: Seq[Extent], from: File, to: File): Unit =
    Using.resources(FileChannel.open(from.toPath, READ), FileChannel.open(to.toPath, CREATE, WRITE)) {
      (in, out) =>
        extents.foreach(extent => Utils.copyFileStreamNIO(in, out, extent.offset, extent.size))
    }
}

final class DirectBlocks(
    shuffle: ShuffleDependency[Int, InternalRow, InternalRow],
    metrics: Map[String, SQLMetric],
    specs: Array[ShufflePartitionSpec]
) extends ShuffledRowRDD(shuffle, metrics, specs) {

  override def compute(split: Partition, context: TaskContext): Iterator[InternalRow] = {
    val (firstMap, endMap, first, end) = specs(split.index) match {
      case CoalescedPartitionSpec(first, end, _) => (0, Int.MaxValue, first, end)
      case PartialReducerPartitionSpec(partition, firstMap, endMap, _) =>
        (firstMap, endMap, partition, partition + 1)
      case PartialMapperPartitionSpec(map, first, end)                => (map, map + 1, first, end)
      case CoalescedMapperPartitionSpec(firstMap, endMap, partitions) => (firstMap, endMap, 0, partitions)
    }
    val env = SparkEnv.get
    val id = dependency.shuffleId
    val places = env.mapOutputTracker.getMapSizesByExecutorId(id, firstMap, endMap, first, end).toSeq

    var current: BlockId = null
    val unwrapped = new SerializerManager(env.serializer, env.conf) {
      override def wrapStream(block: BlockId, stream: InputStream): InputStream = {
        current = block
        stream
      }
    }

    // A fetch failure makes Spark run the map again, as it does for its own damaged blocks.
    def fail(block: BlockId, why: String): Nothing = {
      val mapId = block match {
        case batch: ShuffleBlockBatchId => batch.mapId
        case _                          => block.asInstanceOf[ShuffleBlockId].mapId
      }
      val (address, mapIndex) = places.flatMap { case (address, blocks) =>
        blocks.collectFirst { case (ShuffleBlockId(_, `mapId`, _), _, index) => (address, index) }
      }.head
      throw new FetchFailedException(address, id, mapId, mapIndex, first, why)
    }

    val records = new BlockStoreShuffleReader(
      dependency.shuffleHandle.asInstanceOf[BaseShuffleHandle[Int, _, Block]],
      places.iterator,
      context,
      new SQLShuffleReadMetricsReporter(context.taskMetrics().createTempShuffleReadMetrics(), metrics),
      serializerManager = unwrapped,
      shouldBatchFetch = SortShuffleManager.canUseBatchFetch(first, end, context)
    ).read()

    new Iterator[InternalRow] {
      override def hasNext: Boolean =
        try records.hasNext
        catch { case problem: IOException if current != null => fail(current, problem.toString) }

      override def next(): InternalRow = {
        val (block, origin) = (records.next()._2, current)
        new Block(block.rows, block.bytes, fail(origin, _))
      }
    }
  }
}
