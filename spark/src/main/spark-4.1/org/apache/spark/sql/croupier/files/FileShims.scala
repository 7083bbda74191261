package org.apache.spark.sql.croupier.files

import org.apache.spark.TaskContext
import org.apache.spark.internal.io.FileCommitProtocol
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.datasources._
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.StructType

/** What scans and writes need that differs between Spark versions. */
private[files] object FileShims {

  /** Whether a struct of the schema stands for fields that the reader takes out of a VARIANT. */
  def readsVariantFields(schema: StructType): Boolean =
    schema.existsRecursively(VariantMetadata.isVariantStruct)

  /** The metric that a BasicWriteJobStatsTracker gives its tasks. */
  def commitTimeOf(tracker: WriteJobStatsTracker): SQLMetric = {
    val field = classOf[BasicWriteJobStatsTracker].getDeclaredField("taskCommitTimeMetric")
    field.setAccessible(true)
    field.get(tracker).asInstanceOf[SQLMetric]
  }

  def executeTask(
      job: WriteJobDescription,
      jobTrackerId: String,
      context: TaskContext,
      committer: FileCommitProtocol,
      rows: Iterator[InternalRow]
  ): WriteTaskResult = {
    val attempt = context.taskAttemptId().toInt & Int.MaxValue
    FileFormatWriter.executeTask(
      job,
      jobTrackerId,
      context.stageId(),
      context.partitionId(),
      attempt,
      committer,
      rows,
      None
    )
  }
}
