# The stages of each bundled recipe.
web: [url, extract, language, normalize, quality, safety, pii, dedup]
fineweb: [url, extract, language, normalize, quality, pii, dedup]
japanese: [url, extract, language, normalize, quality, safety, pii, dedup]
multilingual: [url, extract, language, normalize, quality, safety, pii, dedup]
code: [code, pii, dedup]
sft: [language, normalize, quality, pii, dedup]
documents: [extract, language, normalize, quality, pii, dedup]
edu: [url, extract, language, normalize, quality, safety, score, decontam, pii, dedup]
