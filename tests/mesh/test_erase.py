from sakin.review.verify import verify
from tests.mesh.harness import STAGES
from tests.samples import column
from tests.servers import wait_until


def test_a_page_is_erased_while_its_snapshot_is_running(mesh, crawl):
    mesh.settings["source_window"] = 1
    mesh.start(f"control+ingest+{STAGES}+publish")
    assert mesh.cli("submit", crawl(12, 30), "--snapshot=s").returncode == 0
    wait_until(lambda: mesh.status("s").sources_done, 120)
    assert mesh.cli("pause", "s").returncode == 0
    urls = [f"https://site.example/{file}/{number}" for file in (0, 11) for number in range(30)]
    erased = mesh.cli("erase", mesh.settings["store"], *(f"--url={url}" for url in urls))
    assert mesh.status("s").state == "paused"
    assert mesh.cli("resume", "s").returncode == 0
    mesh.wait_for("s", sources=12)
    rows, drops, manifest = mesh.result("s")
    assert {url.split("/")[3] for url in column(rows, "url")} == set(map(str, range(1, 11)))
    assert not {*urls} & {*column(drops, "url")}
    assert 0 < int(erased.stdout.split()[2]) < manifest["ledger"]["dropped"]["erase"]["requested"]
    assert manifest["characters"]["kept"] == sum(map(len, column(rows, "text"))) < manifest["characters"]["extract"]
    assert verify(mesh.settings["store"])[0].faults == []
