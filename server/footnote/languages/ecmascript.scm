; What JavaScript and TypeScript share.
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @function
(class_declaration name: (_) @name) @type
(decorator) @leading

(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)]) @function
(variable_declarator
  name: (identifier) @name
  value: (call_expression
    function: [(identifier) @_call (member_expression property: (_) @_call)]
    arguments: (arguments . [(arrow_function) (function_expression)]))
  (#match? @_call "^(use\\w*(Callback|Event|Fn)|memo|memoize|forwardRef|debounce|throttle)$")) @function
(variable_declarator name: (identifier) @name value: (class)) @type
(pair key: (_) @name value: [(arrow_function) (function_expression)]) @function
(assignment_expression
  left: [(identifier) @name (member_expression object: (_) @scope property: (_) @name)]
  right: [(arrow_function) (function_expression) (generator_function)]) @function
(assignment_expression right: (function_expression name: (_) @name)) @function
(arguments (function_expression name: (_) @name) @function)
(return_statement (function_expression name: (_) @name) @function)

(program (lexical_declaration (variable_declarator name: (identifier) @name) @variable))
(program (variable_declaration (variable_declarator name: (identifier) @name) @variable))
(program
  (expression_statement
    (assignment_expression
      left: (member_expression object: (_) @scope property: (_) @name)) @variable))
(export_statement declaration: (_ (variable_declarator name: (identifier) @name) @variable))
(export_statement
  declaration: (_ (_ name: (object_pattern (shorthand_property_identifier_pattern) @name)) @variable))
(export_statement "default" @name value: (_)) @variable

; Tests are named by their titles.
(call_expression
  function: (identifier) @_call
  arguments: (arguments . (string) @name [(arrow_function) (function_expression)])
  (#any-of? @_call "it" "test")) @function
(call_expression
  function: (identifier) @_call
  arguments: (arguments . (string) @name [(arrow_function) (function_expression)])
  (#any-of? @_call "describe" "suite")) @module

; Imports
(import_statement source: (_) @from) @import.group
(import_clause (identifier) @alias (#set! name "default")) @import
(namespace_import (identifier) @alias) @import
(import_specifier name: _ @name alias: (_)? @alias) @import
(variable_declarator
  name: [(identifier) @alias (object_pattern) @names]
  value: [
    (call_expression function: (identifier) @_call arguments: (arguments . (string) @from))
    (await_expression (call_expression function: (import) @_call arguments: (_ . (string) @from)))]
  (#any-of? @_call "require" "import")) @import
(variable_declarator
  name: (identifier) @alias
  value: (member_expression
    object: (call_expression function: (identifier) @_call arguments: (_ . (string) @from))
    property: (_) @name)
  (#eq? @_call "require")) @import

(export_statement source: (_) @from) @import.group
(export_statement "*" source: (_) @from) @import.all
(namespace_export (_) @alias) @export
(export_specifier name: _ @name !alias) @export
(export_specifier name: _ @name alias: _ @alias) @export
(export_statement "default" @alias [(identifier) @name (_ name: (_) @name)]) @export
; A component that is exported in a wrapper.
(export_statement
  "default" @alias
  value: (call_expression
    function: [
      (identifier) @_call
      (member_expression property: (_) @_call)
      (call_expression function: (identifier) @_call)]
    arguments: (arguments . (identifier) @name))
  (#match? @_call "^(memo|forwardRef|observer|connect|with[A-Z]\\w*)$")) @export
(assignment_expression
  left: (member_expression) @_target
  right: [
    (identifier) @name
    (_ name: (_) @name)
    (assignment_expression right: [(identifier) @name (_ name: (_) @name)])]
  (#eq? @_target "module.exports")
  (#set! alias "default")) @export
(assignment_expression
  left: (member_expression) @_target
  right: (object (pair key: (_) @alias value: (identifier) @name))
  (#eq? @_target "module.exports")) @export
(assignment_expression
  left: (member_expression) @_target
  right: (call_expression function: (identifier) @_call arguments: (_ . (string) @from))
  (#eq? @_target "module.exports")
  (#eq? @_call "require")) @import.all

; Locals
(variable_declarator name: (_) @local value: (_)? @local.value)
(assignment_expression left: (_) @assigned right: (_) @local.value)
(for_in_statement left: (_) @local right: (_) @local.each)
(arrow_function parameter: (_) @local)
(catch_clause parameter: (_) @local)
