"""Where a model runs, and how texts are fed to it: by length, in batches that fit the memory."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, TypeAlias, TypeVar

import torch
from torch import Tensor

from mtgauge.exceptions import InputError
from mtgauge.feedback import progress, warn

R = TypeVar("R")
Ids: TypeAlias = Sequence[int]

_DTYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}
# A CPU is at full speed while a batch still fits its caches; a GPU needs far more.
_CPU_TOKENS, _GPU_TOKENS = 1024, 16384
_MOST_PADDING = 0.1  # of a row, once the batch is a quarter full
_OUT_OF_MEMORY = re.compile("out of memory|can't allocate memory|not enough memory|bad_alloc")


class Runtime:
    """A device, a precision, and a budget of tokens a batch, which shrinks if memory runs out."""

    def __init__(self, device: str, precision: str, batch_tokens: int | None) -> None:
        self.device = choose_device(device)
        self.dtype = _DTYPES[precision]
        self.budget = batch_tokens or (_CPU_TOKENS if self.device.type == "cpu" else _GPU_TOKENS)

    def load_once(self, kind: Callable[..., R], *arguments: object) -> R:
        """Return `kind(*arguments, self)`, made once. To save memory, only two are kept."""
        model: R = _load_once(kind, (*arguments, self))
        return model

    def place(self, model: torch.nn.Module) -> Any:
        try:
            return model.eval().requires_grad_(False).to(self.device)
        except (RuntimeError, MemoryError) as error:
            if not _is_out_of_memory(error):
                raise
            raise self._too_small("the model") from None

    def pad(self, rows: Sequence[Ids], filler: int) -> tuple[Tensor, Tensor]:
        """The rows as one tensor, and the mask of what is not filler."""
        width = max(map(len, rows))
        ids = [[*row, *[filler] * (width - len(row))] for row in rows]
        lengths = torch.tensor([len(row) for row in rows], device=self.device)
        mask = torch.arange(width, device=self.device) < lengths[:, None]
        return torch.tensor(ids, device=self.device), mask

    def map(
        self,
        forward: Callable[[list[int]], Iterable[R]],
        lengths: Sequence[int],
        *,
        most_tokens: int | None = None,
        shown: bool = True,
        pads: bool = True,
    ) -> list[R]:
        """`forward`'s results in input order. It gets the positions of one batch at a time.

        The longest come first, so that a lack of memory shows at once. Unless it `pads`, any
        lengths may share a batch.
        """
        order = sorted(range(len(lengths)), key=lambda position: -lengths[position])
        ordered = [lengths[position] for position in order]
        results: dict[int, R] = {}
        done, total = 0, sum(lengths)
        while (start := len(results)) < len(order):
            budget = min(self.budget, most_tokens or self.budget)
            size = batch_size(ordered, start, budget, _MOST_PADDING if pads else 1)
            batch = order[start : start + size]
            try:
                with torch.inference_mode():
                    results.update(list(zip(batch, forward(batch), strict=True)))
            except (RuntimeError, MemoryError) as error:
                if not _is_out_of_memory(error):
                    raise
                self._shrink(size, ordered[start])
                continue
            done += sum(ordered[start : start + size])
            if shown:
                progress("Running the model", done, total)
        return [results[position] for position in range(len(order))]

    def _shrink(self, rows: int, width: int) -> None:
        if rows == 1:
            raise self._too_small(f"one text of {width:,} tokens") from None
        self.budget = rows * width // 2
        warn(
            f"The memory of {self.device} ran out, so the batches are smaller from here on. "
            "--batch-tokens sets their size from the start."
        )

    def _too_small(self, what: str) -> InputError:
        return InputError(
            f"The memory of {self.device} is too small for {what}. Use precision=fp16, a smaller "
            "model, or another --device."
        )


def batch_size(
    lengths: Sequence[int], start: int, budget: int, padding: float = _MOST_PADDING
) -> int:
    """How many of the falling `lengths` go into the batch that begins at `start`."""
    width = max(lengths[start], 1)
    size = 1
    while start + size < len(lengths) and (size + 1) * width <= budget:
        if 4 * size * width >= budget and lengths[start + size] < (1 - padding) * width:
            break
        size += 1
    return size


def choose_device(name: str) -> torch.device:
    present = [f"cuda:{n}" for n in range(torch.cuda.device_count() * torch.cuda.is_available())]
    present += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    wanted = {"auto": present[0], "cuda": "cuda:0"}.get(name, name)
    if wanted not in present:
        raise InputError(
            f"PyTorch {torch.__version__} finds no device {name!r} here, only "
            f"{', '.join(present)}. Use --device auto, or install a PyTorch that is built for it."
        )
    return torch.device(wanted)


shared_runtime = cache(Runtime)


@lru_cache(maxsize=2)
def _load_once(load: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
    return load(*arguments)


def _is_out_of_memory(error: BaseException) -> bool:
    is_named_so = isinstance(error, torch.OutOfMemoryError | MemoryError)
    return is_named_so or bool(_OUT_OF_MEMORY.search(str(error)))
