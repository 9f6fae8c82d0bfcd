# FineWeb-2's choice of rules. These limits hold for a language that has none of its own.
quality:
  rule_set: fineweb
  spare_code_blocks: true
  edit_lines: false
  min_mean_word_length: null
  max_mean_word_length: 20
  min_letter_token_share: 0.6
  min_stop_words: null
  max_curly_bracket_lines: null
  min_sentences: null
  min_terminal_line_share: null
  max_short_line_share: null
  max_edited_repeat_char_share: 0.1
