package org.apache.spark.sql.croupier.bridge

import java.nio.ByteBuffer
import java.nio.charset.StandardCharsets.UTF_8

import org.json4s._
import org.json4s.jackson.JsonMethods

import org.apache.spark.sql.catalyst.expressions.Attribute

/** The engine's failure, before it is turned into the error that Spark would have given. */
final class NativeFailure(message: String) extends RuntimeException(message)

/** The calls into the engine, which `spark/native/jni.cc` implements. */
object Native {
  NativeLibrary.load()

  /** Throws [[Unsupported]] unless the engine can run the steps, and they give the types of `output`. */
  def check(steps: Seq[JValue], inputs: Seq[Seq[Attribute]], output: Seq[Attribute]): Unit = {
    val leaves = inputs.map(input => TaskPlan(Steps.of(Seq(Step("rows", "types" -> Step.types(input))))))
    val request = PlanText.request(TaskPlan(Steps.of(steps), leaves), Map.empty, _ => 0)
    try ask(s"""{"check":$request,"output":${JsonMethods.compact(Step.types(output))}}""")
    catch { case failure: NativeFailure => throw Unsupported(failure.getMessage) }
  }

  /** Applies one of the engine's adaptive rules. */
  def advise(request: JValue): JValue = ask(JsonMethods.compact(JObject("advise" -> request)))

  def forgetBroadcastTable(id: Long): Unit = ask(s"""{"forget":$id}""")

  /** The engine keeps freed memory for reuse only while it holds less than this. */
  def limitResidentBytes(bytes: Long): Unit = ask(s"""{"resident":$bytes}""")

  private def ask(question: String): JValue =
    JsonMethods.parse(new String(answer(question.getBytes(UTF_8)), UTF_8))

  /** Native memory, without a copy. */
  @native def view(address: Long, size: Int): ByteBuffer

  @native private def answer(question: Array[Byte]): Array[Byte]

  @native private[bridge] def open(task: NativeTask, request: Array[Byte], encrypts: Boolean): Long

  /** The address of an ArrowArray, which the caller must release, or 0 at the end. */
  @native private[bridge] def next(task: NativeTask, handle: Long): Long
  @native private[bridge] def release(array: Long): Unit

  /** Returns the id, rows, nanoseconds and spilled bytes of each operator. */
  @native private[bridge] def close(task: NativeTask, handle: Long): Array[Long]

  /** Called by the engine. */
  private[bridge] def fail(message: Array[Byte]): Unit = throw new NativeFailure(new String(message, UTF_8))
}
