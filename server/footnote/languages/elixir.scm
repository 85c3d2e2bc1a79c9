(call
  target: (identifier) @_call
  (arguments . (alias) @name)
  (#any-of? @_call "defmodule" "defprotocol" "defimpl")) @module
(call
  target: (identifier) @_call
  (arguments . [
    (identifier) @name
    (call target: (identifier) @name)
    (binary_operator left: (call target: (identifier) @name) operator: "when")])
  (#any-of? @_call
    "def" "defp" "defmacro" "defmacrop" "defguard" "defguardp" "defdelegate" "defn")) @function
(call target: (identifier) @_call (arguments . (string) @name) (#eq? @_call "test")) @function
(unary_operator
  operator: "@"
  operand: (call
    target: (identifier) @_call
    (arguments (binary_operator left: [(identifier) @name (call target: (identifier) @name)])))
  (#any-of? @_call "type" "typep" "opaque" "callback")) @type
(unary_operator
  operator: "@"
  operand: (call target: (identifier) @_call)
  (#any-of? @_call "doc" "typedoc" "spec" "impl" "deprecated" "tag")) @leading

; Imports
(call
  target: (identifier) @_call
  (arguments . (alias) @path (keywords (pair value: (alias) @alias))?)
  (#eq? @_call "alias")) @import
(call
  target: (identifier) @_call
  (arguments . (dot left: (alias) @from right: (tuple (alias) @path)))
  (#eq? @_call "alias")) @import
(call
  target: (identifier) @_call
  (arguments . (alias) @from)
  (#any-of? @_call "import" "use")) @import.all

; Locals
(call
  target: (identifier) @_call
  (arguments . [(call (arguments) @local.all) (binary_operator left: (call (arguments) @local.all))])
  (#any-of? @_call "def" "defp" "defmacro" "defmacrop"))
(binary_operator left: (_) @local.all operator: ["=" "<-"])
(stab_clause left: (_) @local.all)
