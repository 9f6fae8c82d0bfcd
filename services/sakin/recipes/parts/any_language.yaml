# FineWeb-2's choice of rules. These limits hold for a language that has none of its own.
language:
  keep: []
  first_sample_size: null
  min_script_share: 0.5
  close_languages: [[id, ms], [hi, mr], [sr, hr, bs], [nb, nn, da], [cs, sk], [zu, xh, nd, ss], [st, tn, nso], [zh, yue]]
normalize:
  remove_stray_joiners: true
quality:
  split_unspaced: true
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
pii:
  kinds: [email, phone, ip, card, iban, ssn, my_number, secret, address]
