import shutil

import sakin
from tests.mesh.harness import STAGES
from tests.samples import EXAMPLES


def test_every_recipes_example_gives_the_same_shards_on_the_mesh(mesh, out):
    # Apart, so that chats, paths and languages must survive the topics.
    mesh.start(
        "control+ingest+publish",
        "url+extract+language+code",
        STAGES.replace("url+extract+language+", "").replace("code+", ""),
    )
    for recipe in ("japanese", "multilingual", "code", "sft", "documents"):
        folder = shutil.copytree(EXAMPLES / recipe, mesh.folder / recipe)
        submitted = mesh.cli("submit", folder, f"--snapshot={recipe}", f"--recipe={recipe}", "--wait")
        assert submitted.returncode == 0, submitted.stderr
        expected = sakin.run(folder, out, snapshot=recipe, recipe=recipe).manifest
        assert expected.ledger.kept
        assert mesh.result(recipe)[2]["shards"] == [shard.model_dump() for shard in expected.shards]
    for setting in ("language_files=/etc", "overrides.a={when: {}, url: {block_lists: /etc/hostname}}"):
        refused = mesh.cli("submit", folder, "--snapshot=no", f"--set={setting}")
        assert (refused.returncode, "recipe file" in refused.stderr or "lies outside" in refused.stderr) == (1, True)
