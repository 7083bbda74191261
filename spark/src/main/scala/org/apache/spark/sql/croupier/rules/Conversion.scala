package org.apache.spark.sql.croupier.rules

import scala.collection.mutable
import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.plans.physical.BroadcastPartitioning
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.croupier.CroupierConf
import org.apache.spark.sql.croupier.bridge.Unsupported
import org.apache.spark.sql.croupier.exec.{CroupierExec, CroupierFromRowsExec, Fragments}
import org.apache.spark.sql.croupier.files.CroupierScanExec
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike

/** Replaces the nodes of one stage, after Spark has placed its own transitions between rows and columns. */
object Conversion extends Rule[SparkPlan] {

  /** On a node that stays in Spark. */
  private[rules] val Reason = TreeNodeTag[String]("croupier.reason")

  override def apply(plan: SparkPlan): SparkPlan =
    if (!CroupierConf.enabled(conf)) plan
    else if (plan.exists(_.logicalLink.exists(_.isStreaming))) staysInSpark(plan, "it is a streaming query")
    else
      new Converter(CroupierScanExec.asksForInputFile(plan))
        .convert(RowCosts(plan), OrderNeed.IfUserSorted) match {
        // An adaptive stage must end in its exchange, which can also give rows.
        case ColumnarToRowExec(exchange: ShuffleExchangeLike) if plan.isInstanceOf[ShuffleExchangeLike] =>
          exchange
        case converted => converted
      }

  private[rules] def staysInSpark(node: SparkPlan, reason: String): SparkPlan = {
    node.setTagValue(Reason, reason)
    node
  }
}

/** Every plan that it takes or gives is one of rows, so a native one is wrapped in a ColumnarToRow. */
private final class Converter(asksForInputFile: Boolean) {
  import Conversion.staysInSpark

  // A node whose children stay in Spark converts them a second time, with Spark's needs.
  private val done = mutable.Map.empty[OrderNeed, java.util.IdentityHashMap[SparkPlan, SparkPlan]]

  private object Native {
    def unapply(rows: SparkPlan): Option[SparkPlan] = PartialFunction.condOpt(rows) {
      case ColumnarToRowExec(native) if Fragments.isNative(native) => native
    }
  }

  def convert(plan: SparkPlan, need: OrderNeed): SparkPlan = {
    val known = done.getOrElseUpdate(need, new java.util.IdentityHashMap)
    if (!known.containsKey(plan)) known.put(plan, convertOnce(plan, need))
    known.get(plan)
  }

  private def convertOnce(plan: SparkPlan, need: OrderNeed): SparkPlan = plan match {
    case Native(_)                                          => plan
    case ColumnarToRowExec(scan: FileSourceScanExec)        => convertScan(scan).getOrElse(plan)
    case scan: FileSourceScanExec if !scan.supportsColumnar => convertScan(scan).getOrElse(plan)
    // Spark's union loses its partitioning when it works on columns.
    case ColumnarToRowExec(union: UnionExec) =>
      convert(union.withNewChildren(union.children.map(ColumnarToRowExec)), need)
    case _ if plan.supportsColumnar && !plan.supportsRowBased => plan
    case top: TakeOrderedAndProjectExec =>
      top.withNewChildren(Seq(convert(top.child, OrderNeed.Never) match {
        case rows @ Native(child) => attempt(top)(asRows(Replacements.topRows(top, child))).getOrElse(rows)
        case rows                 => rows
      }))
    case _ =>
      attempt(plan)(Replacements.of(plan)).flatten.flatMap(replace(plan, _, need)).getOrElse {
        val children = plan.children.map(convert(_, need.forChildren(plan, native = false)))
        plan.withNewChildren(children)
      }
  }

  private def convertScan(scan: FileSourceScanExec): Option[SparkPlan] = attempt(scan) {
    Unsupported.when(asksForInputFile, "the query asks for each row's file")
    asRows(CroupierScanExec.of(scan))
  }

  private def replace(node: SparkPlan, make: Replacements.Make, need: OrderNeed): Option[SparkPlan] = {
    val children = need.withoutSorts(node).map(convert(_, need.forChildren(node, native = true)))
    val streamed = children.filterNot(isBroadcast)
    val native = streamed.count(Native.unapply(_).nonEmpty)
    if (native < streamed.size && (asksForInputFile || !RowCosts.repaysConversion(node))) {
      staysInSpark(node, "turning its input into columns would cost more than it saves")
      return None
    }
    attempt(node) {
      val replaced = make(children.map {
        case Native(child) => child
        case rows          => if (isBroadcast(rows)) rows else CroupierFromRowsExec(rows)
      })
      node.logicalLink.foreach(replaced.setTagValue(SparkPlan.LOGICAL_PLAN_INHERITED_TAG, _))
      val order = need.toRestore(node)
      if (order.isEmpty) asRows(replaced)
      else asRows(Replacements.of(SortExec(order, global = false, replaced)).get(Seq(replaced)))
    }
  }

  private def isBroadcast(plan: SparkPlan): Boolean =
    plan.outputPartitioning.isInstanceOf[BroadcastPartitioning]

  /** A write gives no rows, so it needs no transition. */
  private def asRows(native: SparkPlan): SparkPlan =
    if (native.isInstanceOf[CroupierExec]) ColumnarToRowExec(native) else native

  /** Translating can evaluate constants and meet nodes of any vendor, so no failure of it fails the query. */
  private def attempt[T](node: SparkPlan)(translate: => T): Option[T] =
    try Some(translate)
    catch {
      case NonFatal(problem) =>
        staysInSpark(node, if (problem.isInstanceOf[Unsupported]) problem.getMessage else problem.toString)
        None
    }
}
