"""A finite coding as a user gives it: genotypes, a mutation kernel and a phenotype map."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from reprlib import repr as short

from evolve.self_adaptation.densities import Density, Weight, read_density
from proofs.checker.errors import InputError

type Lookup[G, P] = Callable[[G], P] | Mapping[G, P]
type Kernel[G] = Lookup[G, Mapping[G, Weight]]

MAX_GENOTYPES = 2**20
MAX_TRANSITIONS = 2**25


def to_function[G, P](lookup: Lookup[G, P], name: str) -> Callable[[G], P]:
    if callable(lookup):
        return lookup
    if not isinstance(lookup, Mapping):
        raise InputError(f"{name} must be a function or a dict, not {short(lookup)}.")

    def get_entry(genotype: G) -> P:
        if genotype not in lookup:
            raise InputError(f"{name} has no entry for the genotype {short(genotype)}. Add one.")
        return lookup[genotype]

    return get_entry


def require_hashable[P](value: P, name: str) -> P:
    try:
        hash(value)
    except TypeError:
        raise InputError(
            f"the {name} {short(value)} cannot be a dict key. Use a tuple or a string."
        ) from None
    return value


def read_phenotype_map[G, P](phenotype: Lookup[G, P]) -> Callable[[G], P]:
    image = to_function(phenotype, "the phenotype map")
    return lambda genotype: require_hashable(image(genotype), "phenotype")


def read_kernel_row[G](kernel: Kernel[G], genotype: G) -> Density[G]:
    row = to_function(kernel, "the kernel")(genotype)
    return read_density(row, f"the kernel of {short(genotype)}")


class GenotypeSpace[G, P]:
    """Rows of the kernel are read and checked one at a time, and not kept."""

    def __init__(self, genotypes: Iterable[G], kernel: Kernel[G], phenotype: Lookup[G, P]) -> None:
        if not isinstance(genotypes, Iterable):
            raise InputError(f"the genotypes must be a list or a range, not {short(genotypes)}.")
        listed = list(islice(genotypes, MAX_GENOTYPES + 1))
        if not 1 <= len(listed) <= MAX_GENOTYPES:
            raise InputError(
                f"an exact answer needs from 1 to {MAX_GENOTYPES:,} genotypes. "
                "For a larger space, use the sample_ functions."
            )
        image = read_phenotype_map(phenotype)
        self.phenotypes: dict[G, P] = {require_hashable(g, "genotype"): image(g) for g in listed}
        self._kernel = kernel
        self._require_sparse_kernel(listed)

    def get_offspring_law(self, genotype: G) -> Density[G]:
        row = read_kernel_row(self._kernel, genotype)
        self.require_members(genotype, row)
        return row

    def require_members(self, genotype: G, reached: Iterable[G]) -> None:
        """An answer about a part of the space could be false for the whole."""
        for other in reached:
            if other not in self.phenotypes:
                raise InputError(
                    f"{short(genotype)} leads to {short(other)}, which is not among the "
                    "genotypes. List every genotype that mutation can reach."
                )

    def _require_sparse_kernel(self, listed: Sequence[G]) -> None:
        if len(listed) ** 2 <= MAX_TRANSITIONS:
            return
        probes = listed[:: len(listed) // 3]
        if min(len(self.get_offspring_law(g)) for g in probes) * len(listed) > MAX_TRANSITIONS:
            raise InputError(
                f"the kernel has more than {MAX_TRANSITIONS:,} transitions, the limit for an "
                "exact answer. Use fewer genes, or the sample_ functions."
            )
