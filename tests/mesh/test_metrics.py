import json
import math

from scripts.dashboards import FOLDER
from tests.servers import ask_prometheus, start_prometheus, wait_until

VARIABLES = {"$namespace": ".*", "$signal": "letter_token_share", "$__rate_interval": "5m", "$__range": "1h"}


def panel_queries():
    for path in sorted(FOLDER.glob("*.json")):
        for panel in json.loads(path.read_text())["panels"]:
            for query in (target["expr"] for target in panel["targets"]):
                for name, value in VARIABLES.items():
                    query = query.replace(name, value)
                yield query


def test_prometheus_counts_the_manifests_drops_and_every_panel_has_data(mesh, crawl, tmp_path):
    services = mesh.start(
        "ingest", "extract+language", "normalize+quality+safety+score+pii", "dedup", "publish", "control"
    )
    prometheus = start_prometheus(tmp_path, [service.metrics_port for service in services])
    try:
        # Twice, with scrapes between, so that the counters have a rate.
        for name in ("first", "second"):
            assert mesh.cli("submit", crawl(2, 50, name), "--snapshot=s", "--wait").returncode == 0
            ledger = mesh.result("s")[2]["ledger"]
            drops = {
                (stage, reason): n for stage, reasons in ledger["dropped"].items() for reason, n in reasons.items()
            }

            def agrees(drops=drops, ledger=ledger):
                found = ask_prometheus(prometheus, "sum by (stage, reason) (sakin_drops_total)")
                published = ask_prometheus(prometheus, 'sum(sakin_documents_out_total{stage="publish"})')
                counted = {(labels["stage"], labels["reason"]): count for labels, count in found}
                return counted == drops and published == [({}, ledger["kept"])]

            wait_until(agrees, 30, 0.5)
        assert {stage for stage, _ in drops} == {"read", "language", "quality", "score", "dedup"}
        queries = list(panel_queries())
        assert len(queries) > 20
        assert [q for q in queries if all(math.isnan(value) for _, value in ask_prometheus(prometheus, q))] == []
    finally:
        prometheus.stop()
