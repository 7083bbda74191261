package org.apache.spark.sql.croupier.exec

import org.json4s._

import org.apache.spark.rdd.{DeterministicLevel, RDD}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.physical._
import org.apache.spark.sql.croupier.bridge._
import org.apache.spark.sql.croupier.files.CroupierScanExec
import org.apache.spark.sql.croupier.shuffle.RangeBounds
import org.apache.spark.sql.croupier.translate.Operators
import org.apache.spark.sql.execution.{FilterExec, ProjectExec, SparkPlan}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types._
import org.apache.spark.util.random.XORShiftRandom

/** The map side of an exchange: plans that give blocks for `partitions` partitions. */
final case class Routing(plans: RDD[TaskPlan], partitions: Int)

object Routing {

  /** Throws [[Unsupported]] unless the engine can divide these columns so. */
  def check(partitioning: Partitioning, input: Seq[Attribute]): Unit = {
    val blocks = Seq(LongType, LongType, LongType, BinaryType).map(AttributeReference("", _)())
    Native.check(Seq(step(partitioning, input, Nil)), Seq(input), blocks)
  }

  def of(partitioning: Partitioning, child: SparkPlan, input: RDD[TaskPlan], metrics: Map[String, SQLMetric]): Routing =
    partitioning match {
      case RangePartitioning(orders, partitions) =>
        val bounds = RangeBounds.choose(keysOf(child, orders.map(_.child)), orders, partitions)
        Routing(Fragments.through(input, Steps.of(Seq(step(partitioning, child.output, bounds))), metrics), bounds.size + 1)
      case _ if dealsRows(partitioning) => roundRobin(partitioning.numPartitions, child, input, metrics)
      case _ =>
        Routing(Fragments.through(input, Steps.of(Seq(step(partitioning, child.output, Nil))), metrics), partitioning.numPartitions)
    }

  private def dealsRows(partitioning: Partitioning): Boolean =
    partitioning.isInstanceOf[RoundRobinPartitioning] && partitioning.numPartitions > 1

  private def step(partitioning: Partitioning, input: Seq[Attribute], bounds: Seq[UnsafeRow]): JValue = {
    val count = "partitions" -> JLong(partitioning.numPartitions.toLong)
    def keys(expressions: Seq[Expression]) = "keys" -> Operators.expressions(expressions, input)
    partitioning match {
      case HashPartitioning(expressions, _) => Step("shuffle", count, keys(expressions))
      case RangePartitioning(orders, _) =>
        val order = "order" -> Step.sortKeys(orders, orders.indices)
        Step("shuffle", count, keys(orders.map(_.child)), order, "bounds" -> JArray(bounds.map(Step.row).toList))
      case SinglePartition | _: RoundRobinPartitioning => Step("shuffle", count)
      case _ => throw Unsupported(s"$partitioning is not supported")
    }
  }

  /** A retry must deal each row as before, so rows are sorted first unless their order is certain. */
  private def roundRobin(partitions: Int, child: SparkPlan, input: RDD[TaskPlan], metrics: Map[String, SQLMetric]): Routing = {
    val isRepeatable = input.outputDeterministicLevel == DeterministicLevel.DETERMINATE && keepsInputOrder(child)
    val sorted = if (isRepeatable) input else Fragments.through(input, Steps.of(Seq(Step("repeatable_order"))), metrics)
    val plans = sorted.mapPartitionsWithIndexInternal { (index, plans) =>
      val first = new XORShiftRandom(index.toLong).nextInt(partitions) + 1L
      val deal = Step("shuffle", "partitions" -> JLong(partitions.toLong), "firstPartition" -> JLong(first))
      plans.map(plan => TaskPlan(Steps.of(Seq(deal)), Seq(plan), metrics = metrics))
    }
    Routing(plans, partitions)
  }

  private def keepsInputOrder(plan: SparkPlan): Boolean = plan match {
    case _: CroupierScanExec => true
    case _: CroupierCombineExec => plan.children.forall(keepsInputOrder)
    case CroupierOperatorExec(Original(_: FilterExec | _: ProjectExec), _, child) => keepsInputOrder(child)
    case _ => false
  }

  private def keysOf(child: SparkPlan, keys: Seq[Expression]): NativeBatches = {
    val narrowed = narrow(child, AttributeSet(keys))
    val project = Step("project", "expressions" -> Operators.expressions(keys, narrowed.output))
    new NativeBatches(Fragments.through(Fragments.plans(narrowed), Steps.of(Seq(project))), keys.map(_.dataType))
  }

  /** The same rows, read without the columns that are not needed where that is simple. */
  private def narrow(plan: SparkPlan, needed: AttributeSet): SparkPlan = {
    def over(node: SparkPlan, child: SparkPlan) = CroupierOperatorExec(Original.of(node), Nil, child)
    plan match {
      case scan: CroupierScanExec => scan.withColumns(scan.output.filter(needed.contains))
      case CroupierOperatorExec(Original(filter: FilterExec), Seq(), child) =>
        over(filter, narrow(child, needed ++ filter.condition.references))
      case CroupierOperatorExec(Original(project: ProjectExec), Seq(), child) =>
        val kept = project.projectList.filter(column => needed.contains(column.toAttribute))
        over(project.copy(projectList = kept), narrow(child, AttributeSet(kept.flatMap(_.references))))
      case _ => plan
    }
  }
}
