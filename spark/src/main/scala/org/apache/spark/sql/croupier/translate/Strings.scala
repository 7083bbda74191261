package org.apache.spark.sql.croupier.translate

import java.util.regex.Pattern

import scala.util.Try

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke
import org.apache.spark.sql.catalyst.util.CharVarcharCodegenUtils
import org.apache.spark.sql.croupier.bridge.Unsupported
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

/** Strings of the default collation; the types of the others are refused. */
private[translate] object Strings extends Family {
  val names: Map[Class[_], String] = Map(
    classOf[Length] -> "length",
    classOf[OctetLength] -> "octet_length",
    classOf[BitLength] -> "bit_length",
    classOf[Substring] -> "substring",
    classOf[SubstringIndex] -> "substring_index",
    classOf[StringTrim] -> "btrim",
    classOf[Concat] -> "concat",
    classOf[ConcatWs] -> "concat_ws",
    classOf[StringLPad] -> "lpad",
    classOf[StringRPad] -> "rpad",
    classOf[StringRepeat] -> "repeat",
    classOf[StringSpace] -> "space",
    classOf[Reverse] -> "reverse",
    classOf[StringReplace] -> "replace",
    classOf[StringTranslate] -> "translate",
    classOf[Overlay] -> "overlay",
    classOf[Contains] -> "contains",
    classOf[StartsWith] -> "startswith",
    classOf[EndsWith] -> "endswith",
    classOf[StringInstr] -> "instr",
    classOf[StringLocate] -> "locate",
    classOf[Ascii] -> "ascii",
    classOf[Chr] -> "chr",
    classOf[Bin] -> "bin",
    classOf[Hex] -> "hex",
    classOf[Crc32] -> "crc32"
  )

  val rewrite: PartialFunction[Expression, Expression] = {
    case e: Upper            => changeCase(e, "upper")
    case e: Lower            => changeCase(e, "lower")
    case e: InitCap          => changeCase(e, "initcap")
    case e: StringTrimLeft   => EngineCall("ltrim", e.children.reverse, e.dataType)
    case e: StringTrimRight  => EngineCall("rtrim", e.children.reverse, e.dataType)
    case e @ Unhex(_, false) => renamed(e, "unhex")
    case Empty2Null(text)    => call("nullif", StringType, repeatable(text), Literal(""))
    case ElementAt(StringSplitSQL(text, delimiter), part, Some(StringLiteral("")), false) =>
      call("split_part", StringType, text, delimiter, part)

    case Like(text, pattern, escape) => call("like", BooleanType, text, pattern, Literal(escape.toString))
    case LikeAll(text, patterns) if patterns.nonEmpty    => likes(text, patterns).reduce(And)
    case LikeAny(text, patterns) if patterns.nonEmpty    => likes(text, patterns).reduce(Or)
    case NotLikeAll(text, patterns) if patterns.nonEmpty => Not(LikeAny(text, patterns))
    case NotLikeAny(text, patterns) if patterns.nonEmpty => Not(LikeAll(text, patterns))

    case e: RLike                                                          => regex(e, "rlike")
    case e: RegExpExtract                                                  => regex(e, "regexp_extract")
    case e: RegExpExtractAll                                               => regex(e, "regexp_extract_all")
    case e @ StringSplit(_, StringLiteral(pattern), _) if pattern.nonEmpty => regex(e, "split")
    case e @ RegExpReplace(_, _, StringLiteral(replacement), IntegerLiteral(1))
        if !replacement.contains("${") =>
      regex(EngineCall("regexp_replace", e.children.init, e.dataType), "regexp_replace")

    case Invoked(owner, "encode", Seq(bytes, Literal.TrueLiteral)) if owner == classOf[Base64] =>
      call("base64", StringType, bytes)
    case Invoked(owner, check, Seq(text, limit @ IntegerLiteral(_)))
        if owner == classOf[CharVarcharCodegenUtils] =>
      fitToLength(check, repeatable(text), limit)
  }

  private object Invoked {
    def unapply(e: StaticInvoke): Some[(Class[_], String, Seq[Expression])] =
      Some((e.staticObject, e.functionName, e.arguments))
  }

  private def changeCase(e: Expression, name: String): Expression = {
    val setting = SQLConf.ICU_CASE_MAPPINGS_ENABLED
    Unsupported.when(!SQLConf.get.getConf(setting), s"$name needs ${setting.key}")
    renamed(e, name)
  }

  private def likes(text: Expression, patterns: Seq[UTF8String]): Seq[Expression] =
    patterns.map(pattern => Like(repeatable(text), Literal(pattern, StringType), '\\'))

  /** Flags, and the escapes other than those for digits, spaces, words, controls and single characters. */
  private val DiffersFromJava = """\(\?[a-zA-Z-]|\\[bBGNRXZcpP0]""".r

  private def regex(e: Expression, name: String): Expression = e.children(1) match {
    case StringLiteral(pattern) =>
      Unsupported.when(Try(Pattern.compile(pattern)).isFailure, s"the pattern of $name is malformed")
      DiffersFromJava.findFirstIn(pattern.replace("\\\\", "_")).foreach { piece =>
        throw Unsupported(s"$piece in the pattern of $name is not supported")
      }
      renamed(e, name)
    case _ => throw Unsupported(s"the pattern of $name is not a constant")
  }

  /** CHAR is padded when read. On writing, both it and VARCHAR may lose trailing spaces and nothing else. */
  private def fitToLength(check: String, text: Expression, limit: Expression): Expression = {
    val padded = StringRPad(text, limit, Literal(" "))
    def checked(fitted: Expression) = If(
      GreaterThan(Length(StringTrimRight(text)), limit),
      failure("raise", StringType, "EXCEED_LIMIT_LENGTH", "limit" -> limit.toString),
      fitted
    )
    check match {
      case "readSidePadding"           => If(LessThan(Length(text), limit), padded, text)
      case "charTypeWriteSideCheck"    => checked(padded)
      case "varcharTypeWriteSideCheck" => checked(Substring(text, Literal(1), limit))
      case _                           => throw Unsupported(s"the function $check is not supported")
    }
  }
}
