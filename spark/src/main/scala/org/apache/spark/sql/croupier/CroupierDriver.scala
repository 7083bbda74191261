package org.apache.spark.sql.croupier

import java.util.{Collections, Map => JMap}

import org.apache.spark.{SparkConf, SparkContext}
import org.apache.spark.api.plugin.{DriverPlugin, ExecutorPlugin, PluginContext}
import org.apache.spark.internal.Logging
import org.apache.spark.internal.config.{MEMORY_OFFHEAP_ENABLED, MEMORY_OFFHEAP_SIZE}
import org.apache.spark.sql.croupier.bridge.{NativeLibrary, TaskMemory}
import org.apache.spark.sql.croupier.rules.NativeExplain
import org.apache.spark.sql.croupier.tuning.Tuning
import org.apache.spark.sql.internal.{SQLConf, StaticSQLConf}
import org.apache.spark.util.Utils

/** Runs before Spark makes its memory manager and its sessions, so it can still change their settings. */
class CroupierDriver extends DriverPlugin with Logging {
  override def init(spark: SparkContext, context: PluginContext): JMap[String, String] = {
    NativeLibrary.load()
    CroupierConf.blocker = None
    append(spark.conf, StaticSQLConf.SPARK_SESSION_EXTENSIONS.key, classOf[CroupierExtensions])
    append(spark.conf, SQLConf.EXTENDED_EXPLAIN_PROVIDERS.key, classOf[NativeExplain])
    sizeOffHeap(spark)
    Tuning.configure(spark.conf)
    Collections.emptyMap()
  }

  /** An executor tells why it cannot run the engine. */
  override def receive(problem: Any): AnyRef = {
    if (CroupierConf.blocker.isEmpty) logWarning(s"Croupier is off, and Spark runs as stock: $problem")
    CroupierConf.blocker = Some(problem.toString)
    null
  }

  private def append(conf: SparkConf, key: String, added: Class[_]): Unit =
    conf.set(key, (Utils.stringToSeq(conf.get(key, "")) :+ added.getName).distinct.mkString(","))

  /** Spark's own operators move off the heap with ours, so the pool is no smaller than theirs was. */
  private def sizeOffHeap(spark: SparkContext): Unit = {
    val conf = spark.conf
    if (!conf.getBoolean(MEMORY_OFFHEAP_ENABLED.key, defaultValue = true)) return
    val heap = if (spark.isLocal) Runtime.getRuntime.maxMemory else spark.executorMemory.toLong << 20
    conf.set(MEMORY_OFFHEAP_ENABLED, true)
    conf.setIfMissing(MEMORY_OFFHEAP_SIZE.key, s"${(heap * TaskMemory.OffHeapPerHeap).toLong >> 20}m")
  }
}

class CroupierExecutor extends ExecutorPlugin {
  override def init(context: PluginContext, fromDriver: JMap[String, String]): Unit =
    try NativeLibrary.load()
    catch {
      case problem: LinkageError => context.send(s"executor ${context.executorID}: ${problem.getMessage}")
    }
}
