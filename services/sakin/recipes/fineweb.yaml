# FineWeb as published: trafilatura, Meta's lid.176, and the Gopher, C4 and FineWeb rules.
extends: parts/crawl.yaml
extract:
  extractor: trafilatura
  format: text
  favor: precision
  mark_code: false
  honor_opt_outs: false
language:
  model: https://dl.fbaipublicfiles.com/fasttext/supervised-models/lid.176.bin
  sample_size: 10000
  first_sample_size: null
  prose_only: false
quality:
  rule_set: fineweb
safety:
  enabled: false
overrides:
  maths_and_qa: {enabled: false}
