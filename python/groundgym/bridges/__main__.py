"""python -m groundgym.bridges tau2|tau1|bfcl DOMAIN, backend FILE CLASS, or soul CHECKOUT DATA TOKENIZER"""

import os
import signal
import sys
from importlib import import_module
from tempfile import TemporaryDirectory

from .host import Benchmark, Refusal, serve

PACKAGES = {
    "tau2": ("τ²-bench", "https://github.com/sierra-research/tau2-bench"),
    "tau1": ("τ-bench", "https://github.com/sierra-research/tau-bench"),
    "bfcl": ("BFCL", "https://github.com/ShishirPatil/gorilla/tree/main/berkeley-function-call-leaderboard"),
}


def load() -> Benchmark:
    kind, domain, *more = sys.argv[1:]
    if kind not in PACKAGES:
        try:
            own: Benchmark = import_module(f".{kind}", __package__).Bridge(domain, *more)
        except ImportError as error:
            raise Refusal(
                f"{domain} cannot be imported by {sys.executable}: {error}. Name its Python with --python."
            ) from error
        return own
    try:
        # Loading BFCL makes folders, by default beside the package.
        with TemporaryDirectory() as os.environ["BFCL_PROJECT_ROOT"]:
            benchmark: Benchmark = import_module(f".{kind}", __package__).Bridge(domain)
    except ImportError as error:
        title, link = PACKAGES[kind]
        raise Refusal(
            f"{title} cannot be imported by {sys.executable}: {error}. "
            f"Install it as {link} says, and name that Python with --python."
        ) from error
    return benchmark


# Otherwise litellm downloads its price list on import.
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
os.environ["LOGURU_LEVEL"] = "ERROR"
# Ctrl-C is for the parent, which then closes stdin.
signal.signal(signal.SIGINT, signal.SIG_IGN)
serve(load)
