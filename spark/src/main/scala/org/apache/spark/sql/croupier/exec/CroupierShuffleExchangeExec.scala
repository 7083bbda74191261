package org.apache.spark.sql.croupier.exec

import java.nio.ByteBuffer

import scala.concurrent.Future

import org.apache.spark.{MapOutputStatistics, ShuffleDependency, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.plans.logical.Statistics
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.croupier.{CroupierConf, DirectBlocks, DirectShuffle, Shims}
import org.apache.spark.sql.croupier.bridge.{Native, NativeTask, Step, Steps, TaskPlan}
import org.apache.spark.sql.croupier.shuffle.{Block, BlockSerializer, PartitionRows}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.exchange._
import org.apache.spark.sql.execution.metric._
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter.RECORDS_READ
import org.apache.spark.sql.execution.metric.SQLShuffleWriteMetricsReporter.SHUFFLE_RECORDS_WRITTEN
import org.apache.spark.sql.types.{BinaryType, LongType}
import org.apache.spark.util.ThreadUtils

/** The engine divides rows into blocks, and the user's shuffle manager stores and carries them as records. */
case class CroupierShuffleExchangeExec(
    override val outputPartitioning: Partitioning,
    child: SparkPlan,
    shuffleOrigin: ShuffleOrigin,
    advisoryPartitionSize: Option[Long]
) extends ShuffleExchangeLike
    with CroupierExec {

  private lazy val writeMetrics = SQLShuffleWriteMetricsReporter.createShuffleWriteMetrics(sparkContext)
  private lazy val readMetrics = SQLShuffleReadMetricsReporter.createShuffleReadMetrics(sparkContext)
  private lazy val nativeMetrics = Replacement.metrics(sparkContext, spills = true) - "numOutputRows"
  override lazy val metrics: Map[String, SQLMetric] = readMetrics ++ writeMetrics ++ nativeMetrics ++ Map(
    "dataSize" -> SQLMetrics.createSizeMetric(sparkContext, "data size"),
    "numPartitions" -> SQLMetrics.createMetric(sparkContext, "number of partitions")
  )

  override def nodeName: String = "CroupierExchange"

  @transient private lazy val isDirect = CroupierConf.shufflesDirectly(conf) && DirectShuffle.isPossible
  @transient private lazy val input = Fragments.plans(child)
  @transient private lazy val routing =
    new Router(isDirect, nativeMetrics).route(outputPartitioning, child, input)
  @transient private lazy val rows = {
    val counts = new PartitionRows(routing.partitions)
    sparkContext.register(counts)
    counts
  }
  @transient @volatile private var stored: Array[Long] = _

  /** Known once the map stage has run adaptively. */
  def bytesByPartition: Option[Array[Long]] = Option(stored)
  def rowsByPartition: Option[Array[Long]] = bytesByPartition.map(_ => rows.value)

  @transient private lazy val dependency: ShuffleDependency[Int, InternalRow, InternalRow] = {
    val (counts, dataSize, records) = (rows, metrics("dataSize"), metrics(SHUFFLE_RECORDS_WRITTEN))
    val direct = isDirect
    val blocks = routing.plans.mapPartitionsInternal(
      _.flatMap(CroupierShuffleExchangeExec.blocksOf(_, counts, dataSize, records, direct))
    )
    metrics("numPartitions").set(routing.partitions.toLong)
    val execution = sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY)
    SQLMetrics.postDriverMetricUpdates(sparkContext, execution, Seq(metrics("numPartitions")))
    Shims.shuffleDependency(blocks, routing.partitions, new BlockSerializer, writeMetrics, direct)
  }

  @transient override protected lazy val mapOutputStatisticsFuture: Future[MapOutputStatistics] =
    if (input.getNumPartitions == 0) Future.successful(null)
    else {
      val stage = sparkContext.submitMapStage(dependency)
      futureAction.set(Some(stage))
      stage.map(weighed)(ThreadUtils.sameThread)
    }

  /** Blocks are smaller than Spark's, which must not make it merge them into fewer tasks. Spark's codec
    * leaves at most about half of its rows' size. A rebalance aims at file sizes, which real bytes foretell
    * better.
    */
  private def weighed(sizes: MapOutputStatistics): MapOutputStatistics = {
    stored = sizes.bytesByPartitionId
    val bytesPerRow = metrics("dataSize").value / 2.0 / math.max(metrics(SHUFFLE_RECORDS_WRITTEN).value, 1)
    shuffleOrigin match {
      case REBALANCE_PARTITIONS_BY_COL | REBALANCE_PARTITIONS_BY_NONE => sizes
      case _ =>
        val weights =
          stored.lazyZip(rows.value).map((bytes, count) => math.max(bytes, (count * bytesPerRow).toLong))
        new MapOutputStatistics(sizes.shuffleId, weights)
    }
  }

  override def numMappers: Int = dependency.rdd.getNumPartitions
  override def numPartitions: Int = dependency.partitioner.numPartitions
  override def shuffleId: Int = dependency.shuffleId

  override def runtimeStatistics: Statistics =
    Statistics(metrics("dataSize").value, Some(metrics(SHUFFLE_RECORDS_WRITTEN).value))

  override def getShuffleRDD(specs: Array[ShufflePartitionSpec]): RDD[_] =
    new NativeBatches(read(specs), output.map(_.dataType))

  override protected def doPlan(): RDD[TaskPlan] =
    read(Array.tabulate(numPartitions)(partition => CoalescedPartitionSpec(partition, partition + 1)))

  private def read(specs: Array[ShufflePartitionSpec]): RDD[TaskPlan] = {
    val blocks =
      if (isDirect) new DirectBlocks(dependency, readMetrics, specs)
      else new ShuffledRowRDD(dependency, readMetrics, specs)
    val (steps, records) =
      (Steps.of(Seq(Step("blocks", "types" -> Step.types(output)))), readMetrics(RECORDS_READ))
    blocks.mapPartitionsInternal { fetched =>
      val task = TaskContext.get().taskMetrics().createTempShuffleReadMetrics()
      val input = new BlockInput(
        fetched,
        rows => {
          task.incRecordsRead(rows)
          records.add(rows)
        }
      )
      Iterator(TaskPlan(steps, service = Some(input)))
    }
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

object CroupierShuffleExchangeExec {

  /** Spark counts a block as one record, so this adds the rest of its rows. */
  private def blocksOf(
      plan: TaskPlan,
      counts: PartitionRows,
      dataSize: SQLMetric,
      records: SQLMetric,
      direct: Boolean
  ): Iterator[Product2[Int, InternalRow]] = {
    val written = TaskContext.get().taskMetrics().shuffleWriteMetrics
    NativeTask.batches(plan, Seq(LongType, LongType, LongType, BinaryType), endsTask = true).flatMap {
      batch =>
        Iterator.tabulate(batch.numRows) { i =>
          val (partition, rows, bytes) =
            (batch.column(0).getLong(i).toInt, batch.column(1).getLong(i), batch.column(3).getUTF8String(i))
          counts.add(partition -> rows)
          dataSize.add(batch.column(2).getLong(i))
          records.add(rows - 1)
          written.incRecordsWritten(rows - 1)
          // Another writer may keep a record after it has asked for the next.
          val kept =
            if (direct) Native.view(bytes.getBaseOffset, bytes.numBytes) else ByteBuffer.wrap(bytes.getBytes)
          (partition, new Block(rows.toInt, kept))
        }
    }
  }
}
