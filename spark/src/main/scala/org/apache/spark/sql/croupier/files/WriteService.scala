package org.apache.spark.sql.croupier.files

import java.nio.ByteBuffer
import java.nio.channels.WritableByteChannel

import scala.util.control.NonFatal

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path
import org.apache.parquet.hadoop.ParquetOutputFormat
import org.apache.parquet.hadoop.util.HadoopOutputFile
import org.json4s._

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.croupier.bridge.Service
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution.datasources.OutputWriter

/** Passes the engine's bytes to the file that Spark's task has opened last. */
private[files] final class WriteService extends Service {
  private var file: Option[OpenFile] = None
  private var endedRows = 0L
  private lazy val piece = new Array[Byte](256 << 10)

  /** Of the latest file, once the engine has ended it. */
  def rowsInFile: Long = endedRows

  def open(path: String, conf: Configuration): OutputWriter = {
    val location = new Path(path)
    val channel =
      if (MountedDisk.holds(location, conf)) MountedDisk.create(location, conf)
      else hadoopChannel(location, conf)
    endedRows = 0
    file = Some(new OpenFile(path, channel))
    file.get
  }

  override def call(request: JValue, bytes: ByteBuffer): JValue = {
    val target = file.getOrElse(throw new IllegalStateException("the engine writes, but no file is open"))
    if (request == JString("write")) {
      try while (bytes.hasRemaining) target.channel.write(bytes)
      catch { case NonFatal(e) => throw QueryExecutionErrors.taskFailedWhileWritingRowsError(target.path, e) }
    } else {
      endedRows = new Request(request).number("rows")
      file = None
    }
    JNull
  }

  // The JDK's adapter would close the stream from the thread that interrupts the task, and block it.
  private def hadoopChannel(path: Path, conf: Configuration): WritableByteChannel = new WritableByteChannel {
    private val stream =
      HadoopOutputFile.fromPath(path, conf).create(ParquetOutputFormat.getLongBlockSize(conf))

    override def isOpen: Boolean = true
    override def close(): Unit = stream.close()
    override def write(bytes: ByteBuffer): Int = {
      val length = math.min(bytes.remaining, piece.length)
      bytes.get(piece, 0, length)
      stream.write(piece, 0, length)
      length
    }
  }

  private final class OpenFile(val path: String, val channel: WritableByteChannel) extends OutputWriter {
    override def write(key: InternalRow): Unit = ()
    override def close(): Unit = channel.close()
  }
}
