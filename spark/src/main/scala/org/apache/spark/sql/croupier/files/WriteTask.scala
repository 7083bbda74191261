package org.apache.spark.sql.croupier.files

import scala.jdk.CollectionConverters._

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.mapreduce.TaskAttemptContext

import org.apache.spark.TaskContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.internal.io.FileCommitProtocol
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.AttributeReference
import org.apache.spark.sql.croupier.bridge.{NativeTask, Steps, TaskPlan}
import org.apache.spark.sql.execution.datasources._
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.{IntegerType, StructType}
import org.apache.spark.util.{SerializableConfiguration, Utils}

/** Runs one task of a write.
  *
  * The engine gives one row for each file that it is about to write, with its partition values and bucket.
  * Spark's own task writes those rows, one to a file. So Spark names, places, counts, commits and aborts the
  * files, while their bytes come from the engine.
  *
  * Tasks do not carry `job`: it holds Hadoop's configuration twice, and decoding that takes longer than
  * writing a small file.
  */
private[files] final class WriteTask(
    job: WriteJobDescription,
    hadoopConf: Broadcast[SerializableConfiguration],
    committer: FileCommitProtocol,
    jobTrackerId: String,
    firstSteps: Steps,
    otherSteps: Steps,
    metrics: Map[String, SQLMetric]
) extends Serializable {
  private val uuid = job.uuid
  private val path = job.path
  private val timeZoneId = job.timeZoneId
  private val partitionColumns = job.partitionColumns
  private val customLocations = job.customPartitionLocations
  private val sparksWriters = job.outputWriterFactory
  private val bucket = job.bucketSpec.map(_ => AttributeReference("bucket", IntegerType)())
  private val bucketSpec = job.bucketSpec.map(_.copy(bucketIdExpression = bucket.get))
  private val commitTimes = job.statsTrackers.map(FileShims.commitTimeOf)

  def run(input: TaskPlan): WriteTaskResult = {
    val context = TaskContext.get()
    val service = new WriteService
    val steps = if (context.partitionId() == 0) firstSteps else otherSteps
    val plan = TaskPlan(steps, Seq(input), Some(service), metrics)
    val keyJob = describeKeys(service)
    val keys = NativeTask.batches(plan, keyJob.allColumns.map(_.dataType), endsTask = true)
    FileShims.executeTask(keyJob, jobTrackerId, context, committer, keys.flatMap(_.rowIterator().asScala))
  }

  private def describeKeys(service: WriteService): WriteJobDescription = {
    // Spark's task puts its attempt's ids into this.
    val conf = new Configuration(hadoopConf.value.value)
    conf.setClassLoader(Utils.getContextOrSparkClassLoader)
    new WriteJobDescription(
      uuid = uuid,
      serializableHadoopConf = new SerializableConfiguration(conf),
      outputWriterFactory = new OutputWriterFactory {
        override def getFileExtension(context: TaskAttemptContext): String =
          sparksWriters.getFileExtension(context)
        override def newInstance(
            file: String,
            schema: StructType,
            context: TaskAttemptContext
        ): OutputWriter =
          service.open(file, context.getConfiguration)
      },
      allColumns = partitionColumns ++ bucket,
      dataColumns = bucket.toSeq,
      partitionColumns = partitionColumns,
      bucketSpec = bucketSpec,
      path = path,
      customPartitionLocations = customLocations,
      maxRecordsPerFile = 1,
      timeZoneId = timeZoneId,
      statsTrackers = commitTimes.map(new TrueRowCounts(conf, _, service))
    )
  }
}

/** The task's side of Spark's statistics, with the rows of each file instead of the one that stood for them.
  */
private final class TrueRowCounts(conf: Configuration, commitTime: SQLMetric, service: WriteService)
    extends WriteJobStatsTracker {

  // The driver gives the statistics to the job's own tracker.
  override def processStats(stats: Seq[WriteTaskStats], jobCommitTime: Long): Unit = ()

  override def newTaskInstance(): WriteTaskStatsTracker =
    new BasicWriteTaskStatsTracker(conf, Some(commitTime)) {
      override def newRow(path: String, key: InternalRow): Unit = ()

      override def closeFile(path: String): Unit = {
        var rows = service.rowsInFile
        while (rows > 0) {
          super.newRow(path, null)
          rows -= 1
        }
        super.closeFile(path)
      }
    }
}
