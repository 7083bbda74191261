package org.apache.spark.sql.croupier.suites

import java.nio.file.{Files, Path}
import java.util.concurrent.ConcurrentHashMap

import scala.collection.mutable
import scala.jdk.CollectionConverters._

import org.scalatest.{Args, Reporter, Suite}
import org.scalatest.events._

import org.apache.spark.scheduler.{SparkListener, SparkListenerStageSubmitted}

/** Counts the native plan nodes of the stages that ran. Without it a suite could pass by falling back. */
final class NativeNodes extends SparkListener {
  override def onStageSubmitted(event: SparkListenerStageSubmitted): Unit =
    for (rdd <- event.stageInfo.rddInfos; scope <- rdd.scope if scope.name.startsWith("Croupier")) {
      NativeNodes.ids.add(scope.id)
    }
}

object NativeNodes {
  val ids: java.util.Set[String] = ConcurrentHashMap.newKeySet[String]()
}

/** One suite of suites.txt. `excluded` gives the reason for each test that may fail. */
final case class Listed(name: String, quick: Boolean, excluded: Map[String, String])

/** Runs Spark's suites as they are published: `SuiteRunner suites.txt [--quick | SUITE...]`.
  *
  * An excluded test runs too. It may fail, but not with a wrong answer.
  */
object SuiteRunner {
  private val WrongAnswer = "Results do not match"

  def main(arguments: Array[String]): Unit = {
    val listed = read(Path.of(arguments.head))
    val chosen = arguments.tail.toSeq match {
      case Seq()          => listed
      case Seq("--quick") => listed.filter(_.quick)
      case names => names.map(name => listed.find(_.name == name).getOrElse(Listed(name, false, Map.empty)))
    }
    println(f"${"suite"}%-50s passed excluded skipped failed native nodes seconds")
    sys.exit(if (chosen.map(run).forall(identity)) 0 else 1)
  }

  /** A suite's line is followed by reasons, indented by two spaces, and each of those by tests, by four. */
  private def read(list: Path): Seq[Listed] = {
    val suites = mutable.ArrayBuffer.empty[Listed]
    var reason = ""
    Files.readAllLines(list).asScala.filterNot(line => line.isBlank || line.startsWith("#")).foreach {
      case s"    $test" =>
        suites(suites.size - 1) = suites.last.copy(excluded = suites.last.excluded + (test -> reason))
      case s"  $why" => reason = why
      case line      => suites += Listed(line.stripSuffix(" quick"), line.endsWith(" quick"), Map.empty)
    }
    suites.toSeq
  }

  private def run(listed: Listed): Boolean = {
    val started = System.nanoTime()
    val tally = new Tally(listed.excluded.keySet)
    NativeNodes.ids.clear()
    try {
      val suite = Class.forName(s"org.apache.spark.sql.${listed.name}").getConstructor().newInstance()
      suite.asInstanceOf[Suite].run(None, Args(tally)).waitUntilCompleted()
    } catch { case error: Throwable => tally.fail(s"${listed.name} aborted: $error") }
    if (NativeNodes.ids.isEmpty) tally.fail(s"${listed.name} ran no native node")
    val seconds = (System.nanoTime() - started) / 1000000000
    println(
      f"${listed.name}%-50s ${tally.passed}%6d ${tally.excluded}%8d ${tally.skipped}%7d ${tally.failed}%6d " +
        f"${NativeNodes.ids.size}%12d $seconds%7d"
    )
    tally.failed == 0
  }

  private final class Tally(mayFail: Set[String]) extends Reporter {
    var passed = 0
    var excluded = 0
    var skipped = 0
    var failed = 0

    def fail(what: String): Unit = {
      failed += 1
      println(s"FAILED $what")
    }

    override def apply(event: Event): Unit = event match {
      case _: TestSucceeded                 => passed += 1
      case _: TestCanceled | _: TestIgnored => skipped += 1
      case test: TestFailed if mayFail(test.testName.trim) && !test.message.contains(WrongAnswer) =>
        excluded += 1
      case test: TestFailed =>
        val lines = test.throwable.toSeq.flatMap(_.getStackTrace).filter(_.toString.contains("Suite.scala"))
        val message =
          if (test.message.length > 6000) test.message.take(1000) + "\n...\n" + test.message.takeRight(5000)
          else test.message
        fail(s"${test.testName}\n${(lines.take(2) :+ message).mkString("\n").indent(4)}")
      case _ =>
    }
  }
}
