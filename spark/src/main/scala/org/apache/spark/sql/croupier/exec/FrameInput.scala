package org.apache.spark.sql.croupier.exec

import java.nio.{ByteBuffer, ByteOrder}

import scala.collection.mutable.ArrayBuffer

import org.json4s._

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{BoundReference, UnsafeProjection, UnsafeRow}
import org.apache.spark.sql.croupier.bridge.{Service, Step, Steps, TaskPlan}
import org.apache.spark.sql.croupier.shuffle.Block
import org.apache.spark.sql.types.DataType
import org.apache.spark.unsafe.Platform

/** Copies whole items into the engine's buffer, each after its size. See `input_steps.cc`. */
private abstract class FrameInput[T >: Null <: AnyRef] extends Service {
  private var waiting: T = null

  /** Null at the end. It may overwrite the item before. */
  protected def nextItem(): T
  protected def sizeOf(item: T): Int
  protected def copy(item: T, target: ByteBuffer): Unit

  override def call(request: JValue, buffer: ByteBuffer): JValue = {
    buffer.order(ByteOrder.LITTLE_ENDIAN)
    if (waiting == null) waiting = nextItem()
    while (waiting != null && 4L + sizeOf(waiting) <= buffer.remaining) {
      copy(waiting, buffer.putInt(sizeOf(waiting)))
      waiting = nextItem()
    }
    JLong(if (waiting != null && buffer.position() == 0) -4L - sizeOf(waiting) else buffer.position().toLong)
  }
}

private class RowInput(open: => Iterator[InternalRow], types: Seq[DataType]) extends FrameInput[UnsafeRow] {
  private lazy val rows = open
  private lazy val toUnsafe = UnsafeProjection.create(types.toArray)

  override protected def nextItem(): UnsafeRow =
    if (!rows.hasNext) null
    else
      rows.next() match {
        case row: UnsafeRow => row
        case row            => toUnsafe(row)
      }

  override protected def sizeOf(row: UnsafeRow): Int = row.getSizeInBytes

  override protected def copy(row: UnsafeRow, target: ByteBuffer): Unit = row.getBaseObject match {
    case bytes: Array[Byte] =>
      target.put(bytes, (row.getBaseOffset - Platform.BYTE_ARRAY_OFFSET).toInt, sizeOf(row))
    case _ => target.put(row.getBytes)
  }
}

object RowInput {
  private[exec] def steps(types: Seq[DataType]): Steps =
    Steps.of(Seq(Step("rows", "types" -> Step.types(types.map(BoundReference(0, _, true))))))

  /** The rows are not touched until the engine reads them. */
  def plan(rows: => Iterator[InternalRow], types: Seq[DataType]): TaskPlan =
    TaskPlan(steps(types), service = Some(new RowInput(rows, types)))
}

/** Spark counts a block as one record, so `addRecords` is told of the rest of its rows. */
private final class BlockInput(blocks: Iterator[InternalRow], addRecords: Long => Unit)
    extends FrameInput[Block] {
  private val handed = ArrayBuffer.empty[Block] // in the last buffer

  override def call(request: JValue, buffer: ByteBuffer): JValue =
    (request \ "damaged", request \ "why") match {
      case (JInt(frame), JString(why)) =>
        handed(frame.toInt).onDamage(why)
        JNull
      case _ =>
        handed.clear()
        super.call(request, buffer)
    }

  override protected def nextItem(): Block = if (blocks.hasNext) blocks.next().asInstanceOf[Block] else null
  override protected def sizeOf(block: Block): Int = block.bytes.remaining

  override protected def copy(block: Block, target: ByteBuffer): Unit = {
    addRecords(block.rows - 1L)
    handed += block
    target.put(block.bytes)
  }
}
