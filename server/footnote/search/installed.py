"""Whether a path from another machine lies in an installed library, and in which."""

import re
from typing import NamedTuple

_VERSION = r"-(?:\d[^/]*|[0-9a-f]{7,})"
# The last of these in a path counts. Some installers give each package a folder of its own.
_INSTALLED = re.compile(
    rf""".*(?:^|/)(?:
        (?:site-packages|dist-packages|__pypackages__/[^/]+/lib|[^/]+\.egg)/
      | node_modules/(?:@[^/]+/)?([^/]+)/
      | ([^/@]+)(?:/v\d+)?@v\d[^/]*/
      | registry/src/[^/]+/([^/]+?){_VERSION}/
      | git/checkouts/([^/]+?){_VERSION}/[^/]+/
      | (?:gems|pub\.dev)/([^/]+?){_VERSION}/
      | vendor/(?:[\w-]+\.[\w.]+/)?[^/]+/([^/]+)/
      | (?P<runtime>
            (?:lib(?:64)?/(?:python|pypy)[\d.]*t?|(?:python|[a-z]*conda|miniforge)[\d.-]*/lib
              |envs/[^/]+/lib|x64/lib|lib/ruby/[\d.]+|rustc/\w+|rustlib/src
              |(?:local/go|lib/go(?:lang|-[\d.]+)?|libexec|sdk/go[\d.]+|x64|files/go)/src
              |usr/(?:local/)?include|sysdeps|csu|libsanitizer|compiler-rt
            )/)
    )""",
    re.VERBOSE | re.IGNORECASE,
)


class Installed(NamedTuple):
    # Empty where `path` starts with the package's own name, or is part of a language's runtime.
    package: str
    path: str
    is_runtime: bool


def installed(path: str, before: str = "") -> Installed | None:
    if before.endswith(("node:", "<frozen ", "<internal:", "dart:")):
        return Installed("", path, True)
    if not (found := _INSTALLED.match(path)):
        return None
    package = "" if found["runtime"] else next(filter(None, found.groups()), "")
    return Installed(package, path[found.end() :], bool(found["runtime"]))
