"""Getting a usable answer to each question, and paying for none twice."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from textwrap import shorten
from threading import Event
from typing import Any, NamedTuple

from mtgauge.exceptions import InputError
from mtgauge.feedback import progress, warn
from mtgauge.judge.answers import Answer, read_answer
from mtgauge.judge.prompts import FIELDS, Messages, response_format
from mtgauge.judge.server import Reply, Server, StoppedError, UnansweredError
from mtgauge.metric import current_host
from mtgauge.neural.cache import AnswerCache, cache_key
from mtgauge.phrases import format_count, join_names
from mtgauge.scoring.batches import run_concurrently

SAMPLING_TEMPERATURE = 0.7  # for further samples and retries, which at 0 would repeat the first

# The run stops when the failures outnumber the answers by this many, and by a share of both.
_SURPLUS_FAILURES, _SURPLUS_SHARE = 10, 0.05
_FEWEST_FOR_ALL_FAILED = 5  # with fewer questions, no answer at all may be chance
_BYTES_A_TOKEN = 4
_ANSWER_TOKENS = {"errors": 80, "score": 8}  # a guess: three errors


class Question(NamedTuple):
    """One request for a judgment. `texts` are the output and the other texts that it quotes."""

    messages: Messages
    sample: int
    texts: Sequence[str]


@dataclass(frozen=True)
class Settings:
    """The judge's options that bear on its requests. `fields` are the user's own."""

    model: str
    protocol: str
    temperature: float | None
    max_tokens: int | None
    retries: int
    omit: Sequence[str]
    fields: Mapping[str, object]

    def key(self, question: Question) -> bytes:
        """Return a question's key in the cache. It holds for any server, and any release."""
        temperature = None if self.temperature is None else float(self.temperature)
        sampling = json.dumps([question.sample, temperature, self.fields], sort_keys=True)
        return cache_key(self.model, [sampling, *(m["content"] for m in question.messages)])

    @property
    def constraints(self) -> str:
        """The options that can make a reply fail. If they change, failures are asked anew."""
        return json.dumps([self.max_tokens, *sorted(self.omit)])

    def request(self, question: Question, earlier: Sequence[Reply]) -> dict[str, Any]:
        """Return the request that follows the `earlier` replies, which could not be used."""
        usual = SAMPLING_TEMPERATURE if question.sample or earlier else 0
        request = {
            "messages": question.messages,
            "temperature": usual if self.temperature is None else self.temperature,
            "response_format": response_format(self.protocol),
        }
        if self.max_tokens is not None:
            cuts = sum(reply.finish_reason == "length" for reply in earlier)
            request["max_tokens"] = self.max_tokens * 2**cuts
        return {**request, **self.fields}


class Failure(NamedTuple):
    cause: str
    example: str = ""


class Inquiry:
    """The distinct questions of one call, and all that is known of their answers."""

    def __init__(self, settings: Settings, questions: Sequence[Question]) -> None:
        self._settings, self._host = settings, current_host.get()
        self._keys = list(map(settings.key, questions))
        self._questions = dict(zip(self._keys, questions, strict=True))
        self._cache = AnswerCache(self._host.cache)
        known = self._cache.get(self._questions)
        self._replies = {key: [Reply(*r) for r in known.get(key, ())] for key in self._questions}
        self._outcomes = {key: found for key in known if (found := self._outcome(key))}
        # Keys are hashes, so in their order the first questions are a fair sample of all.
        self._open = sorted(self._questions.keys() - self._outcomes.keys())
        self._retried = set(known)
        self._unsaved: set[bytes] = set()
        self._first_tries = Counter[bool]()  # by whether they failed
        self._most_fail = False
        self._stop = Event()
        self._host.usage.add(cached=len(self._outcomes))

    def estimate(self) -> None:
        """Add to the run's usage what `answers` would take, if every first reply were usable."""
        contents = (m["content"] for key in self._open for m in self._questions[key].messages)
        size = sum(_ANSWER_TOKENS[name] for name in FIELDS[self._settings.protocol])
        self._host.usage.add(
            requests=len(self._open),
            prompt_tokens=sum(len(text.encode()) for text in contents) // _BYTES_A_TOKEN,
            completion_tokens=len(self._open) * min(size, self._settings.max_tokens or size),
        )

    def answers(self) -> list[Answer | None]:
        """Return the answer to each question, or None where there is no usable one."""
        try:
            if self._open:
                self._ask_all()
        finally:
            failures = self._failures()
            self._host.usage.add(failed=len(failures))
            # If most fail, the server is at fault, and will be asked again once it is mended.
            is_sound = 2 * len(failures) <= len(self._outcomes) and not self._most_fail
            self._save({key for key in self._unsaved.copy() if is_sound or self._answer(key)})
        if self._most_fail or len(self._outcomes) == len(failures) >= _FEWEST_FOR_ALL_FAILED:
            raise InputError(
                f"judge has stopped, as {len(failures):,} of {len(self._outcomes):,} answers of "
                f"{self._settings.model} are unusable: {_describe(failures)} {_remedy(failures)}"
            )
        if failures:
            warn(
                f"{format_count(len(failures), 'answer')} of {self._settings.model} could not be "
                f"used: {_describe(failures)} {_remedy(failures)}"
            )
        outcomes = (self._outcomes[key] for key in self._keys)
        return [outcome if isinstance(outcome, Answer) else None for outcome in outcomes]

    def _ask_all(self) -> None:
        settings, host = self._settings, self._host
        # The very first request goes alone, to find a wrong key or a rejected field only once.
        alone = 0 if host.usage.requests else 1
        with closing(Server(settings.model, set(settings.omit), host, self._stop)) as server:
            for keys in (self._open[:alone], self._open[alone:]):
                ask = partial(self._ask, server)
                run_concurrently(ask, keys, self._keep, host.concurrency, self._stop)

    def _ask(self, server: Server, key: bytes) -> tuple[bytes, Answer | Failure | None]:
        with suppress(StoppedError):
            while (outcome := self._outcome(key)) is None:
                request = self._settings.request(self._questions[key], self._tried(key))
                try:
                    reply = server.send(request)
                except UnansweredError as error:
                    return key, Failure("failed at the server", str(error))
                self._replies[key].append(reply._replace(settings=self._settings.constraints))
                self._unsaved.add(key)
            return key, outcome
        return key, None

    def _keep(self, finished: Sequence[tuple[bytes, Answer | Failure | None]]) -> None:
        outcomes = {key: outcome for key, outcome in finished if outcome is not None}
        self._outcomes |= outcomes
        self._save({key for key, outcome in outcomes.items() if isinstance(outcome, Answer)})
        self._first_tries.update(
            isinstance(outcomes[key], Failure) for key in outcomes.keys() - self._retried
        )
        progress("Asking the judge", len(self._outcomes), len(self._questions))
        failed, answered = self._first_tries[True], self._first_tries[False]
        if failed - answered >= _SURPLUS_FAILURES + _SURPLUS_SHARE * (failed + answered):
            self._most_fail = True
            self._stop.set()

    def _save(self, keys: set[bytes]) -> None:
        self._cache.put({key: self._replies[key] for key in keys})
        self._unsaved -= keys

    def _tried(self, key: bytes) -> list[Reply]:
        return [r for r in self._replies[key] if r.settings == self._settings.constraints]

    def _answer(self, key: bytes) -> Answer | None:
        for reply in self._replies[key]:
            if _cause(reply) is None and (
                answer := read_answer(
                    reply.content, self._settings.protocol, self._questions[key].texts
                )
            ):
                self._host.usage.add(reply.model)
                return answer
        return None

    def _outcome(self, key: bytes) -> Answer | Failure | None:
        """Return the first usable answer, or the failure if the tries are spent, or else None."""
        answer, tried = self._answer(key), self._tried(key)
        if answer or len(tried) <= self._settings.retries:
            return answer
        last = tried[-1]
        return Failure(_cause(last) or "unreadable", last.refusal or last.content)

    def _failures(self) -> list[Failure]:
        outcomes = (self._outcomes.get(key) for key in self._questions)
        return [outcome for outcome in outcomes if isinstance(outcome, Failure)]


def _cause(reply: Reply) -> str | None:
    """Say why a reply is no judgment, whatever it holds."""
    if reply.refusal or reply.finish_reason == "content_filter":
        return "refused"
    return "cut off" if reply.finish_reason == "length" else None


def _describe(failures: Sequence[Failure]) -> str:
    causes = Counter(failure.cause for failure in failures).most_common()
    example = next((f.example for f in failures if f.cause == causes[0][0] and f.example), "")
    shown = shorten(example, 240, placeholder=" …")
    counts = join_names(f"{count:,} {cause}" for cause, count in causes)
    return f"{counts}{f' (as in {shown!r})' if shown else ''}."


def _remedy(failures: Sequence[Failure]) -> str:
    [(cause, _)] = Counter(failure.cause for failure in failures).most_common(1)
    return {
        "cut off": "Give judge a higher max_tokens.",
        "failed at the server": "A new run asks for them again. If the server rejects a field, "
        "leave it out, as in omit=[response_format].",
    }.get(cause, "Give judge more retries, or a stronger model.")
