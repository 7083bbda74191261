package org.apache.spark.sql.croupier.bridge

import java.util.concurrent.TimeUnit

import org.apache.spark.{SparkContext, SparkEnv, TaskContext}
import org.apache.spark.internal.config.EXECUTOR_CORES
import org.apache.spark.memory.{MemoryConsumer, MemoryMode, TaskMemoryManager}
import org.apache.spark.util.{ThreadUtils, Utils}

/** One fragment's allowance. The engine takes it once and spills within it, so Spark never has to call into
  * the engine while holding its own locks.
  */
private final class TaskMemory(context: TaskContext, manager: TaskMemoryManager)
    extends MemoryConsumer(manager, manager.getTungstenMemoryMode) {

  /** Takes at most `share` of what is left of the task's fair part, and returns what was granted. */
  def reserve(bytes: Long, share: Double): Long = {
    val fairPart = TaskMemory.poolBytes(getMode) / TaskMemory.cores * context.cpus()
    val left = fairPart - manager.getMemoryConsumptionForThisTask
    val granted = acquireMemory(math.max(math.min(bytes, (left * share).toLong), TaskMemory.LeastBytes))
    context.taskMetrics().incPeakExecutionMemory(granted)
    TaskMemory.account(granted)
    granted
  }

  def release(): Unit = if (used > 0) {
    TaskMemory.account(-used)
    freeMemory(used)
  }

  override def spill(size: Long, trigger: MemoryConsumer): Long = 0
}

object TaskMemory {

  /** As spark.memory.fraction is by default. */
  val OffHeapPerHeap = 0.6

  /** The engine uses this much even if it is granted less. */
  private val LeastBytes = 8L << 20

  private val IdleMillis = 1000L
  private lazy val timer = ThreadUtils.newDaemonSingleThreadScheduledExecutor("croupier-idle-memory")

  private var reserved = 0L
  private var resident = 0L

  /** Fresh pages are costly, so the engine keeps what a task gave back just long enough for the next task. */
  private[croupier] def account(bytes: Long): Unit = synchronized {
    reserved += bytes
    if (reserved > resident) followReservations()
    if (bytes < 0) afterIdleTime(followReservations())
  }

  private[croupier] def afterIdleTime(work: => Unit): Unit =
    timer.schedule((() => work): Runnable, IdleMillis, TimeUnit.MILLISECONDS)

  private def followReservations(): Unit = synchronized {
    if (resident != reserved) Native.limitResidentBytes(reserved)
    resident = reserved
  }

  private[croupier] def freeBytes(mode: MemoryMode): Long = {
    val manager = SparkEnv.get.memoryManager
    if (mode == MemoryMode.OFF_HEAP) manager.maxOffHeapStorageMemory - manager.offHeapStorageMemoryUsed
    else manager.maxOnHeapStorageMemory - manager.onHeapStorageMemoryUsed
  }

  private def poolBytes(mode: MemoryMode): Long = {
    val manager = SparkEnv.get.memoryManager
    if (mode == MemoryMode.OFF_HEAP) manager.maxOffHeapStorageMemory + manager.offHeapExecutionMemoryUsed
    else manager.maxOnHeapStorageMemory + manager.onHeapExecutionMemoryUsed
  }

  private def cores: Int = {
    val conf = SparkEnv.get.conf
    val master = conf.get("spark.master", "")
    if (Utils.isLocalMaster(conf)) SparkContext.numDriverCores(master, conf)
    else if (conf.contains(EXECUTOR_CORES) || !master.startsWith("spark://")) conf.get(EXECUTOR_CORES)
    else Runtime.getRuntime.availableProcessors
  }
}
