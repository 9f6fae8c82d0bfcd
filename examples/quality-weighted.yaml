# First:  sakin run crawl/ -o out --snapshot crawl --set decontam.benchmarks=examples/benchmark.jsonl
# Then:   sakin build examples/quality-weighted.yaml -o tokens
inputs:
  web: ../out/crawl
passes:
  upsample:                 # each topic's lowest 40% are left out, and its best are used up to seven times
    signal: quality_score
    within: topic
    curve: [[40, 0], [40, 1], [95, 3], [100, 7]]    # percentiles and copies
tokenizer: tokenizer.json   # or a name on the hub, such as openai-community/gpt2
output:
  format: megatron
