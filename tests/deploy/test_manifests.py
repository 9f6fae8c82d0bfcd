import os
import re
import subprocess
import sys
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from sakin.mesh.settings import MeshSettings
from sakin.recipes.layers import bundled_recipes
from sakin.recipes.resolve import load_recipe
from scripts.dashboards import DASHBOARDS, FOLDER
from tests.servers import SERVERS, find_program

ROOT = Path(__file__).parents[2]
CHART = ROOT / "helm/sakin"
LEAST = ["--set=kafka=kafka:9092,redis=redis://redis,store=s3://bucket/out"]
VARIANTS = {
    "least": LEAST,
    "dev": ["--values=k8s/dev/values.yaml"],
    "production": ["--values=k8s/production/values.yaml"],
    "the rest": [
        *LEAST,
        "--set=autoscaling.mode=hpa,models.existingClaim=models,models.fetch=true,image.pullSecrets={registry}",
        "--set=credentials.tlsSecret=tls,credentials.tokenSecret=token,allow={s3://crawls},followFrom=CC-MAIN-2025-13",
        '--set-json=watch=[{"prefix":"s3://crawls/new","snapshot":"live"}],groups=[["publish","control"]]',
        '--set-json=networkPolicy={"egress":[{"ports":[{"port":443}]}],"clients":[{"podSelector":{}}]}',
    ],
}
# Kinds that operators define, whose schemas are not at hand.
CUSTOM = ("keda.sh", "monitoring.coreos.com", "kafka.strimzi.io")


def run(program, *arguments, **options):
    done = subprocess.run([find_program(program), *arguments], capture_output=True, text=True, cwd=ROOT, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def objects(text):
    return list(filter(None, yaml.safe_load_all(text)))


def rendered(*values):
    return objects(run("helm", "template", "sakin", CHART, *values))


def validate(manifests):
    assert manifests
    for manifest in manifests:
        if not manifest["apiVersion"].startswith(CUSTOM):
            kubernetes_validate.validate(manifest, "1.34", strict=True)


def hosted(manifests):
    deployments = (each for each in manifests if each["kind"] == "Deployment")
    return {each["spec"]["template"]["spec"]["containers"][0]["args"][1] for each in deployments}


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_variant_lints_fits_the_schemas_and_gives_settings_that_sakin_accepts(variant, monkeypatch):
    run("helm", "lint", "--strict", CHART, *VARIANTS[variant])
    validate(manifests := rendered(*VARIANTS[variant]))
    data = {each["metadata"]["name"]: each["data"] for each in manifests if each["kind"] == "ConfigMap"}
    for name, value in data["sakin"].items():
        monkeypatch.setenv(name, value)
    assert MeshSettings.from_environment().control == "sakin-control:7700"
    assert "sakin-control" in {each["metadata"]["name"] for each in manifests if each["kind"] == "Service"}


def test_the_deployments_follow_the_recipe_and_the_grouping():
    rest = {"control", "normalize", "safety", "score", "pii", "dedup", "publish"}
    assert hosted(rendered(*LEAST)) == {"ingest+url", "extract", "language", "quality", *rest}
    changes = 'recipe={"quality":{"enabled":false},"my_rule":{"use":"a:B"}},groups=[["extract","language","quality"]]'
    assert hosted(rendered(*LEAST, f"--set-json={changes}")) == {"ingest", "url", "extract+language", "my_rule", *rest}


def test_the_chart_knows_the_stages_of_each_recipe():
    known = yaml.safe_load((CHART / "files/recipes.yaml").read_text())
    assert known == {name: [step.name for step in load_recipe(name).steps] for name in bundled_recipes()}


@pytest.mark.parametrize(("values", "message"), [([], "set redis"), ([*LEAST, "--set=replica=2"], "replica")])
def test_missing_and_misspelt_values_are_refused(values, message):
    with pytest.raises(AssertionError, match=message):
        rendered(*values)


@pytest.mark.parametrize("stack", ["dev", "production"])
def test_the_stacks_fit_the_schemas(stack):
    validate(objects(run("kustomize", "build", f"k8s/{stack}")))


def test_the_dockerfile_is_clean():
    subprocess.run([Path(sys.executable).with_name("hadolint"), ROOT / "Dockerfile"], check=True)


def test_the_tiltfile_evaluates(tmp_path):
    environment = {"PATH": f"{os.environ['PATH']}:{SERVERS}/bin", "HOME": str(tmp_path), "TILT_DISABLE_ANALYTICS": "1"}
    result = yaml.safe_load(run("tilt", "alpha", "tiltfile-result", env=environment))
    assert {"kafka", "grafana", "sakin-control", "submit the example crawl"} <= {
        each["Name"] for each in result["Manifests"]
    }


def test_every_alert_has_a_test_that_passes_and_a_runbook_entry():
    run("promtool", "test", "rules", "tests/deploy/alerts_test.yaml")
    alerts = re.findall(r"alert: (\w+)", (CHART / "files/alerts.yaml").read_text())
    for path in ("tests/deploy/alerts_test.yaml", "docs/monitoring.md"):
        assert all(alert in (ROOT / path).read_text() for alert in alerts)


@pytest.mark.parametrize("name", DASHBOARDS)
def test_the_dashboards_are_fresh(name):
    assert (FOLDER / name).read_text() == DASHBOARDS[name](), "run scripts/dashboards.py"
