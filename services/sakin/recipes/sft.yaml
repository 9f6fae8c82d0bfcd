# Chats for fine-tuning: the turns keep their structure, NFKC outside code, mild rules, and exact dedup only.
extends: parts/mild.yaml
read:
  content: chat
normalize:
  form: NFKC
  spare_code: true
  decode_entities: false
  remove_tags: false
quality:
  min_words: null
  max_repeated_10gram_share: 0.65
dedup:
  near: false
  exact_fields: [messages, conversations, conversation]
overrides:
  japanese:
    when: {language: ja}
    normalize: {japanese_marks: true}
