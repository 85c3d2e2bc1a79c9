from footnote.languages.keys import indented_keys
from footnote.languages.model import Language

JSON = Language(
    "json", "json jsonc json5", purpose="config", masking="prose", headings=indented_keys
)
