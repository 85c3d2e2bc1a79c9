(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(destructor_declaration name: (_) @name) @function
(local_function_statement name: (_) @name) @function
(operator_declaration "operator" @name) @function
(conversion_operator_declaration "operator" @name) @function
(indexer_declaration "this" @name) @function
(class_declaration name: (_) @name) @type
(struct_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(record_declaration name: (_) @name) @type
(delegate_declaration name: (_) @name) @type
(namespace_declaration name: (_) @name) @module
(property_declaration name: (_) @name) @variable
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @variable

; Imports
(file_scoped_namespace_declaration name: (_) @from) @package
(namespace_declaration name: (_) @from @import.all)
(using_directive !name (_) @from) @import.all
(using_directive name: (_) @alias [(identifier) (qualified_name)] @path) @import

; Locals
(parameter type: (_)? @local.type name: (_) @local)
(variable_declaration
  type: (_) @local.type
  (variable_declarator name: (_) @local (_)? @local.value))
(property_declaration type: (_) @local.type name: (_) @local)
(declaration_expression type: (_) @local.type name: (_) @local)
(declaration_pattern type: (_) @local.type name: (_) @local)
(foreach_statement type: (_) @local.type left: (_) @local right: (_) @local.each)
(implicit_parameter) @local
