(function_definition name: (_) @name) @function
(program (variable_assignment name: (variable_name) @name) @variable)
(program (declaration_command (variable_assignment name: (variable_name) @name)) @variable)

; Imports
; Of "$DIR/lib/a.sh", only the end is known.
(command
  name: (_) @_call
  . argument: [
    (word) @from
    (raw_string) @from
    (string (string_content) @from .)
    (concatenation (word) @from .)]
  (#any-of? @_call "source" "." "load")) @import.all

; Locals
(declaration_command "local" [(variable_name) @local (variable_assignment name: (_) @local)])
(for_statement variable: (_) @local)
