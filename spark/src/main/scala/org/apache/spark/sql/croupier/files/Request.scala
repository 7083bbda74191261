package org.apache.spark.sql.croupier.files

import org.json4s.JValue

/** The fields of what the engine asks. Small files make thousands of requests, too many for json4s's
  * `extract`.
  */
private[files] final class Request(json: JValue) {
  private val fields = json.values.asInstanceOf[Map[String, Any]]

  def text(name: String): String = fields(name).asInstanceOf[String]
  def texts(name: String): Map[String, String] = fields(name).asInstanceOf[Map[String, String]]
  def number(name: String): Long = fields(name).asInstanceOf[Number].longValue
  def flag(name: String): Boolean = fields(name).asInstanceOf[Boolean]
}
