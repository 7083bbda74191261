package org.apache.spark.sql.croupier.translate

import org.json4s._

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.croupier.bridge.{Step, Unsupported}
import org.apache.spark.sql.execution.aggregate._
import org.apache.spark.sql.types.{BinaryType, DataType}

/** Any of Spark's aggregates as the engine's hash aggregation, which needs no order and gives none. */
object Aggregates {

  /** From the child's columns to the aggregate's. */
  def steps(aggregate: BaseAggregateExec): Seq[JValue] = {
    aggregate match {
      case _: HashAggregateExec | _: ObjectHashAggregateExec | _: SortAggregateExec =>
        Unsupported.when(aggregate.isStreaming, "a streaming aggregate is not supported")
      case _ => throw Unsupported(s"${aggregate.nodeName} is not supported")
    }
    new Translation(aggregate).steps
  }

  private def merges(function: AggregateExpression) = function.mode == PartialMerge || function.mode == Final

  /** Hands out references to consecutive columns. */
  private final class Cursor(private var next: Int) {
    def take(types: Seq[DataType]): Seq[BoundReference] = types.map { dataType =>
      next += 1
      BoundReference(next - 1, dataType, nullable = true)
    }
  }

  private final class Translation(aggregate: BaseAggregateExec) {
    private val functions = aggregate.aggregateExpressions
    private val accumulators = functions.map(function => Accumulator.of(function.aggregateFunction))
    private val keys = aggregate.groupingExpressions.map(_.toAttribute)
    private val givesBuffers =
      functions.exists(function => function.mode == Partial || function.mode == PartialMerge)
    // Where Spark asks for no distribution, a later aggregate brings the groups together anyway.
    private val partial = keys.nonEmpty && aggregate.requiredChildDistributionExpressions.isEmpty &&
      (givesBuffers || functions.isEmpty)
    private val keepsKeys =
      partial || givesBuffers || keys.exists(
        AttributeSet(aggregate.resultExpressions.flatMap(_.references)).contains
      )

    private val output = new Cursor(0)
    private val keyColumns = output.take(if (keepsKeys) keys.map(_.dataType) else Nil)
    private val states = accumulators.map(accumulator => output.take(accumulator.calls.flatMap(_._2)))

    // Buffers are the child's last columns, and their attributes need not be the child's.
    private val input = new Cursor(
      aggregate.child.output.size - functions.filter(merges).flatMap(bufferTypes).size
    )
    private val inputBuffers =
      functions.map(function => input.take(if (merges(function)) bufferTypes(function) else Nil))

    def steps: Seq[JValue] = {
      val columns = new Columns(aggregate.child.output)
      val step = Step(
        "aggregate",
        "keys" -> Step.numbers(columns.positions(aggregate.groupingExpressions)),
        "calls" -> JArray(calls(columns).toList),
        "partial" -> JBool(partial),
        "keepsKeys" -> JBool(keepsKeys)
      )
      val unpacking = accumulators.zip(inputBuffers).collect {
        case (accumulator, Seq(buffer)) if accumulator.packed =>
          repack(buffer.ordinal, accumulator.calls.head._2.head)
      }
      val packing = accumulators.zip(states).collect {
        case (accumulator, Seq(state)) if accumulator.packed && givesBuffers =>
          repack(state.ordinal, BinaryType)
      }
      unpacking ++ Seq(columns.projection, step) ++ packing :+ Expressions.project(
        results,
        Seq.empty[Attribute]
      )
    }

    private def repack(column: Int, to: DataType) =
      Step("repack", "column" -> JLong(column.toLong), "type" -> Step.dataType(to))

    private def calls(columns: Columns): Seq[JValue] = {
      functions.lazyZip(accumulators).lazyZip(inputBuffers).flatMap { (function, accumulator, buffer) =>
        val merged = stateInputs(function, accumulator, buffer).map(_.iterator)
        accumulator.calls.map { case (call, stateTypes) =>
          val inputs =
            merged.fold(filtered(call.arguments, function.filter))(from => stateTypes.map(_ => from.next()))
          JObject(
            call.fields.toList ++ List(
              "types" -> Step.types(call.arguments),
              "columns" -> Step.numbers(columns.positions(inputs)),
              "merges" -> JBool(merged.isDefined)
            )
          )
        }
      }
    }

    /** Empty if the function takes plain rows. */
    private def stateInputs(
        function: AggregateExpression,
        accumulator: Accumulator,
        buffer: Seq[Expression]
    ): Option[Seq[Expression]] = (function.aggregateFunction, function.filter) match {
      case _ if merges(function) => Some(accumulator.fromBuffer(buffer))
      // These would take the null that stands for a row that is filtered out, so each row becomes a buffer.
      case (pick @ (First(_, false) | Last(_, false)), Some(condition)) =>
        Some(accumulator.fromBuffer(filtered(pick.children, Some(condition)) :+ condition))
      case (_: Count, Some(condition)) if accumulator.calls.head._1.arguments.isEmpty =>
        Some(filtered(Seq(Literal(1L)), Some(condition)))
      case _ => None
    }

    private def filtered(values: Seq[Expression], filter: Option[Expression]): Seq[Expression] =
      filter.fold(values) { condition =>
        Unsupported.when(!condition.deterministic, "an aggregate's filter is not deterministic")
        values.map(value => CaseWhen(Seq(condition -> value)))
      }

    private def bufferTypes(function: AggregateExpression) =
      function.aggregateFunction.aggBufferAttributes.map(_.dataType)

    private def results: Seq[Expression] = {
      val buffers = accumulators.lazyZip(states).map(_.toBuffer(_))
      if (givesBuffers) {
        keyColumns ++ buffers.flatten
      } else {
        val values = functions.map(_.aggregateFunction).zip(buffers).map {
          case (function: DeclarativeAggregate, buffer) =>
            replace(function.evaluateExpression, function.aggBufferAttributes.zip(buffer))
          case (_, list) => list.head
        }
        aggregate.resultExpressions.map(
          replace(_, keys.zip(keyColumns) ++ aggregate.aggregateAttributes.zip(values))
        )
      }
    }

    private def replace(expression: Expression, values: Seq[(Attribute, Expression)]): Expression = {
      val byAttribute = AttributeMap(values)
      expression.transformUp { case attribute: Attribute => byAttribute.getOrElse(attribute, attribute) }
    }
  }
}
