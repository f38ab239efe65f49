"""Prove claim files, export their certificates, and have Coq check each export and its axioms."""

import sys
import time
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from functools import partial

from checks.catalogue import NAMES
from checks.claims.coq import check_exports, export_results, require_coqc
from checks.claims.prove import prove
from checks.runtime.coq_transitions import export_all_transitions
from checks.support.terminal import escape_control_characters, format_table
from proofs.checker.certificate import UNIVERSAL
from proofs.checker.errors import InputError
from proofs.export.coq import Export, export_library
from proofs.numeric.inputs import read_integer


def export_source(source: str, jobs: int | None) -> tuple[list[Export], bool]:
    """Return the exports, and whether each certificate and each universal claim has one."""
    proofs, ok = prove(source, jobs=jobs), True
    exports = export_results(proofs)
    for result, export in zip(proofs, exports, strict=True):
        if not export.body:
            print(escape_control_characters(f"no file   {result.id}: {export.reason}"))
            ok &= not result.decision.certificate and result.claim.expect not in UNIVERSAL
    return exports, ok


def check_groups(groups: Mapping[str, Sequence[Export]], alone: bool, jobs: int | None) -> bool:
    """Print each rejected export and the counts by group. Return whether Coq accepted them all."""
    exports = [export for group in groups.values() for export in group if export.body]
    errors = iter(check_exports(exports, alone, jobs))
    rows: list[list[object]] = [["", "claims", "exports", "accepted by Coq"]]
    for name, group in groups.items():
        outcomes = [(export.id, next(errors)) for export in group if export.body]
        for export_id, error in outcomes:
            if error:
                print(escape_control_characters(f"rejected  {export_id}: {error}"))
        rows.append([name, len(group), len(outcomes), sum(not error for _, error in outcomes)])
    print(format_table(rows))
    return all(row[2] == row[3] for row in rows[1:])


def main(arguments: Sequence[str] | None = None) -> int:
    parser = ArgumentParser(prog="python -m checks.coq", description=__doc__)
    parser.add_argument("files", nargs="*", help="claim files or catalogues")
    parser.add_argument("--catalogues", action="store_true", help="check every catalogue too")
    parser.add_argument("--library", action="store_true", help="check the lemma library too")
    parser.add_argument(
        "--transitions", action="store_true", help="compare Coq's process with the exact chain too"
    )
    parser.add_argument("--alone", action="store_true", help="compile each file with its prelude")
    parser.add_argument("--jobs", type=partial(read_integer, name="--jobs", minimum=1))
    args = parser.parse_args(arguments)
    has_catalogues = args.catalogues or not (args.files or args.library or args.transitions)
    start, is_complete = time.monotonic(), True
    try:
        require_coqc()
        groups = {"library": list(export_library())} if args.library else {}
        groups |= {"transitions": list(export_all_transitions())} if args.transitions else {}
        for source in (*(NAMES if has_catalogues else ()), *args.files):
            groups[source], ok = export_source(source, args.jobs)
            is_complete &= ok
    except InputError as error:
        parser.error(str(error))
    proving_end = time.monotonic()
    is_accepted = check_groups(groups, args.alone, args.jobs)
    coq_seconds = time.monotonic() - proving_end
    print(f"Proving took {proving_end - start:.0f} s, and Coq {coq_seconds:.0f} s.")
    return 0 if is_complete and is_accepted else 1


if __name__ == "__main__":
    sys.exit(main())
