package org.apache.spark.sql.croupier.translate

import org.json4s._

import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildRight, BuildSide}
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.croupier.bridge.{Step, Unsupported}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.joins.{BaseJoinExec, BroadcastHashJoinExec, BroadcastNestedLoopJoinExec}

/** The engine's step for any of Spark's joins. Its first input probes, and its second is held in a table. */
object Joins {
  def step(join: BaseJoinExec, build: BuildSide): JValue = Step("join", fields(join, build): _*)

  /** Tasks that name the same `table` share it. */
  def broadcastStep(join: BaseJoinExec, table: Long): JValue =
    Step("broadcast_join", fields(join, broadcastSide(join)) :+ ("table" -> JLong(table)): _*)

  def broadcastSide(join: SparkPlan): BuildSide = join match {
    case hashed: BroadcastHashJoinExec => hashed.buildSide
    case _                             => join.asInstanceOf[BroadcastNestedLoopJoinExec].buildSide
  }

  /** The probing side first. */
  def oriented[T](left: T, right: T, build: BuildSide): (T, T) =
    if (build == BuildRight) (left, right) else (right, left)

  private def fields(join: BaseJoinExec, build: BuildSide): Seq[(String, JValue)] = {
    // The rows of each side that are given on their own, and whether matching pairs are.
    val (leftAlone, rightAlone, pairs) = join.joinType match {
      case _: InnerLike => ("none", "none", true)
      case LeftOuter    => ("unmatched", "none", true)
      case RightOuter   => ("none", "unmatched", true)
      case FullOuter    => ("unmatched", "unmatched", true)
      case LeftSemi     => ("matched", "none", false)
      case LeftAnti     => ("unmatched", "none", false)
      case _: ExistenceJoin =>
        throw Unsupported("a join for EXISTS or IN inside another condition is not supported")
      case other => throw Unsupported(s"a join of type ${other.sql} is not supported")
    }
    val (probe, held) = oriented(join.left.output, join.right.output, build)
    val (probeKeys, buildKeys) = oriented(join.leftKeys, join.rightKeys, build)
    val (probeAlone, buildAlone) = oriented(leftAlone, rightAlone, build)
    val (first, second) = (probe.indices, held.indices.map(_ + probe.size))
    val (leftColumns, rightColumns) = if (build == BuildLeft) (second, first) else (first, second)
    Seq(
      "probeKeys" -> Operators.expressions(probeKeys, probe),
      "buildKeys" -> Operators.expressions(buildKeys, held),
      "probeAlone" -> JString(probeAlone),
      "buildAlone" -> JString(buildAlone),
      "pairs" -> JBool(pairs),
      "conditions" -> Operators.expressions(join.condition.toSeq, probe ++ held),
      "output" -> Step.numbers(if (pairs) leftColumns ++ rightColumns else leftColumns)
    )
  }
}
