# Many languages under the rules that FineWeb-2 chose, Gopher's and FineWeb's, without the content model.
extends: [parts/crawl.yaml, parts/any_language.yaml, parts/fineweb2_limits.yaml, parts/fineweb2_languages.yaml]
extract:
  format: text
write:
  group_by_language: true
