(function_declaration name: (_) @name) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @scope))
  name: (_) @name) @function
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(method_elem name: (_) @name) @variable
(const_spec name: (identifier) @name) @variable
(var_spec name: (identifier) @name) @variable

; Imports
(import_spec !name path: (_) @from) @import
(import_spec name: (package_identifier) @alias path: (_) @from) @import
(import_spec name: (dot) path: (_) @from) @import.all

; Locals
(parameter_declaration name: (identifier) @local type: (_) @local.type)
(variadic_parameter_declaration name: (_) @local type: (_) @local.type)
(type_parameter_declaration name: (identifier) @local type: (_) @local.type)
(field_declaration name: (field_identifier) @local type: (_) @local.type)
(var_spec name: (identifier) @local type: (_)? @local.type value: (_)? @local.value)
(const_spec name: (identifier) @local type: (_)? @local.type value: (_)? @local.value)
(short_var_declaration left: (_) @local right: (_) @local.value)
(assignment_statement left: (_ . (identifier) @assigned .) right: (_) @local.value)
(receive_statement left: (_) @local right: (_) @local.value)
(range_clause left: (_) @local right: (_) @local.each)
(type_switch_statement alias: (_) @local)
