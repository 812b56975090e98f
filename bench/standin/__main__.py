"""python -m bench.standin --port P [--latency S]"""

import argparse
import threading
from contextlib import suppress

from bench.standin.server import FAULTS, StandIn


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m bench.standin",
        description="Serve faithful replies to kb's prompts on loopback. GET /stats counts the calls.",
    )
    parser.add_argument("--port", type=int, default=0, help="default: a free one")
    parser.add_argument("--latency", type=float, default=0.0, metavar="SECONDS", help="for each call")
    parser.add_argument("--context", type=int, metavar="TOKENS", help="announce and enforce this window")
    parser.add_argument("--corrupt", type=float, default=0.0, metavar="RATE", help="of written statements")
    parser.add_argument("--repairs", choices=("fix", "same", "worse"), default="fix")
    parser.add_argument("--fail", choices=FAULTS, help="answer calls with this fault")
    parser.add_argument("--fail-task", metavar="TASK", help="only calls of this task, such as write")
    parser.add_argument("--fail-times", type=int, metavar="N", help="only the first N of them")
    options = parser.parse_args()
    try:
        standin = StandIn(options.latency, options.port)
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on port {options.port}: {error}")
    standin.context_tokens = options.context
    standin.corrupt, standin.repairs = options.corrupt, options.repairs
    if options.fail:
        standin.fail(options.fail, options.fail_task, options.fail_times)
    with standin, suppress(KeyboardInterrupt):
        print(standin.url, flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
