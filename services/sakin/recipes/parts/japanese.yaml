# What the recipes for Japanese share.
language:
  keep: [ja]
  min_score: 0.85
  sample_size: 300
  first_sample_size: 50
normalize:
  form: NFKC
  spare_code: true
  japanese_marks: true
pii:
  kinds: [email, phone, ip, card, iban, ssn, my_number, secret, address]
dedup:
  threshold: 0.85
