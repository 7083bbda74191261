package org.apache.spark.sql.croupier.tuning

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression
import org.apache.spark.sql.catalyst.plans.logical.Aggregate
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning
import org.apache.spark.sql.croupier.tuning.Spreader.Attempt
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.window.{Partial, WindowExec, WindowGroupLimitExec}

/** Cuts each hot key into ranges of the window's order, and makes each range a window partition of its own.
  * Small jobs first find what a range must know of the others. That goes into the plan as constants, and the
  * rows next to a cut are lent to the range across it.
  */
private class SpreadWindow(window: WindowExec, functions: WindowFunctions, input: Spread, jobs: SideJobs) {
  private val keys = window.partitionSpec
  private val used = AttributeSet(keys ++ window.orderSpec ++ functions.needs.map(_._1))
  private val facts = input.cheaper.filter(plan => used.subsetOf(plan.outputSet)).getOrElse(input.plan)
  private val usedColumns = facts.output.filter(used.contains)
  private val ranges = {
    def anyOrder = SortOrder(Shares.rowHash(facts.output.filter(input.plan.outputSet.contains)), Ascending)
    new KeyRanges(keys, window.orderSpec.headOption.getOrElse(anyOrder))
  }

  def result(estimatedRows: Long): Attempt[Spread] =
    if (!Repeatable(facts)) Left("a retry might change its rows")
    else {
      val found = ranges.sample(facts, estimatedRows, jobs)
      val hot = (if (functions.neighbours > 0) withNeighbours(found) else found).filter(_.cuts.nonEmpty)
      Either.cond(
        hot.nonEmpty,
        Spread(new Ranged(hot).plan, None, Some(facts)),
        "no key can be cut in its order"
      )
    }

  /** Where rows near a cut tie, two tasks might order them differently, so that cut is dropped. */
  private def withNeighbours(hot: Seq[HotKey]): Seq[HotKey] = {
    val ids = numbered(hot.map(_.cuts.size), Iterator.from(0))
    val wanted = functions.neighbours + 1
    def nearest(zone: Cut => Seq[Literal], order: Seq[SortOrder]): Map[Int, Seq[InternalRow]] = {
      val choices = ids.map(None +: _.flatMap(id => Seq(Some(id), None)))
      val cut = Alias(ranges.locate(hot, hot.map(_.cuts.flatMap(zone)), choices), "cut")()
      val near = FilterExec(IsNotNull(cut.toAttribute), ProjectExec(usedColumns :+ cut, facts))
      val ordering = new InterpretedOrdering(order, near.output)
      jobs
        .collect(WindowGroupLimitExec(Seq(cut.toAttribute), order, RowNumber(), wanted, Partial, near))
        .groupBy(_.getInt(usedColumns.size))
        .map { case (id, rows) => id -> rows.sorted(ordering).take(wanted) }
        .collect {
          case (id, rows) if rows.size == wanted && rows.lazyZip(rows.tail).forall(ordering.lt) =>
            id -> rows.init
        }
    }
    val last = nearest(cut => Seq(cut.below, cut.at), window.orderSpec.map(reversed))
    val first = nearest(cut => Seq(cut.at, cut.above), window.orderSpec)
    hot.lazyZip(ids).map { (key, itsIds) =>
      key.copy(cuts = key.cuts.zip(itsIds).collect {
        case (cut, id) if last.contains(id) && first.contains(id) =>
          cut.copy(lastRows = last(id), firstRows = first(id))
      })
    }
  }

  private def reversed(order: SortOrder): SortOrder = SortOrder(
    order.child,
    if (order.isAscending) Descending else Ascending,
    if (order.nullOrdering == NullsFirst) NullsLast else NullsFirst,
    Nil
  )

  private def numbered(counts: Seq[Int], numbers: Iterator[Int]): Seq[Seq[Int]] =
    counts.map(Seq.fill(_)(numbers.next()))

  private class Ranged(hot: Seq[HotKey]) {

    /** For each key, a rising label for each range. They are chosen so that the nth range hashes to task n.
      */
    private val labels: Seq[Seq[Int]] = {
      val candidates = Iterator.from(0)
      hot.lazyZip(numbered(hot.map(_.cuts.size + 1), Iterator.from(0))).map { (key, tasks) =>
        def taskOf(label: Int) =
          HashPartitioning(key.values :+ Literal(label), jobs.tasks).partitionIdExpression.eval()
        tasks.map(task => candidates.find(taskOf(_) == task).get)
      }
    }
    private val labelOfRow = ranges.locate(hot, hot.map(_.cuts.map(_.at)), labels.map(_.map(Some(_))))
    private val label = Alias(labelOfRow, "range")()
    private val isLent = Alias(Literal(false), "lent")()
    private val lends = functions.neighbours > 0

    private lazy val byRange =
      summarize(labelOfRow, functions.needs.collect { case (_, need: Need.Earlier) => need.aggregate })
    private lazy val byKey = summarize(
      ranges.locate(hot, hot.map(_ => Nil), labels.map(its => Seq(its.headOption))),
      functions.needs.collect { case (_, need: Need.Total) => need.aggregate }
    )

    def plan: SparkPlan = {
      val own = ProjectExec(input.plan.output ++ Seq(label) ++ Option.when(lends)(isLent), input.plan)
      val finerKeys = keys :+ label.toAttribute
      val local = functions.needs.map { case (function, need) =>
        val spec = function.windowSpec.copy(partitionSpec = finerKeys)
        Alias(WindowExpression(withoutLentRows(function.windowFunction, need), spec), "local")()
      }
      val rows = jobs.shuffle(if (lends) UnionExec(Seq(own, lentRows(own.output))) else own, finerKeys)
      val evaluated = WindowExec(local, finerKeys, window.orderSpec, rows)
      val values = functions.needs
        .lazyZip(local)
        .map { case ((function, need), value) =>
          function -> corrected(function, need, value.toAttribute)
        }
        .toMap
      val results = window.windowExpression.map(_.transformDown { case function: WindowExpression =>
        values(function)
      })
      ProjectExec(
        input.plan.output ++ results.map(_.asInstanceOf[NamedExpression]),
        if (lends) FilterExec(Not(isLent.toAttribute), evaluated) else evaluated
      )
    }

    private def corrected(function: WindowExpression, need: Need, local: Attribute): Expression = {
      def forHotKeys(byLabel: Seq[Expression], combine: Expression => Expression) = {
        val tests = labels.flatten.init.map(bound => GreaterThan(label.toAttribute, Literal(bound)))
        If(IsNull(label.toAttribute), local, combine(KeyRanges.search(tests, byLabel)))
      }
      need match {
        case Need.Total(aggregate) =>
          forHotKeys(labels.flatMap(its => its.map(_ => byKey(its.head, aggregate))), identity)
        case Need.Earlier(aggregate, merge) =>
          def constant(value: Expression) =
            Literal(Cast(value, aggregate.dataType).eval(), aggregate.dataType)
          // A rank has counted the lent rows already, each as a value of its own.
          val isRank = function.windowFunction.isInstanceOf[WindowFunction]
          val earlier = labels.flatMap { its =>
            val none = Literal(null, aggregate.dataType)
            val sums =
              its.init.map(byRange(_, aggregate)).scanLeft(none)((sum, next) => constant(merge(sum, next)))
            if (isRank) sums.map(sum => constant(Subtract(sum, Literal(functions.neighbours.toLong))))
            else sums
          }
          forHotKeys(earlier, merge(_, local))
        case _: Need.Neighbours => local
      }
    }

    private def withoutLentRows(function: Expression, need: Need): Expression = (function, need) match {
      case (aggregate: AggregateExpression, _: Need.Earlier) if lends =>
        aggregate.mapChildren(
          _.mapChildren(value => If(isLent.toAttribute, Literal(null, value.dataType), value))
        )
      case _ => function
    }

    /** Columns that no function reads are null. */
    private def lentRows(columns: Seq[Attribute]): SparkPlan = {
      val rows = for {
        (key, its) <- hot.zip(labels)
        (cut, index) <- key.cuts.zipWithIndex
        (row, borrower) <- cut.lastRows.map(_ -> its(index + 1)) ++ cut.firstRows.map(_ -> its(index))
      } yield {
        val known = usedColumns.zipWithIndex.map { case (column, i) =>
          column.exprId -> row.get(i, column.dataType)
        }.toMap
        InternalRow.fromSeq(
          input.plan.output.map(column => known.getOrElse(column.exprId, null)) ++ Seq[Any](borrower, true)
        )
      }
      LocalTableScanExec(columns.map(_.withNullability(true)), rows, None)
    }

    private def summarize(
        group: Expression,
        aggregates: Seq[AggregateExpression]
    ): (Int, AggregateExpression) => Literal = {
      val id = Alias(group, "group")()
      val grouped = FilterExec(IsNotNull(id.toAttribute), ProjectExec(usedColumns :+ id, facts))
      val columns = id.toAttribute +: aggregates.map(Alias(_, "summary")())
      val rows = jobs
        .collect(grouped, Aggregate(Seq(id.toAttribute), columns, _))
        .map(row => row.getInt(0) -> row)
        .toMap
      (id, aggregate) =>
        Literal(
          rows.get(id).map(_.get(1 + aggregates.indexOf(aggregate), aggregate.dataType)).orNull,
          aggregate.dataType
        )
    }
  }
}
