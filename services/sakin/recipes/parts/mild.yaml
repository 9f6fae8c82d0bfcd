# For text that someone chose: any language, no edits, and only the rules that catch broken output.
language:
  min_score: null
  sample_size: 300
  first_sample_size: 100
quality:
  spare_code_blocks: true
  split_unspaced: true
  edit_lines: false
  max_repeated_paragraph_share: null
  max_repeated_paragraph_char_share: null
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
  max_lorem_ipsum_lines: null
  max_curly_bracket_lines: null
  min_sentences: null
  min_terminal_line_share: null
  max_short_line_share: null
  max_edited_repeat_char_share: null
  max_newline_ratio: null
pii:
  kinds: [email, phone, ip, card, iban, ssn, my_number, secret, address]
