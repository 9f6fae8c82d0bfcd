import os
import subprocess
import sys
import zipfile

from tests.samples import EXAMPLES

ROOT = EXAMPLES.parent


def test_the_wheel_has_every_file_of_the_package_and_runs_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    own, packed = (
        {path.relative_to(top) for path in top.glob("sakin/**/*.*") if "__pycache__" not in path.parts}
        for top in (ROOT / "services", tmp_path)
    )
    assert packed == own
    program = "import sakin; print(sakin.__file__, sakin.run(%r, 'out', only='url').ledger.kept)"
    done = subprocess.run(
        [sys.executable, "-c", program % str(EXAMPLES / "multilingual")],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.stdout == f"{tmp_path}/sakin/__init__.py 6\n", done.stderr
