# Japanese web text: NFKC made safe for Japanese, the Swallow corpus's rules, and postal addresses masked.
extends: web
language:
  keep: [ja]
  min_score: 0.85
  sample_size: 300
  first_sample_size: 50
normalize:
  form: NFKC
  spare_code: true
  japanese_marks: true
quality:
  rule_set: japanese_prose
pii:
  kinds: [email, phone, ip, card, iban, ssn, my_number, secret, address]
dedup:
  threshold: 0.85
