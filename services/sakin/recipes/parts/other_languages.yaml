# For a language that has no limits of its own, and so no stop words.
quality:
  min_stop_word_share: null
