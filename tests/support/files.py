"""Writing small workspaces."""


def write(root, files):
    """`files` maps relative paths to text or bytes, written with no change of line ends."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root
