# Japanese web text: NFKC made safe for Japanese, rules for broken prose, the content model, and addresses masked.
extends: [web, parts/japanese.yaml]
language:
  # Technical writing mixes in English, which lowers the score and misleads a small sample.
  min_score: 0.65
  sample_size: 1000
quality:
  rule_set: japanese_prose
