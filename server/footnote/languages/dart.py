import posixpath
import re

from footnote.languages.model import (
    ANYWHERE,
    SLASHES,
    Language,
    Place,
    Rule,
    Scanner,
    nested,
)
from footnote.languages.modules import F, FileImports, Package

_ID = r"[\w$]++"
_ROUND, _ANGLED = nested("(", ")"), nested("<", ">", "=;")
_NOTES = rf"(?>@[\w$.]++(?:{_ANGLED})?(?:{_ROUND})?\s*+)*+"
_TYPE = (
    rf"(?>(?!Function\b)[\w$.]++(?:{_ANGLED})?|{_ROUND}|(?=Function\b))\??"
    rf"(?>\s*+Function\b(?:{_ANGLED})?(?>\s*+{_ROUND})?+\??)*+"
)
# Modifiers and the type.
_HEAD = rf"{_NOTES}(?:{_TYPE}\s++){{0,6}}"
_CALLED = rf"(?!Function\b)(?P<name>{_ID})(?=(?:{_ANGLED})?\s*+"
_NO_STATEMENT = r"(?!(?:if|for|while|switch|catch|on|return|await|else|case|do|throw|try|yield)\b)"
_DECLARES: tuple[Place, ...] = ("top", "members")
_STRING = r"Q(?>[^Q\\$\n]++|\\.|\$" + nested("{", "}") + r"|\$)*+Q?"


class _Imports(FileImports[F]):
    def locate(self, source: F, module: str) -> F | Package[F] | None:
        scheme, _, path = module.rpartition(":")
        if not scheme:
            return self.at(source, posixpath.join(source.folder, path))
        package, _, inner = path.partition("/")
        named = rf"""(?m)^name: *["']?{re.escape(package)}\b"""
        manifests = (m for m in self.project.called("pubspec.yaml") if re.search(named, m.text))
        found = (self.at(m, posixpath.join(m.folder, "lib", inner)) for m in manifests)
        return next(found, None) if scheme == "package" else None


DART = Language(
    "dart",
    "dart",
    SLASHES,
    interpreters="dart",
    scanner=Scanner(
        rules=(
            Rule(
                "import",
                rf"""{_NOTES}(?:import|export|part(?:\s++of)?)\s++["'](?P<name>[^"']++)["']"""
                rf"(?:[^;]{{0,300}}?\bas\s++(?P<alias>{_ID}))?",
            ),
            Rule(
                "type",
                rf"{_NOTES}(?:(?:abstract|base|final|sealed|interface|mixin)\s++)*"
                rf"(?:class|mixin|enum|extension(?:\s++type(?:\s++const)?)?)\s++(?:on\s++)?(?P<name>{_ID})",
                opens="members",
            ),
            Rule(
                "type",
                rf"{_NOTES}typedef\s++(?:{_TYPE}\s++)??(?P<name>{_ID})(?=(?:{_ANGLED})?\s*+[=(])",
            ),
            Rule("function", rf"{_HEAD}get\s++(?P<name>{_ID})", _DECLARES),
            Rule("function", rf"{_HEAD}(?P<name>operator\s*+[^\w\s(;]++)(?=\s*+\()", _DECLARES),
            # The values of an enum look like constructors, but for their commas.
            Rule("function", rf"{_HEAD}(?:{_ID}\.)?{_CALLED}\()(?!{_ROUND}\s*+,)", _DECLARES),
            Rule("variable", rf"{_HEAD}(?<=\s)(?P<name>{_ID})(?=\s*+[=;])", _DECLARES),
            Rule(
                "function",
                rf"{_NO_STATEMENT}(?:{_TYPE}\s++)?(?=[a-z_]){_CALLED}{_ROUND}\s*+(?:a?sync\b|\{{|=>))",
                ("code",),
            ),
            Rule(
                "function",
                r"""(?=(?:test|testWidgets)\(\s*+(?P<name>"[^"]++"|'[^']++'))""",
                ANYWHERE,
            ),
        ),
        end=r";|\}(?!\s{0,200}+(?:[;,.?:)\]{]|as\b))",
        strings=(
            r"""r(?<![\w$].)(?:'(?!'')[^'\n]*+'|"(?!"")[^"\n]*+")"""
            r"""|"{3}[\s\S]*?(?:"{3}|\Z)|'{3}[\s\S]*?(?:'{3}|\Z)"""
            + "".join("|" + _STRING.replace("Q", quote) for quote in "'\"")
        ),
        interpolation=r"\$\{[^{}]*+\}|\$\w++",
        name=r"(?<!\w)[^\W\d][\w$]*+",
        dot=r"(?<!\.)[?!]?\.\.?(?!\.)",
        has_labels=True,
        variables=(
            rf"\b(?P<type>_?[A-Z]\w*+)(?:{_ANGLED})?\??\s++(?P<name>[a-z_]\w*+)(?=\s*+(?:[=,;)\]}}]|in\b))",
            r"\b(?:final|var|const|int|double|num|bool|dynamic)\??\s++(?P<name>[a-z_]\w*+)"
            r"(?:\s*+=\s*+(?:const\s++)?(?P<type>_?[A-Z]\w*+)(?=[(<]))?",
            r"[(,]\s*+(?P<name>[a-z_]\w*+)(?=[\w, ]{0,80}+\)\s*+(?:async\b|\{|=>))",
        ),
        result=rf"\b[A-Z]\w*+(?:{_ANGLED})?\??(?=\s++(?:get\s|{_ID}[(<]))",
        bases=r"\s(?:extends|with|implements|on)\s[^{]*+",
    ),
    imports=_Imports,
)
