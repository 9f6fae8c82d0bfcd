seed: 0
read: {content: code, max_record_bytes: 1048576}
code:
  licenses: [0BSD, Apache-2.0, BlueOak-1.0.0, BSD-2-Clause, BSD-3-Clause, BSD-3-Clause-Clear, BSL-1.0, CC0-1.0, CNRI-Python,
    HPND, ISC, MIT, MIT-0, MIT-CMU, NCSA, PostgreSQL, PSF-2.0, Python-2.0, Unicode-3.0, Unlicense, UPL-1.0, WTFPL, X11, Zlib]
  keep_unlicensed: false
  opt_out: []
  drop: [vendored, dependency_file, generated, data_file]
  long_line_length: 200
  max_long_line_share: 0.5
  min_code_letter_share: 0.25
pii:
  kinds: [secret, email, ip]
  secret_rules: credsweeper
  presidio: {}
  presidio_kinds: [name, address]
  name_probability: 1.0
  seed: 0
  actions: {}
dedup:
  near: true
  exact_fields: []
  tokens: code
  fold_numbers: false
  ngram: 10
  seed: 1
  bands: 14
  rows: 8
  threshold: 0.9
  num_perm: 256
write: {group_by_language: false}
overrides: {}
