package org.apache.spark.sql.croupier.files

import java.io.IOException
import java.nio.ByteBuffer

import scala.util.control.NonFatal

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.FSDataInputStream
import org.apache.hadoop.fs.Options.OpenFileOptions
import org.apache.hadoop.util.functional.FutureIO
import org.json4s._

import org.apache.spark.TaskContext
import org.apache.spark.internal.Logging
import org.apache.spark.sql.croupier.bridge.Service
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.util.Utils

/** Gives the native scan the files of one partition in turn, and reads those that are not on a mounted disk.
  */
private[files] final class ScanService(
    files: Array[PartitionedFile],
    settings: ScanSettings,
    context: TaskContext
) extends Service
    with Logging {
  import ScanService._

  private var current = -1
  private var firstLeft = files.length
  private var stream: Option[FSDataInputStream] = None
  private var readFailure: Option[Throwable] = None
  private var piece = Array.emptyByteArray

  /** The file that the engine would not read and, to keep the order of rows, all that follow it. */
  def filesLeft: Array[PartitionedFile] = files.drop(firstLeft)

  override def call(request: JValue, bytes: ByteBuffer): JValue = serve(new Request(request), bytes)

  private def serve(request: Request, bytes: ByteBuffer): JValue = request.text("do") match {
    case "start"  => JLong(files.length)
    case "open"   => openNext()
    case "read"   => read(request.number("at"), bytes)
    case "rebase" => rebase(request, bytes)
    case "count"  => count(request)
    case "leave"  => leave(request.text("why"))
    case _ =>
      val cause = readFailure.getOrElse(new IOException(request.text("why")))
      throw QueryExecutionErrors.cannotReadFilesError(cause, files(current).urlEncodedPath)
  }

  override def close(): Unit = {
    stream.foreach(Utils.closeQuietly)
    stream = None
  }

  private def openNext(): JValue = {
    close()
    current += 1
    if (current >= firstLeft) return JNull
    val file = files(current)
    try {
      val source = settings.hadoopConf match {
        case Some(conf) => "size" -> JLong(openStream(file, conf.value.value))
        case None       => "path" -> JString(file.pathUri.getPath)
      }
      val constants = JArray(settings.constants.map(_(file)).toList)
      JObject(source, "start" -> JLong(file.start), "length" -> JLong(file.length), "constants" -> constants)
    } catch {
      case NonFatal(failure) => leave(failure.toString)
    }
  }

  /** Returns the file's length. */
  private def openStream(file: PartitionedFile, conf: Configuration): Long = {
    val fileSystem = file.toPath.getFileSystem(conf)
    val status = fileSystem.getFileStatus(file.toPath)
    // The engine asks for whole column chunks, so reading ahead would be wasted.
    val opening = fileSystem
      .openFile(file.toPath)
      .withFileStatus(status)
      .opt(
        OpenFileOptions.FS_OPTION_OPENFILE_READ_POLICY,
        OpenFileOptions.FS_OPTION_OPENFILE_READ_POLICY_RANDOM
      )
    stream = Some(FutureIO.awaitFuture(opening.build()))
    status.getLen
  }

  private def read(position: Long, bytes: ByteBuffer): JValue =
    try {
      val pieceBytes = math.min(bytes.remaining, LargestPiece)
      if (piece.length < pieceBytes) piece = new Array(pieceBytes)
      while (bytes.hasRemaining) {
        val length = math.min(bytes.remaining, piece.length)
        stream.get.readFully(position + bytes.position(), piece, 0, length)
        bytes.put(piece, 0, length)
      }
      JNull
    } catch {
      case NonFatal(failure) =>
        readFailure = Some(failure)
        JString(failure.toString)
    }

  private def rebase(request: Request, bytes: ByteBuffer): JValue = {
    val footer = request.texts("footer").getOrElse(_: String, null)
    if (request.flag("days")) settings.calendars.rebaseDays(bytes, footer)
    else settings.calendars.rebaseInstants(bytes, footer, request.flag("int96"))
    JNull
  }

  private def count(request: Request): JValue = {
    val input = context.taskMetrics().inputMetrics
    input.incRecordsRead(request.number("rows"))
    input.incBytesRead(request.number("bytes"))
    settings.metrics.get(SkippedRowGroups).foreach(_ += request.number("skipped"))
    JNull
  }

  private def leave(why: String): JValue = {
    logInfo(s"Spark's reader takes over from ${files(current).urlEncodedPath}: $why")
    firstLeft = current
    settings.metrics.get(FilesLeft).foreach(_ += files.length - firstLeft)
    JNull
  }
}

private[files] object ScanService {
  val SkippedRowGroups = "numSkippedRowGroups"
  val FilesLeft = "numSplitsLeft"

  private val LargestPiece = 8 << 20
}
