# Web text in 190 languages, each checked by its script and filtered by limits and stop words of its own.
extends: [web, parts/any_language.yaml, parts/other_languages.yaml, parts/languages.yaml]
write:
  group_by_language: true
