"""Text that is cut at paragraphs. Its kind still decides how it is masked and ranked."""

from footnote.languages.model import Language

TEXT = Language("text", purpose="other", masking="prose")
PROSE = Language(
    "prose", "adoc asciidoc org txt rdoc pod tex", files="readme", purpose="prose", masking="prose"
)
CODE = Language(
    "code",
    "pl pm jl ml fs clj erl groovy ino vb bicep prisma css scss less",
    interpreters="perl|julia|groovy",
    purpose="other",
)
BUILD_CODE = Language("gradle", "gradle", purpose="config")
SETTINGS = Language(
    "settings",
    "ini cfg conf properties mk",
    files=r"\.[^.]*|makefile|containerfile|dockerfile.*",
    purpose="config",
    masking="config",
)
SCRIPTS = Language(
    "script",
    "cnf config env example sample template dist service fish bat cmd dockerfile containerfile"
    " makefile",
    interpreters="fish",
    purpose="other",
    masking="config",
)
DATA = Language(
    "data",
    "xml plist cmake",
    files=r"cmakelists\.txt|requirements.*\.txt|.*\.\w+proj",
    purpose="config",
    masking="prose",
)
