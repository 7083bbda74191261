package org.apache.spark.sql.croupier.bridge

import java.lang.ref.Cleaner
import java.math.{BigDecimal, BigInteger}
import java.nio.ByteBuffer

import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized._
import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.types.UTF8String

/** A `struct ArrowArray` of the Arrow C Data Interface. */
private final class ArrowArray(address: Long) {
  def length: Int = word(address, 0).toInt
  def offset: Long = word(address, 2)
  def buffer(index: Int): Long = if (index < word(address, 3)) word(word(address, 5), index) else 0
  def child(index: Int): ArrowArray = new ArrowArray(word(word(address, 6), index))

  private def word(base: Long, index: Int): Long = Platform.getLong(null, base + 8L * index)
}

/** Owns a struct array, whose children are a batch's columns. */
private final class ArrowBatch(address: Long) {
  def columns(types: Seq[DataType]): ColumnarBatch = {
    val rows = new ArrowArray(address)
    val vectors = types.indices.map(i => new ArrowVector(types(i), rows.child(i), 0, this))
    new ColumnarBatch(vectors.toArray[ColumnVector], rows.length)
  }

  def release(): Unit = Native.release(address)

  def releaseWhenUnreachable(): Unit = ArrowBatch.releaseAfter(this, address)
}

private object ArrowBatch {
  private lazy val cleaner = Cleaner.create()

  private def releaseAfter(batch: ArrowBatch, address: Long): Unit =
    cleaner.register(batch, () => Native.release(address))
}

/** Lets Spark read a column where the engine left it. `skipped` is the offset of the struct around it. */
private final class ArrowVector(sparkType: DataType, array: ArrowArray, skipped: Long, val owner: ArrowBatch)
    extends ColumnVector(sparkType) {
  private val first = array.offset + skipped
  private val allNull = sparkType == NullType
  private val validity = array.buffer(0)
  private val values = array.buffer(1)
  private val characters = array.buffer(2)

  private val children: Array[ArrowVector] = {
    def child(childType: DataType, parent: ArrowArray, index: Int, offset: Long) =
      new ArrowVector(childType, parent.child(index), offset, owner)
    sparkType match {
      case ArrayType(element, _) => Array(child(element, array, 0, 0))
      case MapType(key, value, _) =>
        val entries = array.child(0)
        Array(child(key, entries, 0, entries.offset), child(value, entries, 1, entries.offset))
      case StructType(fields) =>
        Array.tabulate(fields.length)(i => child(fields(i).dataType, array, i, first))
      case _ => Array.empty
    }
  }

  private def bit(bits: Long, row: Int): Boolean =
    (Platform.getByte(null, bits + ((first + row) >> 3)) >> ((first + row) & 7).toInt & 1) != 0

  private def place(row: Int, width: Int): Long = values + (first + row) * width
  private def sizeAt(row: Int): Int = getInt(row + 1) - getInt(row)

  override def isNullAt(row: Int): Boolean = if (validity == 0) allNull else !bit(validity, row)
  override def hasNull: Boolean = numNulls > 0
  override lazy val numNulls: Int = (0 until array.length - skipped.toInt).count(isNullAt)

  override def getBoolean(row: Int): Boolean = bit(values, row)
  override def getByte(row: Int): Byte = Platform.getByte(null, place(row, 1))
  override def getShort(row: Int): Short = Platform.getShort(null, place(row, 2))
  override def getInt(row: Int): Int = Platform.getInt(null, place(row, 4))
  override def getLong(row: Int): Long = Platform.getLong(null, place(row, 8))
  override def getFloat(row: Int): Float = Platform.getFloat(null, place(row, 4))
  override def getDouble(row: Int): Double = Platform.getDouble(null, place(row, 8))

  override def getDecimal(row: Int, precision: Int, scale: Int): Decimal =
    if (isNullAt(row)) null
    else if (precision <= Decimal.MAX_LONG_DIGITS) Decimal.createUnsafe(getLong(row), precision, scale)
    else {
      val bigEndian = ByteBuffer.allocate(16)
      for (half <- Seq(8, 0)) bigEndian.putLong(Platform.getLong(null, place(row, 16) + half))
      Decimal(new BigDecimal(new BigInteger(bigEndian.array()), scale), precision, scale)
    }

  override def getUTF8String(row: Int): UTF8String =
    if (isNullAt(row)) null else UTF8String.fromAddress(null, characters + getInt(row), sizeAt(row))

  override def getBinary(row: Int): Array[Byte] = if (isNullAt(row)) null else getUTF8String(row).getBytes

  override def getArray(row: Int): ColumnarArray =
    if (isNullAt(row)) null else new ColumnarArray(children(0), getInt(row), sizeAt(row))

  override def getMap(row: Int): ColumnarMap =
    if (isNullAt(row)) null else new ColumnarMap(children(0), children(1), getInt(row), sizeAt(row))

  override def getChild(ordinal: Int): ColumnVector = children(ordinal)

  override def close(): Unit = ()
}
