# Japanese web text: NFKC made safe for Japanese, rules for broken prose, the content model, and addresses masked.
extends: [web, parts/japanese.yaml]
quality:
  rule_set: japanese_prose
