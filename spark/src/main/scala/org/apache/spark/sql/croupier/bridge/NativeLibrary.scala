package org.apache.spark.sql.croupier.bridge

import java.io.{IOException, InputStream}
import java.nio.file.Files
import java.util.Locale

import scala.io.Source
import scala.util.Using

import org.apache.spark.util.Utils

/** Loads the engine from the jar. */
object NativeLibrary {
  private val platform = s"${sys.props("os.name").toLowerCase(Locale.ROOT)}-${sys.props("os.arch")}"

  private lazy val loaded: Unit =
    try unpackAndLoad()
    catch { case problem: IOException => throw new LinkageError(s"cannot unpack the engine: $problem") }

  /** Throws a LinkageError that says why, if this machine cannot run the engine. */
  def load(): Unit = loaded

  private def unpackAndLoad(): Unit = {
    val names = Using.resource(open("libraries"))(Source.fromInputStream(_, "UTF-8").getLines().toList)
    val folder = Files.createTempDirectory("croupier")
    try {
      names.foreach(name => Using.resource(open(name))(Files.copy(_, folder.resolve(name))))
      System.load(folder.resolve("libcroupier_spark.so").toString)
    } finally
      Utils.deleteRecursively(folder.toFile) // what is loaded stays, so a killed process leaves nothing
  }

  private def open(name: String): InputStream =
    Option(getClass.getResourceAsStream(s"/croupier/native/$platform/$name"))
      .getOrElse(throw new LinkageError(s"the jar has no engine for $platform"))
}
