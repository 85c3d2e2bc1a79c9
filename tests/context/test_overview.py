from support.engine import context, open_engine
from support.files import write

METHODS = "".join(f"    fn step_{n}(&self) {{\n        work();\n    }}\n" for n in range(9))
USES = "fn main() {\n    let here: Arc<Engine> = Engine::new();\n}\n"


def test_a_newcomer_is_shown_a_type_and_not_the_blocks_that_extend_others(root):
    engine = f"pub struct Engine;\nimpl Engine {{\n{METHODS}}}\n"
    files = {"engine.rs": engine, "shared.rs": f"impl Run for Arc<Engine> {{\n{METHODS * 3}}}\n"}
    with open_engine(write(root, files | {"a.rs": USES, "b.rs": USES})) as engine:
        found = context(engine, "I'm new here, where do I start?")
    assert found[0].symbol == "Engine"
    assert not [
        passage for passage in found if passage.symbol == "Arc" or "matches" in passage.reason
    ]
