; A method goes by the first word of its selector.
(method_definition . (method_type)? . (identifier) @name) @function
(class_interface "@interface" . (identifier) @name) @type
(class_implementation "@implementation" . (identifier) @name) @type
(protocol_declaration "@protocol" . (identifier) @name) @type
(protocol_declaration (method_declaration (method_type) . (identifier) @name) @variable)
(qualified_protocol_interface_declaration
  (method_declaration (method_type) . (identifier) @name) @variable)
(property_declaration (struct_declaration (struct_declarator) @declarator)) @variable

; Locals
(method_parameter (method_type) @local.type (identifier) @local)
(struct_declaration (type_identifier) @local.type (struct_declarator) @local)
