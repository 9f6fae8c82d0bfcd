# English web text: FineWeb's rules with sakin's own extractor, and code blocks spared.
url: {}
extract:
  extractor: sakin
language:
  keep: [en]
  min_score: 0.65
normalize:
  form: NFC
quality:
  spare_code_blocks: true
pii: {}
dedup:
  ngram: 5
  bands: 14
  rows: 8
