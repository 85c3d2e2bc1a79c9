(function_signature name: (_) @name) @function
(class_body (method_signature name: (_) @name) @function)
(abstract_method_signature name: (_) @name) @function
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @function
(public_field_definition name: (_) @name) @variable
(interface_body (method_signature name: (_) @name) @variable)

(abstract_class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(internal_module name: (_) @name) @module
(module name: (_) @name) @module
(ambient_declaration (_ (variable_declarator name: (identifier) @name) @variable))

; Imports
(import_require_clause (identifier) @alias source: (_) @from) @import
(export_statement "=" (identifier) @name (#set! alias "default")) @export

; Locals
(variable_declarator name: (_) @local type: (_) @local.type)
(required_parameter pattern: (_) @local type: (_)? @local.type value: (_)? @local.value)
(optional_parameter pattern: (_) @local type: (_)? @local.type value: (_)? @local.value)
(public_field_definition name: (_) @local type: (_)? @local.type value: (_)? @local.value)
(property_signature name: (_) @local type: (_)? @local.type)
(type_parameter name: (_) @local constraint: (_)? @local.type)
