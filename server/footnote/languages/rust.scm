(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(struct_item name: (_) @name) @type
(enum_item name: (_) @name) @type
(union_item name: (_) @name) @type
(trait_item name: (_) @name) @type
(type_item name: (_) @name) @type
(associated_type name: (_) @name) @type
(impl_item type: [(reference_type type: (_) @name) (type_identifier) @name (generic_type) @name (scoped_type_identifier) @name (primitive_type) @name]) @type
(mod_item name: (_) @name body: (_)) @module
(const_item name: (_) @name) @variable
(static_item name: (_) @name) @variable
(macro_definition name: (_) @name) @macro
(attribute_item) @leading

; Imports
(scoped_use_list path: (_) @from) @import.group
(use_declaration argument: [(identifier) (scoped_identifier)] @path) @import
(use_list [(identifier) (scoped_identifier) (self)] @path @import)
(use_as_clause path: (_) @path alias: (_) @alias) @import
(use_wildcard (_)? @from) @import.all
(extern_crate_declaration name: (_) @from alias: (_) @alias) @import

; Locals
(parameter pattern: (_) @local type: (_) @local.type)
(field_declaration name: (_) @local type: (_) @local.type)
(let_declaration pattern: (_) @local type: (_)? @local.type value: (_)? @local.value)
(let_condition pattern: (_) @local value: (_) @local.value)
(for_expression pattern: (_) @local value: (_) @local.each)
(type_parameter name: (_) @local bounds: (_)? @local.type)
(closure_parameters (_) @local)
(match_pattern . (_) @local.all)
