package org.apache.spark.sql.croupier.files

import scala.jdk.CollectionConverters._

import org.json4s.JValue

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, BoundReference, UnsafeProjection}
import org.apache.spark.sql.croupier.bridge.{Step, Steps, TaskPlan}
import org.apache.spark.sql.croupier.exec.RowInput
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.{FileFormat, FilePartition, FileScanRDD, PartitionedFile}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.vectorized.ColumnarBatch
import org.apache.spark.util.SerializableConfiguration

/** What the tasks of one scan need in order to open its files.
  *
  * @param constants
  *   the value of each partition or metadata column for a file
  * @param hadoopConf
  *   empty if all the files are on a mounted disk, where the engine opens them itself
  */
private[files] final case class ScanSettings(
    constants: Seq[PartitionedFile => JValue],
    calendars: Calendars,
    hadoopConf: Option[Broadcast[SerializableConfiguration]],
    metrics: Map[String, SQLMetric]
)

/** The partitions of Spark's own scan, as native plans. `stock` reads the files that the engine leaves to it.
  */
private[files] final class ScanRDD(
    stock: FileScanRDD,
    steps: Steps,
    input: Seq[BoundReference],
    settings: ScanSettings
) extends RDD[TaskPlan](stock.context, Nil) {

  override protected def getPartitions: Array[Partition] = stock.partitions

  override protected def getPreferredLocations(split: Partition): Seq[String] =
    stock.preferredLocations(split)

  override def compute(split: Partition, context: TaskContext): Iterator[TaskPlan] = {
    val service = new ScanService(split.asInstanceOf[FilePartition].files, settings, context)
    // Nothing is known to be left until the engine has been through the files and asks for these rows.
    val left = Iterator.single(service).map(_.filesLeft).filter(_.nonEmpty).flatMap { files =>
      val project = UnsafeProjection.create(input)
      stockRows(FilePartition(split.index, files), context).map(project)
    }
    val rows = RowInput.plan(left, input.map(_.dataType))
    Iterator.single(TaskPlan(steps, Seq(rows), Some(service), settings.metrics, split.index))
  }

  // Despite its type, Spark's scan may give batches.
  private def stockRows(files: FilePartition, context: TaskContext): Iterator[InternalRow] =
    stock.compute(files, context).asInstanceOf[Iterator[AnyRef]].flatMap {
      case batch: ColumnarBatch => batch.rowIterator().asScala
      case row                  => Iterator.single(row.asInstanceOf[InternalRow])
    }
}

private[files] object ScanRDD {

  /** Call it once the scan's subqueries have finished. */
  def apply(scan: FileSourceScanExec, columns: Seq[Attribute], metrics: Map[String, SQLMetric]): ScanRDD = {
    val step = ScanStep(scan, columns, withFilters = true)
    val stock = scan.inputRDD.asInstanceOf[FileScanRDD]
    val input = step.input.map(column => BoundReference(scan.output.indexOf(column), column.dataType, true))
    val constants = input.filter(_.ordinal >= scan.requiredSchema.length).map(constant(scan, _))

    val hadoopConf = scan.relation.sparkSession.sessionState.newHadoopConfWithOptions(scan.relation.options)
    val mounted = stock.filePartitions.forall(_.files.forall(_.urlEncodedPath.startsWith("file:"))) &&
      MountedDisk.servesFileScheme(hadoopConf)
    val shared = Option.unless(mounted)(SerializableConfiguration.broadcast(stock.context, hadoopConf))
    new ScanRDD(stock, Steps.of(step.steps), input, ScanSettings(constants, step.calendars, shared, metrics))
  }

  private def constant(scan: FileSourceScanExec, column: BoundReference): PartitionedFile => JValue = {
    val level = column.ordinal - scan.requiredSchema.length
    val dataType = column.dataType
    if (level < scan.relation.partitionSchema.length) { file =>
      Step.value(
        if (file.partitionValues.isNullAt(level)) null else file.partitionValues.get(level, dataType),
        dataType
      )
    } else {
      val name = scan.output(column.ordinal).name
      val extractors = scan.relation.fileFormat.fileConstantMetadataExtractors
      file =>
        Step.value(FileFormat.getFileConstantMetadataColumnValue(name, file, extractors).value, dataType)
    }
  }
}
