# Source code: permissive licences only, nothing generated or vendored, secrets masked, and renamed copies found.
read:
  content: code
  max_record_bytes: 1048576
code: {}
pii:
  kinds: [secret, email, ip]
  secret_rules: credsweeper
dedup:
  tokens: code
  fold_numbers: false
  ngram: 10
  threshold: 0.9
  num_perm: 256
