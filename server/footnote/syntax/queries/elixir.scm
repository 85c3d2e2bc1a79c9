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
