"""What is never indexed, whatever the ignore files say. Globs are in git's syntax, in any case.

A name goes here only if it is almost never someone's own source: `build/`, `env/`, `vendor/` and
`secrets.py` often are, so they are left to the ignore files or recognised by their contents.
Unlike git's, a glob matches a folder only if it ends in a slash.
"""

import os
import re
from functools import cache

from footnote.workspace.exclusion import Exclusion, Kind
from footnote.workspace.patterns import parse

CREDENTIAL_GLOBS = """
    id_rsa* id_dsa* id_ecdsa* id_ed25519* !id_*.* ssh_host_*_key
    .env .env.* .env-* .env_* *.env .envrc .flaskenv .dev.vars .dev.vars.*
    !.env*.example !.env*.sample !.env*.template !.env*.dist !.env.d.ts
    !example.env !sample.env
    *.pem *.key *.p8 *.p12 *.pfx *.pkcs12 *.ppk *.jks *.keystore *.kdbx *.keytab *.ovpn *.gpg
    .ssh/ .aws/ .gnupg/ .password-store/ .secrets .secrets/ .credentials/
    .vault-token .vault_pass .vault_pass.txt
    .netrc _netrc .authinfo .npmrc .pypirc .pgpass pgpass.conf .my.cnf .htpasswd .s3cfg .boto
    .git-credentials .dockercfg .terraformrc kubeconfig *.kubeconfig
    .credentials .credentials.json credentials.tfrc.json
    .secrets.toml .secrets.yaml .secrets.yml .secrets.json
    application_default_credentials.json *.tfstate *.tfstate.[0-9]* *.tfvars *.tfvars.json
    .bash_history .zsh_history .python_history .psql_history .mysql_history
"""

# These hold credentials, but not in a folder of files that are each named after their subject.
SUBJECT_GLOBS = """
    credentials.json credentials.yml credentials.yaml credentials.toml credentials.ini
    credentials.csv credentials.txt
    secrets.json secrets.yml secrets.yaml secrets.toml secrets.ini secrets.txt secrets.properties
    client_secret*.json service-account*.json service_account*.json serviceaccount*.json
    !client_secret*.schema.json !service*.schema.json
"""
# Such folders: translations, templates, schemas, CI workflows and Ansible's tasks.
_DESCRIBING = re.compile(
    r"""/(?: (?:_?locales?|i18n|l10n|langs?|languages|translations?|messages)
             /(?!(?:go|js|ts|py|rb|rs|qa|ci)$)[a-z]{2}(?:[-_][a-z0-9]{2,4}){0,2}
           | templates | (?:json-?)?schemas?
           | \.github/(?:workflows|issue_template) | roles/[^/]+/(?:tasks|handlers)
        )$""",
    re.VERBOSE | re.IGNORECASE,
)
# All below the `templates` beside this file are Helm's.
CHART = "Chart.yaml"

# What people and programs add to the name of a copy: `.old`, `.1767225600.backup`, ` (2)`.
_COPY_MARK = re.compile(
    rb"""[-._ (]
         (?: (?:-\ )?(?:backup|bak|bkp?|old|orig|original|saved?|copy|prev|tmp|new)\d*
           | \d[-\dtz_]* | (?:\(|(?<=\())[^()]*\) | (?:base|local|remote)(?=_\d)
         )(?=[-._ ]|$)""",
    re.VERBOSE,
)

# Files whose names are ordinary anywhere but in one folder.
CREDENTIALS_IN = {
    ".azure": "*.json *.bin",
    ".kube": "config* config*/",
    "kubeconfig": "* !*.* !build !makefile !owners *.yaml *.yml *.json *.conf *.config",
    ".docker": "config.json",
    ".gem": "credentials",
    ".cargo": "credentials",
    ".m2": "settings*.xml",
    ".composer": "auth.json",
    "gh": "hosts.yml",
    # Footnote's own settings may hold keys.
    "footnote": "config.toml",
}

GLOBS = {
    Kind.DEPENDENCY: """
        node_modules/ bower_components/ jspm_packages/ .pnpm-store/ .yarn/ .pnp.cjs .pnp.loader.mjs
        site-packages/ dist-packages/ __pypackages__/ .eggs/ .venv/ .tox/ .nox/ .pixi/ .direnv/
        .terraform/ .stack-work/ .dart_tool/
    """,
    # It names what must not be volunteered.
    Kind.RULE_FILE: ".footnoteignore",
    Kind.VERSION_CONTROL: ".git .git/ .hg/ .svn/ .bzr/ .jj/ _darcs/ .pijul/",
    Kind.LOCK_FILE: """
        *.lock *.lockb *.lockfile package-lock.json npm-shrinkwrap.json pnpm-lock.yaml
        packages.lock.json go.sum go.work.sum package.resolved .terraform.lock.hcl pylock.toml
    """,
    Kind.GENERATED: """
        *.min.js *.min.mjs *.min.cjs *.min.css *.js.map *.mjs.map *.cjs.map *.css.map
        *.ts.map __pycache__/ *.pyc .mypy_cache/ .ruff_cache/ .pytest_cache/ .ds_store thumbs.db
    """,
    # These are copies, perhaps of a file that is excluded under its own name.
    Kind.BACKUP: r"""
        *~ *.swp *.swo *.swn *.swx .#* \#*# *.bak *.orig *.rej *.vsctmp *.kate-swp *.crswap
        *___jb_tmp___ *___jb_old___ *.backup *.bkp *.*.old *.save *.save.[0-9] *.bak[0-9]
        *.bak[-._][0-9]* *.sync-conflict-* *.bak/ *.orig/ *~/ .history/ .vshistory/ .lh/
        .ipynb_checkpoints/ .virtual_documents/ .stversions/ .trash/ .trash-[0-9]*/
    """,
}

# These are skipped as binary without being opened, and so count toward no limit.
BINARY_ENDINGS = """
    png jpg jpeg gif webp avif heic bmp ico icns tif tiff psd mp3 mp4 m4a mov avi mkv webm wav ogg
    flac ttf otf woff woff2 eot pdf docx xlsx pptx zip gz tgz bz2 xz zst 7z rar tar jar war whl apk
    deb rpm dmg iso o a so dylib dll exe class wasm rlib rmeta safetensors gguf onnx ckpt npy npz
    h5 pkl parquet sqlite sqlite3
"""

# A folder that holds one of these entries was filled by a package manager. The value is the name
# that the folder must have, if the entry alone does not tell.
DEPENDENCY_MARKERS = {
    "pyvenv.cfg": None,
    "conda-meta": None,
    "modules.txt": "vendor",
    "autoload.php": "vendor",
    "Manifest.lock": "Pods",
}

ENVIRONMENT_MARKERS = [marker for marker, folder in DEPENDENCY_MARKERS.items() if folder is None]

# Where a virtual environment is the project's own folder, only these parts of it are excluded.
ENVIRONMENT_GLOBS = "/bin/ /lib/ /lib64/ /include/ /share/ /scripts/ /conda-meta/ /pyvenv.cfg"
PROJECT_MARKERS = (".git", "pyproject.toml", "setup.py", "requirements.txt")


class Globs:
    def __init__(self, by_kind: dict[Kind, str]) -> None:
        lines = [(glob, kind) for kind, text in by_kind.items() for glob in text.split()]
        self._kinds = [kind for _, kind in lines]
        for_files = "\n".join(glob for glob, _ in lines)
        for_folders = "\n".join(glob if glob.endswith("/") else "" for glob, _ in lines)
        self._patterns = parse(for_files.encode(), True), parse(for_folders.encode(), True)

    def exclusion(self, entry: bytes, is_dir: bool) -> Exclusion | None:
        line = self._patterns[is_dir].match(b"", entry, is_dir)
        if not (line and line.excludes):
            return None
        kind = self._kinds[line.number - 1]
        return Exclusion(kind, f"the built-in rule for {kind.value} (`{line.text}`)", is_dir)


@cache
def globs(text: str, kind: Kind) -> Globs:
    return Globs({kind: text})


def exclusion(entry: bytes, is_dir: bool, is_subject: bool = False) -> Exclusion | None:
    """The verdict on a name. A copy of a credential file is one too, however it is marked."""
    everything = _everything(is_subject)
    name = entry.lower()
    original = _COPY_MARK.sub(b"", name.removeprefix(b"copy of ").removesuffix(b"~"))
    why = everything.exclusion(original, is_dir) if original != name else None
    return why if why and why.kind is Kind.CREDENTIALS else everything.exclusion(name, is_dir)


def describes(location: str) -> bool:
    """Whether the files in this folder are named after their subjects."""
    path = location.replace(os.sep, "/")
    chart, is_template, _ = path.rpartition("/templates/")
    return bool(_DESCRIBING.search(path) or (is_template and os.path.isfile(f"{chart}/{CHART}")))


@cache
def _everything(is_subject: bool) -> Globs:
    credentials = CREDENTIAL_GLOBS + ("" if is_subject else SUBJECT_GLOBS)
    return Globs({Kind.CREDENTIALS: credentials} | GLOBS)
