(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(class name: (_) @name) @type
(module name: (_) @name) @module
(assignment left: (constant) @name) @variable

; Tests are named by their titles.
(call
  method: (identifier) @_call
  arguments: (argument_list . (string) @name)
  block: (_)
  (#any-of? @_call "it" "test" "specify")) @function

; Imports
(call
  !receiver
  method: (identifier) @_call
  arguments: (argument_list (string (string_content) @from .) .)
  (#any-of? @_call "require" "require_relative" "autoload" "load")) @import.all

; Locals
(method_parameters [(identifier) @local (_ name: (_) @local)])
(lambda_parameters [(identifier) @local (_ name: (_) @local)])
(block_parameters) @local.all
(assignment left: (_) @local right: (_) @local.value)
(operator_assignment left: (identifier) @local right: (_) @local.value)
(exception_variable (_) @local)
