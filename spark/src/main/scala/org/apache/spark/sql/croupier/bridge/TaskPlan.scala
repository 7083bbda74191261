package org.apache.spark.sql.croupier.bridge

import java.time.ZoneOffset

import org.json4s.{JArray, JValue}
import org.json4s.jackson.JsonMethods

import org.apache.spark.TaskContext
import org.apache.spark.sql.catalyst.util.DateTimeUtils
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.internal.SQLConf

/** An operator's steps, as text, so that tasks need not write them again, and the zone they were made for. */
final case class Steps(json: String, zone: String)

object Steps {
  def of(steps: Seq[JValue]): Steps = {
    val zone = DateTimeUtils.getZoneId(SQLConf.get.sessionLocalTimeZone).normalized
    Steps(JsonMethods.compact(JArray(steps.toList)), if (zone == ZoneOffset.UTC) "UTC" else zone.getId)
  }
}

/** What one operator does for one partition. It is made on the executor, and does nothing until a
  * [[NativeTask]] runs it.
  *
  * The first step takes `inputs`, and each other the step before it. Any of them may call `service`.
  * `partition` is the index that spark_partition_id() and rand() see. Of `metrics`, the task adds to
  * "numOutputRows", "spillSize" and "time". The rows of `laterInputs` follow those of its one input, and each
  * is made only when its turn comes.
  */
final case class TaskPlan(
    steps: Steps,
    inputs: Seq[TaskPlan] = Nil,
    service: Option[Service] = None,
    metrics: Map[String, SQLMetric] = Map.empty,
    partition: Int = TaskContext.getPartitionId(),
    laterInputs: Option[Iterator[TaskPlan]] = None
)
