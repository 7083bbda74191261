package org.apache.spark.sql.croupier.files

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.{FileSourceOptions, InternalRow, TableIdentifier}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.connector.read.streaming.SparkDataStream
import org.apache.spark.sql.croupier.bridge.{Native, TaskPlan, Unsupported}
import org.apache.spark.sql.croupier.exec.CroupierExec
import org.apache.spark.sql.execution.{FileSourceScanExec, FileSourceScanLike, LeafExecNode, SparkPlan}
import org.apache.spark.sql.execution.datasources.HadoopFsRelation
import org.apache.spark.sql.execution.datasources.parquet.{ParquetFileFormat, ParquetUtils}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.types.{StructType, TimestampType}
import org.apache.spark.util.collection.BitSet

/** Reads Parquet files natively. It has the fields of Spark's scan, so that rules find its subqueries, and it
  * leaves listing, pruning, splitting and bucketing to one.
  */
case class CroupierScanExec(
    @transient relation: HadoopFsRelation,
    @transient stream: Option[SparkDataStream],
    output: Seq[Attribute],
    requiredSchema: StructType,
    partitionFilters: Seq[Expression],
    optionalBucketSet: Option[BitSet],
    optionalNumCoalescedBuckets: Option[Int],
    dataFilters: Seq[Expression],
    tableIdentifier: Option[TableIdentifier],
    disableBucketedScan: Boolean
) extends FileSourceScanLike
    with CroupierExec {

  /** The scan that this one replaces. */
  @transient lazy val stock: FileSourceScanExec = FileSourceScanExec(
    relation,
    stream,
    output,
    requiredSchema,
    partitionFilters,
    optionalBucketSet,
    optionalNumCoalescedBuckets,
    dataFilters,
    tableIdentifier,
    disableBucketedScan
  )

  override val nodeName: String = s"CroupierScan parquet ${tableIdentifier.fold("")(_.unquotedString)}"

  private lazy val ownMetrics = Map(
    "numOutputRows" -> SQLMetrics.createMetric(sparkContext, "number of output rows"),
    "time" -> SQLMetrics.createTimingMetric(sparkContext, "scan time"),
    ScanService.SkippedRowGroups -> SQLMetrics.createMetric(sparkContext, "number of row groups skipped"),
    ScanService.FilesLeft -> SQLMetrics.createMetric(sparkContext, "number of splits left to Spark's reader")
  )

  override def metrics: Map[String, SQLMetric] = ownMetrics ++ stock.driverMetrics

  override def vectorTypes: Option[Seq[String]] = None

  override def getStream: Option[SparkDataStream] = stream

  override def inputRDDs(): Seq[RDD[InternalRow]] = Seq(execute())

  override protected def doPlan(): RDD[TaskPlan] = ScanRDD(stock, output, ownMetrics)

  override def doCanonicalize(): SparkPlan = CroupierScanExec.replacing(stock.doCanonicalize())

  /** The same rows in the same partitions, with only these of the columns. Reading them counts no metrics. */
  def withColumns(columns: Seq[Attribute]): CroupierExec = CroupierScanColumnsExec(this, columns)

  private[files] def plansOf(columns: Seq[Attribute]): RDD[TaskPlan] =
    executeQuery(ScanRDD(stock, columns, Map.empty))
}

private case class CroupierScanColumnsExec(scan: CroupierScanExec, output: Seq[Attribute])
    extends LeafExecNode
    with CroupierExec {
  override protected def doPlan(): RDD[TaskPlan] = scan.plansOf(output)
}

object CroupierScanExec {

  /** Throws [[Unsupported]] if the scan has to stay in Spark. */
  def of(scan: FileSourceScanExec): CroupierScanExec = {
    val conf = scan.relation.sparkSession.sessionState.conf
    val schema = scan.requiredSchema
    Unsupported.when(
      scan.relation.fileFormat.getClass != classOf[ParquetFileFormat],
      "only plain Parquet files are read natively"
    )
    Unsupported.when(
      new FileSourceOptions(scan.relation.options).ignoreCorruptFiles,
      "ignoreCorruptFiles is set, and Spark's reader decides what is corrupt"
    )
    Unsupported.when(
      ParquetUtils.hasFieldIds(schema) && conf.parquetFieldIdReadEnabled,
      "columns are matched by field id"
    )
    Unsupported.when(
      schema.fieldNames.contains(ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME),
      "_metadata.row_index is not supported"
    )
    Unsupported.when(
      conf.isParquetINT96TimestampConversion && schema.existsRecursively(_ == TimestampType),
      "spark.sql.parquet.int96TimestampConversion is set"
    )
    Unsupported.when(FileShims.readsVariantFields(schema), "the type VARIANT is not supported")
    val step = ScanStep(scan, scan.output, withFilters = false)
    Native.check(step.steps, Seq(step.input), scan.output)
    replacing(scan)
  }

  /** Whether an expression asks which file its row came from, which only Spark's own scan can tell. */
  def asksForInputFile(plan: SparkPlan): Boolean = plan.exists(_.expressions.exists(_.exists {
    case _: InputFileName | _: InputFileBlockStart | _: InputFileBlockLength => true
    case _                                                                   => false
  }))

  private def replacing(scan: FileSourceScanExec): CroupierScanExec = CroupierScanExec(
    scan.relation,
    scan.stream,
    scan.output,
    scan.requiredSchema,
    scan.partitionFilters,
    scan.optionalBucketSet,
    scan.optionalNumCoalescedBuckets,
    scan.dataFilters,
    scan.tableIdentifier,
    scan.disableBucketedScan
  )
}
