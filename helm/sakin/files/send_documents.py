"""`helm test`: sends three documents through the mesh, checks what is published, and clears it away."""

import json
import os
import subprocess
import uuid

from sakin.stores.objects import open_store

TEXT = """Gold is about nineteen times as heavy as water, and everything that a panner does follows from that fact.
Fill the pan with gravel from the inside of a bend, where the river slows down and drops what it carries.
Hold it under water and shake it from side to side, so that the heavy grains can sink to the bottom.
After a few minutes only a spoonful of black sand is left. Real flakes keep their colour in the shade.
The club lends pans to beginners, who should write to bookings@example.com a week before they come."""

name = f"helm-test-{uuid.uuid4().hex[:8]}"
inputs, result = (open_store(f"{os.environ['SAKIN_STORE'].rstrip('/')}/{folder}") for folder in (f"{name}-input", name))
try:
    inputs.write("a.jsonl", "\n".join(json.dumps({"text": text}) for text in (TEXT, TEXT, "Short.")).encode())
    submit = ["sakin", "submit", f"{inputs.root}/a.jsonl", f"--snapshot={name}", "--format=jsonl", "--wait"]
    subprocess.run(submit, check=True, timeout=240)
    recipe = json.loads(result.read("manifest.json"))["recipe"]
    kept, dropped = (
        [line for key in result.keys(at) for line in result.read(key).splitlines()] for at in ("kept", "dropped")
    )
    assert len(kept) + len(dropped) == 3, "a document has vanished or doubled"
    assert "dedup" not in recipe or sum(b"nineteen" in line for line in kept) <= 1, "both twins were kept"
    assert "email" not in recipe.get("pii", {}).get("kinds", ()) or b"bookings@" not in b"".join(kept + dropped)
    print(f"{len(kept)} kept and {len(dropped)} dropped.")
finally:
    subprocess.run(["sakin", "cancel", name], capture_output=True, check=False)
    subprocess.run(["sakin", "release", name], capture_output=True, check=False)
    for store in (inputs, result):
        for key in store.keys(""):
            store.delete(key)
