"""The lines that a system translates, or that a model scores."""

import re

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.formats.suites.items import Suite, candidates
from mtgauge.phrases import counted, suggestion
from mtgauge.suites.rules import check_patterns

ROLES = ("source", "context", "target", "target-context")


def lines(
    suite: Suite, role: str = "source", *, contrastive: bool = False, separator: str | None = None
) -> list[str]:
    """One line an item; or, if `contrastive`, one for each translation that is to be scored.

    That is so anyway for the target's roles, and for a suite that has no rules. With `separator`,
    the sentences of context come first, each followed by it.
    """
    if role not in ROLES:
        raise InputError(f"There is no role {role!r}. {suggestion(role, ROLES)}")
    check_patterns(suite)  # better now than once the translations are paid for
    items, texts = list(suite.items), [item.source for item in suite.items]
    is_target = role.startswith("target")
    if contrastive or is_target or suite.is_contrastive_only:
        targets, items, _ = candidates(suite)
        texts = targets if is_target else [item.source for item in items]
    if suite.format == "MuCoW translation" and not any(texts):
        raise InputError(f"{suite.name} holds no sentences. Put its .text.txt file beside it.")
    contexts = [item.target_context if is_target else item.context for item in items]
    if (separator or role.endswith("context")) and not any(contexts):
        warn(f"{suite.name} holds no context for its items, so none is written.")
    if role.endswith("context"):
        texts = [(separator or " ").join(context) for context in contexts]
    elif separator:
        texts = [separator.join([*c, text]) for c, text in zip(contexts, texts, strict=True)]
    elif needy := sum(map(bool, contexts)) * (role == "source"):
        warn(
            f"The sentences before {counted(needy, 'line')} are left out, though their translation "
            "may depend on them. For a system that reads context, put them first with --separator."
        )
    # Other programs take all of these for the end of a line.
    return [re.sub("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+", " ", text) for text in texts]
