package org.apache.spark.sql.croupier.exec

import java.util.UUID
import java.util.concurrent.atomic.AtomicLong

import scala.collection.mutable

import org.apache.spark.{SparkEnv, TaskContext}
import org.apache.spark.sql.croupier.bridge.{Native, TaskMemory}
import org.apache.spark.storage.TempLocalBlockId

/** Accounts for the native copies of broadcasts, which an executor's tasks share, as storage memory. */
private object BroadcastTables {

  /** Building a table briefly holds its rows twice. Columns take less room than Spark's rows. */
  private val BytesPerSparkByte = 2
  private val MostBytes = 2L << 30

  private final class Table(val free: () => Unit) {
    var users = 0
    var leases = 0L
  }

  private val ids = new AtomicLong
  private val tables = mutable.Map.empty[Long, Table]

  /** On the driver. */
  def newId(): Long = ids.incrementAndGet()

  /** Keeps room for the table until the task ends. False if there is none. */
  def lease(id: Long, sparkBytes: Long, task: TaskContext): Boolean = synchronized {
    val table = tables.get(id).orElse(reserve(sparkBytes * BytesPerSparkByte, task))
    for (leased <- table) {
      tables(id) = leased
      leased.users += 1
      leased.leases += 1
      task.addTaskCompletionListener[Unit](_ => giveBack(id, leased))
    }
    table.nonEmpty
  }

  private def reserve(bytes: Long, task: TaskContext): Option[Table] = {
    val (manager, mode) = (SparkEnv.get.memoryManager, task.taskMemoryManager().getTungstenMemoryMode)
    // Storage is never taken back from a table, so tables must leave most of the pool to the tasks.
    val fits = bytes <= math.min(TaskMemory.freeBytes(mode) / 2, MostBytes)
    Option.when(fits && manager.acquireStorageMemory(TempLocalBlockId(UUID.randomUUID()), bytes, mode)) {
      TaskMemory.account(bytes)
      new Table(() => {
        manager.releaseStorageMemory(bytes, mode)
        TaskMemory.account(-bytes)
      })
    }
  }

  /** A table outlives its last task a little, because the next one usually needs it too. */
  private def giveBack(id: Long, table: Table): Unit = synchronized {
    table.users -= 1
    val leases = table.leases
    if (table.users == 0) TaskMemory.afterIdleTime(synchronized {
      if (table.leases == leases) {
        tables -= id
        Native.forgetBroadcastTable(id)
        table.free()
      }
    })
  }
}
