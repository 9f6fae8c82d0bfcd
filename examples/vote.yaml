# web, which also drops a page if two of three checks object: its domain, its words, and a toxicity model.
extends: web
safety:
  domains:
    gambling: {lists: block-list}
  words:
    abuse: {max_share: 0.01}
  classifiers:
    toxic: {kind: transformer, model: unitary/toxic-bert, max: 0.9, languages: [en]}
  vote:
    voters: [gambling_domain, abuse_words, toxic]
    needed: 2
