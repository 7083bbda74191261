package org.apache.spark.sql.croupier.shuffle

import java.io._
import java.nio.ByteBuffer

import scala.reflect.ClassTag

import org.apache.spark.serializer.{DeserializationStream, SerializationStream, Serializer, SerializerInstance}
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow

/** One of the engine's shuffle blocks, in the first `size` bytes. It poses as a row, so that Spark's own RDD
  * can fetch it for every kind of adaptive read.
  */
final class Block(val rows: Int, val size: Int, val bytes: Array[Byte]) extends GenericInternalRow(0)

/** Writes a block as its rows, its size and its bytes, and leaves out the partition, which readers know. */
final class BlockSerializer extends Serializer with Serializable {
  override def supportsRelocationOfSerializedObjects: Boolean = true

  override def newInstance(): SerializerInstance = new SerializerInstance {
    private var buffer = Array.emptyByteArray // each block that is read overwrites the one before

    override def serializeStream(target: OutputStream): SerializationStream = new SerializationStream {
      override def writeKey[T: ClassTag](partition: T): SerializationStream = this

      override def writeObject[T: ClassTag](value: T): SerializationStream = {
        val block = value.asInstanceOf[Block]
        target.write(ByteBuffer.allocate(8).putInt(block.rows).putInt(block.size).array())
        target.write(block.bytes, 0, block.size)
        this
      }

      override def flush(): Unit = target.flush()
      override def close(): Unit = target.close()
    }

    override def deserializeStream(source: InputStream): DeserializationStream = new DeserializationStream {
      override def readKey[T: ClassTag](): T = null.asInstanceOf[T]

      // Spark takes an EOFException for the end of the stream, so one that is cut short needs another.
      override def readObject[T: ClassTag](): T = {
        val header = source.readNBytes(8)
        if (header.isEmpty) throw new EOFException
        if (header.length < 8) throw cutShort
        val size = ByteBuffer.wrap(header).getInt(4)
        if (buffer.length < size) buffer = new Array[Byte](math.max(size, size + size / 2))
        if (source.readNBytes(buffer, 0, size) < size) throw cutShort
        new Block(ByteBuffer.wrap(header).getInt(0), size, buffer).asInstanceOf[T]
      }

      override def close(): Unit = source.close()
    }

    override def serialize[T: ClassTag](value: T): ByteBuffer = throw streamsOnly
    override def deserialize[T: ClassTag](bytes: ByteBuffer): T = throw streamsOnly
    override def deserialize[T: ClassTag](bytes: ByteBuffer, loader: ClassLoader): T = throw streamsOnly
  }

  private def cutShort = new IOException("a shuffle block is cut short")
  private def streamsOnly = new UnsupportedOperationException("blocks are written only to streams")
}
