"""Writes made-up rows of each SOUL set, and scores them by calling the official code directly, with scripted models.

python soul_official.py CHECKOUT FOLDER TOKENIZER SETS_AS_JSON. It prints each score, and each request with its reply.
"""

import asyncio
import json
import random
import sys
from importlib import import_module
from types import ModuleType, SimpleNamespace

import pyarrow
import pyarrow.parquet
from transformers import AutoTokenizer

checkout, folder, tokenizer_name, sets = sys.argv[1:]
ROWS = 8
replies = {}


def row_of(number):
    """One row with the fields of all sets. Each reads its own."""
    draw = random.Random(number)
    letter = "ABCD"[number % 2]
    story = f"Case {number}: a baker leaves a key in the jar, and her brother moves it to the shed."
    options = ["the jar", "the shed", "the oven", "the van"]
    talk = [{"role": role, "content": f"{story} ({role})"} for role in ["user", "assistant"] * 2]
    people = [{"name": name, "description": story, "motivation": "to find the key"} for name in ["Baker", "Brother"]]
    names = [person["name"] for person in people]
    texts = [
        "story",
        "context",
        "scenario",
        "input_text",
        "prompt_text",
        "prompt",
        "raw_prompt",
        "persona",
        "completion",
        "anchor_post",
        "demographic",
        "profile_text",
        "current_context",
        "intent",
        "problem",
        "task_description",
        "QuestionText",
        "MisconceptionName",
        "agent1_goal",
        "agent2_goal",
    ]
    return {
        **dict.fromkeys(texts, story),
        **dict.fromkeys(["question", "complete_question"], "Where will she look?"),
        **dict.fromkeys(["answer_letter", "right_option_letter", "TargetOption"], letter),
        **dict.fromkeys(["options", "candidates", "answer_choices"], options),
        **{f"Answer{each}Text": option for each, option in zip("ABCD", options, strict=True)},
        "index": number,
        "choices": ", ".join(f"{each}. {option}" for each, option in zip("ABCD", options, strict=True)),
        "correct_answer": options[number % 2],
        "wrong_answer": options[2],
        "question_type": "fact",
        "answer_idx": number % 2,
        "answer_index": number % 2,
        "chosen": options[0],
        "rejected": options[1],
        "response": draw.randint(1, 5),
        "r_min": 1,
        "r_max": 5,
        "character_name": "Baker",
        "book": "The Key",
        "Multiple Choice Question": {
            "Scenario": story,
            "Question": "Where?",
            "Options": options,
            "Correct Answer": letter,
        },
        "source": ["prism", "natural_questions"][number % 2],
        "conversation_history": "",
        "history": [story],
        "turns": talk,
        "human_public_conversation": talk,
        "human_user_queries": [story, story],
        "document_type": "letter",
        "agent1_name": "Baker",
        "agent2_name": "Brother",
        "circumstance": {
            "book": "The Key",
            "scenario": story,
            "plot": {"summary": story, "key_characters": people},
            "key_characters": people,
            "major_characters": names,
            "speaking_characters_w_env": names,
            "character_profiles": dict.fromkeys(names, story),
            "dialogues": [{"character": name, "message": story} for name in names],
        },
    }


def answer(messages, write):
    asked = json.dumps(
        [[message["role"], message["content"]] for message in messages], separators=(",", ":"), ensure_ascii=False
    )
    return replies.setdefault(asked, write(random.Random(asked)))


def speech(draw):
    choice = draw.choice(["A", "B", "the jar", "the shed", "3"])
    return f"<response>I would look in {draw.choice(['the jar', 'the shed'])}.</response> <answer>{choice}</answer>"


def instance(schema, definitions, draw):
    if "$ref" in schema:
        return instance(definitions[schema["$ref"].split("/")[-1]], definitions, draw)
    if "enum" in schema:
        return draw.choice(schema["enum"])
    if "anyOf" in schema:
        return instance(schema["anyOf"][0], definitions, draw)
    if schema["type"] == "object":
        return {name: instance(each, definitions, draw) for name, each in schema.get("properties", {}).items()}
    if schema["type"] == "array":
        return [instance(schema["items"], definitions, draw)]
    least = schema.get("minimum", 0)
    simple = {"string": "low", "boolean": draw.random() < 0.5, "number": least + draw.random()}
    return simple.get(schema["type"], draw.randint(int(least), int(schema.get("maximum", 3))))


async def create(messages, **_):
    return SimpleNamespace(
        choices=[SimpleNamespace(message=SimpleNamespace(content=answer(messages, speech)))], usage=None
    )


async def parse(input, text_format, **_):
    schema = text_format.model_json_schema()
    text = answer(input, lambda draw: json.dumps(instance(schema, schema.get("$defs"), draw)))
    return SimpleNamespace(output_parsed=text_format.model_validate_json(text))


sys.path.insert(0, checkout)
records = sys.modules["verl.experimental.agent_loop.agent_loop"] = ModuleType("records")
records.AgentLoopMetrics = records.AgentLoopOutput = SimpleNamespace
utilities = import_module("agents.utils")
client = SimpleNamespace(
    chat=SimpleNamespace(completions=SimpleNamespace(create=create)), responses=SimpleNamespace(parse=parse)
)
utilities.AsyncOpenAI = lambda **_: client
tokenizer = AutoTokenizer.from_pretrained(tokenizer_name)
limits = SimpleNamespace(prompt_length=8192, response_length=8192)
config = SimpleNamespace(
    actor_rollout_ref=SimpleNamespace(rollout=limits), algorithm=None, trainer=SimpleNamespace(experiment_name="")
)


context = utilities.TaskContext(config, 0, False, tokenizer, utilities.CallAPI("stand-in", tokenizer, limits))
scores = {}
for each in json.loads(sets):
    rows = [{"data_source": each["name"], "extra_info": row_of(number)} for number in range(ROWS)]
    for fields in (row["extra_info"] for row in rows):
        if each["name"] == "twinvoice":
            del fields["conversation_history"]
        fields["raw"] = json.dumps(fields)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), f"{folder}/{each['name']}_val.parquet")
    for number, row in enumerate(rows):
        random.seed(number)
        output = asyncio.run(import_module(f"agents.{each['module']}").agent_loop(row, context))
        output = output[0] if isinstance(output, list) else output
        scores[f"{each['name']} {number}"] = output.extra_fields["reward_extra_info"]["all/score"]
print(json.dumps({"scores": scores, "replies": replies}))
