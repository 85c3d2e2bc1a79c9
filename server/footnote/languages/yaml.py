from footnote.languages.keys import indented_keys
from footnote.languages.model import HASH, Language

YAML = Language(
    "yaml", "yml yaml", HASH, purpose="config", masking="config", headings=indented_keys
)
