(function_declaration name: (_) @name) @function
(assignment_statement
  (variable_list . name: [(identifier) (dot_index_expression)] @name)
  (expression_list . value: (function_definition))) @function
(field name: [(identifier) (string)] @name value: (function_definition)) @function
(chunk
  (variable_declaration (assignment_statement (variable_list name: (identifier) @name))) @variable)
(chunk
  (assignment_statement
    (variable_list . name: [(identifier) (dot_index_expression)] @name)) @variable)

; Imports
(assignment_statement
  (variable_list . name: (identifier) @alias)
  (expression_list . [
    (function_call name: (identifier) @_call arguments: (_ . (string) @from))
    (dot_index_expression
      table: (function_call name: (identifier) @_call arguments: (_ . (string) @from))
      field: (_) @name)])
  (#eq? @_call "require")) @import

; Locals
(parameters (identifier) @local)
(variable_declaration (variable_list) @local)
(variable_declaration (assignment_statement (variable_list) @local (expression_list) @local.value))
(for_generic_clause (variable_list) @local)
(for_numeric_clause name: (_) @local)
