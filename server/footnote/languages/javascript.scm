(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @function
(field_definition property: (_) @name) @variable

; Locals
(formal_parameters (_) @local)
(field_definition property: (_) @local value: (_)? @local.value)
