"""The twin command. A subcommand's module is imported only when it is called, so that each starts quickly."""

from __future__ import annotations

import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence

import click

from twin.kube.faults import InvalidInput, ServiceError, near_match
from twin.report.console.terminal import complain

FAILED = 1  # the drill ran, and did not pass
TROUBLE = 2  # bad input, or no database or server: there is no verdict
BUG = 70
INTERRUPTED = 130
PIPE_CLOSED = 141

_DRILLS, _REAL, _STORED, _SERVER = "Drills", "Real clusters", "Stored scenarios (local, or with --server)", "Server"

# name: (section of the help, summary)
COMMANDS = {
    "run": (_DRILLS, "Play a scenario file and give its verdict"),
    "audit": (_DRILLS, "Find the workloads that would not survive a failure, and why"),
    "sweep": (_DRILLS, "Lose each zone, node or pool in turn"),
    "size": (_DRILLS, "Find the fewest nodes, or the cheapest type, that survive"),
    "hunt": (_DRILLS, "Search routine operations for drift that ends in an outage"),
    "import": (_REAL, "Turn manifests, a dump or a recording into a scenario"),
    "record": (_REAL, "Capture a live cluster and its changes"),
    "create": (_STORED, "Store a scenario file"),
    "list": (_STORED, "List scenarios"),
    "advance": (_STORED, "Move time forward"),
    "clock": (_STORED, "Let time follow the wall clock, at any speed"),
    "add": (_STORED, "Add events to the timeline"),
    "remove": (_STORED, "Take a waiting event off the timeline"),
    "expect": (_STORED, "Add an expectation"),
    "get": (_STORED, "List pods, nodes, workloads or events, at any past time"),
    "distribution": (_STORED, "Count a workload's pods by zone or node"),
    "history": (_STORED, "Show that count over time"),
    "decisions": (_STORED, "Show the scheduler's log"),
    "decision": (_STORED, "Show one decision, node by node"),
    "why": (_STORED, "Tell how a pod came to be as it is, and what would help"),
    "verdict": (_STORED, "Judge the expectations"),
    "summary": (_STORED, "Show how each workload fared"),
    "fork": (_STORED, "Start a new scenario from a past moment"),
    "diff": (_STORED, "Compare two scenarios"),
    "report": (_STORED, "Write an HTML report"),
    "export": (_STORED, "Write a scenario file, with every event so far"),
    "kubeconfig": (_STORED, "Print a kubeconfig for kubectl, Helm and k9s"),
    "delete": (_STORED, "Delete scenarios"),
    "serve": (_SERVER, "Serve the REST API and the web page"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing or cmd_name.startswith("-"):
                return None
            near = near_match(cmd_name, COMMANDS, cutoff=0.6)
            ctx.fail(f'there is no command "{cmd_name}"' + (f'; did you mean "{near}"?' if near else ""))
        name = f"{cmd_name}_" if cmd_name in ("import", "list") else cmd_name  # Python has taken these
        command: click.Command = getattr(importlib.import_module(f"twin.cli.commands.{name}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title in (_DRILLS, _REAL, _STORED, _SERVER):
            if rows := [(name.ljust(width), text) for name, (part, text) in COMMANDS.items() if part == title]:
                with formatter.section(title):
                    formatter.write_dl(rows)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="cluster-twin", prog_name="twin", message="%(prog)s %(version)s")
def twin() -> None:
    """A digital twin of Kubernetes scheduling: see what an outage, a drain or a rollout would do to your cluster.

    \b
    Examples:
      twin run drill.yaml                     play a scenario; exit 0 if it passed, 1 if not
      twin sweep dump.json --fail each-zone   what would not survive the loss of a zone?
      twin COMMAND --help                     a command's options and examples
    """


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    if arguments is None:
        _tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as standard error has
    try:
        try:
            with twin.make_context("twin", list(sys.argv[1:] if arguments is None else arguments)) as context:
                twin.invoke(context)
            return 0
        finally:
            sys.stdout.flush()
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except BrokenPipeError:
        # Python flushes once more on its way out, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except (KeyboardInterrupt, click.Abort):
        complain("interrupted")
        return INTERRUPTED
    except (click.ClickException, InvalidInput, ServiceError, OSError, MemoryError) as error:
        _explain(error)
        return TROUBLE
    except Exception as error:
        # Python's own exit status for this is 1, which would read as a verdict.
        if os.environ.get("TWIN_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        complain(f"a bug in the twin: {type(error).__name__}: {error}", "TWIN_DEBUG=1 shows where it happened.")
        return BUG


def _tune_process() -> None:
    # NumPy would start a spinning thread per CPU, for linear algebra that the twin never does.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Records are many, long-lived and free of cycles: collecting often only walks them again.
    # So garbage may grow with the files that the command names.
    input_bytes = sum(os.path.getsize(word) for word in sys.argv[1:] if os.path.isfile(word))
    young = min(max(50_000, input_bytes // 10), 2_000_000)
    gc.set_threshold(young, max(2, 1_000_000 // young), 50)
    atexit.register(gc.freeze)  # Python's shutdown would walk them once more


def _explain(error: Exception) -> None:
    match error:
        case click.exceptions.NoArgsIsHelpError():
            error.show()
        case click.UsageError(ctx=click.Context() as context):
            complain(*error.format_message().splitlines(), f"See `{context.command_path} --help`.")
        case click.ClickException():
            complain(*error.format_message().splitlines())
        case InvalidInput(faults=[fault]):
            complain(str(fault))
        case InvalidInput():
            complain("the input was refused:", *map(str, error.faults))
        case OSError(filename=str() as name):
            complain(f"{name}: {error.strerror}")
        case MemoryError():
            complain("out of memory")
        case _:
            complain(str(error).replace("`simulate: true`", "--simulate"))  # the service speaks the API's words
