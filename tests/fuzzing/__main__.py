"""Fuzz the readers with atheris. What it learns and finds stays in .fuzz/, which git ignores."""

import argparse
import io
import subprocess
import sys
import warnings
from contextlib import redirect_stderr
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import atheris

# It would name each module.
with redirect_stderr(io.StringIO()), atheris.instrument_imports(include=["datapool"]):
    # The pool itself imports these only when it needs them.
    import datapool.formats.archives.seven_zips  # noqa: F401
    from tests.fuzzing.mutation import mutated
    from tests.fuzzing.seeds import seeds
    from tests.fuzzing.targets import Targets

KEPT = Path(".fuzz")
# An input that takes longer is a hang.
MAX_SECONDS = 10


def main(home):
    sound = seeds(home)
    parser = argparse.ArgumentParser(prog="make fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"{', '.join(sound)}; all by default")
    parser.add_argument("--seconds", type=int, default=45, help="for each target")
    parser.add_argument("--replay", type=Path, help="run the targets on this file alone")
    options = parser.parse_args()
    names = options.targets or list(sound)
    if unknown := set(names) - set(sound):
        parser.error(f"there is no target {unknown.pop()}")
    if options.replay:
        for name in names:
            getattr(Targets(home), name)(options.replay.read_bytes())
    elif len(names) == 1:
        fuzz(names[0], getattr(Targets(home), names[0]), sound[names[0]], options.seconds)
    else:
        # libFuzzer ends its process.
        command = [sys.executable, "-m", "tests.fuzzing", f"--seconds={options.seconds}"]
        if failed := [name for name in names if subprocess.run([*command, name]).returncode]:
            sys.exit(f"Found a fault in: {', '.join(failed)}. The inputs are in {KEPT}/.")


def fuzz(name, target, sound, seconds):
    (corpus := KEPT / name).mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(sound):
        (corpus / f"seed-{number}").write_bytes(content)
    warnings.simplefilter("ignore", SyntaxWarning)  # Python's, on odd scripts.
    print(f"Fuzzing {name} for {seconds} seconds", flush=True)
    flags = [f"-max_total_time={seconds}", f"-timeout={MAX_SECONDS}", f"-artifact_prefix={corpus}-"]
    flags += ["-max_len=32768", "-len_control=0", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup([name, *flags, str(corpus)], target, custom_mutator=mutate)
    atheris.Fuzz()


def mutate(content, max_size, seed):
    chance, changed = Random(seed), content
    for _ in range(chance.choice([0, 0, 1, 2, 4])):
        changed = mutated(changed, chance)
    return changed[:max_size] if changed != content else atheris.Mutate(content, max_size)


with TemporaryDirectory(prefix="datapool-fuzz-") as folder:
    main(Path(folder))
