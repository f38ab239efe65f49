"""A map as terminal text: strips of characters, a table and notes."""

from collections.abc import Iterator

from checks.regions.notation import format_digits, format_end, has_short_form
from checks.regions.views.layout import Window, get_rows, is_single_value
from checks.support.serialization import Json
from checks.support.terminal import format_assignments, format_table, join_paragraphs

WIDTH = 64
MARKS = frozendict(holds="=", fails="x", unknown="?")
VACUOUS_MARK = "."
_LONG_DIGITS = 15


def format_map(result: Json) -> str:
    notes = [*iter_findings(result), *list_boundary_notes(result)]
    return join_paragraphs(
        format_heading(result),
        _format_strips(result),
        format_table(list_region_rows(result)),
        "\n".join(notes),
    )


def format_heading(result: Json) -> str:
    ranges = " and ".join(axis["range"] for axis in result["over"])
    fixed = f", with {format_assignments(result['set'])}" if result["set"] else ""
    name = " ".join(result["show"].split()) + "," if result["claim"] == "claim" else result["claim"]
    return f"{name} over {ranges}{fixed}"


def list_region_rows(result: Json) -> list[tuple[str, ...]]:
    """The row's range if there are two variables, then the verdict, the region and its evidence."""
    return [
        (
            *([row["range"] * (i == 0)] if "rows" in result else []),
            region["verdict"],
            region["range"],
            _describe_evidence(region, [*result["set"], *_list_row_variables(result, row)]),
        )
        for row in get_rows(result)
        for i, region in enumerate(row["regions"])
    ]


def iter_findings(result: Json) -> Iterator[str]:
    if "assume" in result:
        yield f"The constant is replaced in an assumption: {result['assume']}."
    if best := result["best"]:
        name, value = result["over"][0]["name"], best["value"]
        ratio = f", {best['ratio']} times the stated {best['stated']}" if best["ratio"] else ""
        ratio = ", as stated" if best["ratio"] == "1" else ratio
        yield f"The best constant: the {best['side']} {name} is {format_end(value)}{ratio}."
        if _is_known(value) and not value["closed"]:
            yield f"That is a limit: the claim fails at {format_end(value)} itself."
    for assumption in result["waived"]:
        yield f"The fixed values violate the assumption {assumption}, which is dropped."
    for row in get_rows(result):
        if "note" in row:
            yield f"{row.get('range', 'The search')} stopped early: {row['note']}."


def list_boundary_notes(result: Json) -> list[str]:
    """What is known of each end that is not a plain fraction."""
    regions = [region for row in get_rows(result) for region in row["regions"]]
    ends = (region[side] for region in regions for side in ("from", "to"))
    return list(dict.fromkeys(filter(None, map(_describe_boundary, ends))))


def _is_known(end: Json) -> bool:
    return "exact" in end or "polynomial" in end


def _describe_boundary(end: Json) -> str:
    if end["lower"] == end["upper"] and end["lower"].endswith("inf"):
        return ""
    if not _is_known(end):
        low, high = end.get("between", (end["lower"], end["upper"]))
        return f"{format_end(end)} is a boundary between {low} and {high}"
    if "polynomial" in end and "^" not in end["polynomial"]:
        return (
            ""
            if has_short_form(end)
            else f"{format_end(end)} is a long rational: --json has all its digits"
        )
    form = f"{end['exact']} = " if "exact" in end else ""
    root = f", a root of {end['polynomial']}" if "polynomial" in end else ""
    return form + format_digits(end, _LONG_DIGITS) + root


def _list_row_variables(result: Json, row: Json) -> list[str]:
    """Its name, if the row fixes its value."""
    return [axis["name"] for axis in result["over"][1:] if is_single_value(row)]


def _describe_evidence(region: Json, fixed: list[str]) -> str:
    values = {name: x for name, x in region.get("witness", {}).items() if name not in fixed}
    count, witness = region["certificates"], format_assignments(values)
    if region["verdict"] == "unknown":
        return witness and f"it fails at least at {witness}"
    proofs = f"{count} certificate{'s' * (count > 1)}" if count else "exact evaluation"
    if "may_be_vacuous" in region:
        return f"{proofs}; some points may not be admissible"
    if region["verdict"] == "holds":
        return proofs + "; no point is admissible" * ("vacuous" in region)
    kind = "undefined at" if region.get("undefined") else "witness"
    return proofs + f"; {kind} {witness}" * bool(witness)


def _format_strips(result: Json) -> str:
    axis, window = result["over"][0], Window.from_result(result)
    lines = [
        (row.get("range", ""), _format_strip(row["regions"], window)) for row in get_rows(result)
    ]
    stated = [" "] * WIDTH
    for interval in filter(window.overlaps, axis["stated"]):
        first, last = (
            min(int(window.to_ratio(x) * WIDTH), WIDTH - 1) for x in window.clip_interval(interval)
        )
        stated[first : last + 1] = "-" * (last + 1 - first)
    low, high = (
        format_end(axis[side]) if _is_known(axis[side]) else None for side in ("from", "to")
    )
    scale = (low or "-inf").ljust(WIDTH // 2) + (high or "inf").rjust(WIDTH // 2)
    lines += [("stated", "".join(stated))] * ("-" in stated)
    return format_table([(axis["name"], scale), *lines])


def _format_strip(regions: list[Json], window: Window) -> str:
    """Each region gets at least one character, however narrow it is."""
    strip = ""
    for remaining_count, region in zip(reversed(range(len(regions))), regions, strict=True):
        stop = min(
            round(window.to_ratio(window.clip_interval(region)[1]) * WIDTH), WIDTH - remaining_count
        )
        mark = VACUOUS_MARK if "vacuous" in region else MARKS[region["verdict"]]
        strip += mark * max(1, stop - len(strip))
    return strip
