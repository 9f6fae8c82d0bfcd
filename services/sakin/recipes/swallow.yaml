# Japanese web text under the Swallow corpus's published rules, as plain text and without the content model.
extends: [parts/crawl.yaml, parts/japanese.yaml]
extract:
  format: text
quality:
  rule_set: swallow
  spare_code_blocks: true
