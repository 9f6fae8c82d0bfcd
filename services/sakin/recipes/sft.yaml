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
# To grade the answers: --set score.enabled=true, with the judge's url and model.
score:
  enabled: false
  scorers:
    judge: {kind: judge, url: "http://127.0.0.1:8000/v1", model: default, min: 3}
pii:
  presidio: {en: null, ja: null}
dedup:
  near: false
  exact_fields: [messages, conversations, conversation, contents, tools]
overrides:
  japanese:
    when: {language: ja}
    normalize: {japanese_marks: true}
  chinese:  # NFKC would make ASCII of its punctuation
    when: {language: [zh, yue]}
    normalize: {form: NFC}
