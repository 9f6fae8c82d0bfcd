seed: 0
read: {content: documents, max_record_bytes: 134217728}
extract:
  extractor: sakin
  format: text
  favor: recall
  comments: false
  mark_code: true
  model: null
  stoplist: English
  honor_opt_outs: false
  licenses: []
  max_tags: 200000
  max_depth: 1000
language:
  model: null
  keep: []
  min_score: null
  sample_size: 300
  first_sample_size: 100
  prose_only: false
  drop_early: true
  close_languages: []
  second_model: null
  min_script_share: null
  scripts: []
  min_text_length: null
  min_trigram_fit: null
normalize: {form: NFC, spare_code: false, spare_notation: true, remove_stray_joiners: false, repair_mojibake: true, decode_entities: true,
  remove_tags: false, japanese_marks: false, expand_iteration_marks: false, modernise_kanji: false}
quality:
  spare_code_blocks: true
  require: []
  max_repeated_line_share: null
  max_repeated_line_char_share: 0.8
  max_top_2gram_share: null
  max_top_3gram_share: null
  max_top_4gram_share: null
  max_repeated_5gram_share: null
  max_repeated_6gram_share: null
  max_repeated_7gram_share: null
  max_repeated_8gram_share: null
  max_repeated_9gram_share: null
  max_repeated_10gram_share: null
  rule_set: fineweb
  split_unspaced: true
  max_repeated_paragraph_share: null
  max_repeated_paragraph_char_share: null
  min_words: 1
  max_words: null
  min_mean_word_length: null
  max_mean_word_length: null
  max_hash_ratio: null
  max_ellipsis_ratio: null
  max_bullet_line_share: null
  max_ellipsis_line_share: null
  min_letter_token_share: null
  min_stop_words: null
  stop_word_list: [the, be, to, of, and, that, have, with]
  edit_lines: false
  line_max_word_length: 1000
  line_min_words: 3
  line_needs_terminal_punctuation: false
  remove_citations: true
  script_phrases: [javascript]
  policy_phrases: [terms of use, privacy policy, cookie policy, uses cookies, use of cookies, use cookies]
  max_lorem_ipsum_lines: null
  max_curly_bracket_lines: null
  min_sentences: null
  min_terminal_line_share: null
  max_short_line_share: null
  short_line_length: 30
  max_edited_repeat_char_share: null
  max_newline_ratio: null
  min_characters: null
  max_digit_symbol_share: null
  max_top_word_share: null
  max_line_run: null
  min_stop_word_share: null
  min_letter_share: null
  max_url_share: null
  max_misread_word_share: null
pii:
  kinds: [email, phone, ip, card, iban, ssn, my_number, secret, address]
  secret_rules: null
  presidio: {}
  presidio_kinds: [name, address]
  name_probability: 1.0
  seed: 0
  actions: {}
dedup:
  near: true
  exact_fields: []
  tokens: words
  fold_numbers: false
  ngram: 5
  seed: 1
  bands: 14
  rows: 8
  threshold: 0.9
  num_perm: null
write: {group_by_language: false}
overrides:
  pdf:
    when:
      id: ['*.pdf', '*.PDF']
    quality: {max_misread_word_share: 0.07}
