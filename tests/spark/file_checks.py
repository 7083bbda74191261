"""Runs scans and writes with the plugin on and off, and reads what the Spark UI shows of them."""

import re

import pyarrow as pa
import pyarrow.parquet as pq

OFF = {"spark.croupier.enabled": "false"}
LEFT = "number of splits left to Spark's reader"
SKIPPED = "number of row groups skipped"


def save(path, columns, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path, **options)
    return str(path)


class LastQuery:
    """The plan and the metrics of the query that ran last."""

    def __init__(self, session):
        session._jsc.sc().listenerBus().waitUntilEmpty()
        self.session = session
        self.store = session._jsparkSession.sharedState().statusStore()
        self.execution = self.store.executionsList(self.store.executionsCount() - 1, 1).head()
        self.plan = self.execution.physicalPlanDescription()

    def metric(self, node, name):
        """Summed over the nodes whose names start so."""
        identity = self.execution.executionId()
        values = dict(
            re.findall(r"(\d+) -> ([\d,]+)\|", self.store.executionMetrics(identity).mkString("", "|", "|"))
        )
        nodes = self.store.planGraph(identity).allNodes()
        found = [nodes.apply(index) for index in range(nodes.size())]
        described = "".join(each.metrics().mkString() for each in found if each.name().startswith(node))
        ids = re.findall(re.escape(name) + r",(\d+),", described)
        assert ids, f"no {node} has '{name}' in {self.plan}"
        return sum(int(values.get(id_, "0").replace(",", "")) for id_ in ids)

    def last_stage(self):
        stages = self.execution.stages().mkString(" ").split()
        return self.session._jsc.sc().statusStore().lastStageAttempt(max(map(int, stages)))


def condition(action):
    """Spark's name for the error that the action must raise."""
    try:
        action()
    except Exception as error:
        return re.search(r"\[([A-Z_]{8,}(\.[A-Z_0-9]+)?)\]", str(error))[1]
    raise AssertionError("it succeeded")
