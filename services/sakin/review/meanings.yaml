# What each reason means, for the report and `sakin explain`. `*` stands for any name.
adult: The content model finds it to be pornography or an advertisement for sex.
adult_words: Too much of the text is words from the adult list.
bad_content_encoding: The response's body does not decompress.
banned_substring: The URL holds a banned string.
binary: The file is not text.
blocked_domain: The site is on a block list.
blocked_url: The URL is on a block list.
contaminated: It holds an item of a benchmark.
curly_bracket: A line has a curly bracket, which usually comes from source code.
damaged: The record cannot be parsed.
data_file: It is data, not source code.
dependency_file: It is a lock file or a list of dependencies.
digits_and_symbols: Too much of it is digits and symbols.
ellipsis_lines: Too many lines end in an ellipsis, as teasers do.
ellipsis_sentences: Too many sentences end in an ellipsis, as teasers do.
encrypted: The file needs a password.
error: The document made the stage fail.
exact_duplicate: An earlier document has the same text.
few_hiragana: It has too little hiragana for Japanese prose.
few_letter_tokens: Too few of its tokens have a letter in them.
few_letters: Too few of its characters are letters.
few_particles: It has too few particles for Japanese prose.
few_stop_words: Too few of its words are the language's common small ones.
field_condition: A field does not meet a condition in `quality.require`.
generated: A program wrote the file.
hard_word: The URL holds a banned word.
keyword_stuffing: A few keywords make up too much of the text.
license_not_allowed: Its licence is not on the list.
line_run: One line stands many times in a row.
link_farm: It links to very many sites for the text that it has.
list_like: It has too many line breaks for its words.
little_japanese: Too little of it is in Japanese script.
long_sentences: Its sentences are too long on average.
long_words: Its words are too long on average.
lorem_ipsum: It holds placeholder text.
low_quality: The content model finds next to nothing to learn in it, as in spam, listings and stubs.
low_score: The model is not sure enough of its language.
many_ellipses: It has too many ellipses for its words.
many_hashes: It has too many hash signs for its words.
minified: Most of it stands in very long lines.
missing_field: It lacks a field that `quality.require` asks about.
mostly_bullets: Nearly every line begins with a bullet.
mostly_data: Too few of its characters are letters for source code.
mostly_katakana: It has too much katakana for Japanese prose.
mostly_urls: Too much of it is URLs.
near_duplicate: An earlier document has nearly the same text.
no_answer: The chat has no reply.
no_license: No licence was found.
no_lines_left: The line rules removed every line.
no_stop_words: It has too few of the language's common small words.
no_text: It has no text, or a page no main text.
no_text_field: The row lacks the text field.
not_extracted: It is HTML, and the recipe has no extract stage.
not_http: The record is not an HTTP response.
nothing_left: No text is left once the sentences with personal data are gone.
ocr_damage: Too many words look misread by OCR.
odd_trigrams: Its runs of letters are unusual for its language.
one_word_dominates: One word makes up too much of the text.
opted_out: Its publisher has opted out, so no sample is kept.
other_language: It is in a language that the recipe does not keep.
outvoted: Enough of the safety checks object to it.
overlong_sentence: One sentence is too long.
protected_work: It holds a passage of a protected work, so no sample is kept.
repeated_line_chars: Too many of its characters are in repeated lines.
repeated_lines: Too many of its lines are repeats.
repeated_paragraph_chars: Too many of its characters are in repeated paragraphs.
repeated_paragraphs: Too many of its paragraphs are repeats.
repeated_sentence_chars: Too many of its characters are in repeated sentences.
repeated_sentences: Too many of its sentences are repeats.
repeats_after_edit: Repeated lines are left after the line rules.
requested: It was erased with `sakin erase`.
revisit: The crawler noted only that the page had not changed.
scanned: The PDF's pages are images.
short_lines: Too many of its lines are short, as in menus and tables.
short_sentences: Its sentences are too short on average.
short_words: Its words are too short on average.
soft_words: The URL holds several suspect words.
too_deep: Its tags are nested too deeply.
too_few_sentences: It has too few sentences.
too_few_words: It has too few words.
too_large: It is over the limit on size.
too_many_tags: The page has too many tags.
too_many_words: It has too many words.
too_short: It has too few characters.
unpunctuated_lines: Too few of its lines end as sentences do.
unsupported_type: It is a kind of file that this recipe does not read.
vendored: It is a copy of another project's code.
wrong_script: Too little of it is in its language's script.
top_*gram: Its commonest short phrase makes up too much of the text.
repeated_*grams: Too much of it is phrases that stand more than once.
http_*: The server did not answer with the page.
has_*: It holds personal data of a kind for which the recipe drops documents.
"*_words": Too much of the text is words from this list.
"*_domain": The site is on this list.
"*_bucket": Its perplexity is not in a third that the recipe keeps.
low_*: The model's score is below the limit.
high_*: The model's score is above the limit.
