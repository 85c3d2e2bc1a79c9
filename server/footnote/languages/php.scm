(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(trait_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(const_declaration (const_element . (name) @name)) @variable
(property_declaration (property_element name: (variable_name (name) @name))) @variable

; Imports
(namespace_definition name: (_) @from) @package
(namespace_use_declaration (namespace_name) @from) @import.group
(namespace_use_clause . (_) @path alias: (_)? @alias) @import
(expression_statement [
  (require_expression [(_ (string_content) @from .) (_ (_ (string_content) @from .) .)])
  (require_once_expression [(_ (string_content) @from .) (_ (_ (string_content) @from .) .)])
  (include_expression [(_ (string_content) @from .) (_ (_ (string_content) @from .) .)])
  (include_once_expression [(_ (string_content) @from .) (_ (_ (string_content) @from .) .)])
]) @import.all

; Locals
(simple_parameter type: (_)? @local.type name: (_) @local)
(assignment_expression left: (_) @local right: (_) @local.value)
(property_declaration type: (_) @local.type (property_element name: (_ (name) @local)))
