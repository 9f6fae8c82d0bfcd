# GPT-3's sizes and weights:  sakin build examples/gpt3-plan.yaml --plan
inputs:
  common_crawl: {tokens: 410B}
  webtext2: {tokens: 19B}
  books1: {tokens: 12B}
  books2: {tokens: 55B}
  wikipedia: {tokens: 3B}
mix:
  tokens: 300B
  weights: {common_crawl: 60, webtext2: 22, books1: 8, books2: 8, wikipedia: 3}
