package org.apache.spark.sql.croupier.rules

import org.apache.spark.sql.catalyst.expressions.{AttributeSet, SortOrder}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.aggregate.{BaseAggregateExec, SortAggregateExec}
import org.apache.spark.sql.execution.exchange.Exchange
import org.apache.spark.sql.execution.joins.BaseJoinExec
import org.apache.spark.sql.execution.window.{WindowExec, WindowGroupLimitExec}

/** Whether the nodes above rely on the order that Spark's node would give. The engine's joins and aggregates
  * neither need an order nor give one, so sorts are dropped beneath them, and added above where they matter.
  */
private sealed trait OrderNeed {
  import OrderNeed._

  /** What a node asks of each child, if it runs natively or if it stays in Spark. */
  def forChildren(node: SparkPlan, native: Boolean): OrderNeed = node match {
    case _: Exchange | _: SortExec | _: TakeOrderedAndProjectExec => Never
    case _: BaseJoinExec if native                                => Never
    case _: BaseAggregateExec if native                           => IfUserSorted
    case _: WindowExec if native           => if (this == Always) Always else IfUserSorted
    case _: WindowGroupLimitExec if native => this
    case _ => if (node.requiredChildOrdering.exists(_.nonEmpty)) Always else this
  }

  /** The children of a node that runs natively, without the sorts that only Spark's node needed. */
  def withoutSorts(node: SparkPlan): Seq[SparkPlan] = {
    val sortsItself = node match {
      case _: BaseJoinExec | _: BaseAggregateExec | _: WindowExec => true
      case _: WindowGroupLimitExec                                => this != Always
      case _                                                      => false
    }
    node.children.zip(node.requiredChildOrdering).map {
      // A longer order is the user's, and decides among ties.
      case (SortExec(order, false, child, _), required) if sortsItself && order.size == required.size => child
      case (child, _)                                                                                 => child
    }
  }

  /** The order to restore above the replacement of `node`. */
  def toRestore(node: SparkPlan): Seq[SortOrder] = {
    val matters = node match {
      case _: BaseJoinExec      => this == Always || (this == IfUserSorted && WantedOrder.mayMatter(node))
      case _: SortAggregateExec => this != Never
      case _                    => false
    }
    if (matters) node.outputOrdering.takeWhile(_.child.references.subsetOf(AttributeSet(node.output)))
    else Nil
  }
}

private object OrderNeed {
  case object Never extends OrderNeed
  case object IfUserSorted extends OrderNeed
  case object Always extends OrderNeed
}
