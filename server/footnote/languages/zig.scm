(function_declaration name: (_) @name) @function
(test_declaration [(string) (identifier)] @name) @function
(variable_declaration
  . (identifier) @name
  [(struct_declaration) (enum_declaration) (union_declaration) (opaque_declaration)
   (error_set_declaration)]) @type
(source_file (variable_declaration . (identifier) @name) @variable)
(struct_declaration (variable_declaration . (identifier) @name) @variable)

; Imports
(variable_declaration
  . (identifier) @alias
  [(builtin_function (builtin_identifier) @_call (arguments (string) @from))
   (field_expression
     object: (builtin_function (builtin_identifier) @_call (arguments (string) @from))
     member: (_) @name)]
  (#eq? @_call "@import")) @import
(using_namespace_declaration (builtin_function (arguments (string) @from))) @import.all

; Locals
(parameter name: (_) @local type: (_) @local.type)
(container_field name: (_) @local type: (_) @local.type)
(variable_declaration ["const" "var"] . (identifier) @local type: (_)? @local.type "=" . (_) @local.value)
(payload (identifier) @local)
