"""The other names that imports and exports give to a definition."""

import re
from dataclasses import dataclass, field
from itertools import islice

from footnote.navigate.codebase import Codebase, SourceFile, Symbol
from footnote.navigate.mentions import files_with
from footnote.navigate.resolve.resolver import Resolver

MOST_NAMES = 8


@dataclass
class Aliases:
    """Candidates only: the resolver decides what each mention means."""

    # Those that any file may import.
    names: list[str]
    # What each file calls it that imports it as a module's default.
    defaults: dict[SourceFile, list[str]] = field(default_factory=dict)
    # Some files that might rename it were not looked at.
    is_partial: bool = False

    def inside(self, source: SourceFile) -> list[str]:
        renamed = (i.alias for i in source.outline.imports if i.name in self.names)
        known = (*self.defaults.get(source, ()), *renamed, *self.names)
        return [name for name in dict.fromkeys(known) if name != "default"]


def aliases_of(codebase: Codebase, resolver: Resolver, target: Symbol, most: int | None) -> Aliases:
    """Looks at the imports of `most` files for each name, and for each module that passes it on."""
    home, definition = target
    aliases = Aliases([definition.name] * (definition.name != "default"))
    naming = home.naming
    if target.parent or not (naming.has_exports or naming.has_submodules or naming.module_tree):
        return aliases
    # Each is a name to look for, or a module whose default export it is. More are found on the way.
    leads: list[str | SourceFile] = [*aliases.names, *[home] * resolver.is_default(target)]

    def naming_it(text: str) -> list[SourceFile]:
        word = max(re.findall(r"\w+", text), key=len, default="")
        sources = codebase.nearest(files_with(word, codebase.snapshot).tolist(), home)
        found = list(islice(sources, most))
        aliases.is_partial |= next(sources, None) is not None
        return found

    def pass_on(source: SourceFile, alias: str) -> None:
        lead = source if alias == "default" else alias
        if lead not in leads and len(leads) < MOST_NAMES:
            leads.append(lead)
            aliases.names += [alias] * (alias != "default")

    for lead in leads:
        if isinstance(lead, str):
            for source in naming_it(lead):
                for found in source.outline.imports:
                    if found.name == lead and (found.kind == "export" or not naming.has_exports):
                        pass_on(source, found.alias)
            continue
        for text in resolver.modules.rules(lead).spellings(lead):
            for source in naming_it(text):
                for found in source.outline.imports:
                    own = aliases.defaults.get(source, [])
                    if found.kind == "export" and not found.module and found.name in own:
                        pass_on(source, found.alias)
                    elif (
                        found.name in ("default", "")
                        and text in found.module
                        and resolver.modules.find(source, found.module) is lead
                    ):
                        if found.kind == "name":
                            aliases.defaults[source] = [*own, found.alias]
                        else:
                            pass_on(source, found.alias or "default")
    return aliases
