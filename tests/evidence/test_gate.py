"""Fake tokens are put together here, so that no file holds one that looks live."""

import base64
import hashlib
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnote.base.errors import FootnoteError
from footnote.evidence import gate
from footnote.evidence.credentials import named
from footnote.evidence.gate import MASK, mask, mask_mode

HEX = hashlib.sha512(b"hex").hexdigest()
BASE64 = base64.b64encode(hashlib.shake_128(b"key").digest(200)).decode()
RANDOM = "".join(filter(str.isalnum, BASE64))
DASHES = "-" * 5
BEGIN, END = (f"{DASHES}{word} RSA PRIVATE KEY{DASHES}" for word in ("BEGIN", "END"))
KEY_LINES = textwrap.wrap(BASE64, 64)

TOKENS = [
    *(
        prefix + RANDOM[:48]
        for prefix in """
        sk-ant-api03- sk-proj- sk- pa- ghp_ gho_ github_pat_ glpat- xoxb-1234- AIza GOCSPX- sk_live_
        whsec_ npm_ hf_ gsk_ pypi-AgE dckr_pat_ hvs. ATATT
        """.split()  # noqa: SIM905
    ),
    "ghp_" + "a" * 36,
    "AKIA" + RANDOM[:16].upper(),
    "shpat_" + HEX[:32],
    "SG." + RANDOM[:22] + "." + RANDOM[22:65],
    ".".join(["eyJ" + RANDOM[:30], "eyJ" + RANDOM[30:70], RANDOM[70:110]]),
]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:6])
@pytest.mark.parametrize("path", ["a.py", "a.yml", "a.md"])
def test_vendor_tokens_are_masked_wherever_they_stand(token, path):
    for line in ("{}", 'x = "{}"', "# é 😀 see {} here", "f({}, 1)", r'"a\n{}"', "${{X:-{}}}"):
        assert mask(f"a\n{line.format(token)}\nb", path) == f"a\n{line.format(MASK)}\nb"


# The secret stands between « and ».
SECRETS = [
    ("a.py", 'password = "«hunter2»"'),
    ("a.py", "DB_PASSWORD = '«letmein»'  # production"),
    ("a.py", 'password = "«correct horse battery staple»"'),
    ("a.py", 'password = "«Tr0ub4dor &3 Horse»"'),
    ("a.py", 'password = "«contraseña9»"'),
    ("a.py", 'password = "«$ecr3t!x»"'),
    ("a.py", 'password: str = "«hunter2»"'),
    ("a.py", 'connect(user="bob", passwd="«hunter2»", port=1)'),
    ("a.py", 'SECRET_KEY = (\n    "«django-insecure-a!b@c»"\n)'),
    ("a.py", f'AWS_SECRET_ACCESS_KEY = "«{BASE64[:40]}»"'),
    ("a.py", f'token = "«{HEX[:40]}»"'),
    ("a.py", f'STRIPE_KEY = b"«{RANDOM[:24]}»"'),
    ("a.py", f'API_KEYS = ["«{RANDOM[:24]}»"]'),
    ("a.py", 'os.environ["API_KEY"] = "«abcdefgh»"'),
    ("a.py", 'os.getenv("DB_PASSWORD", "«hunter2»")'),
    ("a.py", 'if password == "«hunter2»":'),
    ("a.py", "# password: «hunter2»"),
    ("a.py", 'dsn = "host=db user=bob password=«swordfish» sslmode=require"'),
    ("a.py", 'url = "postgres://bob:«s3cr@t»@db.internal:5432/app"'),
    ("a.py", 'url = "redis://:«swordfish»@cache/0"'),
    ("a.py", f'url = "https://«{HEX[:40]}»@git.example.com/a.git"'),
    ("a.py", f'url = "https://example.com/a?api_key=«{HEX[:32]}»&page=2"'),
    ("a.py", f'url = "https://hooks.slack.com/services/«T0/B0/{RANDOM[:24]}»"'),
    ("a.py", f'headers = {{"Authorization": "Bearer «{RANDOM[:30]}»"}}'),
    ("a.py", f'SCRIPT = """\nexport API_TOKEN=«{RANDOM[:30]}»\n"""'),
    ("a.js", "const apiKey: string = `«abcd-efgh»`;"),
    ("a.js", "const secret = process.env.SECRET || '«k3yb0ard»';"),
    ("a.go", 'var password string = "«hunter2»"'),
    ("a.go", 'clientSecret := "«swordfish»"'),
    ("a.go", 'sql.Open("mysql", "bob:«hunter2»@tcp(db:3306)/app")'),
    ("a.rs", 'const PASSWORD: &str = "«hunter2»";'),
    ("a.c", '#define WIFI_PASS "«swordfish»"'),
    ("a.c", 'char password[] = "«hunter2»";'),
    ("a.java", 'source.setPassword("«hunter2»");'),
    ("a.java", r'body = "{\"password\": \"«hunter2»\"}";'),
    ("a.cs", '"Server=db;User Id=sa;Password=«swordfish»;Encrypt=true"'),
    ("a.cs", f'"AccountName=a;AccountKey=«{BASE64[:86]}==»;EndpointSuffix=b"'),
    ("a.php", "'password' => '«swordfish»',"),
    ("a.sql", "CREATE ROLE bob WITH PASSWORD '«hunter2»';"),
    ("a.sql", "CREATE USER bob IDENTIFIED BY '«swordfish»';"),
    ("a.json", '{"user": "bob", "password": "«swordfish»"}'),
    ("a.json", '{"a": "' + "x" * 400 + '","client_secret":"«swordfish»"}'),
    ("a.json", '{"name": "DB_PASSWORD", "value": "«swordfish»"}'),
    ("a.yml", "db:\n  password: «swordfish»  # rotate\n  port: 1"),
    ("a.yml", "password: «12345678»"),
    ("a.yml", "password: «sword.fish»"),
    ("a.yml", "password: «p4ss(w0rd»"),
    ("a.yml", "environment:\n  - POSTGRES_PASSWORD=«swordfish»"),
    ("a.yml", "- name: DB_PASSWORD\n  value: «swordfish»"),
    ("a.yml", "password: |\n  «swordfish»\nport: 5432"),
    ("a.yml", "db:\n  password:\n    «swordfish»\n  port: 5432"),
    ("a.cs", 'Connect("Password=«swordfish»;User Id=sa");'),
    ("a.yml", "password:\xa0«swordfish»"),
    ("a.log", f"\x1b[32m«{TOKENS[0]}»\x1b[0m"),
    ("a.yml", "db: {user: bob, password: «swordfish», port: 1}"),
    ("a.ini", "[db]\npassword = «swordfish»"),
    ("a.ini", "password = «!swordfish»"),
    ("a.properties", "spring.datasource.password=«swordfish»"),
    ("a.xml", "<password>«swordfish»</password>"),
    ("a.xml", '<add key="SmtpPassword" value="«swordfish»" />'),
    ("a.sh", "export DB_PASS=«swordfish»"),
    ("a.sh", "PGPASSWORD=«swordfish» psql -h db"),
    ("a.sh", 'PASSWORD="${PASSWORD:-«hunter2»}"'),
    ("a.sh", "login --password «hunter2» --user bob"),
    ("a.sh", "curl -s -u bob:«swordfish» https://example.com"),
    ("Dockerfile", "ENV DB_PASSWORD=«swordfish»"),
    ("a.md", "The staging password: «hunter2»."),
    ("a.md", "```sh\nexport DB_PASSWORD=«swordfish»\n```"),
    ("a.md", "Authorization: Basic «" + base64.b64encode(b"bob:pw12").decode() + "»"),
    ("", 'password = "«hunter2»"'),
    # Names.
    ("a.py", 'DB_PW = "«swordfish»"'),
    ("a.py", 'PASSWORD_ADMIN = "«hunter2»"'),
    ("a.py", f'API_KEY_MAPS = "«{RANDOM[:24]}»"'),
    ("a.py", f'GITHUB_PAT = "«{RANDOM[:24]}»"'),
    ("a.py", f'AWS_SECRET = "«/{RANDOM[:39]}»"'),
    ("a.py", f'headers = {{"Authorization": "«{RANDOM[:30]}»"}}'),
    ("a.js", 'auth: { user: "bob", pass: "«swordfish»" }'),
    ("a.cs", '"Server=db;Uid=bob;Pwd=«swordfish»;"'),
    ("a.conf", "requirepass «swordfish»"),
    # Ways to write a value.
    ("a.py", 'password = \\\n    f"«hunter2»"'),
    ("a.py", 'password: Optional[str]=SecretStr("«swordfish»")'),
    ("a.py", f'API_KEY = (\n    "«{RANDOM[:30]}»"\n    "«{RANDOM[30:60]}»"\n)'),
    ("a.py", f'API_KEY = """\n«{RANDOM[:30]}»\n"""'),
    ("a.py", f'API_KEYS = {{\n    "live": "«{RANDOM[:30]}»",\n}}'),
    ("a.py", "# The admin password is «hunter2»."),
    ("a.tsx", '<Map apiKey={"«abcd-efgh»"} />'),
    ("a.go", 'secret := []byte("«swordfish»")'),
    ("a.rs", 'let password = Some(String::from("«swordfish»"));'),
    ("a.cs", 'public string Password { get; set; } = "«swordfish»";'),
    ("a.php", "define( 'DB_PASSWORD',   '«swordfish»' );"),
    ("a.rb", "ENV['API_KEY'] ||= '«abcd-efgh»'"),
    ("a.gradle", '    storePassword "«swordfish»"'),
    ("a.ps1", '$password = ConvertTo-SecureString "«swordfish»" -AsPlainText'),
    ("a.fish", f"set -x API_KEY «{RANDOM[:30]}»"),
    ("a.sql", "ALTER USER bob WITH PASSWORD '«swordfish»';"),
    ("a.tf", 'variable "db_password" {\n  type = string\n  default = "«swordfish»"\n}'),
    ("a.yml", "password: &shared «swordfish»"),
    ("a.yml", "password: '«it''s4me»'"),
    ("a.yml", f"api_keys:\n  - «{RANDOM[:30]}»\n  - «{RANDOM[30:60]}»"),
    ("a.xml", '<password type="text">\n  <![CDATA[«swordfish»]]>\n</password>'),
    ("a.plist", "<key>Password</key>\n<string>«swordfish»</string>"),
    ("a.ipynb", r'"\tpwd = \"«hunter2»\"\n",'),
    ("a.md", "**Password:** «hunter2»"),
    ("a.md", "| password | «hunter2» |"),
    ("a.md", "```yaml\npassword: «swordfish»\n```"),
    ("a.diff", f"-«{TOKENS[0]}»\n+password: «swordfish»"),
    ("a.diff", "\n".join(f"-{line}" for line in [BEGIN, f"«{KEY_LINES[0]}»", "«Zm9v»", END])),
    # Generated passwords, which can begin like a template, an anchor or a call.
    ("a.py", 'SECRET_KEY = "«$(=oyu9&ll9hrl@c&6m(&%%m»"'),
    ("a.yml", "password: «&tyx#qn4tkp*0i8w»"),
    ("a.md", "API_KEY=«ac(e&4b=t7hpp$pha*w4»"),
    ("a.cs", '"Server=db;Password=«(L4R&74x!O+pyO»;User Id=sa"'),
    # Near a name, whatever the syntax.
    ("a.py", "add_argument('--password', default='«swordfish»')"),
    ("a.kt", 'getenv("DB_PASSWORD") ?: "«hunter2»"'),
    ("a.php", "new PDO($dsn, 'app', '«hunter2»')"),
    ("a.yml", "DBPassword:\n  Type: String\n  NoEcho: true\n  Default: «swordfish»\nPort: db1234"),
    ("a.yml", "args:\n  - --db-password\n  - «hunter2»\n  - --host\n  - server1"),
    ("a.yml", "kind: Secret\ndata:\n  db: «b3R0ZXI=»\n---\nkind: ConfigMap\ndata:\n  db: server1"),
    ("hosts", "web1 ansible_become_pass=«swordfish» ansible_user=deploy1"),
    ("a.sh", "twine upload -p «swordfish» dist/*"),
    ("a.py", 'url = "pg://app:«ot/ter9»@db"'),
    ("bin/deploy", "#!/bin/sh\nexport db_password=«plain»"),
    ("bin/deploy", "#!/usr/bin/env bash\nlogin --password «swordfish»"),
    ("a.yml", f"password: «/{RANDOM[:10]}/{RANDOM[10:22]}»"),
    ("a.java", 'if ("«hunter2»".equals(password)) {'),
    ("locales/de.yml", "password: «Hunter-22»"),
    # Places.
    ("a.py", 'requests.get(url, auth=("bob", "«hunter2»"))'),
    ("a.py", 'smtp.login(user, "«Hunter2!»")'),
    ("a.java", 'getConnection("jdbc:mysql://db/app", "root", "«hunter2»");'),
    ("a.java", '"jdbc:oracle:thin:bob/«swordfish»@db:1521:app"'),
    ("a.py", 'url = "postgres://bob:«ab/cd+EF12»@db/app"'),
    ("a.py", f'url = "https://example.com/a?sv=1&sig=«{RANDOM[:43]}%3D»"'),
    ("a.py", f'Bot("123456789:«AA{RANDOM[:33]}»")'),
    ("a.http", f"Cookie: sessionid=«{HEX[:32]}»; theme=dark"),
    ("a.csv", f"«AKIA{RANDOM[:16].upper()}»,«{BASE64[:40]}»"),
    ("a.sh", "mysql -u root -p«swordfish» app"),
    ("a.sh", "curl \\\n  -u bob:«sword&fish» \\\n  https://example.com"),
    ("a.txt", "\n".join([BEGIN, *(f"«{line}»" for line in KEY_LINES), END, "after"])),
    ("a.txt", "\n".join([BEGIN, *(f"«{line}»" for line in KEY_LINES[:3]), "", "cut short"])),
    ("a.txt", f"{BEGIN}\nProc-Type: 4,ENCRYPTED\n\n«{KEY_LINES[0]}»\n«Zm9v»\n{END}"),
    ("a.json", '{"k": "' + r"\n".join([BEGIN, *(f"«{line}»" for line in KEY_LINES), END]) + '"}'),
    ("a.java", '"' + '\\n" +\n  "'.join([BEGIN, *(f"«{line}»" for line in KEY_LINES), END]) + '";'),
    ("a.py", "# " + "\n# ".join([BEGIN, *(f"«{line}»" for line in KEY_LINES), END])),
]


@pytest.mark.parametrize(("path", "marked"), SECRETS, ids=lambda value: ascii(value[:30]))
def test_only_the_secret_is_masked(path, marked):
    pieces = marked.replace("»", "«").split("«")
    masked = mask("".join(pieces) + "\n", path)
    assert masked == MASK.join(pieces[::2]) + "\n"
    assert mask(masked, path) == masked


ORDINARY = {
    "a.py": [
        "password = read_password()",
        "password = form.password",
        "password = password2",
        "password=hashed_sha256",
        "    password=sha256_digest,",
        'password = os.environ["DB_PASSWORD"]',
        'password = ""',
        'password = "password"',
        'PASSWORD_FIELD = "user_pw"',
        'API_KEY = "OPENAI_API_KEY"',
        'API_KEY = "your-api-key-here"',
        'api_key = "<API key>"',
        'def login(user: str, password: str = "") -> Token:',
        'password = getpass("Password: ")',
        'print("password: " + password + " for " + user)',
        'url = f"postgres://{user}:{password}@{host}/db"',
        'url = "postgres://user:password@localhost/db"',
        'url = "https://example.com:8080/a@b"',
        'dsn = "user=%s password=%s" % (user, password)',
        'fields = ["username", "password", "email"]',
        'token = "IDENTIFIER"',
        'key = "content-type"',
        'token_type = "bearer"',
        'token = r"[-!#$%0-9a-zA-Z_.]+"',
        "# Load the library identified by 'name'.",
        'tokenizer = "cl100k_base"',
        f'cache_key = "{HEX[:32]}"',
        f'sha256 = "{HEX[:64]}"',
        'private_key = "/etc/ssl/server.key"',
        f'HEADER = "{BEGIN}"\nFOOTER = "{END}"',
        f'if text.startswith("{BEGIN}"):\n    return load_pem_private_key_from_traditional_text()',
        '"""Log in.\n\n    password: the password of the user\n"""',
        'headers["Authorization"] = f"Bearer {token}"',
        'PASSWORD_HASHER = "argon2id"',
        'PASSWORD_FILE = "login2"',
        'password = Field("password_hash")',
        'password = config.get_string("db.login2")',
        'errors["password"] = "must be at least 8 characters"',
        'login = "%s:%s" % (user, password)',
        'api_key = get_secret("prod/maps-v2")',
        "Pass `verbosity=0` for less.",
        r'USERNAME_PASSWORD = b"\x02"',
        'login(request, "oauth2")',
        'jwt.encode(payload, key, "HS256")',
        'TOKEN = "INT32_LITERAL"',
        'compat = "python3.11-x86_64"',
        "# The password is base64-encoded first.",
        'url = "https://registry.example:port/package@1.2"',
        'cipher = "sk-ecdsa-sha2-nistp256-cert-v01"',
        "task-runner-with-a-very-long-name-indeed",
    ],
    "a.ts": [
        "interface Login { password: string; token: Token2 }",
        'const kind = hidden ? "password" : "text1";',
        'const labels = { password: "Enter your password", forgotPassword: "Forgot?" };',
        'fetch(url, { credentials: "same-origin" });',
        'const spinner = "sk-circle-bounce-delay-animation";',
        'const schema = { password: { type: "text" } };',
        'Buffer.from(password, "base64");',
        'const UPDATE_PASSWORD = "users/updatePassword";',
    ],
    "a.php": ["'password' => 'hashed',", "'password' => 'required|min:8',"],
    "a.graphql": ["password: String!"],
    "a.js": ["password: '#password-input',", "password: 'input[name=pw]',", "password: '.pw-box'"],
    "locales/tr.yml": ["password: Sifre"],
    "bin/tool": ["#!/usr/bin/env python3\nconnect(\n    password=entered\n)"],
    "a.h": ["#define CKO_SECRET_KEY 0x00000004UL"],
    "a.html": [f'<a class="token" href="#a">{RANDOM[:24]}</a>'],
    "a.go": ['Password string `json:"password" db:"password_hash"`'],
    "a.yml": [
        "password: ${DB_PASSWORD}",
        "password: ${{ secrets.DB_PASSWORD }}",
        'password: "{{ vault_password }}"',
        "password: !vault |",
        "password: *shared",
        "password:\n  type: string",
        "password: Mot de passe",
        "id-token: write",
        "key: ubuntu-22.04-pip",
        "secretName: tls-certificate",
        "require_password: false",
        "existingSecret: postgres-auth",
        "run: echo $PGP_SECRET | base64 -d",
    ],
    "a.sh": ["PASSWORD=$1", 'PASSWORD="$(cat file)"', "export TOKEN=$GITHUB_TOKEN", "PWD=/tmp/x1"],
    "a.bash": ['mkdir -p "$folder/$number2"', "docker run -u root -p 8080:80 app"],
    "a.md": ["Password: choose a long one.", "```\npassword = read_password()\n```"],
    "a.json": [
        '{"js-tokens": "^4.0.0", "password": "Contraseña"}',
        '"password": "パスワードです。"',
    ],
}


@pytest.mark.parametrize(
    ("path", "text"), [(path, text) for path, texts in ORDINARY.items() for text in texts]
)
def test_ordinary_code_is_unchanged(path, text):
    assert mask(text, path) == text


PIECES = [*TOKENS[:3], BEGIN, END, *KEY_LINES[-2:], *"\n\n \"'=:|#\\é😀", "password", "hunter2"]


@given(st.lists(st.sampled_from(PIECES + [text for _, text in SECRETS])), st.sampled_from(SECRETS))
def test_no_line_moves(pieces, example):
    text = "".join(pieces)
    assert mask(text, example[0]).count("\n") == text.count("\n")


def test_a_token_is_found_at_any_offset_in_a_long_text():
    for offset in range((1 << 18) - 5, (1 << 18) + 2):
        assert mask(" " * offset + TOKENS[0]) == " " * offset + MASK


FLOODS = ["sk-", "1msk-", "ya29.", "key", "password=", 'token="', "://a:", "eyJ", "curl ", BEGIN]


@pytest.mark.parametrize(
    "piece", [*FLOODS, "pass: |\n ", "\n", "login(a,'", "kind: Secret\n", " -p"]
)
def test_a_flood_of_near_misses_does_not_hang(piece):
    text = BEGIN + piece * (100_000 // len(piece)) + "!" + END
    assert mask(text, "a.yml").count("\n") == text.count("\n")


def test_nothing_passes_a_gate_that_fails_its_self_check(monkeypatch):
    monkeypatch.setattr(named, "DETECTORS", ())
    gate._scanner.cache_clear()
    with pytest.raises(FootnoteError, match="self-check"):
        mask("a question")
    with pytest.raises(FootnoteError, match="self-check"):
        gate.check()


def test_the_path_matters_only_through_its_mode():
    assert mask_mode("a/b.py") == mask_mode("c.go") != mask_mode("a/b.YML")
    assert mask_mode("Dockerfile.dev") == mask_mode(".bashrc") == mask_mode("a.ini")


@pytest.mark.parametrize("secret", ["Winter849!", "otter_1380", "I4G87Gn1rtxpMOkZYV9P"])
@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("a.py", 'user, password = settings.load().user, "§"'),
        ("a.py", 'child.expect("Password:")\nchild.sendline("§")'),
        ("a.rs", '#[arg(long, default_value = "§")]\npassword: String,'),
        ("a.rb", "request.basic_auth 'shop', '§'"),
        ("a.java", 'passwordEncoder.encode("§");'),
        ("a.go", 'mail.NewDialer("smtp.test", 587, "shop", "§")'),
        ("a.md", "Default login: admin / §"),
    ],
)
def test_a_password_anywhere_in_a_telling_statement_is_masked(path, form, secret):
    assert mask(form.replace("§", secret), path) == form.replace("§", "[masked]")
