package org.apache.spark.sql.execution.adaptive

import java.util.concurrent.atomic.AtomicInteger

import scala.concurrent.duration.Duration

import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.util.ThreadUtils

/** It lies in Spark's package because only that may mark a stage as finished. */
object TuningShims {
  // Far from the ids that adaptive execution gives out.
  private val nextStageId = new AtomicInteger(1000000)

  /** Waits for the shuffle, and returns it as adaptive execution would. */
  def runStage(exchange: SparkPlan, canonicalized: SparkPlan): ShuffleQueryStageExec = {
    val stage = ShuffleQueryStageExec(nextStageId.getAndIncrement(), exchange, canonicalized)
    stage.resultOption.set(Some(ThreadUtils.awaitReady(stage.materialize(), Duration.Inf).value.get.get))
    stage
  }
}
