(function_definition
  name: (identifier) @name
  body: (block . (expression_statement . (string) @doc)?)) @function
(class_definition
  name: (identifier) @name
  body: (block . (expression_statement . (string) @doc)?)) @type
(decorator) @leading

(expression_statement (assignment left: (identifier) @name)) @variable
(expression_statement (assignment left: (pattern_list (identifier) @name))) @variable
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @type
