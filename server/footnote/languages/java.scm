(method_declaration name: (_) @name) @function
(annotation_type_element_declaration name: (_) @name) @variable
(constructor_declaration name: (_) @name) @function
(compact_constructor_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(record_declaration name: (_) @name) @type
(annotation_type_declaration name: (_) @name) @type
(field_declaration declarator: (variable_declarator name: (_) @name)) @variable
(constant_declaration declarator: (variable_declarator name: (_) @name)) @variable
(enum_constant name: (_) @name) @variable

; Imports
(package_declaration [(identifier) (scoped_identifier)] @from) @package
(import_declaration (scoped_identifier) @path . ";") @import
(import_declaration (_) @from . (asterisk)) @import.all

; Locals
(formal_parameter type: (_) @local.type name: (_) @local)
(spread_parameter . (_) @local.type (variable_declarator) @local)
(local_variable_declaration
  type: (_) @local.type
  declarator: (_ name: (_) @local value: (_)? @local.value))
(field_declaration type: (_) @local.type declarator: (_) @local)
(resource type: (_) @local.type name: (_) @local value: (_) @local.value)
(enhanced_for_statement type: (_) @local.type name: (_) @local value: (_) @local.each)
(catch_formal_parameter (catch_type) @local.type name: (_) @local)
(instanceof_expression right: (_) @local.type name: (_) @local)
(lambda_expression parameters: [(identifier) (inferred_parameters)] @local.all)
