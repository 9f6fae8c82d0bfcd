# `web` without its content model. `fineweb` builds on this, so that it has no score stage.
url: {}
extract:
  extractor: sakin
  format: markdown
language:
  keep: [en]
  min_score: 0.65
  first_sample_size: 200
  prose_only: true
normalize:
  form: NFC
quality:
  rule_set: prose
safety:
  words:
    adult: {max_share: 0.03, min_different: 3}
    spam: {max_share: 0.04, min_different: 4}
    abuse: {}
  max_keyword_share: 0.4
  max_hosts_per_word: 0.15
pii: {}
dedup:
  ngram: 5
  bands: 14
  rows: 8
overrides:
  # Different questions and proofs share much of their wording.
  maths_and_qa:
    when:
      host: [
        stackexchange.com, stackoverflow.com, mathoverflow.net, superuser.com, serverfault.com, askubuntu.com,
        quora.com, artofproblemsolving.com, proofwiki.org, planetmath.org, mathworld.wolfram.com, ncatlab.org,
        encyclopediaofmath.org, math.libretexts.org, mathhelpforum.com, physicsforums.com, brilliant.org,
        khanacademy.org, socratic.org, oeis.org, teratail.com, chiebukuro.yahoo.co.jp, manabitimes.jp]
    dedup: {threshold: 0.9, fold_numbers: false}
