"""Builds the Grafana dashboards in helm/sakin/files/dashboards."""

from pathlib import Path

from grafana_foundation_sdk.builders import bargauge, common, dashboard, heatmap, prometheus, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.common import VizOrientation
from grafana_foundation_sdk.models.dashboard import DataSourceRef, VariableOption, VariableRefresh
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

FOLDER = Path(__file__).parents[1] / "helm/sakin/files/dashboards"
SOURCE = DataSourceRef(type_val="prometheus", uid="${source}")
HERE = 'namespace=~"$namespace"'


def rate(metric: str, by: str, where: str = "") -> str:
    return f"sum by ({by}) (rate(sakin_{metric}{{{HERE}{where}}}[$__rate_interval]))"


def total(metric: str, by: str, where: str = "") -> str:
    return f"sum by ({by}) (increase(sakin_{metric}{{{HERE}{where}}}[$__range]))"


def gauge(metric: str, by: str = "") -> str:
    return f"max by ({by}) (sakin_{metric}{{{HERE}}})"


def over_time(title: str, unit: str, queries: dict[str, str]) -> timeseries.Panel:
    panel = timeseries.Panel().title(title).datasource(SOURCE).unit(unit).min(0).span(12).height(8)
    for number, (legend, query) in enumerate(queries.items()):
        panel.with_target(prometheus.Dataquery().expr(query).legend_format(legend).ref_id("ABCD"[number]))
    return panel.legend(common.VizLegendOptions().show_legend(True))


def bars(title: str, legend: str, query: str) -> bargauge.Panel:
    target = prometheus.Dataquery().expr(f"sort_desc({query})").legend_format(legend).instant()
    panel = bargauge.Panel().title(title).datasource(SOURCE).unit("short").min(0).span(12).height(10)
    last = common.ReduceDataOptions().calcs(["lastNotNull"])
    return panel.orientation(VizOrientation.HORIZONTAL).reduce_options(last).with_target(target)


def distribution(title: str, signal: str) -> heatmap.Panel:
    query = rate("signal_bucket", "le", f',signal="{signal}"')
    target = prometheus.Dataquery().expr(query).format(PromQueryFormat.HEATMAP).legend_format("{{le}}")
    return heatmap.Panel().title(title).datasource(SOURCE).calculate(False).span(12).height(8).with_target(target)


def choice(name: str, query: str) -> dashboard.QueryVariable:
    return dashboard.QueryVariable(name).datasource(SOURCE).query(query).refresh(VariableRefresh.ON_TIME_RANGE_CHANGED)


def board(title: str, panels: list, *variables: dashboard.QueryVariable) -> str:
    built = dashboard.Dashboard(f"sakin: {title}").uid(f"sakin-{title.lower()}").tags(["sakin"])
    built.refresh("30s").time("now-3h", "now").with_variable(dashboard.DatasourceVariable("source").type("prometheus"))
    namespace = choice("namespace", "label_values(sakin_errors_total, namespace)").include_all(True).all_value(".*")
    for variable in (namespace, *variables):
        built.with_variable(variable)
    for panel in panels:
        built.with_panel(panel)
    return JSONEncoder(sort_keys=True, indent=1).encode(built.build()) + "\n"


def filters() -> str:
    entered, pii = rate("documents_in_total", "stage"), ',signal=~"pii_.*"'
    duplicates = rate("drops_total", "stage, reason", ',stage="dedup"')
    by_reason = f"topk(12, {rate('drops_total', 'stage, reason')} / on (stage) group_left {entered})"
    panels = [
        bars("The funnel: documents left after each stage", "{{stage}}", total("documents_out_total", "stage")),
        bars("Drops by reason", "{{stage}}: {{reason}}", f"topk(12, {total('drops_total', 'stage, reason')})"),
        over_time("Drop rate by stage", "percentunit", {"{{stage}}": f"{rate('drops_total', 'stage')} / {entered}"}),
        over_time("Drop rate by reason", "percentunit", {"{{stage}}: {{reason}}": by_reason}),
        over_time("Drops by language", "ops", {"{{language}}": f"topk(12, {rate('drops_total', 'language')})"}),
        over_time("Duplicate rate", "percentunit", {"{{reason}}": f"{duplicates} / on (stage) group_left {entered}"}),
        bars("Kept by topic", "{{value}}", total("labels_total", "value", ',label="topic",outcome="kept"')),
        bars("Kept by format", "{{value}}", total("labels_total", "value", ',label="format",outcome="kept"')),
        bars("Dropped by format", "{{value}}", total("labels_total", "value", ',label="format",outcome="dropped"')),
        distribution("Quality score", "quality_score"),
        distribution("Language score", "language_score"),
        distribution("Signal: $signal", "$signal"),
        over_time("Personal data found", "ops", {"{{signal}}": rate("signal_sum", "signal", pii)}),
        bars("Personal data found, by kind", "{{signal}}", total("signal_sum", "signal", pii)),
    ]
    first = VariableOption(text="letter_token_share", value="letter_token_share")
    return board("Filters", panels, choice("signal", "label_values(sakin_signal_count, signal)").current(first))


def operations() -> str:
    each = f"{rate('batch_seconds_sum', 'stage')} / {rate('documents_in_total', 'stage')}"
    slow = f"histogram_quantile(0.95, {rate('batch_seconds_bucket', 'stage, le')})"
    progress = {"{{snapshot}}: watermark": gauge("watermark", "snapshot")}
    failures = {"{{doing}}": rate("errors_total", "doing"), "dead letters": rate("dead_letters_total", "")}
    panels = [
        over_time("Throughput", "ops", {"{{stage}}": rate("documents_in_total", "stage")}),
        over_time("Kafka traffic", "Bps", {"{{topic}}": rate("kafka_bytes_total", "topic")}),
        over_time("Lag in messages", "short", {"{{topic}}": gauge("lag_messages", "topic")}),
        over_time("Sources", "short", progress | {"{{snapshot}}: waiting": gauge("sources_waiting", "snapshot")}),
        over_time("Time for a document", "s", {"{{stage}}": each}),
        over_time("Time for a batch, 95th percentile", "s", {"{{stage}}": slow}),
        over_time("Errors", "ops", failures | {"sources set aside": rate("sources_set_aside_total", "")}),
        over_time("Redis memory", "bytes", {"used": gauge("redis_used_bytes"), "limit": gauge("redis_limit_bytes")}),
        over_time("Bands in the index", "short", {"{{snapshot}}": gauge("index_bands", "snapshot")}),
    ]
    return board("Operations", panels)


DASHBOARDS = {"filters.json": filters, "operations.json": operations}

if __name__ == "__main__":
    for name, build in DASHBOARDS.items():
        (FOLDER / name).write_text(build())
