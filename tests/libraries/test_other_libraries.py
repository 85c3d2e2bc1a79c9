import pytest

from support.engine import open_engine
from support.files import write
from support.libraries import about, npm_install, of_libraries, tool

APP = 'import { wait } from "@acme/kit/time";\nexport const run = () => wait(1);\n'
KIT = {
    "dist/time/index.js": '__exportStar(require("./wait"), exports);\n',
    "dist/time/index.d.ts": 'export * from "./wait.js";\n',
    "dist/time/wait.js": 'const { tick } = require("clock");\nfunction wait(n) { tick(n); }\n',
    "dist/time/wait.d.ts": "export declare function wait(n: number): void;\n",
}
EXPORTS = {
    "./*": {"browser": "./no.js", "types": "./dist/*/index.d.ts", "default": "./dist/*/index.js"}
}


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target, True)


@pytest.mark.parametrize("installer", ["npm", "pnpm"])
def test_a_package_gives_its_code_and_its_types_and_has_its_own_dependencies(root, installer):
    modules = root / "node_modules"
    store = modules / ".pnpm/@acme+kit@1.2.0/node_modules" if installer == "pnpm" else modules
    kit = npm_install(store / "@acme/kit", "@acme/kit", "1.2.0", KIT, exports=EXPORTS)
    clock = {"index.js": "exports.tick = function tick() {};\n"}
    npm_install(modules / "clock", "clock", "9.0.0", clock)
    if installer == "pnpm":
        link(modules / "@acme/kit", kit)
        old = npm_install(modules / ".pnpm/clock@1.0.0/node_modules/clock", "clock", "1.0.0", clock)
        link(store / "clock", old)
    else:
        npm_install(kit / "node_modules/clock", "clock", "1.0.0", clock)
        write(modules, {".package-lock.json": '{"node_modules/@acme/kit/node_modules/clock": {}}'})
    with open_engine(write(root, {"packages/web/app.ts": APP})) as engine:
        assert of_libraries(about(engine, root / "packages/web/app.ts")) == {
            ("@acme/kit 1.2.0", "@acme/kit/dist/time/wait.js", "wait"),
            ("@acme/kit 1.2.0", "@acme/kit/dist/time/wait.d.ts", "wait"),
        }
        inner = about(engine, kit / "dist/time/wait.js").passages[1]
        assert inner.origin.package == "clock 1.0.0"
        assert tool(engine, "read", path=inner.name).passages[0].uri == inner.uri
        trace = "Error: x\n    at wait (/srv/node_modules/@acme/kit/dist/time/wait.js:2:20)"
        assert about(engine, None, trace).passages[0].path == "@acme/kit/dist/time/wait.js"


def test_types_may_come_from_another_package(root):
    code = {"lib/main.js": "module.exports = pad;\nfunction pad() {}\n"}
    npm_install(root / "node_modules/pad", "pad", "1.0.0", code, main="lib/main")
    types = {"index.d.ts": "declare function pad(): string;\nexport = pad;\n"}
    npm_install(root / "node_modules/@types/pad", "@types/pad", "1.0.5", types)
    app = 'import pad from "pad";\nimport fs from "fs";\nimport no from "no";\npad(fs, no);\n'
    with open_engine(write(root, {"a.ts": app})) as engine:
        found = about(engine, root / "a.ts")
    assert {package for package, _, _ in of_libraries(found)} == {"pad 1.0.0", "@types/pad 1.0.5"}
    assert [notice[:19] for notice in found.notices] == ["no is not installed"]


def test_a_package_of_the_workspace_is_the_workspaces_own(root):
    files = {"main.js": "export function wait() {}\n"}
    kit = npm_install(
        root / "packages/other", "@acme/kit", "1.0.0", files, exports={"./time": "./main.js"}
    )
    link(root / "node_modules/@acme/kit", kit)
    with open_engine(write(root, {"app.ts": APP})) as engine:
        found = about(engine, root / "app.ts")
    assert (found.passages[1].path, of_libraries(found)) == ("packages/other/main.js", set())


GO_APP = (
    'package main\n\nimport "example.com/Acme/kit/web"\n\nfunc main() {\n\tweb.New().Serve()\n}\n'
)
GO_KIT = {
    "go.mod": "module example.com/Acme/kit\n",
    "web/new.go": "package web\n\nfunc New() *Server { return nil }\n",
    "web/server.go": "package web\n\ntype Server struct {\n\tbase\n}\n",
    "web/base.go": "package web\n\ntype base struct{}\n\nfunc (b *base) Serve() {}\n",
}
REPLACE = "replace example.com/Acme/kit => "
GO_LAYOUTS = {
    "example.com/Acme/kit v1.4.0": ("", "~/go/pkg/mod/example.com/!acme/kit@v1.4.0"),
    "example.com/fork v2.0.0": (
        f"{REPLACE}example.com/fork v2.0.0",
        "~/go/pkg/mod/example.com/fork@v2.0.0",
    ),
    "example.com/Acme/kit local": (f"{REPLACE}../kit", "../kit"),
    "example.com/Acme/kit v1.3.0": ("", "vendor/example.com/Acme/kit"),
}


@pytest.mark.parametrize("package", GO_LAYOUTS)
def test_a_go_module_is_found_where_go_would_find_it(root, package):
    line, place = GO_LAYOUTS[package]
    write(root.home() / "go/pkg/mod/example.com/!acme/kit@v1.9.0", GO_KIT)
    write(root.home() / place[2:] if place[0] == "~" else (root / place).resolve(), GO_KIT)
    manifest = f"module app\n\nrequire (\n\texample.com/Acme/kit v1.4.0 // indirect\n)\n{line}\n"
    write(root, {"go.mod": manifest, "main.go": GO_APP})
    if place.startswith("vendor"):
        write(root, {"vendor/modules.txt": f"# {package}\n"})
    with open_engine(root) as engine:
        found = about(engine, root / "main.go")
        used = {(package, name) for package, _, name in of_libraries(found)}
        assert used == {(package, "New"), (package, "base.Serve")}
        assert (
            tool(engine, "read", path=found.passages[1].name).passages[0].uri
            == found.passages[1].uri
        )


def locked(name, version, *needs):
    source = 'source = "registry+https://example.com"\n' * (name != "app")
    listed = "".join(f' "{need}",\n' for need in needs)
    head = f'[[package]]\nname = "{name}"\nversion = "{version}"\n{source}'
    return f"{head}dependencies = [\n{listed}]\n"


def test_a_crate_is_the_one_that_its_user_is_locked_to(root):
    crate = {
        "Cargo.toml": '[package]\nname = "acme-kit"\n',
        "src/lib.rs": "mod pool;\nmod more;\nmod macros;\npub use crate::pool::*;\n",
        "src/pool.rs": "pub struct Pool;\n",
        "src/more.rs": "impl Pool {\n    pub fn take(&self) {}\n}\n",
        "src/macros.rs": "#[macro_export]\nmacro_rules! fail {\n    () => {};\n}\n",
    }
    for version in "0.9.0", "1.2.0":
        write(root.home() / f".cargo/registry/src/index-1a2b/acme-kit-{version}", crate)
    crates = (
        ("acme-kit", "0.9.0"),
        ("acme-kit", "1.2.0"),
        ("app", "0.1.0", "acme-kit 1.2.0", "gone"),
        ("gone", "1.0.0"),
    )
    needs = '[dependencies]\nkit = { package = "acme-kit" }\ngone = "1"\n'
    files = {
        "Cargo.lock": "\n".join(locked(*crate) for crate in crates),
        "app/Cargo.toml": f'[package]\nname = "app"\n{needs}',
        "app/src/main.rs": "use kit::{fail, Pool};\n"
        "fn run(p: &Pool) { p.take(); fail!(); gone::go(); }\n",
    }
    with open_engine(write(root, files)) as engine:
        found = about(engine, root / "app/src/main.rs")
    assert {(package, name) for package, _, name in of_libraries(found)} == {
        ("acme-kit 1.2.0", name) for name in ("Pool", "Pool.take", "fail")
    }
    assert any(notice.startswith("gone is not installed") for notice in found.notices)
