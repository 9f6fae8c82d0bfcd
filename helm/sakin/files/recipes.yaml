# The stages of each bundled recipe.
web: [url, extract, language, normalize, quality, pii, dedup]
fineweb: [url, extract, language, normalize, quality, pii, dedup]
japanese: [url, extract, language, normalize, quality, pii, dedup]
