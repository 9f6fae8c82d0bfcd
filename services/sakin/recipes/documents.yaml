# A company's own PDF, Word, PowerPoint, Markdown, text and CSV files, in any language, with mild rules.
extends: parts/mild.yaml
read:
  content: documents
  max_record_bytes: 134217728
extract:
  favor: recall
  honor_opt_outs: false
normalize:
  remove_tags: false
dedup:
  fold_numbers: false
  threshold: 0.9
overrides:
  pdf:
    when: {id: ["*.pdf", "*.PDF"]}
    as_default: true
    quality: {max_misread_word_share: 0.07}
