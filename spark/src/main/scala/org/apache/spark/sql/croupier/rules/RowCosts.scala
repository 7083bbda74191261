package org.apache.spark.sql.croupier.rules

import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.croupier.CroupierConf
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.datasources.WriteFilesExec
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec
import org.apache.spark.sql.execution.joins.ShuffledJoin
import org.apache.spark.sql.execution.window.{WindowExec, WindowGroupLimitExec}
import org.apache.spark.sql.types.{ArrayType, MapType, StructType}

/** Decides where turning Spark's rows into columns repays: before a shuffled join, a window, a Parquet write
  * or a total sort, and before the exchange and the sort that feed one.
  *
  * As a rule it marks those nodes and changes nothing. It runs while the whole plan is in view, because a
  * stage does not know its reader.
  */
object RowCosts extends Rule[SparkPlan] {
  private val FeedsCostlyWork = TreeNodeTag[Unit]("croupier.feedsCostlyWork")

  override def apply(plan: SparkPlan): SparkPlan = {
    plan.foreach(node => if (isCostly(node)) node.children.foreach(markFeeders))
    plan
  }

  def repaysConversion(node: SparkPlan): Boolean = CroupierConf.convertsRows(conf).getOrElse {
    val isFlat = node.children.flatMap(_.output).map(_.dataType).forall {
      case _: ArrayType | _: MapType | _: StructType => false
      case _                                         => true
    }
    isFlat && (isCostly(node) || node.getTagValue(FeedsCostlyWork).nonEmpty)
  }

  private def isCostly(node: SparkPlan): Boolean = node match {
    case sort: SortExec        => sort.global
    case write: WriteFilesExec => write.fileFormat.isInstanceOf[ParquetFileFormat]
    case _                     => node.isInstanceOf[ShuffledJoin] || node.isInstanceOf[WindowExec]
  }

  private def markFeeders(node: SparkPlan): Unit = node match {
    case _: ShuffleExchangeExec => node.setTagValue(FeedsCostlyWork, ())
    case _: SortExec | _: WindowGroupLimitExec =>
      node.setTagValue(FeedsCostlyWork, ())
      node.children.foreach(markFeeders)
    case _: ProjectExec => node.children.foreach(markFeeders)
    case _              =>
  }
}
