"""The commands that the reader knows, and the one spelling to which it reduces each."""

from proofs.language.symbols import GREEK


def _list_commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def _map_spellings(*rows: tuple[str, str]) -> frozendict[str, str]:
    return frozendict(
        {spelling: text for text, spellings in rows for spelling in spellings.split()}
    )


LETTERS = _list_commands(" ".join([*GREEK, "ell varrho varsigma varkappa Upsilon"]))
WIDE_SPACE, ROW_BREAK = r"\quad", "\\\\"
SYNONYMS = _map_spellings(
    ("<=", r"\le \leq \leqslant \leqq ≤ ⩽"),
    (">=", r"\ge \geq \geqslant \geqq ≥ ⩾"),
    ("!=", r"\ne \neq ≠"),
    ("==", "="),
    ("<", r"\lt"),
    (">", r"\gt"),
    (":=", r"\coloneqq \triangleq"),
    ("*", r"\cdot \times · × ⋅"),
    ("/", r"\div ÷"),
    ("-", "− –"),
    (":", r"\colon"),
    ("'", r"\prime ′ ’"),
    ("[", r"\lbrack"),
    ("]", r"\rbrack"),
    (r"\{", r"\lbrace"),
    (r"\}", r"\rbrace"),
    ("|", r"\vert"),
    (r"\lfloor", "⌊"),
    (r"\rfloor", "⌋"),
    (r"\lceil", "⌈"),
    (r"\rceil", "⌉"),
    (r"\infty", "∞"),
    (r"\in", "∈"),
    (r"\frac", r"\dfrac \tfrac \cfrac \nicefrac \sfrac"),
    (r"\binom", r"\dbinom \tbinom"),
    (r"\dots", r"\ldots \cdots \dotsc \dotsb …"),
    (r"\implies", r"\Rightarrow \Longrightarrow ⇒"),
    (r"\iff", r"\Leftrightarrow \Longleftrightarrow ⇔"),
    ("and", r"\land \wedge"),
    ("or", r"\lor \vee"),
    ("not", r"\lnot \neg"),
    (r"\hat", r"\widehat"),
    (r"\tilde", r"\widetilde"),
    (r"\bar", r"\overline"),
    (WIDE_SPACE, r"\qquad \hfill"),
    (ROW_BREAK, r"\cr \newline"),
    *((f"\\{name}", letter) for name, letter in GREEK.items()),
)
THIN_SPACES = _list_commands(", ; : > enspace thinspace medspace thickspace") | {"\\ ", "\\\n", "~"}
IGNORED = _list_commands(
    "! limits nolimits displaystyle textstyle scriptstyle nonumber notag allowbreak nobreak "
    "qedhere qed xspace relax protect mathstrut strut middle negthinspace displaybreak / *"
)
IGNORED_WITH_ARGUMENT = _list_commands(
    "label tag phantom hphantom vphantom color vspace intertext shortintertext textcolor "
    "overset underset stackrel"
)
# Their argument stands as it is.
TRANSPARENT = _list_commands("mathrel mathbin mathop mathopen mathclose mathord lefteqn")
GROUPING = _list_commands("ensuremath boxed smash mathclap underbrace overbrace")
SIZES = _list_commands("big Big bigg Bigg bigm Bigm")
OPENING_SIZES = _list_commands("left mleft bigl Bigl biggl Biggl")
CLOSING_SIZES = _list_commands("right mright bigr Bigr biggr Biggr")
TEXT_COMMANDS = _list_commands("text textrm textit textsc textsf texttt textup textnormal mbox")
WORD_COMMANDS = TEXT_COMMANDS | _list_commands("mathrm mathit mathsf mathtt operatorname")
# A decorated letter is another variable: \hat{p} is p_hat.
DECORATIONS = frozendict(
    {f"\\{name}": name for name in ("hat", "tilde", "bar", "check", "vec")}
    | {r"\mathcal": "cal", r"\mathbb": "bb", r"\mathbf": "bf", r"\mathscr": "scr"}
)
ARITIES = frozendict(
    dict.fromkeys(("^", "_", r"\sqrt", *DECORATIONS), 1) | {r"\frac": 2, r"\binom": 2}
)

COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!="})
# They separate the sides of a link that is not checked.
OTHER_RELATIONS = _list_commands(
    "approx sim simeq asymp equiv ll gg lesssim gtrsim propto to rightarrow prec preceq succ "
    "succeq subset subseteq supset supseteq"
) | {":="}
RELATIONS = COMPARISONS | OTHER_RELATIONS
IMPLICATIONS = _list_commands("implies iff")
OPERATORS = frozenset({"+", "-", "*", "/"})
BIG_OPERATORS = _list_commands("sum prod int")
FUNCTIONS = _list_commands("ln log lg exp min max Pr")
