package org.apache.spark.sql.croupier.files

import java.util.Locale

import scala.jdk.CollectionConverters._

import org.apache.hadoop.conf.Configuration
import org.apache.parquet.hadoop.ParquetOutputFormat
import org.apache.parquet.hadoop.codec.ZstandardCodec
import org.json4s._

import org.apache.spark.SPARK_VERSION_SHORT
import org.apache.spark.sql.SPARK_VERSION_METADATA_KEY
import org.apache.spark.sql.croupier.bridge.Unsupported
import org.apache.spark.sql.execution.datasources.parquet.{ParquetOptions, ParquetReadSupport}
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.types.{DateType, StructType, TimestampType}

/** Turns the settings and options of a Parquet write into fields of the "write" step. */
private[croupier] object ParquetSettings {

  /** An option that the plugin's own rules give a write, to end each file at about this size. */
  val MostFileBytes = "croupier.mostFileBytes"

  private val DeltaEncodings = "spark.croupier.parquet.deltaEncodings"

  // Spark's name, and the engine's. Hadoop's LZ4 reader takes only blocks as small as its own buffer.
  private val Codecs = Map(
    "UNCOMPRESSED" -> "uncompressed",
    "SNAPPY" -> "snappy",
    "GZIP" -> "gzip",
    "ZSTD" -> "zstd",
    "LZ4_RAW" -> "lz4_raw"
  )
  private val HadoopGzipLevel = 6

  // The beginnings of parquet-java's keys that we follow, or that do not change what a file holds.
  private val KnownKeys = Seq(
    "block.size",
    "compression",
    "enable.summary-metadata",
    "summary.metadata.level",
    "memory.",
    "read.",
    "filter.",
    "hadoop.vectored.io",
    "page.verify-checksum",
    "private.read.",
    "split.files",
    "task.side.metadata"
  ).map("parquet." + _)

  /** Throws [[Unsupported]] for whatever Spark's writer would follow and the engine's would not. */
  def check(schema: StructType, conf: SQLConf, hadoop: Configuration): Unit = {
    Unsupported.when(conf.writeLegacyParquetFormat, s"${SQLConf.PARQUET_WRITE_LEGACY_FORMAT.key} is set")
    val hasDays = schema.existsRecursively(t => t == DateType || t == TimestampType)
    for (entry <- Seq(SQLConf.PARQUET_REBASE_MODE_IN_WRITE, SQLConf.PARQUET_INT96_REBASE_MODE_IN_WRITE)) {
      val mode = conf.getConf(entry)
      Unsupported.when(hasDays && mode != LegacyBehaviorPolicy.CORRECTED, s"${entry.key} is $mode")
    }
    for (key <- hadoop.getPropsWithPrefix("parquet.").keySet.asScala.map("parquet." + _)) {
      Unsupported.when(!KnownKeys.exists(key.startsWith), s"the Parquet option $key is set")
    }
  }

  def of(
      schema: StructType,
      options: Map[String, String],
      conf: SQLConf,
      hadoop: Configuration
  ): Seq[JField] = {
    val codec = new ParquetOptions(options, conf).compressionCodecClassName.toUpperCase(Locale.ROOT)
    val level = codec match {
      case "GZIP" => JLong(HadoopGzipLevel)
      case "ZSTD" =>
        JLong(
          hadoop.getInt(
            ZstandardCodec.PARQUET_COMPRESS_ZSTD_LEVEL,
            ZstandardCodec.DEFAULT_PARQUET_COMPRESS_ZSTD_LEVEL
          )
        )
      case _ => JNull
    }
    Seq(
      "fields" -> schema.jsonValue \ "fields",
      "fieldIds" -> JBool(conf.parquetFieldIdWriteEnabled),
      "timestamps" -> JString(conf.parquetOutputTimestampType.toString),
      "codec" -> JString(Codecs.getOrElse(codec, throw Unsupported(s"the codec $codec is not supported"))),
      "codecLevel" -> level,
      "deltaEncodings" -> JBool(conf.getConfString(DeltaEncodings, "false").trim.toBoolean),
      "rowGroupBytes" -> JLong(ParquetOutputFormat.getLongBlockSize(hadoop)),
      "mostFileBytes" -> JLong(options.get(MostFileBytes).fold(Long.MaxValue)(_.toLong)),
      "footer" -> JObject(
        SPARK_VERSION_METADATA_KEY -> JString(SPARK_VERSION_SHORT),
        ParquetReadSupport.SPARK_METADATA_KEY -> JString(schema.json)
      )
    )
  }
}
