(function_declaration name: (_) @name) @function
(assignment_statement
  (variable_list . name: [(identifier) (dot_index_expression)] @name)
  (expression_list . value: (function_definition))) @function
(field name: (identifier) @name value: (function_definition)) @function
(chunk
  (variable_declaration (assignment_statement (variable_list name: (identifier) @name))) @variable)
(chunk
  (assignment_statement
    (variable_list . name: [(identifier) (dot_index_expression)] @name)) @variable)
