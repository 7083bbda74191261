package org.apache.spark.sql.croupier.files

import java.util.Date

import org.apache.hadoop.conf.Configuration
import org.json4s._

import org.apache.spark.internal.io.SparkHadoopWriterUtils
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.catalog.BucketSpec
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.types.DataTypeUtils
import org.apache.spark.sql.connector.write.WriterCommitMessage
import org.apache.spark.sql.croupier.bridge.{Native, Step, Steps, Unsupported}
import org.apache.spark.sql.croupier.exec.{Fragments, RowInput}
import org.apache.spark.sql.croupier.translate.Expressions
import org.apache.spark.sql.execution.{ColumnarToRowExec, SparkPlan}
import org.apache.spark.sql.execution.datasources._
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.types.IntegerType

/** Writes Parquet files natively, under Spark's commit protocol. */
case class CroupierWriteFilesExec(
    child: SparkPlan,
    partitionColumns: Seq[Attribute],
    bucketSpec: Option[BucketSpec],
    options: Map[String, String]
) extends WriteFilesExecBase {

  // Spark then puts no conversion to rows above or below this node.
  override def supportsColumnar: Boolean = true

  override lazy val metrics: Map[String, SQLMetric] =
    Map("time" -> SQLMetrics.createTimingMetric(sparkContext, "write time"))

  override protected def doExecuteWrite(spec: WriteFilesSpec): RDD[WriterCommitMessage] = {
    val job = spec.description
    if (job.statsTrackers.exists(_.getClass != classOf[BasicWriteJobStatsTracker])) {
      // Other trackers may look at every row.
      val rows = ColumnarToRowExec(child)
      return WriteFilesExec(rows, new ParquetFileFormat, partitionColumns, bucketSpec, options, Map.empty)
        .executeWrite(spec)
    }
    val layout = Layout(job.allColumns, job.partitionColumns, job.bucketSpec.map(_.bucketIdExpression))
    val (first, others) = steps(layout, job.maxRecordsPerFile, job.serializableHadoopConf.value)
    val jobTrackerId = SparkHadoopWriterUtils.createJobTrackerID(new Date())
    val hadoopConf = sparkContext.broadcast(job.serializableHadoopConf)
    val task =
      new WriteTask(job, hadoopConf, spec.committer, jobTrackerId, Steps.of(first), Steps.of(others), metrics)

    val plans = Fragments.plans(child)
    val types = child.output.map(_.dataType)
    // An input without partitions still gets the task that writes the schema.
    val atLeastOne =
      if (plans.partitions.nonEmpty) plans
      else sparkContext.parallelize(Seq(0), 1).map(_ => RowInput.plan(Iterator.empty, types))
    atLeastOne.mapPartitionsInternal(plan => Iterator.single(task.run(plan.next())))
  }

  /** The steps of the first task, and of the others. They give a row with the keys of each file. */
  private def steps(
      layout: Layout,
      maxRecordsPerFile: Long,
      hadoop: Configuration
  ): (Seq[JValue], Seq[JValue]) = {
    val Layout(all, partitions, bucketId) = layout
    val place = (column: Attribute) => all.indexWhere(_.exprId == column.exprId)
    val data = all.filterNot(AttributeSet(partitions).contains)
    val keys = partitions.map(place) ++ bucketId.map(_ => all.length)
    val addBucket = bucketId.map(id => Step.project((all :+ id).map(Expressions.translate(_, all))))
    // Spark plans no sort if it may keep several files open.
    val unsorted = conf.maxConcurrentOutputFileWriters > 0 && bucketSpec.forall(_.sortColumnNames.isEmpty)
    val sort = Option.when(unsorted && keys.nonEmpty) {
      Step("sort", "keys" -> Step.sortKeys((partitions ++ bucketId).map(SortOrder(_, Ascending)), keys))
    }
    val fields = ParquetSettings.of(DataTypeUtils.fromAttributes(data), options, conf, hadoop) ++ Seq(
      "columns" -> Step.numbers(data.map(place)),
      "keys" -> Step.numbers(keys),
      "maxRecordsPerFile" -> JLong(maxRecordsPerFile)
    )
    def ending(emptyFile: Boolean) =
      addBucket.toSeq ++ sort :+ Step("write", fields :+ ("emptyFile" -> JBool(emptyFile)): _*)
    (ending(emptyFile = keys.isEmpty), ending(emptyFile = false))
  }

  private def check(): Unit = {
    val data = child.output.filterNot(AttributeSet(partitionColumns).contains)
    Unsupported.when(
      !AttributeSet(partitionColumns).subsetOf(child.outputSet) ||
        !bucketSpec.forall(_.bucketColumnNames.forall(data.map(_.name).contains)),
      "the query names its partition or bucket columns differently from the table"
    )
    val bucketId = V1WritesUtils.getWriterBucketSpec(bucketSpec, data, options).map(_.bucketIdExpression)
    val hadoop = session.sessionState.newHadoopConfWithOptions(options)
    ParquetSettings.check(DataTypeUtils.fromAttributes(data), conf, hadoop)
    val (first, _) = steps(Layout(child.output, partitionColumns, bucketId), 0, hadoop)
    val keys = partitionColumns ++ bucketId.map(_ => AttributeReference("bucket", IntegerType)())
    Native.check(first, Seq(child.output), keys)
  }

  override protected def stringArgs: Iterator[Any] = Iterator(child)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

private final case class Layout(all: Seq[Attribute], partitions: Seq[Attribute], bucketId: Option[Expression])

object CroupierWriteFilesExec {

  /** Throws [[Unsupported]] if the write has to stay in Spark. */
  def of(write: WriteFilesExec, child: SparkPlan): CroupierWriteFilesExec = {
    Unsupported.when(
      write.fileFormat.getClass != classOf[ParquetFileFormat],
      "only plain Parquet files are written natively"
    )
    val native = CroupierWriteFilesExec(child, write.partitionColumns, write.bucketSpec, write.options)
    try native.check()
    catch {
      // Spark's own writer reports a malformed option in its own words.
      case malformed: IllegalArgumentException => throw Unsupported(malformed.getMessage)
    }
    native
  }
}
