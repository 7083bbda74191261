package org.apache.spark.sql.croupier

import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.croupier.rules.{Conversion, RowCosts, WantedOrder}
import org.apache.spark.sql.croupier.tuning.Tuning
import org.apache.spark.sql.execution.{ColumnarRule, SparkPlan}

/** Nodes are replaced last, one stage at a time, so that Spark's adaptive rules see only Spark's nodes. */
class CroupierExtensions extends (SparkSessionExtensions => Unit) {
  override def apply(extensions: SparkSessionExtensions): Unit = {
    Tuning.inject(extensions)
    extensions.injectPlannerStrategy(_ => WantedOrder)
    extensions.injectQueryStagePrepRule(_ => RowCosts)
    extensions.injectColumnar(_ =>
      new ColumnarRule {
        override def postColumnarTransitions: Rule[SparkPlan] = Conversion
      }
    )
  }
}
