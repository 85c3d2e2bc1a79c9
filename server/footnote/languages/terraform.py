from footnote.languages.model import HASH, SLASHES, Language, Naming, Rule, Scanner


def _label(group: str) -> str:
    return rf'[ \t]++"?(?P<{group}>(?<=")[^"\n]++|[\w-]++)"?'


_NAMED = _label("name") + r"(?=\s*+\{)"
_TYPED = _label("scope") + _NAMED
_STRING = r'"(?>[^"\\\n$%]++|\\.|\$\$|[$%]\{(?>[^{}"]++|INNER|\{[^{}]*+\})*+\}|[$%])*+"?'

TERRAFORM = Language(
    "terraform",
    "tf tofu hcl nomad",
    (*HASH, *SLASHES),
    scanner=Scanner(
        # Each has the address by which expressions refer to it.
        rules=(
            Rule("function", "resource" + _TYPED),
            Rule("function", "data" + _TYPED, scope="data"),
            Rule("function", "module" + _NAMED, scope="module"),
            Rule("type", "variable" + _NAMED, scope="var"),
            Rule("type", rf"(?P<scope>\w++)(?:{_label('kind')})?{_NAMED}"),
            Rule("module", r"locals(?=\s*+\{)", opens="members"),
            Rule("variable", r"(?P<name>[\w-]++)(?=\s*+=)", places=("members",), scope="local"),
        ),
        end=r"\n",
        strings=(
            _STRING.replace("INNER", _STRING.replace("INNER", r'"[^"\n]*+"'))
            + r"|<<-?(?P<tag>\w++)\n[\s\S]*?(?:(?<=\n)[ \t]*+(?P=tag)(?!.)|\Z)"
        ),
        interpolation=r"\$\{[^{}]*+\}",
        name=r"[^\W\d][\w-]*+",
    ),
    naming=Naming("scoped", letter=r"[\w-]", shares_folder=True, has_addresses=True),
)
