from footnote.languages.model import DASHES, Language, Naming, Rule, Scanner

_WORD = r'(?:[\w$#@]++|"[^"\n]++"|`[^`\n]++`|\[[^\]\n]++\])'
_NAME = rf"(?:(?P<scope>{_WORD}(?:\.{_WORD})*)\.)?(?P<name>{_WORD})"
_TYPES = "table|view|type|domain|sequence"
_ROUTINES = "function|procedure|proc|trigger|aggregate|macro|event"
_OTHERS = "index|schema|policy|rule|synonym"
# Options come first, such as `OR REPLACE`, `MATERIALIZED` and `DEFINER = a@b`.
_CREATE = (
    r"(?:re)?create\s++"
    rf"(?>(?!(?:{_TYPES}|{_ROUTINES}|{_OTHERS}|package|for|as|on|with)\s)[^\s;(]++\s++){{0,12}}+"
)
_IF_NEW = r"\s++(?:body\s++|concurrently\s++)?(?:if\s++not\s++exists\s++)?(?!on\s)"
_ROUTINE = rf"(?:{_ROUTINES})(?:\s++trigger)?{_IF_NEW}{_NAME}"
_HAS_BODY = r"(?=[^;]{0,5000}?\s(?:begin|as|is|declare)\s)"
# In Transact-SQL, it takes up its batch, and is often made as a stub and then altered.
_IS_BATCH = r"(?=\s*+\(?\s*+@\w|\s++as\s)"
_NEXT_ROUTINE = r"\n(?=(?i:(?:create|alter)\s++(?:or\s++alter\s++)?(?:proc|function|view|trigger)))"
_NEXT = r"\n(?=(?i:(?:re)?create|alter|drop|grant|delimiter|comment\s++on)\s)"
_BATCH = r"\n[ \t]*+(?:[Gg][Oo]\b|/|//|\$\$)[ \t;]*+(?=\n)"
# A routine holds statements of its own, unless its body is a string.
_ROUTINE_END = (
    rf"\$(?!\w)[^;$]{{0,300}}+;|\n(?i:end)\b(?! (?i:if|loop|while|case)).*|{_NEXT}|{_BATCH}"
)

SQL = Language(
    "sql",
    "sql ddl psql pgsql plsql tsql pks pkb",
    (*DASHES, "/*"),
    scanner=Scanner(
        rules=(
            Rule("type", rf"(?i){_CREATE}(?:{_TYPES}){_IF_NEW}{_NAME}"),
            Rule(
                "function",
                rf"(?i)(?:{_CREATE}|alter\s++){_ROUTINE}{_IS_BATCH}",
                end=f"{_BATCH}|{_NEXT_ROUTINE}",
            ),
            Rule("function", f"(?i){_CREATE}{_ROUTINE}{_HAS_BODY}", end=_ROUTINE_END),
            Rule("function", f"(?i){_CREATE}{_ROUTINE}"),
            Rule("variable", rf"(?i){_CREATE}(?:{_OTHERS}){_IF_NEW}{_NAME}"),
            # A package is followed by its routines, each of which ends where the next starts.
            Rule(
                "module",
                rf"(?i){_CREATE}package{_IF_NEW}{_NAME}",
                end=rf"\s(?=(?i:function|procedure)\s)|{_ROUTINE_END}",
            ),
            Rule(
                "function",
                rf"(?i)(?:function|procedure)\s++{_NAME}",
                end=rf"\n(?=\s{{0,80}}+(?i:function|procedure)\s)|{_ROUTINE_END}",
            ),
        ),
        end=rf";|{_NEXT}|{_BATCH}|\n(?=[ \t]++(?i:create)\s)",
        strings=(
            r"""(?P<code>"[^"\n]*+"|`[^`\n]*+`)|'(?>[^'\\]++|\\(?!'[\s,);])[\s\S]|\\)*+'?"""
            r"|\$(?<=[sS]\s\$)(?P<tag>\w*+)\$[\s\S]*?(?:\$(?P=tag)\$|\Z)"
        ),
        interpolation=r"(?<=\$)[\s\S]*",
        hint="CREATE|[Cc]reate|ALTER|[Aa]lter",
    ),
    naming=Naming(bare_calls=True, commands=True),
)
