package org.apache.spark.sql.croupier.bridge

import org.json4s.{JObject, JString}
import org.json4s.jackson.JsonMethods.compact

/** Writes a tree of plans as the engine reads it. `idOf` numbers each plan. */
private object PlanText {
  def request(plan: TaskPlan, settings: Map[String, String], idOf: TaskPlan => Int): String = {
    val values = JObject(settings.toList.map { case (key, value) => key -> JString(value) })
    s"""{"settings":${compact(values)},"plan":${operator(plan, idOf)}}"""
  }

  def operator(plan: TaskPlan, idOf: TaskPlan => Int): String =
    s"""{"id":${idOf(plan)},"partition":${plan.partition},"zone":${compact(JString(plan.steps.zone))},""" +
      s""""continues":${plan.laterInputs.nonEmpty},"steps":${plan.steps.json},""" +
      s""""inputs":[${plan.inputs.map(operator(_, idOf)).mkString(",")}]}"""
}
