(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(struct_item name: (_) @name) @type
(enum_item name: (_) @name) @type
(union_item name: (_) @name) @type
(trait_item name: (_) @name) @type
(type_item name: (_) @name) @type
(impl_item type: [(reference_type type: (_) @name) (type_identifier) @name (generic_type) @name (scoped_type_identifier) @name (primitive_type) @name]) @type
(mod_item name: (_) @name body: (_)) @module
(const_item name: (_) @name) @variable
(static_item name: (_) @name) @variable
(macro_definition name: (_) @name) @macro
(attribute_item) @leading
