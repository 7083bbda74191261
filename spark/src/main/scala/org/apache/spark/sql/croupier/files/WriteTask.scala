package org.apache.spark.sql.croupier.files

import scala.jdk.CollectionConverters._

import org.apache.hadoop.mapreduce.TaskAttemptContext

import org.apache.spark.TaskContext
import org.apache.spark.internal.io.FileCommitProtocol
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.AttributeReference
import org.apache.spark.sql.croupier.bridge.{NativeTask, Steps, TaskPlan}
import org.apache.spark.sql.execution.datasources._
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.{IntegerType, StructType}

/** Runs one task of a write.
  *
  * The engine gives one row for each file that it is about to write, with its partition values and bucket.
  * Spark's own task writes those rows, one to a file. So Spark names, places, counts, commits and aborts the
  * files, while their bytes come from the engine.
  */
private[files] final class WriteTask(
    job: WriteJobDescription,
    committer: FileCommitProtocol,
    jobTrackerId: String,
    firstSteps: Steps,
    otherSteps: Steps,
    metrics: Map[String, SQLMetric]
) extends Serializable {
  private val bucket = job.bucketSpec.map(_ => AttributeReference("bucket", IntegerType)())

  def run(input: TaskPlan): WriteTaskResult = {
    val context = TaskContext.get()
    val service = new WriteService
    val steps = if (context.partitionId() == 0) firstSteps else otherSteps
    val keyJob = describeKeys(service)
    val keys = NativeTask.batches(TaskPlan(steps, Seq(input), Some(service), metrics), keyJob.allColumns.map(_.dataType), endsTask = true)
    FileShims.executeTask(keyJob, jobTrackerId, context, committer, keys.flatMap(_.rowIterator().asScala))
  }

  private def describeKeys(service: WriteService): WriteJobDescription = new WriteJobDescription(
    uuid = job.uuid,
    serializableHadoopConf = job.serializableHadoopConf,
    outputWriterFactory = new OutputWriterFactory {
      override def getFileExtension(context: TaskAttemptContext): String =
        job.outputWriterFactory.getFileExtension(context)
      override def newInstance(path: String, schema: StructType, context: TaskAttemptContext): OutputWriter =
        service.open(path, context.getConfiguration)
    },
    allColumns = job.partitionColumns ++ bucket,
    dataColumns = bucket.toSeq,
    partitionColumns = job.partitionColumns,
    bucketSpec = job.bucketSpec.map(_.copy(bucketIdExpression = bucket.get)),
    path = job.path,
    customPartitionLocations = job.customPartitionLocations,
    maxRecordsPerFile = 1,
    timeZoneId = job.timeZoneId,
    statsTrackers = job.statsTrackers.map(new TrueRowCounts(_, service))
  )
}

/** Tells a tracker, which only counts rows, of those in each file instead of the one that stood for them. */
private final class TrueRowCounts(tracker: WriteJobStatsTracker, service: WriteService)
    extends WriteJobStatsTracker {

  override def processStats(stats: Seq[WriteTaskStats], jobCommitTime: Long): Unit =
    tracker.processStats(stats, jobCommitTime)

  override def newTaskInstance(): WriteTaskStatsTracker = new WriteTaskStatsTracker {
    private val counts = tracker.newTaskInstance()

    override def newPartition(values: InternalRow): Unit = counts.newPartition(values)
    override def newFile(path: String): Unit = counts.newFile(path)
    override def newRow(path: String, row: InternalRow): Unit = ()
    override def getFinalStats(taskCommitTime: Long): WriteTaskStats = counts.getFinalStats(taskCommitTime)

    override def closeFile(path: String): Unit = {
      var rows = service.rowsInFile
      while (rows > 0) {
        counts.newRow(path, InternalRow.empty)
        rows -= 1
      }
      counts.closeFile(path)
    }
  }
}
