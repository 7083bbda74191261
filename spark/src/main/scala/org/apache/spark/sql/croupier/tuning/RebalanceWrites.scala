package org.apache.spark.sql.croupier.tuning

import org.apache.spark.network.util.JavaUtils
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.croupier.files.ParquetSettings
import org.apache.spark.sql.execution.columnar.InMemoryRelation
import org.apache.spark.sql.execution.datasources._
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.util.Utils

/** Shuffles rows by their directory and bucket before a write. Without that, each task writes a small file
  * into each of them.
  */
private object RebalanceWrites extends Rule[LogicalPlan] {
  private val Enabled = "spark.croupier.rebalanceWrites.enabled"
  private val TargetFileSize = "spark.croupier.targetFileSize"
  // Shuffled bytes only roughly foretell a file's, so the native writer ends it this far past the target.
  private val MostOvershoot = 1.25

  override def apply(plan: LogicalPlan): LogicalPlan = plan match {
    case write: V1WriteCommand if isOn && !write.query.isInstanceOf[WriteFiles] && !isArranged(write.query) =>
      val keys = destinationKeys(write)
      if (keys.isEmpty || keys.exists(_.references.intersect(unstableColumns(write.query)).nonEmpty)) plan
      else {
        val bytes = taskBytes
        Tuning.decided(
          "rebalance",
          s"rows are shuffled by ${keys.map(_.sql).mkString(", ")} into tasks of ${Utils.bytesToString(bytes)}, " +
            "so that each directory and bucket gets few files"
        )
        capped(write, bytes).withNewChildren(Seq(RebalancePartitions(keys, write.query, None, Some(bytes))))
      }
    case _ => plan
  }

  // Only adaptive execution divides a large directory among tasks again.
  private def isOn: Boolean =
    Tuning.isOn(conf, Enabled) && conf.adaptiveExecutionEnabled &&
      conf.getConf(SQLConf.ADAPTIVE_OPTIMIZE_SKEWS_IN_REBALANCE_PARTITIONS_ENABLED)

  private def taskBytes: Long =
    if (conf.contains(SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES.key) && !conf.contains(TargetFileSize)) {
      conf.getConf(SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES)
    } else {
      JavaUtils.byteStringAsBytes(conf.getConfString(TargetFileSize, "128m")).max(1)
    }

  private def capped(write: V1WriteCommand, target: Long): LogicalPlan = write match {
    case files: InsertIntoHadoopFsRelationCommand =>
      files.copy(options =
        files.options + (ParquetSettings.MostFileBytes -> (target * MostOvershoot).toLong.toString)
      )
    case _ => write
  }

  private def destinationKeys(write: V1WriteCommand): Seq[Expression] = {
    val columns = write.outputColumns
    val directories =
      write.partitionColumns.filterNot(c => write.staticPartitions.keys.exists(conf.resolver(_, c.name)))
    val stored = columns.filterNot(AttributeSet(write.partitionColumns).contains)
    val bucket = V1WritesUtils.getWriterBucketSpec(write.bucketSpec, stored, write.options)
    val keys = directories ++ bucket.map(_.bucketIdExpression)
    if (keys.forall(_.references.subsetOf(write.query.outputSet))) keys else Nil
  }

  /** Whether the rows still lie as the user placed or ordered them. */
  private def isArranged(plan: LogicalPlan): Boolean = plan match {
    case _: RepartitionOperation | _: RebalancePartitions | _: Sort | _: GlobalLimit => true
    case cached: InMemoryRelation => isArranged(cached.cacheBuilder.logicalPlan)
    case _                        => plan.children.exists(isArranged)
  }

  /** A retried task may give these other values, and a shuffle by them could then lose or repeat rows. */
  private def unstableColumns(plan: LogicalPlan): AttributeSet = {
    val below = AttributeSet.fromAttributeSets(plan.children.map(unstableColumns))
    def isUnstable(expression: Expression) = !expression.deterministic || expression.exists {
      case column: Attribute           => below.contains(column)
      case function: AggregateFunction => Repeatable.showsOrder(function)
      case _: WindowExpression         => true
      case _                           => false
    }
    plan match {
      case cached: InMemoryRelation if unstableColumns(cached.cacheBuilder.logicalPlan).nonEmpty =>
        plan.outputSet
      case _: Project | _: Aggregate | _: Window =>
        below ++ AttributeSet(plan.expressions.collect {
          case alias: Alias if isUnstable(alias) => alias.toAttribute
        })
      case _: Union if below.nonEmpty               => plan.outputSet
      case _ if plan.expressions.exists(isUnstable) => below ++ (plan.outputSet -- plan.inputSet)
      case _                                        => below
    }
  }
}
