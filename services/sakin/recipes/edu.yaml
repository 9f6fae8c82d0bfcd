# Educational English: web, the best 30% by perplexity, FineWeb-Edu at 3 or more, benchmarks removed, names masked.
extends: web
score:
  scorers:
    perplexity:
      kind: perplexity
      languages: [en]
      model: https://dl.fbaipublicfiles.com/cc_net/lm/{language}.arpa.bin
      pieces: https://dl.fbaipublicfiles.com/cc_net/lm/{language}.sp.model
      cutoffs: https://raw.githubusercontent.com/facebookresearch/cc_net/main/cc_net/data/cutoff.csv
      min: 10
      max: 10000
      max_percentile: 30
    edu:
      kind: transformer
      model: hf://HuggingFaceFW/fineweb-edu-classifier
      min: 2.5  # FineWeb-Edu rounds the score, and then asks for 3
decontam:
  benchmarks:
    - hf://datasets/openai/gsm8k/main/test-*
    - hf://datasets/cais/mmlu/all/test-*
    - hf://datasets/allenai/ai2_arc/*/test-*
    - hf://datasets/openai/openai_humaneval
pii:
  presidio: {en: en_core_web_sm}
