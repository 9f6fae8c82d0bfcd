import gzip
import random
from contextlib import closing

import pytest

from tests.mesh.harness import Mesh
from tests.samples import gzip_members, html_page, prose, response
from tests.servers import start_kafka

ADVERTISEMENT = (
    "Buy gold pans online at the best price. Cheap gold pans for sale with free shipping, steel gold pans and gold pan "
    "kits in stock now. Order today and save 20% with the coupon code. Best deals on gold pans near you, top rated "
    "discount store, add to cart and get free delivery on all orders. Click here for more offers. Sign up for our "
    "newsletter and shop the sale now, while stocks last."
)


@pytest.fixture(scope="package")
def kafka(tmp_path_factory):
    server = start_kafka(tmp_path_factory.mktemp("kafka"))
    yield server
    server.stop()


@pytest.fixture
def mesh(tmp_path, kafka, redis_server, bucket):
    with closing(Mesh(tmp_path, kafka, redis_server, f"{bucket}/out")) as mesh:
        yield mesh
    for log in sorted(tmp_path.glob("*.log")):
        print(log.name, log.read_text()[-3000:], sep="\n")


@pytest.fixture
def crawl(web, mesh):
    """Makes a listing of files with good, short, foreign, worthless and copied pages, about twenty to a batch."""

    def crawl(files, pages, name="crawl"):
        rng, padding = random.Random(name), f"<script>{'/' * 200_000}</script>"
        for file in range(files):
            texts = [prose(rng.randrange(files * pages), rng.choice([1, 12, 12, 12])) for _ in range(pages)]
            texts[1::9] = ["Der Fluss führte in jenem Sommer so wenig Wasser wie nie. " * 9] * len(texts[1::9])
            texts[5:6] = [ADVERTISEMENT] * len(texts[5:6])
            records = [
                response(html_page(text + rng.choice(["", " More."]), padding), f"https://site.example/{file}/{number}")
                for number, text in enumerate(texts)
            ]
            web.files[f"/{name}/{file:02}.warc.gz"] = gzip_members([*records, response("Gone", status=404)])
        web.files[f"/{name}/warc.paths.gz"] = gzip.compress("\n".join(f"{n:02}.warc.gz" for n in range(files)).encode())
        return f"{web.url}/{name}/warc.paths.gz"

    mesh.settings["allow"] += f",{web.url}"
    return crawl
