"""SOUL's tasks and scorers, from a checkout of OdysSim. Each call to a model is handed to the parent to answer."""

import asyncio
import hashlib
import random
import sys
from contextlib import nullcontext
from contextvars import ContextVar
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from .host import Json, Refusal

#: The limits of its own evaluation, for a prompt and for all replies.
TOKENS = 8192
JUDGE_ATTEMPTS = 2

LOOP = asyncio.new_event_loop()
PLAYING: ContextVar["Episode"] = ContextVar("playing")


def as_chat(messages: Any) -> list[Json]:
    return [{"role": "user", "content": messages}] if isinstance(messages, str) else list(messages)


async def ask_for_text(messages: Any, *_: Any, **__: Any) -> str:
    return await PLAYING.get().ask(to="judge", messages=as_chat(messages))


async def ask_for_object(messages: Any, text_format: Any, *_: Any, **__: Any) -> Any:
    episode = PLAYING.get()
    for _attempt in range(JUDGE_ATTEMPTS):
        text = await episode.ask(to="judge", messages=as_chat(messages), schema=text_format.model_json_schema())
        try:
            return text_format.model_validate_json(text).model_dump(by_alias=True)
        except ValueError:
            continue
    # Given no verdict, its scorers would fall back on zero or the midpoint. Nothing answers this, so the row ends.
    return await episode.ask(failure="judge: the reply did not have the shape that was asked for")


class Simulator:
    """Stands where its client for the model under test would."""

    def __init__(self, tokenizer: Any, thinking: bool) -> None:
        self.tokenizer, self.thinking = tokenizer, thinking

    async def create_completion(self, input_ids: list[int], max_len: int, messages: list[Json], **_: Any) -> Any:
        room = max_len - len(input_ids)
        if room < 10:
            return None
        text = await PLAYING.get().ask(to="user", messages=as_chat(messages), maxTokens=room, thinking=self.thinking)
        ids = self.tokenizer.encode(text, add_special_tokens=False)
        return {"choices": [{"message": {"content": text, "raw_output_ids": ids, "response_log_probs": None}}]}


def load_utilities(checkout: str) -> Any:
    """Its helpers, with every way to a model replaced before a task imports one."""
    if not (Path(checkout) / "agents" / "utils.py").exists():
        raise Refusal(f"{checkout} is not a checkout of https://github.com/sunnweiwei/OdysSim")
    # On the path, its folder would lose to OpenAI's package of the same name.
    sys.modules["agents"] = package = ModuleType("agents")
    package.__path__ = [str(Path(checkout) / "agents")]
    # It takes only two records from its trainer, which would need GPUs.
    records: Any = ModuleType("records")
    records.AgentLoopMetrics = records.AgentLoopOutput = SimpleNamespace
    sys.modules["verl.experimental.agent_loop.agent_loop"] = records
    # It gives a slow judge a default mark. The parent has time limits of its own.
    vars(asyncio)["timeout"] = lambda _seconds: nullcontext()
    utilities: Any = import_module("agents.utils")
    utilities.call_openai, utilities.call_openai_parse, utilities.CallAPI = ask_for_text, ask_for_object, None
    step = utilities.Agent.step

    async def step_through_parent(agent: Any, *arguments: Any, **options: Any) -> Any:
        agent.llm_client = Simulator(agent.tokenizer, agent.enable_think)
        return await step(agent, *arguments, **options)

    utilities.Agent.step = step_through_parent
    return utilities


def score_of(output: Any) -> float:
    """CoSER gives an output for each character that spoke, all with the row's score."""
    outputs = output if isinstance(output, list) else [output]
    return float(outputs[0].extra_fields["reward_extra_info"]["all/score"]) if outputs else 0.0


class Episode:
    """One row. It runs until it needs a model or has its score, and says which."""

    def __init__(self, play: Any, seed: int) -> None:
        self.random_state = random.Random(seed).getstate()
        self.news: asyncio.Queue[tuple[Json, asyncio.Future[str]]] = asyncio.Queue()
        self.task = LOOP.create_task(self._run(play))

    async def _run(self, play: Any) -> None:
        PLAYING.set(self)
        try:
            score = score_of(await play())
        except Exception as error:
            await self.ask(failure=f"environment: {type(error).__name__}: {error}")
        else:
            await self.ask(score=score)

    async def ask(self, **question: Any) -> str:
        answer: asyncio.Future[str] = LOOP.create_future()
        self.news.put_nowait((question, answer))
        return await answer

    def opening(self) -> Json:
        # Rows take turns, and each has its own draws, so that a repeated run makes the same requests.
        random.setstate(self.random_state)
        question, self.answer = LOOP.run_until_complete(self.news.get())
        self.random_state = random.getstate()
        return question

    def reply(self, text: str) -> Json:
        self.answer.set_result(text)
        return self.opening()

    def close(self) -> None:
        self.task.cancel()
        LOOP.run_until_complete(asyncio.wait([self.task]))


class Bridge:
    def __init__(self, checkout: str, data: str, tokenizer: str) -> None:
        self.utilities, self.data = load_utilities(checkout), Path(data)
        self.read_table = import_module("pyarrow.parquet").read_table
        self.tokenizer = import_module("transformers").AutoTokenizer.from_pretrained(tokenizer)
        # It was written for transformers 4, which gave the ids alone.
        self.tokenizer.apply_chat_template = partial(self.tokenizer.apply_chat_template, return_dict=False)
        self.rows = cache(self._read_rows)

    def _read_rows(self, name: str) -> list[Json]:
        """Its own runner leaves out a row whose prompt is too long."""
        encode = partial(self.tokenizer.apply_chat_template, add_generation_prompt=True, tokenize=True)
        rows = self.read_table(self.data / f"{name}_val.parquet").to_pylist()
        return [row for row in rows if not row.get("prompt") or len(encode(row["prompt"])) <= TOKENS]

    def open(self, name: str, module: str) -> Json:
        """Finds what is missing before any model is asked."""
        try:
            import_module(f"agents.{module}")
        except ImportError as error:
            raise Refusal(f"{name} cannot be imported by {sys.executable}: {error}") from error
        content = (self.data / f"{name}_val.parquet").read_bytes()
        return {"rows": len(self.rows(name)), "sha256": hashlib.sha256(content).hexdigest()}

    def start(self, task: Json) -> Episode:
        limits = SimpleNamespace(prompt_length=TOKENS, response_length=TOKENS)
        config = SimpleNamespace(
            actor_rollout_ref=SimpleNamespace(rollout=limits),
            algorithm=SimpleNamespace(),
            trainer=SimpleNamespace(experiment_name="groundgym"),
        )
        context = self.utilities.TaskContext(config=config, global_step=0, is_train=False, tokenizer=self.tokenizer)
        play = import_module(f"agents.{task['module']}").agent_loop
        return Episode(partial(play, self.rows(task["name"])[task["row"]], context), task["row"])
