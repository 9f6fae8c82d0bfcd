seed: 0
read: {content: text, max_record_bytes: 16777216}
url:
  block_lists: []
  allow_lists: []
  categories: []
  hard_words: []
  soft_words: []
  max_soft_words: 1
  banned_substrings: []
extract:
  extractor: sakin
  format: markdown
  favor: balanced
  comments: false
  mark_code: true
  model: null
  stoplist: English
  honor_opt_outs: true
  licenses: []
  max_tags: 200000
  max_depth: 1000
language:
  model: null
  keep: [en]
  min_score: 0.65
  sample_size: 1000
  first_sample_size: 200
  prose_only: true
  drop_early: true
  close_languages: []
  second_model: null
  min_script_share: null
  scripts: []
  min_text_length: null
  min_trigram_fit: null
normalize: {form: NFC, spare_code: false, spare_notation: true, remove_stray_joiners: false, repair_mojibake: true, decode_entities: true,
  remove_tags: true, japanese_marks: false, expand_iteration_marks: false, modernise_kanji: false}
quality:
  spare_code_blocks: true
  require: []
  max_repeated_line_share: null
  max_repeated_line_char_share: 0.4
  max_top_2gram_share: null
  max_top_3gram_share: null
  max_top_4gram_share: null
  max_repeated_5gram_share: 0.45
  max_repeated_6gram_share: null
  max_repeated_7gram_share: null
  max_repeated_8gram_share: null
  max_repeated_9gram_share: null
  max_repeated_10gram_share: null
  rule_set: prose
  split_unspaced: false
  max_repeated_paragraph_share: null
  max_repeated_paragraph_char_share: null
  min_words: 50
  max_words: null
  min_mean_word_length: null
  max_mean_word_length: 30.0
  max_hash_ratio: null
  max_ellipsis_ratio: null
  max_bullet_line_share: null
  max_ellipsis_line_share: null
  min_letter_token_share: null
  min_stop_words: null
  stop_word_list: [the, be, to, of, and, that, have, with, a, is, in, it, for, 'on', are, as, or, if, by, was, not, this,
    you, we, I, The, This, A, If, In, It]
  edit_lines: true
  line_max_word_length: null
  line_min_words: null
  line_needs_terminal_punctuation: false
  remove_citations: false
  script_phrases: []
  policy_phrases: []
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
  min_stop_word_share: 0.08
  min_letter_share: 0.7
  max_url_share: null
  max_misread_word_share: null
safety:
  domains: {}
  words:
    adult:
      lists: []
      bundled: true
      max_share: 0.03
      min_different: 3
    spam:
      lists: []
      bundled: true
      max_share: 0.04
      min_different: 4
    abuse:
      lists: []
      bundled: true
      max_share: null
      min_different: 2
  max_keyword_share: 0.4
  max_hosts_per_word: 0.15
  min_words: 100
  min_hosts: 50
  classifiers: {}
  vote: null
score:
  content: {enabled: true, min_quality_score: 0.32, max_adult_score: 0.12, model: null}
  scorers:
    perplexity:
      enabled: true
      min: 10.0
      max: 10000.0
      languages: [en]
      kind: perplexity
      model: https://dl.fbaipublicfiles.com/cc_net/lm/{language}.arpa.bin
      pieces: https://dl.fbaipublicfiles.com/cc_net/lm/{language}.sp.model
      cutoffs: https://raw.githubusercontent.com/facebookresearch/cc_net/main/cc_net/data/cutoff.csv
      max_percentile: 30.0
      keep: []
    edu:
      enabled: true
      min: 2.5
      max: null
      languages: []
      label: []
      category: null
      kind: transformer
      model: hf://HuggingFaceFW/fineweb-edu-classifier
      max_tokens: 512
      batch_tokens: null
      device: auto
      threads: 1
decontam:
  benchmarks:
  - path: hf://datasets/openai/gsm8k/main/test-*
    name: null
    fields: []
  - path: hf://datasets/cais/mmlu/all/test-*
    name: null
    fields: []
  - path: hf://datasets/allenai/ai2_arc/*/test-*
    name: null
    fields: []
  - path: hf://datasets/openai/openai_humaneval
    name: null
    fields: []
  protected_works: []
  action: drop
  ngram: 13
  ngram_characters: 26
  shortest_item: 6
  shortest_item_characters: 10
  min_matches: 1
  max_texts_per_ngram: 5
  ignore: []
pii:
  kinds: [email, phone, ip, card, iban, ssn, my_number, secret]
  secret_rules: null
  presidio: {en: en_core_web_sm}
  presidio_kinds: [name, address]
  name_probability: 1.0
  seed: 0
  actions: {}
dedup:
  near: true
  exact_fields: []
  tokens: words
  fold_numbers: true
  ngram: 5
  seed: 1
  bands: 14
  rows: 8
  threshold: null
  num_perm: null
write: {group_by_language: false}
overrides:
  maths_and_qa:
    when:
      host: [stackexchange.com, stackoverflow.com, mathoverflow.net, superuser.com, serverfault.com, askubuntu.com, quora.com,
        artofproblemsolving.com, proofwiki.org, planetmath.org, mathworld.wolfram.com, ncatlab.org, encyclopediaofmath.org,
        math.libretexts.org, mathhelpforum.com, physicsforums.com, brilliant.org, khanacademy.org, socratic.org, oeis.org,
        teratail.com, chiebukuro.yahoo.co.jp, manabitimes.jp]
    dedup: {threshold: 0.9, fold_numbers: false}
