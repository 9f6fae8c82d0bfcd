"""Prints what a small snapshot kept, and why it dropped the rest."""

import sys
import textwrap

import pyarrow.parquet as pq

snapshot = sys.argv[1]
for row in pq.read_table(f"{snapshot}/kept").to_pylist():
    print(f"\nkept {row['url']}\n{textwrap.indent(row['text'], '    ')}")
print()
for row in pq.read_table(f"{snapshot}/dropped").to_pylist():
    print(f"dropped {row['url']:40} {row['stage']}: {row['reason']} ({row['value']:.3g}, limit {row['limit']:.3g})")
