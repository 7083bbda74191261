package org.apache.spark.sql.croupier.tuning

import org.apache.spark.sql.catalyst.plans.logical.statsEstimation.EstimationUtils
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.QueryStageExec
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.datasources.TextBasedFileFormat
import org.apache.spark.sql.execution.joins._

/** About how much a plan gives. Where `mayBeLarger`, it is only what is known to go in. */
private case class Estimate(rows: Double, bytes: Double, mayBeLarger: Boolean) {
  def +(other: Estimate): Estimate =
    Estimate(rows + other.rows, bytes + other.bytes, mayBeLarger || other.mayBeLarger)
}

/** Spark's own estimate of a join is the product of its sides, so this one starts again from the leaves. */
private object Estimate {
  private val ColumnarCompression = 3

  def of(plan: SparkPlan): Estimate = {
    def withRows(rows: Double, mayBeLarger: Boolean = false) =
      Estimate(rows, rows * width(plan), mayBeLarger)
    val unknown = withRows(0, mayBeLarger = true)
    def times(factor: Double, inputs: Seq[SparkPlan]) = {
      val input = inputs.map(of).reduce(_ + _)
      withRows(input.rows * factor, input.mayBeLarger)
    }
    plan match {
      case scan: FileSourceScanExec => ofFiles(scan, scan.selectedPartitions.totalFileSize)
      case stage: QueryStageExec =>
        stage.computeStats().fold(unknown) { stats =>
          Estimate(stats.rowCount.fold(0.0)(_.toDouble), stats.sizeInBytes.toDouble, mayBeLarger = false)
        }
      case _ if plan.children.isEmpty =>
        plan.logicalLink.map(_.stats).filter(_.sizeInBytes < plan.conf.defaultSizeInBytes).fold(unknown) {
          stats =>
            withRows(stats.rowCount.fold(stats.sizeInBytes.toDouble / width(plan))(_.toDouble))
        }
      case aggregate: BaseAggregateExec if aggregate.groupingExpressions.isEmpty => withRows(1)
      case expand: ExpandExec          => times(expand.projections.size, plan.children)
      case join: BroadcastHashJoinExec => times(1, Seq(Region.streamedSide(join)))
      case _: GenerateExec | _: BroadcastNestedLoopJoinExec | _: CartesianProductExec =>
        times(1, plan.children).copy(mayBeLarger = true)
      case _ => times(1, plan.children)
    }
  }

  /** What the scan gives from files of this size. */
  def ofFiles(scan: FileSourceScanExec, fileBytes: Long): Estimate = {
    val compression =
      if (scan.relation.fileFormat.isInstanceOf[TextBasedFileFormat]) 1 else ColumnarCompression
    val rows = fileBytes.toDouble * compression / scan.relation.dataSchema.defaultSize.max(1)
    Estimate(rows, rows * width(scan), mayBeLarger = false)
  }

  private def width(plan: SparkPlan): Double = EstimationUtils.getSizePerRow(plan.output).toDouble
}
