package org.apache.spark.sql.croupier.tuning

import org.json4s._

import org.apache.spark.SparkContext
import org.apache.spark.sql.croupier.bridge.Native
import org.apache.spark.sql.internal.SQLConf

/** By partition. */
private case class Sizes(rows: Seq[Long], bytes: Seq[Long])

/** A skewed partition, in which the stage's input number `input` is the one to cut. */
private case class Skew(partition: Int, input: Int, pieces: Int, worthSecondPass: Boolean, why: String)

/** Asks the engine's adaptive rules. */
private class Advice(context: SparkContext, conf: SQLConf) {
  private implicit val formats: Formats = DefaultFormats

  /** Executors that have yet to start count too. */
  val cores: Int = {
    def setting(key: String) = context.getConf.getOption(key).map(_.trim.toLong).filter(_ < Int.MaxValue)
    val executors =
      setting("spark.executor.instances").orElse(setting("spark.dynamicAllocation.maxExecutors"))
    val expected = executors.getOrElse(0L) * setting("spark.executor.cores").getOrElse(1L)
    if (context.isLocal || context.getConf.contains("spark.default.parallelism")) context.defaultParallelism
    else expected.min(Advice.MostExpectedCores).toInt.max(context.defaultParallelism)
  }

  /** With the reason. */
  def partitions(estimate: Estimate): (Int, String) = {
    def bounded(value: Double) = JLong(value.min(Advice.MostEstimated).toLong)
    val answer = ask("partitions", "rows" -> bounded(estimate.rows), "bytes" -> bounded(estimate.bytes))
    ((answer \ "partitions").extract[Int], (answer \ "why").extract[String])
  }

  def skew(inputs: Seq[Sizes]): Seq[Skew] = {
    def array(values: Seq[Long]) = JArray(values.map(JLong(_)).toList)
    val sizes = inputs.map(input => JObject("rows" -> array(input.rows), "bytes" -> array(input.bytes)))
    ask("skew", "inputs" -> JArray(sizes.toList)).children.map { found =>
      def number(name: String) = (found \ name).extract[Int]
      val worthSecondPass = (found \ "worthSecondPass").extract[Boolean]
      Skew(
        number("partition"),
        number("input"),
        number("pieces"),
        worthSecondPass,
        (found \ "why").extract[String]
      )
    }
  }

  private def ask(question: String, fields: (String, JValue)*): JValue = {
    import SQLConf._
    // Spark allows zero for these, and the engine does not.
    val sizes = Seq(
      ADVISORY_PARTITION_SIZE_IN_BYTES,
      COALESCE_PARTITIONS_MIN_PARTITION_SIZE,
      SKEW_JOIN_SKEWED_PARTITION_THRESHOLD
    )
      .map(entry => entry.key -> conf.getConf(entry).max(1).min(Advice.MostEstimated.toLong).toString)
    val factor =
      SKEW_JOIN_SKEWED_PARTITION_FACTOR.key -> conf.getConf(SKEW_JOIN_SKEWED_PARTITION_FACTOR).toString
    val settings = (sizes :+ factor).collect {
      case (key, value) if conf.contains(key) => key -> JString(value)
    }
    val common =
      List("question" -> JString(question), "cores" -> JLong(cores), "settings" -> JObject(settings.toList))
    Native.advise(JObject(common ++ fields))
  }
}

private object Advice {
  // A generous limit on executors says little about how many will run.
  private val MostExpectedCores = 2048L
  private val MostEstimated = 1e15
}
