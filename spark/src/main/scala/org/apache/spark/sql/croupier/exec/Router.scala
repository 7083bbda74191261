package org.apache.spark.sql.croupier.exec

import org.json4s._

import org.apache.spark.SparkEnv
import org.apache.spark.internal.config.{IO_COMPRESSION_CODEC, SHUFFLE_COMPRESS}
import org.apache.spark.rdd.{DeterministicLevel, RDD}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.physical._
import org.apache.spark.sql.croupier.bridge._
import org.apache.spark.sql.croupier.files.CroupierScanExec
import org.apache.spark.sql.croupier.shuffle.RangeBounds
import org.apache.spark.sql.croupier.translate.{Expressions, Operators}
import org.apache.spark.sql.execution.{FilterExec, ProjectExec, SparkPlan}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types._
import org.apache.spark.util.random.XORShiftRandom

/** The map side of an exchange: plans that give blocks for `partitions` partitions. */
final case class Routing(plans: RDD[TaskPlan], partitions: Int)

/** With `direct`, nothing of Spark's compresses the blocks or puts them in order, so the engine does. */
final class Router(direct: Boolean, metrics: Map[String, SQLMetric]) {

  /** Throws [[Unsupported]] unless the engine can divide these columns so. */
  def check(partitioning: Partitioning, input: Seq[Attribute]): Unit = {
    val blocks = Seq(LongType, LongType, LongType, BinaryType).map(AttributeReference("", _)())
    Native.check(Seq(step(partitioning, input, Nil)), Seq(input), blocks)
  }

  def route(partitioning: Partitioning, child: SparkPlan, input: RDD[TaskPlan]): Routing = {
    def divided(bounds: Seq[UnsafeRow]) =
      Fragments.through(input, Steps.of(Seq(step(partitioning, child.output, bounds))), metrics)
    partitioning match {
      case RangePartitioning(orders, partitions) =>
        val bounds = RangeBounds.choose(keysOf(child, orders.map(_.child)), orders, partitions)
        Routing(divided(bounds), bounds.size + 1)
      case RoundRobinPartitioning(partitions) if partitions > 1 =>
        Routing(dealt(partitioning, child, input), partitions)
      case _ => Routing(divided(Nil), partitioning.numPartitions)
    }
  }

  private def step(partitioning: Partitioning, input: Seq[Attribute], bounds: Seq[UnsafeRow]): JValue = {
    def keys(expressions: Seq[Expression]) = "keys" -> Operators.expressions(expressions, input)
    val routes = partitioning match {
      case HashPartitioning(expressions, _) => Seq(keys(expressions))
      case RangePartitioning(orders, _) =>
        Seq(
          keys(orders.map(_.child)),
          "order" -> Step.sortKeys(orders, orders.indices),
          "bounds" -> JArray(bounds.map(Step.row).toList)
        )
      case SinglePartition | _: RoundRobinPartitioning => Nil
      case _                                           => throw Unsupported(s"$partitioning is not supported")
    }
    val codec =
      if (direct && SparkEnv.get.conf.get(SHUFFLE_COMPRESS)) SparkEnv.get.conf.get(IO_COMPRESSION_CODEC)
      else ""
    val common = Seq(
      "partitions" -> JLong(partitioning.numPartitions.toLong),
      "inOrder" -> JBool(direct),
      "codec" -> JString(codec)
    )
    Step("shuffle", common ++ routes: _*)
  }

  /** A retry must deal each row as before, so rows are sorted first unless their order is certain. */
  private def dealt(partitioning: Partitioning, child: SparkPlan, input: RDD[TaskPlan]): RDD[TaskPlan] = {
    val isRepeatable =
      input.outputDeterministicLevel == DeterministicLevel.DETERMINATE && keepsInputOrder(child)
    val sort = if (isRepeatable) Nil else Seq(Step("repeatable_order"))
    val (deal, partitions, counted) =
      (step(partitioning, child.output, Nil), partitioning.numPartitions, metrics)
    input.mapPartitionsWithIndexInternal { (index, plans) =>
      val first =
        JObject("firstPartition" -> JLong(new XORShiftRandom(index.toLong).nextInt(partitions) + 1L))
      plans.map(plan => TaskPlan(Steps.of(sort :+ deal.merge(first: JValue)), Seq(plan), metrics = counted))
    }
  }

  private def keepsInputOrder(plan: SparkPlan): Boolean = plan match {
    case _: CroupierScanExec    => true
    case _: CroupierCombineExec => plan.children.forall(keepsInputOrder)
    case CroupierOperatorExec(Original(_: FilterExec | _: ProjectExec), _, child) => keepsInputOrder(child)
    case _                                                                        => false
  }

  private def keysOf(child: SparkPlan, keys: Seq[Expression]): NativeBatches = {
    val narrowed = narrow(child, AttributeSet(keys))
    val project = Expressions.project(keys, narrowed.output)
    new NativeBatches(
      Fragments.through(Fragments.plans(narrowed), Steps.of(Seq(project))),
      keys.map(_.dataType)
    )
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
