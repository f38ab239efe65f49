"""Times a command into an empty output directory, and again into the same one."""

import argparse
import os
import subprocess
import sys
import tempfile
import time

COMMANDS = {"prove": ("prove", "diochnos-2021"), "verify": ("verify",)}


def measure_command(arguments: tuple[str, ...], output_directory: str) -> tuple[float, float]:
    """Return the wall seconds and the CPU seconds, with those of the workers."""
    command = [sys.executable, "-m", "evocert", *arguments, "--out", output_directory]
    start_wall, start_cpu = time.monotonic(), sum(os.times()[2:4])
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - start_wall, sum(os.times()[2:4]) - start_cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=COMMANDS)
    print("| Command | First run: wall, CPU | Second run: wall, CPU | Ratio: wall, CPU |")
    print("|---|---|---|---|")
    for name in parser.parse_args().names or COMMANDS:
        with tempfile.TemporaryDirectory() as directory:
            first, second = (measure_command(COMMANDS[name], directory) for _ in range(2))
        cells = [f"{wall:.1f} s, {cpu:.1f} s" for wall, cpu in (first, second)]
        ratios = ", ".join(f"{a / b:.1f}" for a, b in zip(first, second, strict=True))
        print(f"| `{' '.join(COMMANDS[name])}` | {' | '.join(cells)} | {ratios} |")


if __name__ == "__main__":
    main()
