# English web text as Markdown, without broken prose, adult pages or what the content model finds worthless.
extends: parts/crawl.yaml
score:
  content: {min_quality_score: 0.32, max_adult_score: 0.12}
