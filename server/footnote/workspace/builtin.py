"""What is never indexed, whatever the ignore files say. Globs are in git's syntax, in any case.

A name goes here only if it is almost never someone's own source: `build/`, `env/`, `vendor/` and
`secrets.py` often are, so they are left to the ignore files or recognised by their contents.
"""

from footnote.workspace.exclusion import Kind

CREDENTIAL_GLOBS = """
    id_rsa* id_dsa* id_ecdsa* id_ed25519* !id_*.* !id_*/ ssh_host_*_key
    .env .env.* .env-* .env_* *.env .envrc .flaskenv .dev.vars .dev.vars.*
    !.env*/ !*.env/ !.env*.example !.env*.sample !.env*.template !.env*.dist !.env.d.ts
    !example.env !sample.env
    *.pem *.key *.p8 *.p12 *.pfx *.pkcs12 *.ppk *.jks *.keystore *.kdbx *.keytab *.ovpn *.gpg
    !*.key/ !*.keystore/ !*.gpg/
    .ssh/ .aws/ .gnupg/ .password-store/ .secrets .vault-token .vault_pass .vault_pass.txt
    .netrc _netrc .authinfo .npmrc .pypirc .pgpass pgpass.conf .my.cnf .htpasswd .s3cfg .boto
    .git-credentials .dockercfg .terraformrc kubeconfig *.kubeconfig
    .credentials .credentials.json credentials.json credentials.yml credentials.yaml
    credentials.toml credentials.ini credentials.csv credentials.txt credentials.tfrc.json
    secrets.json secrets.yml secrets.yaml secrets.toml secrets.ini secrets.txt secrets.properties
    .secrets.toml .secrets.yaml .secrets.yml .secrets.json
    client_secret*.json service-account*.json service_account*.json serviceaccount*.json
    application_default_credentials.json *.tfstate *.tfstate.backup *.tfvars *.tfvars.json
    .bash_history .zsh_history .python_history .psql_history .mysql_history
"""

# Files whose names are ordinary anywhere but in one folder.
CREDENTIALS_IN = {
    ".azure": "*.json *.bin",
    ".kube": "config*",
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
    Kind.CREDENTIALS: CREDENTIAL_GLOBS,
    Kind.DEPENDENCY: """
        node_modules/ bower_components/ jspm_packages/ .pnpm-store/ .yarn/ .pnp.cjs .pnp.loader.mjs
        site-packages/ dist-packages/ __pypackages__/ .eggs/ .venv/ .tox/ .nox/ .pixi/ .direnv/
        .terraform/ .stack-work/ .dart_tool/
    """,
    Kind.VERSION_CONTROL: ".git .hg/ .svn/ .bzr/ .jj/ _darcs/ .pijul/",
    Kind.LOCK_FILE: """
        *.lock !*.lock/ *.lockb *.lockfile package-lock.json npm-shrinkwrap.json pnpm-lock.yaml
        packages.lock.json go.sum go.work.sum package.resolved .terraform.lock.hcl pylock.toml
    """,
    Kind.GENERATED: """
        *.min.js *.min.mjs *.min.cjs *.min.css *-min.js *.js.map *.mjs.map *.cjs.map *.css.map
        *.ts.map __pycache__/ *.pyc .mypy_cache/ .ruff_cache/ .pytest_cache/ .ds_store thumbs.db
    """,
    # These are copies, perhaps of a file that is excluded under its own name.
    Kind.BACKUP: r"""
        *~ *.swp *.swo *.swn *.swx .#* \#*# *.bak *.orig *.rej *.vsctmp *.kate-swp *.crswap
        *___jb_tmp___ *___jb_old___ .history/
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
