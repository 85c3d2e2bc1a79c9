; What JavaScript and TypeScript share.
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @function
(class_declaration name: (_) @name) @type
(decorator) @leading

(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)]) @function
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
