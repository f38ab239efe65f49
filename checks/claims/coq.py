"""Run coqc on exports, and check the axioms of what it accepts."""

import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from checks.catalogue.presentations import load_presentations
from checks.claims.interactive import Proofs
from checks.claims.results import ClaimRecord, CoqVerdict
from checks.support.parallel import parallel_map
from proofs.checker.claims import Claim
from proofs.checker.errors import InputError
from proofs.export.coq import Export, export_all
from proofs.export.coq.certificate import Certificate
from proofs.export.coq.project import LOGICAL_NAME, format_requirements, list_shared_files

# What Coq's own `exp` and `ln` rest on.
AXIOMS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "Classical_Prop.classic",
    "FunctionalExtensionality.functional_extensionality_dep",
}
BATCH_SIZE = 25
COMMAND_TIMEOUT_SECONDS = 300


def require_coqc() -> None:
    if not shutil.which("coqc"):
        raise InputError("coqc is not installed. On Debian: apt install coq.")


def export_results(results: Iterable[ClaimRecord]) -> list[Export]:
    """Return an export for each result. Those of different files may share an id."""
    exports: list[Export] = []
    certificates, claims = dict[str, Certificate](), dict[str, Claim]()
    for result in results:  # a lemma precedes the claims that use it
        claims[result.id] = result.claim
        certificates.pop(result.id, None)
        if certificate := result.decision.certificate:
            certificates[result.id] = certificate
        exports += export_all([result.claim], certificates, claims.values(), load_presentations())
    return exports


def run_coqc(
    path: Path, text: str, theory_directory: Path | None = None
) -> subprocess.CompletedProcess[str]:
    path.write_text(text, encoding="utf-8")
    command = ["coqc", "-noglob", "-set", f"Default Timeout={COMMAND_TIMEOUT_SECONDS}"]
    command += ["-Q", str(theory_directory or path.parent), LOGICAL_NAME, path.name]
    return subprocess.run(command, cwd=path.parent, capture_output=True, text=True, check=False)


def get_error(run: subprocess.CompletedProcess[str]) -> str:
    """Return why a run that ends in `Print Assumptions` does not count, or ""."""
    if run.returncode:
        return " ".join(run.stderr.rpartition("Error:")[2].split())[:200] or "coqc crashed"
    listed = set(re.findall(r"^\S+", run.stdout, re.MULTILINE))
    if "Axioms:" not in listed:
        return "Coq did not list the axioms"
    extra = sorted(listed - AXIOMS - {"Axioms:"})
    return f"it rests on {', '.join(extra)}" if extra else ""


def compile_shared_files(directory: Path, exports: Sequence[Export]) -> str:
    """Compile into `directory` what `exports` require. Return the first error, or ""."""
    for name, text in list_shared_files(exports):
        if (run := run_coqc(directory / f"{name}.v", text)).returncode:
            return get_error(run)
    return ""


def check_separately(exports: Sequence[Export]) -> list[str]:
    """Return the error of each self-contained file."""
    with TemporaryDirectory() as scratch:
        return [get_error(run_coqc(Path(scratch, x.file_name), x.text or "")) for x in exports]


def check_batch(directory: Path, exports: Sequence[Export]) -> list[str]:
    """Return the error of each export, compiled as a module after the .vo files in `directory`."""
    modules = (f"Module M{i}.\n{x.body}End M{i}.\n" for i, x in enumerate(exports))
    results = ", ".join(f"M{i}.{name}" for i, x in enumerate(exports) for name in x.results)
    text = format_requirements(sorted(x.stem for x in directory.glob("*.vo"))) + "".join(modules)
    text += f"Definition results := ({results}).\nPrint Assumptions results.\n"
    with TemporaryDirectory() as scratch:
        error = get_error(run_coqc(Path(scratch, "Batch.v"), text, directory))
    if not error or len(exports) == 1:
        return [error] * len(exports)
    half = len(exports) // 2
    return check_batch(directory, exports[:half]) + check_batch(directory, exports[half:])


def check_exports(exports: Sequence[Export], alone: bool, jobs: int | None) -> list[str]:
    """Return the error of each export, or "" if Coq accepts it with no further axiom."""
    distinct = list({export.body: export for export in exports}.values())
    count = len(distinct) if alone else -(-len(distinct) // BATCH_SIZE)
    batches = [distinct[i::count] for i in range(count)]  # striding spreads the runtime theorems
    with TemporaryDirectory() as directory:
        if batches and not alone and (error := compile_shared_files(Path(directory), exports)):
            return [error] * len(exports)
        check = check_separately if alone else partial(check_batch, Path(directory))
        errors = parallel_map(check, batches, jobs=jobs, description="Compiling", threads=True)
    by_body = {x.body: errors[i % count][i // count] for i, x in enumerate(distinct)}
    return [by_body[export.body] for export in exports]


def add_coq_verdicts(proofs: Proofs, jobs: int | None) -> Proofs:
    """Return `proofs` with Coq's verdict on the export of each claim."""
    exports = export_results(proofs)
    errors = iter(check_exports([export for export in exports if export.body], False, jobs))

    def get_verdict(export: Export) -> CoqVerdict:
        if not export.body:
            return CoqVerdict("not exported", export.reason)
        error = next(errors)
        return CoqVerdict("rejected" if error else "accepted", error)

    pairs = zip(proofs, exports, strict=True)
    return Proofs(tuple(replace(x, coq=get_verdict(y)) for x, y in pairs), proofs.baseline)
