package org.apache.spark.sql.croupier.shuffle

import java.io._
import java.nio.ByteBuffer

import scala.reflect.ClassTag

import org.apache.spark.serializer.{
  DeserializationStream,
  SerializationStream,
  Serializer,
  SerializerInstance
}
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow

/** One of the engine's shuffle blocks. It poses as a row, so that Spark's own RDD can fetch it for every kind
  * of adaptive read. `onDamage` is told why the engine could not read it.
  */
final class Block(val rows: Int, val bytes: ByteBuffer, val onDamage: String => Unit = _ => ())
    extends GenericInternalRow(0) {

  /** What is stored before the bytes. The last word guards the other two. */
  def header: ByteBuffer =
    ByteBuffer
      .allocate(Block.HeaderBytes)
      .putInt(rows)
      .putInt(bytes.remaining)
      .putInt(~(rows ^ bytes.remaining))
      .flip()
}

object Block {
  val HeaderBytes = 12
}

/** Leaves out each block's partition, which readers know. */
final class BlockSerializer extends Serializer with Serializable {
  override def supportsRelocationOfSerializedObjects: Boolean = true

  override def newInstance(): SerializerInstance = new SerializerInstance {
    private var buffer = Array.emptyByteArray // each block that is read overwrites the one before

    override def serializeStream(target: OutputStream): SerializationStream = new SerializationStream {
      override def writeKey[T: ClassTag](partition: T): SerializationStream = this

      override def writeObject[T: ClassTag](value: T): SerializationStream = {
        val block = value.asInstanceOf[Block]
        target.write(block.header.array())
        target.write(block.bytes.array())
        this
      }

      override def flush(): Unit = target.flush()
      override def close(): Unit = target.close()
    }

    override def deserializeStream(source: InputStream): DeserializationStream = new DeserializationStream {
      override def readKey[T: ClassTag](): T = null.asInstanceOf[T]

      // Spark takes an EOFException for the end of the stream, so one that is cut short needs another.
      override def readObject[T: ClassTag](): T = {
        val header = ByteBuffer.wrap(source.readNBytes(Block.HeaderBytes))
        if (!header.hasRemaining) throw new EOFException
        if (header.remaining < Block.HeaderBytes) throw damaged
        val (rows, size) = (header.getInt, header.getInt)
        if (header.getInt != ~(rows ^ size)) throw damaged
        if (buffer.length < size) buffer = new Array[Byte](math.max(size, size + size / 2))
        if (source.readNBytes(buffer, 0, size) < size) throw damaged
        new Block(rows, ByteBuffer.wrap(buffer, 0, size)).asInstanceOf[T]
      }

      override def close(): Unit = source.close()
    }

    override def serialize[T: ClassTag](value: T): ByteBuffer = throw streamsOnly
    override def deserialize[T: ClassTag](bytes: ByteBuffer): T = throw streamsOnly
    override def deserialize[T: ClassTag](bytes: ByteBuffer, loader: ClassLoader): T = throw streamsOnly
  }

  private def damaged = new IOException("a shuffle block is damaged or cut short")
  private def streamsOnly = new UnsupportedOperationException("blocks are written only to streams")
}
