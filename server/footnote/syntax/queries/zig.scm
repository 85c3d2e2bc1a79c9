(function_declaration name: (_) @name) @function
(test_declaration [(string) (identifier)] @name) @function
(variable_declaration
  . (identifier) @name
  [(struct_declaration) (enum_declaration) (union_declaration) (opaque_declaration)
   (error_set_declaration)]) @type
(source_file (variable_declaration . (identifier) @name) @variable)
(struct_declaration (variable_declaration . (identifier) @name) @variable)
