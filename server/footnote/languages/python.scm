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

; Imports
; `import a.b` binds `a`, and `import a.b as c` binds the inner module.
(import_statement (dotted_name . (identifier) @from)) @import
(import_statement (aliased_import name: (_) @from alias: (_) @alias)) @import
(import_from_statement
  module_name: (_) @from
  name: [(dotted_name) @name (aliased_import name: (_) @name alias: (_) @alias)]) @import
(import_from_statement module_name: (_) @from (wildcard_import)) @import.all

; Locals
(parameters [(identifier) (list_splat_pattern) (dictionary_splat_pattern)] @local)
(lambda_parameters [(identifier) (list_splat_pattern) (dictionary_splat_pattern)] @local)
(typed_parameter . (_) @local type: (_) @local.type)
(default_parameter name: (_) @local value: (_) @local.value)
(typed_default_parameter name: (_) @local type: (_) @local.type value: (_) @local.value)
(assignment left: (_) @local type: (_)? @local.type right: (_)? @local.value)
(named_expression name: (_) @local value: (_) @local.value)
(as_pattern . (_) @local.value alias: (_) @local)
(for_statement left: (_) @local right: (_) @local.each)
(for_in_clause left: (_) @local right: (_) @local.each)
(case_pattern (dotted_name . (identifier) @local .))
