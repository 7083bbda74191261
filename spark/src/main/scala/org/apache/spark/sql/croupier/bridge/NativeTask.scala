package org.apache.spark.sql.croupier.bridge

import java.nio.ByteBuffer
import java.nio.charset.StandardCharsets.UTF_8

import scala.collection.mutable.ArrayBuffer

import org.json4s.jackson.JsonMethods

import org.apache.spark.{SparkEnv, TaskContext}
import org.apache.spark.internal.config.IO_ENCRYPTION_ENABLED
import org.apache.spark.sql.croupier.CroupierConf
import org.apache.spark.sql.croupier.translate.Errors
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch
import org.apache.spark.util.Utils

/** Runs a tree of plans in the engine. It starts at the first `hasNext`, and each `hasNext` after a `next`
  * frees the batch before. It is freed at its end, on failure, or with Spark's task.
  */
final class NativeTask private (root: TaskPlan, types: Seq[DataType], endsTask: Boolean)
    extends Iterator[ColumnarBatch] {
  private val context = TaskContext.get()
  private val taskThread = Thread.currentThread()
  private val memory = new TaskMemory(context, context.taskMemoryManager())
  private lazy val cipher = new SpillCipher(SparkEnv.get.conf)
  private val plans = ArrayBuffer.empty[TaskPlan]
  private var handle = 0L
  private var closed = false
  private var array: Option[ArrowBatch] = None
  private var isTaken = true
  private var readElsewhere = false

  context.addTaskCompletionListener[Unit](_ => close())

  override def hasNext: Boolean = synchronized {
    if (isTaken && !closed) advance()
    !closed
  }

  override def next(): ColumnarBatch = synchronized {
    if (!hasNext) throw new NoSuchElementException("there are no more batches")
    isTaken = true
    readElsewhere = Thread.currentThread() ne taskThread
    array.get.columns(types)
  }

  private def advance(): Unit = {
    array.foreach(_.release())
    array = None
    try {
      if (handle == 0) handle = Native.open(this, request(), SparkEnv.get.conf.get(IO_ENCRYPTION_ENABLED))
      array = Some(Native.next(this, handle)).filter(_ != 0).map(new ArrowBatch(_))
    } catch {
      case failure: NativeFailure =>
        context.killTaskIfInterrupted()
        throw Errors.toSpark(failure.getMessage)
    } finally if (array.isEmpty) close()
    isTaken = false
  }

  private def request(): Array[Byte] = {
    val ours = SQLConf.get.getAllConfs.filter(_._1.startsWith(CroupierConf.Prefix))
    val folders = SparkEnv.get.blockManager.diskBlockManager.localDirs
    val folder = folders((context.taskAttemptId() % folders.length).toInt).getPath
    PlanText.request(root, ours + ("spark.local.dir" -> folder), register).getBytes(UTF_8)
  }

  private def register(plan: TaskPlan): Int = (plans += plan).size - 1

  private def close(): Unit = synchronized {
    if (closed) return
    closed = true
    // A thread that feeds a script can outlive the task, and must not find its batch freed.
    array.foreach(batch => if (readElsewhere) batch.releaseWhenUnreachable() else batch.release())
    Utils.tryWithSafeFinally(if (handle != 0) report(Native.close(this, handle))) {
      memory.release()
      plans.flatMap(_.service).foreach(_.close())
    }
  }

  private def report(counters: Array[Long]): Unit =
    for (operator <- counters.grouped(4)) {
      val metrics = plans(operator(0).toInt).metrics
      metrics.get("numOutputRows").foreach(_.add(operator(1)))
      metrics.get("time").foreach(_.add(operator(2) / 1000000))
      metrics.get("spillSize").foreach(_.add(operator(3)))
      context.taskMetrics().incDiskBytesSpilled(operator(3))
      context.taskMetrics().incMemoryBytesSpilled(operator(3))
    }

  // The engine calls the rest.

  private[bridge] def isKilled: Boolean = context.isInterrupted() || context.isFailed()

  /** Spark's operators, its shuffle writer and other fragments may have to fit in the same task. */
  private[bridge] def reserve(bytes: Long): Long = {
    val alone = endsTask && !plans.exists(_.service.exists(_.runsOperators))
    memory.reserve(bytes, if (alone) 3.0 / 4 else 2.0 / 5)
  }

  private[bridge] def crypt(file: Long, offset: Long, bytes: ByteBuffer): Unit =
    cipher.crypt(file, offset, bytes)

  private[bridge] def call(id: Long, request: Array[Byte], bytes: ByteBuffer): Array[Byte] = {
    val plan = plans(id.toInt)
    val answer = plan.laterInputs match {
      case Some(inputs) => inputs.nextOption().fold("null")(PlanText.operator(_, register))
      case None =>
        JsonMethods.compact(plan.service.get.call(JsonMethods.parse(new String(request, UTF_8)), bytes))
    }
    answer.getBytes(UTF_8)
  }
}

object NativeTask {

  /** `endsTask` says that no operator of Spark's will read the batches. */
  def batches(plan: TaskPlan, types: Seq[DataType], endsTask: Boolean = false): Iterator[ColumnarBatch] =
    new NativeTask(plan, types, endsTask)
}
