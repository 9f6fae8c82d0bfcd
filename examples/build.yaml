# After `make demo`:  sakin build examples/build.yaml -o out/tokens
seed: 1
inputs:                     # the first has priority in dedup
  web: ../out/demo
  other_languages: multilingual/rivers.jsonl
passes:
  dedup: {method: minhash}
  paragraphs: {}
  substrings: {min_tokens: 50}
tokenizer: tokenizer.json   # or a name on the hub, such as openai-community/gpt2
holdout: {web: 100}
mix:
  tokens: 4000
  weights: {web: 3, other_languages: 1}
output:
  format: megatron
  shard_size: 250M
