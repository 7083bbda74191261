package org.apache.spark.sql.croupier

import java.util.Locale

import org.apache.spark.sql.internal.SQLConf

/** The plugin's settings, which may change from query to query. */
object CroupierConf {
  val Prefix = "spark.croupier."
  val Enabled = s"${Prefix}enabled"
  val ConvertRows = s"${Prefix}convertRows"
  val DirectShuffle = s"${Prefix}directShuffle"

  /** Why no query of this application can run natively. */
  @volatile private[croupier] var blocker: Option[String] = None

  def whyOff(conf: SQLConf): Option[String] =
    blocker.orElse(Option.when(choice(conf, Enabled, "true", "false") == "false")(s"$Enabled is false"))

  def enabled(conf: SQLConf): Boolean = whyOff(conf).isEmpty

  /** Whether to turn Spark's rows into columns, or None to weigh the cost. */
  def convertsRows(conf: SQLConf): Option[Boolean] =
    Some(choice(conf, ConvertRows, "auto", "always", "never")).filter(_ != "auto").map(_ == "always")

  def shufflesDirectly(conf: SQLConf): Boolean = choice(conf, DirectShuffle, "true", "false") == "true"

  /** The first choice is the default. */
  private def choice(conf: SQLConf, key: String, choices: String*): String = {
    val value = conf.getConfString(key, choices.head).trim.toLowerCase(Locale.ROOT)
    if (choices.contains(value)) value
    else throw new IllegalArgumentException(s"$key is '$value'; use one of ${choices.mkString(", ")}")
  }
}
