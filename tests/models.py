"""Small models made on the spot, and a chat-completions server."""

import json
import math
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise

import sentencepiece

from sakin.scorers.perplexity import prepared

# The smallest that the hub has of each kind.
REGRESSOR, CLASSIFIER = (
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
)


def write_ngram_model(folder, language, texts, vocabulary=120):
    """`<language>.sp.model`, and a bigram model of its pieces in `<language>.arpa`."""
    lines = [prepared(text) for text in texts]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_prefix=folder / f"{language}.sp",
        vocab_size=vocabulary,
        hard_vocab_limit=False,
        max_sentence_length=1 << 20,
        minloglevel=2,
    )
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(folder / f"{language}.sp.model"))
    sentences = [["<s>", *pieces.encode(line, out_type=str), "</s>"] for line in lines]
    words = Counter(word for sentence in sentences for word in sentence) + Counter(["<unk>"])
    pairs, total = Counter(pair for sentence in sentences for pair in pairwise(sentence)), words.total()
    unigrams = "".join(f"{math.log10(count / total)}\t{word}\t{-(word != '</s>')}\n" for word, count in words.items())
    bigrams = "".join(f"{math.log10(0.9 * count / words[a])}\t{a} {b}\n" for (a, b), count in pairs.items())
    head = f"\\data\\\nngram 1={len(words)}\nngram 2={len(pairs)}\n"
    (folder / f"{language}.arpa").write_text(f"{head}\n\\1-grams:\n{unigrams}\n\\2-grams:\n{bigrams}\n\\end\\\n")
    return {"model": f"{folder}/{{language}}.arpa", "pieces": f"{folder}/{{language}}.sp.model"}


class _Completions(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"at": time.monotonic(), "key": self.headers["Authorization"]})
        answer = (
            self.server.faults.pop(0) if self.server.faults else self.server.answer(request["messages"][-1]["content"])
        )
        if isinstance(answer, str):
            answer = 200, json.dumps({"choices": [{"message": {"content": answer}}]})
        if answer:
            self.send_response(answer[0] if self.path == "/v1/chat/completions" else 404)
            self.end_headers()
            self.wfile.write(answer[1].encode())

    def log_message(self, *arguments):
        pass


class JudgeServer(ThreadingHTTPServer):
    """An answer is a reply, a status with a body, or None to hang up. `faults` are given first."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Completions)
        self.requests, self.faults = [], []
        self.answer = lambda material: f"It scores 9 words.\n**Score:** {4 if 'river' in material else 1}"
        self.settings = {"kind": "judge", "url": f"http://127.0.0.1:{self.server_port}/v1", "model": "grader"}
        self.settings["requests_per_minute"] = 60_000
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
