"""Decide each claim: proved, refuted, undefined, vacuous or unknown.

examples:
  evocert prove paper.tex
  evocert prove claims.toml --out report
  evocert prove diochnos-2021 --only lemma-9 --explain
  evocert prove --show "p^k <= 1" --assume "0 < p < 1" --assume "k >= 0" --real p --int k
"""

import os
from argparse import ArgumentParser, Namespace

from checks.claims.annotations import iter_github_annotations
from checks.claims.prove import prove
from checks.claims.text import format_footer
from checks.claims.verdict_stream import VerdictStream
from checks.support.serialization import dump_json
from checks.support.terminal import escape_control_characters
from evocert.cli.options import (
    add_baseline,
    add_coq,
    add_inline_claim,
    add_only,
    add_timeout,
    get_inline_claim_options,
)
from proofs.checker.claims import VERDICTS
lazy from checks.claims.explanations import format_explanations


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="a paper (.tex), a claim file or a catalogue"
    )
    add_only(parser)
    add_timeout(parser)
    parser.add_argument("--out", metavar="DIR", help="write the certificates and a report here")
    parser.add_argument("--explain", action="store_true", help="print each proof")
    parser.add_argument(
        "--cross-check", action="store_true", help="have z3 try to contradict each certificate"
    )
    add_coq(parser)
    add_baseline(parser)
    add_inline_claim(parser).add_argument(
        "--expect", type=str.lower, choices=VERDICTS, help="the verdict to expect (default: proved)"
    )


def run(args: Namespace) -> int:
    has_several_files = len(set(args.files)) + bool(args.show) > 1
    with VerdictStream(has_several_files, args.explain) as stream:
        proofs = prove(
            *args.files,
            **get_inline_claim_options(args),
            expect=args.expect,
            only=args.only,
            timeout=args.timeout,
            jobs=args.jobs,
            cross_check=args.cross_check,
            coq=args.coq,
            out=args.out,
            baseline=args.baseline,
            update_baseline=args.update_baseline,
            on_result=None if args.json else stream.add_result,
        )
    if args.json:
        document = proofs.to_json()
        if args.explain:
            explanations = format_explanations(proofs.claims, args.jobs)
            for entry, explanation in zip(document["claims"], explanations, strict=True):
                entry["explanation"] = explanation
        print(dump_json(document), end="")
    else:
        is_github = os.environ.get("GITHUB_ACTIONS") == "true"
        for line in (
            *format_footer(proofs),
            *(iter_github_annotations(proofs) if is_github else ()),
        ):
            print(escape_control_characters(line))
    return 0 if proofs.ok else 1
